"""The status of a piece of advice."""

from enum import StrEnum

from casuist.i18n import _


class Status(StrEnum):
    """How far advice can be relied on. Where several statuses fit, the later one is given."""

    FIRM = "firm"
    CONTESTED = "contested"
    PROVISIONAL = "provisional"
    UNDECIDED = "undecided"
    INVALID = "invalid"

    @property
    def word(self) -> str:
        """The status in the current language."""
        words = (_("firm"), _("contested"), _("provisional"), _("undecided"), _("invalid"))
        return words[STATUSES.index(self)]


STATUSES = tuple(Status)
