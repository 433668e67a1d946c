"""Installs the bundle offline. It starts even on Python 3.7, to report the required version."""

from __future__ import annotations

import argparse
import hashlib
import io
import json
import locale
import os
import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

BUNDLE_DIR = Path(__file__).resolve().parent
COMPAT_WHEEL_PREFIX = "polars_runtime_compat-"
EXIT_INCOMPLETE = 3

_translations: dict[str, str] = {}


def _(message: str, **fields: object) -> str:
    return _translations.get(message, message).format(**fields)


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace", line_buffering=True)
    parser = argparse.ArgumentParser(description="Install Casuist, with no network.")
    parser.add_argument("--to", type=Path, default=Path.home() / "Casuist", metavar="FOLDER")
    parser.add_argument("--lang", choices=["en", "zh"], default=detect_language())
    options = parser.parse_args()
    bundle = json.loads((BUNDLE_DIR / "bundle.json").read_bytes())
    if options.lang == "zh":
        _translations.update(bundle["zh"])
    check_python(bundle)
    check_files(bundle["files"])

    home = options.to.expanduser().resolve()
    print(_("Installing Casuist {version} in {folder}", version=bundle["casuist"], folder=home))
    # A venv cannot be moved, so each gets a new directory, and the launcher selects one.
    prefix = home / "program" / f"casuist-{os.urandom(3).hex()}"
    python = prefix / "bin/python"
    try:
        create_venv(
            prefix, python, [BUNDLE_DIR / name for name in bundle["files"] if name.endswith(".whl")]
        )
    except BaseException:
        shutil.rmtree(prefix, ignore_errors=True)
        raise
    launcher = write_launcher(home, python)
    for other in prefix.parent.glob(f"casuist-{'[0-9a-f]' * 6}"):
        if other != prefix:
            shutil.rmtree(other, ignore_errors=True)
    post_install = ["-m", "casuist.deployment.bundles.post_install", str(BUNDLE_DIR), options.lang]
    status = subprocess.call([str(python), "-I", *post_install], cwd=prefix)
    if status in (0, EXIT_INCOMPLETE):
        print(_("Casuist is ready. Start it with: {launcher}", launcher=launcher))
    return status


def detect_language() -> str:
    names = (os.environ.get(name) for name in ("CASUIST_LANG", "LC_ALL", "LANG"))
    name = next(filter(None, names), None) or locale.setlocale(locale.LC_CTYPE)
    return "zh" if name.lower().startswith("zh") else "en"


def check_python(bundle: dict[str, Any]) -> None:
    required = f"{bundle['system']} {bundle['machine']}, CPython {bundle['python']}, 64-bit"
    version = f"{platform.python_implementation()} {sys.version_info[0]}.{sys.version_info[1]}"
    bits = 64 if sys.maxsize > 2**32 else 32
    actual = f"{platform.system()} {platform.machine()}, {version}, {bits}-bit"
    if actual != required:
        print(_("This bundle is for {wanted}, but this is {found}.", wanted=required, found=actual))
        sys.exit(_("Run it with that Python, or make a bundle for this one."))


def check_files(files: dict[str, str]) -> None:
    for name, digest in files.items():
        path = BUNDLE_DIR / name
        if not path.is_file() or hashlib.sha256(path.read_bytes()).hexdigest() != digest:
            sys.exit(_("{file} is missing or damaged. Copy the whole bundle again.", file=path))


def create_venv(venv_path: Path, python: Path, wheels: list[Path]) -> None:
    import venv

    venv.create(venv_path, symlinks=True)
    (pip,) = (wheel for wheel in wheels if wheel.name.startswith("pip-"))
    compat_wheels = [wheel for wheel in wheels if wheel.name.startswith(COMPAT_WHEEL_PREFIX)]
    install_wheels(python, pip, [wheel for wheel in wheels if wheel not in compat_wheels])
    if compat_wheels and not can_import_packages(python):
        print(_("Adding the Polars runtime for older processors."))
        install_wheels(python, pip, compat_wheels)  # Polars prefers it to the other.
    if not can_import_packages(python, quiet=False):
        sys.exit(_("Casuist does not start on this machine. README.txt says what it needs."))


def install_wheels(python: Path, pip: Path, wheels: list[Path]) -> None:
    """Run pip from its own wheel, ignoring this machine's pip and Python settings."""
    env = {k: v for k, v in os.environ.items() if not k.upper().startswith(("PIP_", "PYTHON"))}
    env.update(PYTHONPATH=str(pip), PIP_CONFIG_FILE=os.devnull)
    options = ["--no-index", "--no-deps", "--ignore-installed", "--no-warn-script-location"]
    quiet = ["--quiet", "--no-cache-dir", "--disable-pip-version-check"]
    command = [str(python), "-P", "-m", "pip", "install", *options, *quiet]
    if subprocess.call([*command, *(wheel.name for wheel in wheels)], env=env, cwd=pip.parent):
        sys.exit(_("Installing failed. What was installed before is still there."))


def can_import_packages(python: Path, quiet: bool = True) -> bool:
    """Test the imports. Polars warns or crashes if its runtime does not fit the processor."""
    strict = ["-W", "error::RuntimeWarning"]
    command = [str(python), "-I", *strict, "-c", "import polars, numba, casuist"]
    return not subprocess.run(command, capture_output=quiet).returncode


def write_launcher(home: Path, python: Path) -> Path:
    """Write a launcher that uses isolated mode, since other programs set PYTHON* variables."""
    launcher = home / "casuist"
    content = f'#!/bin/sh\nexec {shlex.quote(str(python))} -I -m casuist "$@"\n'
    draft = home / "program" / "launcher"
    draft.write_bytes(os.fsencode(content))
    draft.chmod(0o755)
    draft.replace(launcher)
    return launcher


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(_("Stopped. Run it again to finish installing."))
    except (OSError, ValueError) as error:
        sys.exit(f"{error}\n" + _("Installing failed. What was installed before is still there."))
