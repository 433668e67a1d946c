"""The manifest of a package, and the files that a package may contain."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

import pydantic

from casuist.diagnostics import CasuistError, Place, create_error
from casuist.i18n import _
from casuist.storage.documents import Schema
from casuist.storage.files import INVALID_WINDOWS_NAME, list_files
from casuist.workspace.directories import PARTS, DomainFolders

FORMAT = 1
SUFFIX = ".casuist"
VERSION = r"\w[\w.+-]{0,39}"
MAX_PATH = 120
"""Windows allows 260 characters, which must include the path of the workspace."""

LogbookUse = Literal["none", "included", "left out"]
"""Whether the domain's logbook events, if it had any, were included in the package."""

_DATA_SUFFIX = re.compile(
    r"\.(ya?ml|rules|csv|tsv|tab|txt|xlsx?|et|ods|parquet|jsonl?|ndjson|dbf|cpg|fpt|dbt|rwl|npz|zip"
    r"|md|pdf|docx|png|jpe?g)"
)
_INVALID_NAME = re.compile(
    rf"{INVALID_WINDOWS_NAME.pattern}|[\ud800-\udfff]|^[.~ ]|[. ]$|^$", re.IGNORECASE
)


class Manifest(Schema):
    format: int = FORMAT
    name: str
    version: Annotated[str, pydantic.Field(pattern=f"^{VERSION}$")]
    packed: pydantic.AwareDatetime
    casuist: str
    """The version of Casuist that created the package."""
    note: str = ""
    cases: int
    logbook: LogbookUse = "none"
    files: dict[str, str]
    """The SHA-256 of each file, by its path in a workspace."""

    @classmethod
    def parse(cls, content: bytes, location: Place) -> "Manifest":
        try:
            if (version := _FormatHeader.model_validate_json(content).format) > FORMAT:
                message = _("format {version} needs a newer Casuist", version=version)
                raise create_error(message, location)
            return cls.model_validate_json(content)
        except pydantic.ValidationError:
            raise create_corrupt_error(location) from None

    def to_bytes(self) -> bytes:
        return self.model_dump_json(indent=1).encode()


class _FormatHeader(pydantic.BaseModel):
    format: int


def create_corrupt_error(location: Place) -> CasuistError:
    message = _("this is not a domain made by casuist domain pack, or it is damaged")
    return create_error(message, location, _("copy it again from where it came"))


def is_data_file(path: str) -> bool:
    """Return False for programs, scripts, shortcuts and workbooks with macros."""
    return bool(_DATA_SUFFIX.fullmatch(PurePosixPath(path).suffix.lower()))


def is_portable(path: str, domain: str) -> bool:
    r"""Return whether `path` is a valid file name in the domain's directories on every system.

    >>> [is_portable(f"rules/a/{x}", "a") for x in ("b/规则.rules", "../b", "NUL.csv", "b:c")]
    [True, False, False, False]
    """
    parts = path.split("/")
    is_within = len(parts) > 2 and parts[0] in PARTS and parts[1] == domain
    return is_within and len(path) <= MAX_PATH and not any(map(_INVALID_NAME.search, parts))


def list_domain_files(paths: DomainFolders) -> Iterator[str]:
    """Yield the relative paths of a domain's files, without temporary or hidden files."""
    for part in PARTS:
        for path in list_files(paths.root / part / paths.name):
            yield path.relative_to(paths.root).as_posix()


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
