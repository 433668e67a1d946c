"""Text decoding, path checks and atomic writes for users' files."""

import codecs
import errno
import math
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath

from casuist.diagnostics import CasuistError, Place, create_error
from casuist.i18n import _
from casuist.storage.directories import rename_path

MAX_TEXT_BYTES = 20_000_000
"""The size limit of rule and YAML files."""
_DISK_FULL = re.compile(rf"\(os error {112 if os.name == 'nt' else errno.ENOSPC}\)")
"""Polars raises OSError without `errno`, and gives the system's error code in the message."""
INVALID_WINDOWS_NAME = re.compile(
    r'[\x00-\x1f<>:"\\|?*]|^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)',
    re.IGNORECASE,
)
_IGNORED_NAME = re.compile(r"^[.~]|[~#]$|\.(bak|tmp)$|^(thumbs\.db|desktop\.ini)$", re.IGNORECASE)


def detect_encoding(content: bytes, path: Path, requested: str | None = None) -> str:
    """Return the `requested` encoding, or else detect UTF-8, UTF-16, GBK or Windows Western."""
    if requested:
        try:
            "".encode(requested)
        except LookupError:
            raise create_error(
                _("there is no encoding {name}", name=requested), Place(path)
            ) from None
        return codecs.lookup(requested).name.replace("-", "_")
    from charset_normalizer import from_bytes

    # A table has too few words to be scored as a language: scoring rejects valid UTF-8, and
    # varies with the row order. These parameters leave only the validity of all bytes to decide.
    match = from_bytes(
        content,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        language_threshold=math.inf,
        cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise create_decode_error(Place(path))
    return match.encoding


def describe_encoding(encoding: str) -> str:
    """Return the hint for text that may have been decoded with the wrong `encoding`."""
    return _(
        "the file was read as {encoding}; if its text is garbled, give --encoding, such as "
        "gbk, big5 or cp1252, or save it as UTF-8",
        encoding=encoding.replace("_", "-").upper(),
    )


def create_decode_error(location: Place, encoding: str = "") -> CasuistError:
    """Return the error for bytes that are not text, or not valid in `encoding`."""
    hint = describe_encoding(encoding) if encoding else _("save it as UTF-8")
    return create_error(_("this is not text in a known encoding"), location, hint)


def decode_text(content: bytes, path: Path, encoding: str | None = None) -> str:
    """Decode `content`, removing its byte-order mark."""
    encoding = detect_encoding(content, path, encoding)
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise create_decode_error(Place(path), encoding) from None


def check_size(path: Path, limit: int) -> None:
    if path.stat().st_size > limit:
        raise create_error(_("the file is larger than {size} MB", size=limit // 10**6), Place(path))


def read_text(path: Path) -> str:
    try:
        check_size(path, MAX_TEXT_BYTES)
        return decode_text(path.read_bytes(), path)
    except OSError as error:
        raise file_error(path, error) from None


def file_error(path: Path, error: OSError) -> CasuistError:
    """Convert an `OSError` on `path` to a `CasuistError` with a translated message."""
    if isinstance(error, FileNotFoundError):
        return create_error(_("there is no such file or folder"), Place(path))
    if _is_directory_error(error):
        return create_error(_("this is a folder, not a file"), Place(path))
    if isinstance(error, PermissionError) and error.filename2 and os.path.isdir(error.filename):  # noqa: PTH112
        hint = _("if it or one of its files is open in another program, close it there")
        return create_error(_("the folder is in use or protected"), Place(path), hint)
    if isinstance(error, PermissionError):
        hint = _("if it is open in another program, close it there")
        return create_error(_("the file is locked or protected"), Place(path), hint)
    if error.errno in (errno.ENOSPC, errno.EDQUOT) or _DISK_FULL.search(str(error)):
        hint = _("free some disk space, or write to another disk")
        return create_error(_("cannot write the file: the disk is full"), Place(path), hint)
    return create_error(error.strerror or str(error), Place(path))


def _is_directory_error(error: OSError) -> bool:
    """Return whether a directory was opened as a file."""
    if os.name == "nt" and isinstance(error, PermissionError) and not error.filename2:
        # `open` reports EACCES, and unlike the directory functions it sets no `winerror`.
        return not getattr(error, "winerror", None) and os.path.isdir(error.filename or "")  # noqa: PTH112
    return isinstance(error, IsADirectoryError)


def check_windows_name(name: str, location: Place) -> None:
    """Reject the file name `name` if Windows forbids it, or reserves it for a device."""
    if INVALID_WINDOWS_NAME.search(name):
        hint = _(
            "choose another name: Windows reserves CON, PRN, AUX, NUL, COM1 and LPT1,"
            ' and forbids < > : " | ? *'
        )
        raise create_error(_("Windows does not allow the name {name}", name=name), location, hint)


def is_ignored_file(path: Path, directory: Path) -> bool:
    """Return whether `path` is a temporary, backup or hidden file, such as ~$cases.xlsx."""
    return any(map(_IGNORED_NAME.search, path.relative_to(directory).parts))


def list_files(directory: Path, unsaved: Iterable[Path] = ()) -> list[Path]:
    """Return the files under `directory`, sorted and without temporary or hidden files."""
    paths = {*(path for path in directory.rglob("*") if not path.is_dir()), *unsaved}
    return sorted(path for path in paths if not is_ignored_file(path, directory))


def resolve_within(directory: Path, name: str, location: Place) -> Path:
    """Resolve the untrusted path `name`, and reject it if it is outside `directory`."""
    # Check the string first: Windows opens a network connection even to resolve //host/share.
    relative = PureWindowsPath(name)
    path = directory.joinpath(*relative.parts)
    is_plain = not (relative.anchor or ".." in relative.parts or "\0" in name)
    if not (is_plain and path.resolve().is_relative_to(directory.resolve())):
        hint = _("put it in the folder of this file, or in one below")
        raise create_error(_("{name} is outside this file's folder", name=name), location, hint)
    return path


def check_not_input(output: Path, *inputs: Path | None) -> None:
    """Reject an `output` that is the same file as one of `inputs`."""
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        message = _("the output would overwrite the input")
        raise create_error(message, Place(output), _("give the output another name"))


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block succeeds."""
    if os.name == "nt":
        check_windows_name(path.name, Place(path))
    target = Path(os.path.realpath(path))  # Preserve a symbolic link.
    temporary_path = target.with_name(f".{target.stem[:40]}.{os.urandom(4).hex()}{path.suffix}")
    try:
        # Fail early if the directory is missing, or the file is read-only or open in Excel.
        temporary_path.touch()
        if target.is_file() or target.is_dir():
            target.open("r+b").close()
            with suppress(OSError):  # FAT file systems have no permissions.
                temporary_path.chmod(target.stat().st_mode)
        yield temporary_path
        sync_file(temporary_path)
        rename_path(temporary_path, target)
    except OSError as error:
        raise file_error(path, error) from None
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def sync_file(path: Path) -> None:
    """Sync `path` to disk before it is renamed, or a power failure could leave it empty."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())
