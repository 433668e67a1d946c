"""Where a domain came from, which tells it from its copies."""

from dataclasses import dataclass

from casuist.deployment.packages.installed_versions import InstalledVersion
from casuist.i18n import _, join_phrases
from casuist.workspace.directories import DomainFolders, list_bundled_domains


@dataclass(frozen=True)
class DomainOrigin:
    name: str
    is_bundled: bool
    shadows_bundled: bool
    package_version: str | None
    is_edited: bool
    """Whether the files differ from those of the installed package."""

    @classmethod
    def from_directories(cls, directories: DomainFolders) -> "DomainOrigin":
        installed, bundled = InstalledVersion(directories), list_bundled_domains()
        original = bundled.get(directories.name)
        return cls(
            directories.name,
            directories.bundled,
            original is not None and not original.root.samefile(directories.root),
            installed.manifest.version if installed.manifest else None,
            bool(installed.manifest and installed.edited_files),
        )

    def describe(self, *, has_namesake: bool) -> str:
        """Return a short qualifier of the title. `has_namesake`: another domain has that title."""
        origin = _("local copy") if self.shadows_bundled else ""
        if version := self.package_version:
            origin = _("version {version}", version=version)
            origin = _("{version}, edited here", version=origin) if self.is_edited else origin
        if has_namesake and self.is_bundled:
            return _("bundled")
        return join_phrases(
            [self.name if has_namesake and not self.shadows_bundled else "", origin]
        )
