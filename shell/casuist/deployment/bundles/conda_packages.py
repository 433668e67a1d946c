"""Downloads Python and the libraries that it links to from conda-forge."""

import asyncio
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import rattler
from rattler import exceptions
from rattler.package_streaming import download_and_extract

from casuist.diagnostics import create_error
from casuist.i18n import _

CHANNEL = "conda-forge"


@dataclass(frozen=True)
class CondaPackage:
    name: str
    version: str
    license: str
    directory: Path
    """The extracted archive. Its metadata and licence texts are under `info`."""


def download_windows_python(
    version: str, directory: Path, excluded: Collection[str]
) -> list[CondaPackage]:
    """Extract Python `version` and its dependencies, except `excluded`, under `directory`."""

    async def download_packages() -> list[CondaPackage]:
        client, packages = _create_client(), []
        for record in await _solve_python(version, rattler.Subdir("win-64"), client):
            if (name := record.name.normalized) not in excluded:
                digest, _md5 = await download_and_extract(client, record.url, directory / name)
                if digest != record.sha256:
                    raise OSError(_("{file} does not match its checksum", file=record.file_name))
                packages.append(
                    CondaPackage(name, str(record.version), record.license or "", directory / name)
                )
        return packages

    with _convert_errors(version):
        return asyncio.run(download_packages())


def install_host_python(version: str, prefix: Path) -> Path:
    """Install Python `version` for this machine in `prefix`, and return its executable."""

    async def install_packages() -> None:
        client = _create_client()
        records = await _solve_python(version, rattler.Subdir.current(), client)
        await rattler.install(records, prefix, show_progress=False, client=client)

    with _convert_errors(version):
        asyncio.run(install_packages())
    return prefix / ("python.exe" if rattler.Subdir.current().is_windows else "bin/python")


def _create_client() -> rattler.Client:
    """Return an HTTP client with the mirrors and proxies of rattler's configuration files."""
    return rattler.Client.from_config(rattler.Config.load_from_default_locations("casuist"))


async def _solve_python(
    version: str, subdir: rattler.Subdir, client: rattler.Client
) -> list[rattler.RepoDataRecord]:
    return await rattler.solve(
        [CHANNEL],
        [f"python {version}.*"],
        # The free-threaded build, *_cp313t, cannot load the wheels.
        constraints=[f"python_abi {version}.* *_cp{version.replace('.', '')}"],
        gateway=rattler.Gateway(client=client),
        platforms=[subdir, "noarch"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )


@contextmanager
def _convert_errors(version: str) -> Iterator[None]:
    try:
        yield
    except exceptions.SolverError:
        message = _("conda-forge has no Python {version} for this bundle", version=version)
        raise create_error(message, hint=_("choose another version with --python")) from None
    except (
        exceptions.ConfigError,
        exceptions.ExtractError,
        exceptions.GatewayError,
        exceptions.InstallerError,
        exceptions.IoError,
        OSError,
    ) as error:
        message = _("cannot download Python from conda-forge: {reason}", reason=error)
        raise create_error(message, hint=_("making a bundle needs pip and a network")) from None
