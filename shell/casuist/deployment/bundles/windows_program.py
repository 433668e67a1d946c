"""Assembles a relocatable Python for Windows, with Casuist and its libraries installed."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from importlib.metadata import Distribution, distributions
from pathlib import Path

import installer
from installer.destinations import SchemeDictionaryDestination
from installer.sources import WheelFile

from casuist.deployment.bundles.conda_packages import (
    CondaPackage,
    download_windows_python,
    install_host_python,
)
from casuist.deployment.bundles.targets import Target
from casuist.diagnostics import create_error
from casuist.i18n import _

_KIT = Path(__file__).parent / "kit" / "windows"
_UNUSED_PACKAGES = ("ca-certificates", "python_abi", "tk", "tzdata", "vc")
_UNUSED_PATHS = (
    *(f"Lib/{name}" for name in ("ensurepip", "idlelib", "lib2to3", "test", "tkinter", "turtle*")),
    "Lib/site-packages/llvmlite/tests",
    "Lib/site-packages/numba/**/tests",
    "Lib/site-packages/numpy/**/tests",
    "DLLs/_tkinter.pyd",
    "**/__pycache__",
)
_LICENSE_FILE = re.compile(r"\.dist-info/.*(licen[cs]e|copying|notice|authors)", re.IGNORECASE)


def write_program(
    program: Path, wheels: Path, target: Target, report: Callable[[str], None]
) -> None:
    """Install Python and `wheels` in `program`, and write the launchers and licences beside it.

    The parent of `wheels` is scratch space.
    """
    scratch, site_packages = wheels.parent, program / "Lib" / "site-packages"
    report(_("Fetching {names}", names=f"Python {target.python} (conda-forge)"))
    packages = download_windows_python(target.python, scratch / "conda", _UNUSED_PACKAGES)
    for package in packages:
        _move_runtime_files(package.directory, program)
    # With this file, Python ignores the registry, PYTHONPATH, PYTHONHOME and the user's packages.
    search_path = program / f"python{target.python.replace('.', '')}._pth"
    search_path.write_text("DLLs\nLib\nLib\\site-packages\nimport site\n", "ascii", newline="\r\n")
    report(_("Installing the libraries and compiling them to bytecode"))
    for wheel in sorted(wheels.glob("*.whl")):
        _install_wheel(wheel, site_packages, scratch / "unused")
    for path in [path for pattern in _UNUSED_PATHS for path in program.glob(pattern)]:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    _copy_licenses(packages, distributions(path=[str(site_packages)]), program.parent / "licenses")
    _compile_bytecode(program, target.python, scratch / "host-python")
    for template in _KIT.iterdir():
        # Batch files are ASCII, which every code page reads alike.
        encoding = "ascii" if template.suffix == ".bat" else "utf-8-sig"
        text = template.read_text("utf-8").format(program=program.name)
        (program.parent / template.name).write_text(text, encoding, newline="\r\n")


def _move_runtime_files(package: Path, program: Path) -> None:
    """Put every DLL beside python.exe, where Windows looks first, so that PATH is irrelevant."""
    for pattern in ("python.exe", "DLLs", "Lib", "*.dll", "Library/bin/*.dll"):
        for path in package.glob(pattern):
            path.replace(program / path.name)


def _install_wheel(wheel: Path, site_packages: Path, unused: Path) -> None:
    """Discard scripts, which would contain an absolute path, and C headers."""
    scheme = dict.fromkeys(("purelib", "platlib"), str(site_packages))
    scheme |= {"data": str(site_packages.parent.parent)}
    scheme |= dict.fromkeys(("scripts", "headers"), str(unused))
    destination = SchemeDictionaryDestination(scheme, "python", "posix", overwrite_existing=True)
    with WheelFile.open(wheel) as source:
        installer.install(source, destination, {})


def _copy_licenses(
    packages: Iterable[CondaPackage], libraries: Iterable[Distribution], directory: Path
) -> None:
    """Copy the licence texts of each component, and list all components in `index.txt`."""
    directory.mkdir()
    rows = []
    for package in packages:
        rows.append(f"{package.name} {package.version} (conda-forge): {package.license}")
        if (texts := package.directory / "info" / "licenses").exists():
            shutil.copytree(texts, directory / package.name)
    for library in libraries:
        rows.append(f"{library.name} {library.version} (wheel): {_get_license_name(library)}")
        for file in library.files or ():
            if _LICENSE_FILE.search(file.as_posix()):
                parts = (part for part in file.parts[1:] if part != "licenses")
                copy = directory.joinpath(library.name, *parts)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(file.read_binary())
    index = "\n".join([*sorted(rows, key=str.lower), ""])
    (directory / "index.txt").write_text(index, "utf-8", newline="\r\n")


def _get_license_name(library: Distribution) -> str:
    fields = library.metadata
    classifiers = (text for text in fields.get_all("Classifier", []) if text.startswith("License"))
    names = [
        *fields.get_all("License-Expression", []),
        *(text.split(" :: ")[-1] for text in classifiers),
        *(text.partition("\n")[0] for text in fields.get_all("License", [])),
    ]
    return str(next(filter(None, names), "-"))


def _compile_bytecode(program: Path, version: str, host_prefix: Path) -> None:
    """Compile with Python `version`, since bytecode depends on the version but not the system."""
    is_running_version = version == f"3.{sys.version_info.minor}"
    python = sys.executable if is_running_version else install_host_python(version, host_prefix)
    # Zip files and FAT do not preserve modification times, which would invalidate the bytecode.
    options = ["-q", "-j0", "--invalidation-mode=unchecked-hash"]
    process = subprocess.run(
        [python, "-I", "-m", "compileall", *options, "Lib"], cwd=program, capture_output=True
    )
    # A library may contain a template that is not valid Python, so the status is not decisive.
    if not any(program.glob("Lib/site-packages/casuist/__pycache__/*.pyc")):
        reason = (process.stdout + process.stderr).decode(errors="replace")[-500:]
        raise create_error(_("cannot compile the libraries: {reason}", reason=reason))
