"""Open zip archives, such as workbooks, with limits on the sizes that they declare."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

from casuist.diagnostics import Place, create_error
from casuist.i18n import _

MAX_LIST_BYTES = 4_000_000
"""The size limit of the zip central directory: enough for about 40,000 entries."""
MAX_EXPANDED_BYTES = 600_000_000
_MAX_TREE_BYTES = 50_000_000
"""The size limit of an XML part that is parsed into a tree and not streamed."""


@contextmanager
def open_archive(path: Path) -> Iterator[zipfile.ZipFile]:
    """Open `path`, refusing a central directory that is large enough to exhaust memory."""
    with _LimitedReader(io.FileIO(path)) as file, zipfile.ZipFile(file) as archive:
        file.is_listed = True
        yield archive


def check_expansion(archive: zipfile.ZipFile, path: Path) -> None:
    """Refuse a workbook whose parts total more than `MAX_EXPANDED_BYTES`."""
    _check_size(sum(part.file_size for part in archive.infolist()), MAX_EXPANDED_BYTES, path)


def parse_xml_part(archive: zipfile.ZipFile, name: str) -> ElementTree.Element:
    """Return the root element of the workbook part `name`."""
    _check_size(archive.getinfo(name).file_size, _MAX_TREE_BYTES, Path(archive.filename or name))
    return ElementTree.fromstring(archive.read(name))


def _check_size(size: int, limit: int, path: Path) -> None:
    if size > limit:
        message = _("the workbook unpacks to more than {size} MB", size=limit // 10**6)
        raise create_error(message, Place(path), _("save the sheet as CSV"))


class _LimitedReader(io.BufferedReader):
    """Limits reads of the central directory, which zipfile loads at any declared size."""

    is_listed = False

    def read(self, size: int | None = -1, /) -> bytes:
        if not self.is_listed and size is not None and size > MAX_LIST_BYTES:
            raise create_error(_("the archive holds too many files"), Place(Path(self.name)))
        return super().read(size)
