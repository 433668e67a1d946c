"""Reads and writes the zip archive of a package. Its content is untrusted."""

import shutil
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from casuist.deployment.packages.manifest import (
    Manifest,
    create_corrupt_error,
    hash_file,
    is_data_file,
    is_portable,
)
from casuist.diagnostics import Place, create_error
from casuist.i18n import _
from casuist.storage.files import sync_file, write_atomically
from casuist.tables.archives import MAX_LIST_BYTES, open_archive
from casuist.workspace.directories import PARTS, DomainFolders

MANIFEST = "package.json"
MAX_FILES = 5_000
MAX_BYTES = 1_000_000_000
"""The limit on the uncompressed size."""
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OverflowError)


def write_archive(path: Path, manifest: Manifest, root: Path) -> None:
    with (
        write_atomically(path) as temporary_path,
        zipfile.ZipFile(temporary_path, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        archive.writestr(MANIFEST, manifest.to_bytes())
        for name in manifest.files:
            archive.write(root / name, name)


def extract_package(path: Path, root: Path) -> Manifest:
    """Extract the package into the empty directory `root`, verifying every checksum."""
    try:
        with open_archive(path) as archive:
            manifest = _read_manifest(archive, Place(path))
            for part in PARTS:
                (root / part / manifest.name).mkdir(parents=True)
            for name, expected in manifest.files.items():
                (target := root / name).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(name) as packed, target.open("xb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
                sync_file(target)
                if hash_file(target) != expected:
                    message = _("{name} was changed after the domain was packed", name=name)
                    raise create_error(message, Place(path), _("copy it again from where it came"))
            return manifest
    except (*_ZIP_ERRORS, KeyError, ValueError):
        raise create_corrupt_error(Place(path)) from None


def check_contents(sizes: Mapping[str, int], domain: str, location: Place) -> None:
    """Enforce the size limits, and allow only data files in the domain's directories."""
    if len(sizes) > MAX_FILES or sum(sizes.values()) > MAX_BYTES:
        limits = {"count": MAX_FILES, "size": MAX_BYTES // 10**6}
        message = _("a packed domain may hold {count} files and {size} MB", **limits)
        raise create_error(message, location)
    seen: dict[str, str] = {}
    for name in sizes:
        # On Windows and macOS, names that differ in case or Unicode normalization collide.
        first_name = seen.setdefault(unicodedata.normalize("NFC", name).casefold(), name)
        if first_name != name or not is_portable(name, domain) or not is_data_file(name):
            message = _("a packed domain cannot hold the file {name}", name=name)
            hint = _(
                "it takes data files in its own folders, under short names that Windows allows"
            )
            raise create_error(message, location, hint)


def _read_manifest(archive: zipfile.ZipFile, location: Place) -> Manifest:
    entries = archive.infolist()
    for entry in entries:
        is_file = stat.S_IFMT(entry.external_attr >> 16) in (0, stat.S_IFREG)
        # With other methods, zipfile decompresses a chunk regardless of its declared size.
        is_bounded = entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if not (is_file and is_bounded and entry.header_offset >= 0):
            raise create_corrupt_error(location)
    with archive.open(MANIFEST) as file:
        manifest = Manifest.parse(file.read(MAX_LIST_BYTES), location)
    sizes = {entry.filename: entry.file_size for entry in entries if entry.filename != MANIFEST}
    check_contents(sizes, manifest.name, location)
    domain_file = DomainFolders(Path(), manifest.name).domain_file.as_posix()
    is_as_listed = sizes.keys() == manifest.files.keys() and len(entries) == len(sizes) + 1
    if not is_as_listed or domain_file not in sizes:
        raise create_corrupt_error(location)
    return manifest
