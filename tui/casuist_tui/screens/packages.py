"""Packing a domain, installing a package, and restoring an earlier version."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from casuist import frontend
from casuist_tui.domain_handle import DomainHandle
from casuist_tui.language import _
from casuist_tui.screens.dialogs import TextDialog
from casuist_tui.screens.paths import PathDialog
from casuist_tui.screens.task import Option, Progress, Summary, TaskPage


class PackPage(TaskPage):
    handle: DomainHandle

    def __init__(self, handle: DomainHandle) -> None:
        super().__init__(handle)
        self._version = self._note = ""
        self._output_path: Path | None = None

    def get_heading(self) -> str:
        return _("Pack this domain")

    def get_help(self) -> str:
        return _(
            "Puts the domain, with its rules and the cases in force, into one file for other "
            "laptops. It is checked and tested first. Consultations and authors stay here."
        )

    def get_start_label(self) -> str:
        return _("Pack")

    def list_options(self) -> list[Option]:
        version_help = _("A short name for this version, such as 2.1.")
        note_help = _("What is new. It is shown on installing.")
        location = str(self._output_path or Path.cwd())
        return [
            Option(_("Save to"), location, self.get_help(), self._choose_output),
            self._create_text("_version", _("Version"), version_help, _("the date and time")),
            self._create_text("_note", _("What is new"), note_help, _("none")),
        ]

    def run_task(self, progress: Progress) -> Summary:
        packed = frontend.pack_domain(
            self.handle.name,
            self._output_path or Path.cwd(),
            self.main_app.workspace,
            version=self._version or None,
            note=self._note,
        )
        return lambda: frontend.describe_package(packed)

    def _create_text(self, name: str, label: str, help_text: str, default: str) -> Option:
        def edit() -> None:
            dialog = TextDialog(label, help_text, str, value=getattr(self, name))
            self.open_screen(dialog, self.create_setter(name))

        return Option(label, getattr(self, name) or default, help_text, edit)

    def _choose_output(self) -> None:
        default_path = self._output_path or Path.cwd() / f"{self.handle.name}.casuist"
        dialog = PathDialog(_("Save to"), self.get_help(), default_path, writes=True)
        self.open_screen(dialog, self.create_setter("_output_path"))


class InstallPage(TaskPage):
    def __init__(self) -> None:
        super().__init__()
        self._path: Path | None = None
        self._previews: dict[tuple[Path | None, str], frontend.VersionPreview] = {}
        """By path and language. The worker thread fills it."""
        self._force = False

    def get_heading(self) -> str:
        return _("Install a package")

    def get_help(self) -> str:
        return _(
            "A package is a domain that was packed on another laptop. It is checked and tested "
            "before it replaces anything."
        )

    @property
    def _preview(self) -> frontend.VersionPreview | None:
        return self._previews.get((self._path, frontend.current_language()))

    def describe_preview(self) -> Iterable[frontend.Block]:
        if (path := self._path) is None:
            return ()
        if (key := (path, frontend.current_language())) not in self._previews:
            self._previews[key] = frontend.preview_install(path, self.main_app.workspace)
        return frontend.describe_preview(self._previews[key])

    def get_start_label(self) -> str:
        is_ready = self._preview and (self._force or not self._preview.overwrite_problems)
        return _("Install") if is_ready else ""

    def on_mount(self) -> None:
        self.call_after_refresh(self._choose_package)

    def list_options(self) -> list[Option]:
        name = self._path.name if self._path else _("not chosen")
        options = [Option(_("Package"), name, self.get_help(), self._choose_package)]
        if self._preview and self._preview.overwrite_problems:
            help_text = _("Yes: install in spite of the warnings. You can restore the old version.")
            options.append(self.create_toggle("_force", _("Replace anyway"), help_text))
        return options

    def run_task(self, progress: Progress) -> Summary:
        assert self._path
        result = frontend.install_package(self._path, self.main_app.workspace, force=self._force)
        self.domain_name = result.manifest.name
        return lambda: frontend.describe_install(result)

    def _choose_package(self) -> None:
        def on_path(path: Path) -> None:
            self._path, self._force, self._previews = path, False, {}
            self.reset_summary()

        self.open_screen(PathDialog(_("Package"), self.get_help()), on_path)


class RestorePage(TaskPage):
    handle: DomainHandle

    def __init__(self, handle: DomainHandle) -> None:
        super().__init__(handle)
        self._versions: list[tuple[int, str]] = []
        self._number: int | None = None

    def get_heading(self) -> str:
        return _("Restore a version")

    def get_help(self) -> str:
        if not self._versions:
            return _("No earlier version is kept. Installing a package keeps the one it replaces.")
        return _("Goes back to a version that a package replaced. The present one is kept too.")

    def get_start_label(self) -> str:
        return _("Restore") if self._versions else ""

    def load_data(self) -> None:
        def list_versions() -> list[tuple[int, str]]:
            backups = frontend.list_backups(self.main_app.workspace, self.handle.name)
            return [(number, f"{number}. {version}") for number, version in backups.items()]

        def on_done(versions: list[tuple[int, str]]) -> None:
            self._versions = versions
            self._number = self._number or max(dict(versions), default=None)
            TaskPage.load_data(self)

        self.run_job(list_versions, on_done)

    def list_options(self) -> list[Option]:
        option = self.create_choice("_number", _("Version"), self.get_help(), self._versions)
        return [option] if self._versions else []

    def run_task(self, progress: Progress) -> Summary:
        name, workspace = self.handle.name, self.main_app.workspace
        version = frontend.restore_version(name, workspace, number=self._number)
        return lambda: frontend.describe_restore(version)

    def describe_preview(self) -> Iterable[frontend.Block]:
        if self._number is None:
            return ()
        name, workspace = self.handle.name, self.main_app.workspace
        return frontend.describe_preview(
            frontend.preview_restore(name, workspace, number=self._number)
        )
