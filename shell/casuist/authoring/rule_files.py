"""Edits rule files and domain.yaml without losing the user's text or another program's change."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from casuist.authoring.checking.dead_rules import group_rules
from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.domain.facade import Domain, load_directories
from casuist.i18n import _
from casuist.rules.dsl.lexer import CONTEXTUAL_KEYWORDS, KEYWORDS
from casuist.storage.files import list_files, read_text, write_atomically
from casuist.workspace.directories import WorkspaceRoot

_SUFFIXES = (".rules", ".yaml", ".yml")
_FILE_NAME = re.compile(r"(?:\w[\w .-]{0,59}(?<![ .])/){0,3}\w[\w .-]{0,59}(?<![ .])")
_DRAFT_FORMAT = 1
_DOMAIN_DRAFT_NAME = "domain.draft"
"""Without the suffix .json, which marks the draft of a file in the rules directory."""


@dataclass(frozen=True)
class Edit:
    path: Path
    base: str
    """The file's text when editing began."""
    text: str
    on_disk: str

    @property
    def is_unsaved(self) -> bool:
        return not self.has_text(self.base)

    @property
    def clashes(self) -> bool:
        """Whether both this edit and another program changed the file."""
        return self.is_unsaved and not _has_same_lines(self.on_disk, self.base)

    def has_text(self, text: str) -> bool:
        return _has_same_lines(self.text, text)

    def with_disk_text(self, on_disk: str) -> "Edit":
        """Return the edit updated to `on_disk`; unsaved changes are kept."""
        if self.is_unsaved and not self.has_text(on_disk):
            return replace(self, on_disk=on_disk)
        return Edit(self.path, on_disk, on_disk, on_disk)


def _has_same_lines(first: str, second: str) -> bool:
    """Compare texts, ignoring line endings, which the editor normalizes."""
    return f"{first}.".splitlines() == f"{second}.".splitlines()


