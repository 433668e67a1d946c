"""Sets Casuist up in the folder .venv beside this file, unless that is done already, and runs it.

python start.py consult forest-tending    any command of `casuist`
python start.py --tests                   the test suite; further arguments go to pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up(extra: str) -> None:
    """Install the checkout with the pinned versions, again only when those have changed."""
    recipe = b"".join((HERE / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    digest = hashlib.sha256(recipe + os.fsencode(HERE)).hexdigest()[:16]
    done = ENVIRONMENT / f"installed-{extra}-{digest}"
    if done.exists():
        return
    print(f"Setting up in {ENVIRONMENT}; this is needed only once.", file=sys.stderr)
    # The pip at hand does the work, since Debian's Python cannot put one in an environment.
    venv.create(ENVIRONMENT, symlinks=os.name != "nt")
    pip = [sys.executable, "-m", "pip", "--python", str(PYTHON), "install", "--quiet"]
    target = f".[{extra}]" if extra else "."
    if subprocess.call([*pip, "--constraint", "constraints.txt", "--editable", target], cwd=HERE):
        sys.exit("The set-up failed. It needs pip 22.3 or later and, this once, a network.")
    done.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Casuist needs Python 3.11 or later.")
    if arguments[:1] == ["--tests"]:
        set_up("test")
        command = [PYTHON, "-m", "pytest", "-n", "auto", "--dist", "worksteal", *arguments[1:]]
        return subprocess.call(command, cwd=HERE)
    # These commands need the extra of the same name.
    set_up(next((extra for extra in ("bundle", "serve") if extra in arguments), ""))
    return subprocess.call([PYTHON, "-m", "casuist", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
