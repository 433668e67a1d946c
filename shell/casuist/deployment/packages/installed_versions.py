"""The installed version of a domain, and the previous versions that a workspace keeps."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from casuist.deployment.packages.manifest import Manifest, hash_file, list_domain_files
from casuist.diagnostics import CasuistError, Place
from casuist.i18n import _
from casuist.storage.caching import cached_property
from casuist.storage.files import file_error
from casuist.workspace.atomic_replace import VERSIONS
from casuist.workspace.directories import DomainFolders, WorkspaceRoot

_LEARNED_FILES = ("learned.yaml", "models.json")
"""`casuist learn` regenerates these files, so a change to them does not count as an edit."""


@dataclass(frozen=True)
class InstalledVersion:
    paths: DomainFolders

    @property
    def manifest_file(self) -> Path:
        return self.paths.knowledge / ".package.json"

    @cached_property
    def manifest(self) -> Manifest | None:
        """The manifest of the package that this version was installed from, if any."""
        try:
            manifest = Manifest.parse(self.manifest_file.read_bytes(), Place(self.manifest_file))
        except (OSError, CasuistError):
            return None
        return manifest if manifest.name == self.paths.name else None  # Else it is a copy.

    @cached_property
    def edited_files(self) -> list[str]:
        """The files added, changed or removed since installation; all if there is no manifest."""
        old = self.manifest.files if self.manifest else {}
        try:
            new = {
                name: hash_file(self.paths.root / name) for name in list_domain_files(self.paths)
            }
        except OSError as error:
            raise file_error(Path(error.filename), error) from None
        learned = {f"knowledge/{self.paths.name}/{name}" for name in _LEARNED_FILES}
        return sorted(name for name in {*old, *new} - learned if old.get(name) != new.get(name))

    @property
    def is_bundled(self) -> bool:
        """Whether it is built in. Empty directories record that a package overrode it."""
        return self.paths.bundled or not self.paths.domain_file.exists()

    def __str__(self) -> str:
        if self.is_bundled:
            return _("as bundled with Casuist")
        if self.manifest is None:
            return _("made here")
        version = self.manifest.version
        return _("{version}, edited here", version=version) if self.edited_files else version

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.paths.name,
            "folder": str(self.paths.root),
            "bundled": self.is_bundled,
            "version": self.manifest and self.manifest.version,
            "packed": self.manifest and self.manifest.packed.isoformat(),
            "note": self.manifest and self.manifest.note,
            "edited": self.edited_files if self.manifest else [],
        }


def list_backups(workspace: WorkspaceRoot, name: str) -> dict[int, InstalledVersion]:
    """Return the previous versions by number, latest first. Each has the layout of a workspace."""
    entries = (workspace.root / VERSIONS / name).glob("*")
    paths = {int(path.name): path for path in entries if path.name.isdecimal()}
    return {n: InstalledVersion(DomainFolders(paths[n], name)) for n in sorted(paths, reverse=True)}
