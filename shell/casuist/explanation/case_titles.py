"""The names by which advice refers to cases."""

import re
from collections.abc import Sequence

from casuist.case_base.cases import CaseBase
from casuist.case_base.ids import GENERATED_ID_PATTERN
from casuist.i18n import _, current_language
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.display import format_value

_BUNDLED_ID = re.compile(r"(sample|sim)-(\d+)")
_NUMBERED_PREFIX_LENGTH = 5


def is_generated_id(case_id: str) -> bool:
    """Return whether `case_id` was generated, and so means nothing to a reader."""
    return re.fullmatch(GENERATED_ID_PATTERN, case_id) is not None


def get_case_title(cases: CaseBase, index: int, key_attributes: Sequence[Attribute]) -> str:
    """Return the id of the case at `index`, or its record key if the id was generated."""
    case_id: str = cases.ids[index]
    if not is_generated_id(case_id):
        return case_id
    values = ((each, cases.facts.column(each).at(index)) for each in key_attributes)
    return "-".join(format_value(*pair) for pair in values if pair[1] is not None) or case_id


def translate_case_id(case_id: str) -> str:
    """Return `case_id` without Latin letters in Chinese, if it is generated or bundled."""
    if current_language() == "en":
        return case_id
    if is_generated_id(case_id):
        # A prefix read in base 36 has eight digits, and is the same on every computer.
        suffix = case_id.partition("-")[2]
        number = int(case_id[:_NUMBERED_PREFIX_LENGTH], 36)
        return _("no. {number}", number=f"{number}-{suffix}" if suffix else number)
    if (match := _BUNDLED_ID.fullmatch(case_id)) is None:
        return case_id
    return f"{_('sample') if match[1] == 'sample' else _('simulated')} {match[2]}"
