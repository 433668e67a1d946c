"""The entry point of the portable Windows bundle, which `casuist.bat` runs."""

import ctypes
import os
import sys
from pathlib import Path

from casuist.cli.main import main, set_up_output
from casuist.disk_cache import get_cache_directory

_PF_AVX2_INSTRUCTIONS_AVAILABLE = 40
_EXIT_INTERRUPTED = 130


def launch(program: Path) -> None:
    """Run the command line of the bundle whose Python is in `program`."""
    _isolate_environment()
    is_double_click = sys.argv[1:] in ([], ["serve"]) and Path.cwd().samefile(program.parent)
    if any(program.glob("domains/*")) or any(program.glob("*.sqlite")):
        from casuist.deployment.bundles.portable import install_data_once

        set_up_output(sys.argv[1:])
        install_data_once(program, wait=is_double_click)
    if is_double_click:
        import platformdirs

        from casuist.workspace.directories import get_default_root

        # File dialogs start in the working directory, and the bundle's is deleted by an update.
        os.chdir(platformdirs.user_documents_path(ensure_exists=True))
        sys.argv += ["-w", str(get_default_root())]
    main()


def _isolate_environment() -> None:
    """Set the variables of this process and its children, whatever other programs have set."""
    for name in [name for name in os.environ if name.startswith("PYTHON")]:
        del os.environ[name]
    # Nothing is written to the bundle, which may be on a removable or shared drive.
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    os.environ.setdefault("NUMBA_CACHE_DIR", str(get_cache_directory() / "kernels"))
    if sys.platform == "win32":
        # The bundle has both runtimes of Polars, which by default takes the slower one.
        has_avx2 = ctypes.windll.kernel32.IsProcessorFeaturePresent(_PF_AVX2_INSTRUCTIONS_AVAILABLE)
        os.environ.setdefault("POLARS_PREFER_PKG", "32" if has_avx2 else "compat")


if __name__ == "__main__":
    try:
        launch(Path(sys.prefix))
    except KeyboardInterrupt:
        sys.exit(_EXIT_INTERRUPTED)
