"""Creates a bundle: domains, with a portable program or with wheels and their installer."""

import ast
import json
import os
import shutil
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from casuist.deployment.bundles.casuist_wheel import write_casuist_wheel
from casuist.deployment.bundles.portable import MANIFEST_NAME
from casuist.deployment.bundles.targets import Target
from casuist.deployment.bundles.wheels import collect_wheels
from casuist.deployment.packages.manifest import SUFFIX, hash_file
from casuist.deployment.packages.packing import pack_domain
from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.domain.facade import PathLike
from casuist.i18n import _
from casuist.identifiers import suggest_name
from casuist.logbook.store import FILE_NAME, Logbook
from casuist.storage.directories import create_temporary_directory, rename_path
from casuist.storage.files import file_error, write_atomically
from casuist.workspace.directories import WorkspaceRoot

FORMAT = 1
_KIT = Path(__file__).parent / "kit"


@dataclass(frozen=True)
class Bundle:
    size: int
    domains: list[str]
    logbook_omitted: bool


def create_bundle(
    output: Path,
    target: Target,
    workspace: PathLike | WorkspaceRoot | None = None,
    *,
    extras: Sequence[str] = (),
    domains: Sequence[str] = (),
    with_logbook: bool = False,
    report: Callable[[str], None] = lambda _step: None,
) -> Bundle:
    """Write a directory or zip file. `domains` defaults to all that are not built in."""
    source, distribution = WorkspaceRoot.find(workspace), metadata.distribution("casuist")
    extras = _validate_extras([*extras, "serve"] if target.is_portable else extras, distribution)
    write_program = _load_portable_writer() if target.is_portable else _write_installer
    requirements = ["pip", f"casuist[{','.join(extras)}]"]
    if target.platform.machine.lower() in ("amd64", "x86_64"):
        requirements.append("polars[rtcompat]")  # It is used only on an old processor.
    selected = [source.find_domain(name) for name in domains]
    user_domains = (paths for paths in source.domains().values() if not paths.bundled)
    names = sorted({paths.name for paths in selected or user_domains})
    with _stage_output(output) as directory:
        # The unique name keeps versions apart if one bundle is extracted over another.
        content = directory / f"program-{os.urandom(3).hex()}" if target.is_portable else directory
        _pack_domains(source, names, content / "domains", report)
        if with_logbook and source.logbook.path.exists():
            Logbook(content / FILE_NAME).merge(source.logbook)  # A file copy is not atomic.
        (wheels := directory.with_name("wheels")).mkdir()
        write_casuist_wheel(distribution, wheels)
        collect_wheels(requirements, wheels, target, report)
        write_program(content, wheels, target, report)
        _write_manifest(content, target, distribution.version)
        size = sum(file.stat().st_size for file in _list_files(directory))
    size = output.stat().st_size if output.is_file() else size
    return Bundle(size, names, source.logbook.path.exists() and not with_logbook)


def _load_portable_writer() -> Callable[[Path, Path, Target, Callable[[str], None]], None]:
    try:
        from casuist.deployment.bundles.windows_program import write_program
    except ModuleNotFoundError:
        message = _("making a bundle for Windows needs the bundle extra")
        raise create_error(message, hint='pip install ".[bundle]"') from None
    return write_program


def _validate_extras(extras: Sequence[str], distribution: metadata.Distribution) -> list[str]:
    available = distribution.metadata.get_all("Provides-Extra") or []
    names = [name.strip().lower() for text in extras for name in text.split(",")]
    for name in names:
        if name not in available:
            hint = suggest_name(name, available, available)
            raise create_error(_("there is no extra {name}", name=name), hint=hint)
    return names


def _pack_domains(
    workspace: WorkspaceRoot, names: Sequence[str], directory: Path, report: Callable[[str], None]
) -> None:
    directory.mkdir(parents=True)
    for number, name in enumerate(names, 1):
        report(_("Checking and packing {name}", name=name))
        # Many programs that unpack zip files garble Chinese names.
        path = directory / f"{name if name.isascii() else f'domain-{number}'}{SUFFIX}"
        try:
            packed = pack_domain(name, path, workspace, logbook=False)
        except CasuistError as error:
            note = Problem(_("--domain NAME chooses the domains to take"), severity="note")
            raise CasuistError(*error.problems, note) from None
        if packed.warning:
            report(packed.warning)


def _write_installer(
    directory: Path, wheels: Path, target: Target, _report: Callable[[str], None]
) -> None:
    wheels.rename(directory / "wheels")
    shutil.copyfile(_KIT / "install.py", directory / "install.py")
    template = (_KIT / "README.txt").read_text("utf-8")
    notes = template.format(python=target.python, platform=target.name)
    (directory / "README.txt").write_text(notes, "utf-8")


def _write_manifest(directory: Path, target: Target, version: str) -> None:
    source = ast.parse((_KIT / "install.py").read_bytes())
    literals = {node.value for node in ast.walk(source) if isinstance(node, ast.Constant)}
    description = {
        "format": FORMAT,
        "casuist": version,
        "python": target.python,
        "system": target.platform.system,
        "machine": target.platform.machine,
        "files": {
            file.relative_to(directory).as_posix(): hash_file(file)
            for file in _list_files(directory)
            if target.is_portable or file.suffix in (".whl", SUFFIX, ".sqlite")
        },
        # The installer prints messages before Casuist's catalogues are installed.
        "zh": {english: chinese for english, chinese in _.chinese.items() if english in literals},
    }
    (directory / MANIFEST_NAME).write_text(json.dumps(description, indent=1), "ascii")


def _list_files(directory: Path) -> list[Path]:
    return sorted(filter(Path.is_file, directory.rglob("*")))


@contextmanager
def _stage_output(output: Path) -> Iterator[Path]:
    """Yield an empty directory that becomes `output` on success. Its parent is scratch space."""
    is_zip = output.suffix.lower() == ".zip"
    try:
        if not is_zip and output.exists() and (output.is_file() or any(output.iterdir())):
            hint = _("name a new folder, or a file that ends in .zip")
            raise create_error(_("this is not an empty folder"), Place(output), hint)
        (parent := output.resolve().parent).mkdir(parents=True, exist_ok=True)
        with create_temporary_directory(parent) as temporary:
            (directory := temporary / "bundle").mkdir()
            if is_zip:
                with (
                    write_atomically(output) as temp_path,
                    zipfile.ZipFile(
                        temp_path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
                    ) as archive,
                ):
                    yield directory
                    for file in _list_files(directory):
                        archive.write(file, file.relative_to(directory))
                return
            yield directory
            if not output.exists():
                rename_path(directory, output)
                return
            # Keep `output`, which may be the working directory. The launchers are moved last.
            for part in sorted(directory.iterdir(), key=Path.is_file):
                shutil.move(part, output)
    except OSError as error:
        raise file_error(output, error) from None
