"""Locating domains: first in the user's workspace, then among the read-only bundled ones."""

import importlib.util
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from casuist.diagnostics import Place, create_error
from casuist.i18n import Label, _
from casuist.identifiers import fold, suggest_name
from casuist.logbook.store import FILE_NAME, Logbook
from casuist.storage.files import is_ignored_file
from casuist.workspace.atomic_replace import undo_interrupted_swaps
from casuist.workspace.new_domains import finish_committed_domains

PARTS = ("knowledge", "rules", "cases")
_DOMAIN_NAME = re.compile(r"\w[\w .-]{0,79}(?<![ .])")


@dataclass(frozen=True)
class DomainFolders:
    """The three directories of one domain."""

    root: Path
    name: str
    bundled: bool = False

    def __post_init__(self) -> None:
        if not _DOMAIN_NAME.fullmatch(self.name):
            hint = _("use letters, digits and hyphens")
            raise create_error(
                _("{name} cannot be the name of a domain", name=self.name), hint=hint
            )

    @property
    def knowledge(self) -> Path:
        return self.root / "knowledge" / self.name

    @property
    def rules(self) -> Path:
        return self.root / "rules" / self.name

    @property
    def cases(self) -> Path:
        return self.root / "cases" / self.name

    @property
    def domain_file(self) -> Path:
        return self.knowledge / "domain.yaml"

    @property
    def learned_file(self) -> Path:
        return self.knowledge / "learned.yaml"

    def read_heading(self) -> tuple[Label, Label]:
        """Return the title and the description, without loading the domain."""
        from casuist.storage.documents import LabelEntry, read_yaml

        document = read_yaml(self.domain_file)
        content = document.content if isinstance(document.content, dict) else {}
        title, description = (
            replace(document, content=content.get(key)).validate(LabelEntry).label
            for key in ("title", "description")
        )
        return title, description

    def require_editable(self) -> None:
        if self.bundled:
            raise create_error(
                _("{name} is a bundled domain, which cannot be changed", name=self.name),
                hint=_("make a copy with: casuist new {name} --like {name}", name=self.name),
            )


def get_default_root() -> Path:
    """Return the user's own workspace."""
    import platformdirs

    return platformdirs.user_data_path("casuist", appauthor=False)


def list_bundled_domains() -> dict[str, DomainFolders]:
    """Return the domains that come with Casuist, also those that a workspace shadows."""
    bundle = importlib.util.find_spec("casuist_domains")
    roots = map(Path, (bundle and bundle.submodule_search_locations) or ())
    return {n: d for root in roots for n, d in _scan_domains(root, bundled=True).items()}


def _scan_domains(root: Path, *, bundled: bool) -> dict[str, DomainFolders]:
    names = (file.parent.name for file in root.glob("knowledge/*/domain.yaml"))
    return {n: DomainFolders(root, n, bundled) for n in names if _DOMAIN_NAME.fullmatch(n)}


@dataclass(frozen=True)
class WorkspaceRoot:
    """Looks up the domains and the logbook under `root`."""

    root: Path

    @classmethod
    def find(cls, folder: "str | os.PathLike[str] | WorkspaceRoot | None" = None) -> Self:
        """Return `folder`, else the current directory if it is a workspace, else the default."""
        if isinstance(folder, WorkspaceRoot):
            return cls(folder.root)
        if folder is not None:
            root = Path(folder).expanduser()
            if root.exists() and not root.is_dir():
                raise create_error(_("a workspace must be a folder"), Place(root))
            return cls(root)
        if (Path.cwd() / "knowledge").is_dir():
            return cls(Path.cwd())
        return cls(get_default_root())

    @property
    def logbook(self) -> Logbook:
        """The event log, also for bundled domains. The first write creates its file."""
        return Logbook(self.root / FILE_NAME)

    def get_watched_paths(self) -> list[Path]:
        """Return the absolute paths to watch for changes to domains."""
        return [path.resolve() for part in PARTS if (path := self.root / part).is_dir()]

    def find_owning_domain(self, path: str) -> str | None:
        """Return the domain that contains `path`; None for an editor's temporary file."""
        file = Path(path)
        watched = self.get_watched_paths()
        roots = (
            path for path in watched if path in file.parents and not is_ignored_file(file, path)
        )
        return next((file.relative_to(root).parts[0] for root in roots), None)

    def domains(self) -> dict[str, DomainFolders]:
        """Return every domain by name. A workspace domain shadows a bundled one."""
        undo_interrupted_swaps(self.root)
        finish_committed_domains(self.root)
        domains = list_bundled_domains() | _scan_domains(self.root, bundled=False)
        return dict(sorted(domains.items()))

    def find_domain(self, name: str) -> DomainFolders:
        domains = self.domains()
        matches = [domain for key, domain in domains.items() if fold(key) == fold(name)]
        if match := domains.get(name) or (matches[0] if len(matches) == 1 else None):
            return match
        message = _("there is no domain {name} in {folder}", name=name, folder=self.root)
        raise create_error(message, hint=suggest_name(name, domains, domains))