class RuleFiles:
    """Unsaved text is stored in the workspace's `.drafts` directory, which is never loaded."""

    keywords: Collection[str] = KEYWORDS | CONTEXTUAL_KEYWORDS
    """The keywords of the rule language, for syntax highlighting."""

    def __init__(self, workspace: WorkspaceRoot, name: str) -> None:
        self.directories = workspace.find_domain(name)
        self._workspace = workspace
        self._drafts = workspace.root / ".drafts" / self.directories.name

    def read(self) -> dict[Path, Edit]:
        """Return an `Edit` for each rule file or draft, or for a new one, and for domain.yaml."""
        root = self.directories.rules
        drafted = (root / d.relative_to(self._drafts) for d in self._drafts.rglob("*.json"))
        paths = list_files(root, (draft.with_suffix("") for draft in drafted))
        rule_paths = [path for path in paths if path.suffix.lower() in _SUFFIXES]
        default = root / f"{self.directories.name}.rules"
        paths = [*(rule_paths or [default]), self.directories.domain_file]
        return {path: self._load_edit(path) for path in paths}

    def get_name(self, path: Path) -> str:
        """Return the name under which `path` is listed."""
        root = path.parent if path == self.directories.domain_file else self.directories.rules
        return path.relative_to(root).as_posix()

    def find_unused_name(self, stem: str) -> str:
        """Return `stem`.rules, with a number if a file or draft has that name."""
        used = {self.get_name(path).casefold() for path in self.read()}
        names = (f"{stem}{f'-{number}' if number > 1 else ''}.rules" for number in count(1))
        return next(name for name in names if name.casefold() not in used)

    def add(self, name: str, text: str | None = None) -> Edit:
        """Create a draft of a new file with `text`, or else a template.

        `.rules` is appended if `name` has no known suffix.
        """
        self.directories.require_editable()
        if not _FILE_NAME.fullmatch(name := name.strip().replace("\\", "/")):
            hint = _("use letters, digits and hyphens")
            raise create_error(_("{name} cannot be the name of a file", name=name), hint=hint)
        suffix = "" if name.lower().endswith(_SUFFIXES) else ".rules"
        path = self.directories.rules / f"{name}{suffix}"
        # File names are case-insensitive on Windows.
        taken = {str(p).casefold() for p, edit in self.read().items() if edit.text or p.exists()}
        if str(path).casefold() in taken:
            raise create_error(_("this file exists already"), Place(path), _("choose another name"))
        edit = Edit(path, "", text or _get_template(path.name.lower()), "")
        self.keep_drafts([edit])
        return edit

    def keep_drafts(self, edits: Iterable[Edit]) -> None:
        for edit in () if self.directories.bundled else edits:
            if edit.is_unsaved:
                content = {"format": _DRAFT_FORMAT, "base": edit.base, "text": edit.text}
                _write_file(self._get_draft(edit.path), json.dumps(content, ensure_ascii=False))
            else:
                self._get_draft(edit.path).unlink(missing_ok=True)

    def save(self, edit: Edit) -> Edit:
        """Write `edit`. If another program changed the file, only return an edit that `clashes`.

        A domain.yaml with which the domain would not load is kept as a draft, and is an error.
        """
        self.directories.require_editable()
        if edit.path == self.directories.domain_file:
            self._check_domain_file(edit)
        if (edit := edit.with_disk_text(_read_or_empty(edit.path))).clashes:
            return edit
        _write_file(edit.path, edit.text)
        return self.revert(edit)

    def revert(self, edit: Edit) -> Edit:
        self._get_draft(edit.path).unlink(missing_ok=True)
        return self._load_edit(edit.path)

    def resolve(self, edit: Edit, *, mine: bool) -> tuple[Edit, Path]:
        """Keep the edit if `mine`, else the file. Also return a backup of the other text."""
        names = (edit.path.with_name(f"{edit.path.name}.{number}.bak") for number in count(1))
        backup = next(path for path in names if not path.exists())
        _write_file(backup, _read_or_empty(edit.path) if mine else edit.text)
        if mine:
            _write_file(edit.path, edit.text)
        return self.revert(edit), backup

    def _check_domain_file(self, edit: Edit) -> None:
        """Raise the errors that `edit` would add to those of the saved files."""
        self.keep_drafts([edit])
        if problems := self._list_load_errors({edit.path: edit.text}):
            existing = {(p.message, p.place and p.place.file) for p in self._list_load_errors({})}
            added = [p for p in problems if (p.message, p.place and p.place.file) not in existing]
            # An error in the saved domain.yaml hides all others, so its repair is always saved.
            if added and not any(file == edit.path for _message, file in existing):
                raise CasuistError(*added)

    def _list_load_errors(self, drafts: Mapping[Path, str]) -> tuple[Problem, ...]:
        try:
            load_directories(self._workspace, self.directories, drafts=drafts)
        except CasuistError as error:
            return error.problems
        return ()

    def _get_draft(self, path: Path) -> Path:
        if path == self.directories.domain_file:
            return self._drafts / _DOMAIN_DRAFT_NAME
        return self._drafts / f"{path.relative_to(self.directories.rules)}.json"

    def _load_edit(self, path: Path) -> Edit:
        on_disk, draft = _read_or_empty(path), self._get_draft(path)
        if self.directories.bundled or not draft.exists():
            return Edit(path, on_disk, on_disk, on_disk)
        stored = json.loads(draft.read_text("utf-8"))
        if stored["format"] > _DRAFT_FORMAT:
            message = _("format {version} needs a newer Casuist", version=stored["format"])
            raise create_error(message, Place(draft))
        return Edit(path, stored["base"], stored["text"], on_disk).with_disk_text(on_disk)


def rule_count(domain: Domain) -> int:
    """Return the number of source rules and table rows, as `casuist check` counts them."""
    return len(group_rules(domain.knowledge.rule_set))


def _get_template(name: str) -> str:
    """Return a commented-out template for a file with the suffix of `name`."""
    if name.endswith(".rules"):
        text = _('rule NAME "Title"\n  source "Standard, clause"\n  when CONDITION\n  then ACTION')
    elif Path(name).stem.endswith(".test"):
        text = "- name: ...\n  given: {ATTRIBUTE: VALUE}\n  expect: {DECISION: OUTCOME}"
    else:
        text = "table: NAME\ninputs: [A]\noutputs: [B]\nrows: |\n  A   | B\n  < 1 | VALUE"
    return "".join(f"# {line}\n" for line in text.splitlines())


def _read_or_empty(path: Path) -> str:
    return read_text(path) if path.exists() else ""


def _write_file(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with write_atomically(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")
