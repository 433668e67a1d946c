"""case-history.json: the case events that a packed or copied domain carries, without authors."""

from pathlib import Path
from typing import Annotated, Any

import pydantic
from pydantic import Field

from casuist.case_base.cases import HISTORY_FILE_NAME
from casuist.diagnostics import Place, create_error
from casuist.i18n import _
from casuist.storage.documents import Schema, require_format
from casuist.storage.files import file_error

HISTORY_FORMAT = 1


class HistoryEvent(Schema):
    """A logbook event of the kind `case`. It keeps its id, so a merge recognizes it."""

    id: str
    subject: str
    parents: tuple[str, ...]
    time: pydantic.AwareDatetime
    action: str
    withdrawn: bool = False
    values: dict[str, Any] = Field(default_factory=dict)
    """Empty if the event is redacted."""
    replaces: tuple[dict[str, Any], ...] = ()
    fingerprints: tuple[int, ...] = ()
    """For a redacted event, the fingerprints of all versions that it supersedes."""


class CaseHistory(Schema):
    format: Annotated[int, require_format(HISTORY_FORMAT)] = HISTORY_FORMAT
    form: dict[str, Any] = Field(default_factory=dict)
    """The units and open lists under which the values were stored."""
    events: tuple[HistoryEvent, ...] = ()
    former_ids: dict[str, str] = Field(default_factory=dict)
    content_ids: tuple[str, ...] = ()
    """The ids of imported cases that were derived from their content."""
    samples_retired: bool = False


def read_case_history(case_directory: Path) -> CaseHistory | None:
    path = case_directory / HISTORY_FILE_NAME
    if not path.exists():
        return None
    try:
        return CaseHistory.model_validate_json(path.read_bytes())
    except OSError as error:
        raise file_error(path, error) from None
    except pydantic.ValidationError:
        message = _("the case history is damaged, or needs a newer Casuist")
        raise create_error(message, Place(path), _("copy it again from where it came")) from None
