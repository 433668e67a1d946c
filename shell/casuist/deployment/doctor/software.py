"""Health checks of Python, the processor, the libraries and the extras."""

import os
import platform
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from casuist.deployment.bundles.portable import find_damaged_files, find_program_directory
from casuist.deployment.doctor.probes import ProbeResult, run_probe
from casuist.deployment.doctor.results import HealthCheckResult
from casuist.i18n import _
from casuist.identifiers import listing

_MODULES = {"pyyaml": "yaml", "textual": "textual.app", "py-rattler": "rattler"}
_MIN_WINDOWS_VERSION = 10


def check_system() -> Iterator[HealthCheckResult]:
    versions = f"Casuist {metadata.version('casuist')}, Python {platform.python_version()}"
    yield HealthCheckResult(
        "casuist", "ok", f"{versions} ({sys.executable}), {platform.platform()}"
    )
    if sys.platform == "win32" and sys.getwindowsversion().major < _MIN_WINDOWS_VERSION:
        text = _("This version of Windows is too old for the libraries.")
        yield HealthCheckResult("windows", "error", text, _("use Windows 10 or later"))
    processor = run_probe("processor").data
    kind = ", ".join(filter(None, [platform.machine(), processor.get("name")]))
    text = _("Processor: {kind}; cores: {count}", kind=kind, count=os.cpu_count())
    if processor.get("avx2") is False:
        yield HealthCheckResult(
            "processor", "note", f"{text}. " + _("It lacks AVX2, so large jobs are slower.")
        )
    else:
        yield HealthCheckResult("processor", "ok", text)


def check_bundle() -> Iterator[HealthCheckResult]:
    """Verify the checksums of the portable bundle, if this is one."""
    if (program := find_program_directory()) is None:
        return
    if damaged := find_damaged_files(program):
        text = _("Files of the bundle are missing or damaged: {files}", files=listing(damaged))
        yield HealthCheckResult("bundle", "error", text, _suggest_extraction())
    else:
        yield HealthCheckResult("bundle", "ok", _("Every file of the bundle is intact."))


def check_libraries() -> Iterator[HealthCheckResult]:
    declared = [Requirement(item) for item in metadata.requires("casuist") or ()]
    required = [item for item in declared if not item.marker or item.marker.evaluate({"extra": ""})]
    purposes = {
        "gis": _("Shapefile and GeoPackage"),
        "ais": _("raw AIS messages"),
        "serve": _("the application in a browser"),
        "bundle": _("making bundles for Windows"),
        "flat": _("training FLAT taggers"),
    }
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        yield from pool.map(_check_library, required)
    extras = [item for item in declared if item not in required]
    for extra, purpose in purposes.items():
        optional = [e for e in extras if e.marker and e.marker.evaluate({"extra": extra})]
        subject = f"extra:{extra}"
        if missing := [str(item.name) for item in optional if _find_version(item) is None]:
            text = _(
                "The extra {extra}, for {purpose}, is not installed.", extra=extra, purpose=purpose
            )
            hint = _(
                "if you need it, install a bundle made with --extra {extra};"
                " online, run: {command}",
                extra=extra,
                command=_format_pip_command(*missing),
            )
            if find_program_directory():
                hint = _("if you need it, use a bundle made with --extra {extra}", extra=extra)
            yield HealthCheckResult(subject, "note", text, hint)
        else:
            for result in map(_check_library, optional):
                text, hint = f"{extra}: {result.text}", result.cure
                yield HealthCheckResult(subject, "warning" if hint else "ok", text, hint)


def check_plugins() -> Iterator[HealthCheckResult]:
    """List third-party plug-ins, which a bundle does not include."""
    entries = metadata.entry_points()
    groups = [name for name in entries.groups if name.startswith("casuist.")]
    dists = {entry.dist for group in groups for entry in entries.select(group=group) if entry.dist}
    if names := sorted({f"{e.name} {e.version}" for e in dists if e.name != "casuist"}):
        yield HealthCheckResult("plug-ins", "ok", _("Plug-ins: {names}", names=", ".join(names)))


def _check_library(requirement: Requirement) -> HealthCheckResult:
    name, version = canonicalize_name(requirement.name), _find_version(requirement)
    subject, required = f"library:{name}", f"{name}{requirement.specifier}"
    if version is None:
        message = _("{name} is not installed.", name=name)
        return HealthCheckResult(subject, "error", message, _suggest_reinstall(required))
    if not requirement.specifier.contains(version, prereleases=True):
        fields = {"name": name, "version": version, "wanted": required}
        text = _("{name} {version} is installed, not {wanted}.", **fields)
        return HealthCheckResult(subject, "error", text, _suggest_reinstall(required))
    result = run_probe("library", _MODULES.get(name, name.replace("-", "_")))
    if not result.failure:
        return HealthCheckResult(subject, "ok", f"{name} {version}")
    text = _("{name} does not work: {reason}", name=f"{name} {version}", reason=result.failure)
    return HealthCheckResult(subject, "error", text, _suggest_fix(name, version, result))


def _suggest_fix(name: str, version: str, result: ProbeResult) -> str:
    is_portable = find_program_directory() is not None
    if result.needs_newer_processor and name == "polars" and not is_portable:
        command = _format_pip_command(f"polars[rtcompat]=={version}")
        return _(
            "it needs its runtime for older processors: run the bundle's install script again;"
            " online, run: {command}",
            command=command,
        )
    if result.needs_newer_processor:
        return _("this processor is too old for it: use a machine from about 2009 or later")
    if result.lacks_dll and not is_portable:
        return _(
            "install the Microsoft Visual C++ Redistributable (x64),"
            " or use the Windows bundle, which includes it"
        )
    return _suggest_reinstall(f"{name}=={version}")


def _suggest_extraction() -> str:
    return _(
        "extract the whole zip file again into a new folder;"
        " if files vanish again, ask for that folder to be allowed in the antivirus program"
    )


def _suggest_reinstall(requirement: str) -> str:
    if find_program_directory():
        return _suggest_extraction()
    command = f"{_format_pip_command(requirement)} --force-reinstall --no-deps"
    return _("run the bundle's install script again; online, run: {command}", command=command)


def _format_pip_command(*requirements: str) -> str:
    return f'"{sys.executable}" -m pip install ' + " ".join(f'"{text}"' for text in requirements)


def _find_version(requirement: Requirement) -> str | None:
    return next((dist.version for dist in metadata.distributions(name=requirement.name)), None)
