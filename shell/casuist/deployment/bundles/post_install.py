"""The second stage of a bundle's installation, which runs in the new environment."""

import sys
from pathlib import Path

from casuist.deployment.packages.installing import install_package
from casuist.deployment.packages.manifest import SUFFIX
from casuist.diagnostics import CasuistError
from casuist.domain.workspace import Workspace
from casuist.i18n import _, set_language
from casuist.identifiers import printable
from casuist.logbook.store import FILE_NAME

EXIT_INCOMPLETE = 3


def install_bundle_data(bundle: Path, workspace: Workspace) -> bool:
    """Install the domains and the logbook. Return False if the user must complete a step."""
    is_complete = True
    for package in sorted(bundle.glob(f"domains/*{SUFFIX}")):
        try:
            manifest = install_package(package, workspace).manifest
            fields = {"name": manifest.name, "version": manifest.version}
            _print_text(_("{name} {version} is in {folder}.", folder=workspace.root, **fields))
        except CasuistError as error:
            is_complete = False
            _print_text(str(error))
            _print_text(_('To try again, run: casuist domain install "{file}"', file=package))
    if (logbook := bundle / FILE_NAME).exists():
        if workspace.logbook.path.exists():
            message = _("The logbook that is here was left as it is. To add the bundle's, run:")
            _print_text(f'{message} casuist merge "{logbook}"')
        else:
            count = workspace.merge(logbook).total()
            _print_text(
                _("New records in {file}: {count}", file=workspace.logbook.path, count=count)
            )
    return is_complete


def _print_text(text: str) -> None:
    encoding = sys.stdout.encoding or "ascii"
    print(printable(text).encode(encoding, "replace").decode(encoding))


if __name__ == "__main__":
    set_language("zh" if sys.argv[2] == "zh" else "en")
    try:
        sys.exit(0 if install_bundle_data(Path(sys.argv[1]), Workspace.find()) else EXIT_INCOMPLETE)
    except CasuistError as error:
        _print_text(str(error))
        sys.exit(EXIT_INCOMPLETE)
    except KeyboardInterrupt:
        sys.exit(130)
