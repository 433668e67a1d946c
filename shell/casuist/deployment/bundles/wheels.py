"""Downloads every wheel that Casuist needs on a target platform.

pip evaluates environment markers for the machine that it runs on, whatever `--platform` is, so
dependencies are resolved here and pip only downloads.
"""

import importlib.util
import os
import re
import subprocess
import sys
import zipfile
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename

from casuist.deployment.bundles.targets import Target
from casuist.diagnostics import CasuistError, create_error
from casuist.i18n import _
from casuist.storage.caching import cached_property

_NOT_FOUND = re.compile(r"No matching distribution found for ([\w.-]+)")
_MAX_ROUNDS = 30


@dataclass(frozen=True)
class Wheel:
    path: Path

    @property
    def name(self) -> str:
        return parse_wheel_filename(self.path.name)[0]

    @property
    def version(self) -> str:
        return str(parse_wheel_filename(self.path.name)[1])

    @property
    def is_pure(self) -> bool:
        return any(tag.platform == "any" for tag in parse_wheel_filename(self.path.name)[3])

    @cached_property
    def requirements(self) -> list[Requirement]:
        with zipfile.ZipFile(self.path) as archive:
            (info,) = (e for e in zipfile.Path(archive).iterdir() if e.name.endswith(".dist-info"))
            return [Requirement(spec) for spec in metadata.PathDistribution(info).requires or ()]


def find_wheels(directory: Path) -> dict[str, Wheel]:
    return {wheel.name: wheel for wheel in map(Wheel, sorted(directory.glob("*.whl")))}


def collect_wheels(
    requirements: Sequence[str], directory: Path, target: Target, report: Callable[[str], None]
) -> None:
    """Download wheels into `directory` until `requirements` and their dependencies are met."""
    for _round in range(_MAX_ROUNDS):
        wheels = find_wheels(directory)
        constraints = resolve_constraints(requirements, wheels.values(), target)
        missing = {
            name: versions
            for name, versions in constraints.items()
            if name not in wheels or not versions.contains(wheels[name].version, prereleases=True)
        }
        for name in wheels.keys() & missing if missing else wheels.keys() - constraints:
            wheels[name].path.unlink()
        if not missing:
            return
        report(_("Fetching {names}", names=", ".join(sorted(missing))))
        _download_wheels(missing, directory, target)
    names = ", ".join(missing)
    message = _("no versions of {names} fit together on {target}", names=names, target=target)
    raise create_error(message)


def resolve_constraints(
    requirements: Sequence[str], wheels: Collection[Wheel], target: Target
) -> dict[str, SpecifierSet]:
    """Return the version constraints on each package, from `requirements` and `wheels`."""
    by_name = {wheel.name: wheel for wheel in wheels}
    constraints: dict[str, SpecifierSet] = defaultdict(SpecifierSet)
    pending, visited = [Requirement(spec) for spec in requirements], set()
    while pending:
        requirement = pending.pop()
        name: str = canonicalize_name(requirement.name)
        constraints[name] &= requirement.specifier
        for extra in ("", *requirement.extras):
            if name in by_name and (name, extra) not in visited:
                visited.add((name, extra))
                markers = target.markers | {"extra": extra}
                specs = by_name[name].requirements
                pending += [
                    spec for spec in specs if not spec.marker or spec.marker.evaluate(markers)
                ]
    return dict(constraints)


def build_wheel(source: str, directory: Path) -> None:
    """Build the wheel of `source`, a requirement or a directory, with pip."""
    if failure := _run_pip("wheel", "--wheel-dir", str(directory), source):
        raise _create_pip_error(source, failure)


def _download_wheels(missing: dict[str, SpecifierSet], directory: Path, target: Target) -> None:
    """Download each package: the installed version, else any match, else a source build."""
    options = [f"--platform={tag}" for tag in target.platform.tags]
    options += [f"--python-version={target.python}", "--implementation=cp", "--only-binary=:all:"]
    choices = {name: _list_candidates(name, versions) for name, versions in missing.items()}
    while choices and (
        failure := _run_pip(
            "download", f"--dest={directory}", *options, *(c[0] for c in choices.values())
        )
    ):
        match = _NOT_FOUND.search(failure)
        if not match or (name := canonicalize_name(match[1])) not in choices:
            raise _create_pip_error(", ".join(choices), failure)
        requirement = choices[name].pop(0)
        if not choices[name]:
            del choices[name]
            build_wheel(requirement, directory)
            if not find_wheels(directory)[name].is_pure:
                message = _("{name} has no release for {target}", name=requirement, target=target)
                hint = _("try another version of Python, or fewer extras")
                raise create_error(message, hint=hint)


def _list_candidates(name: str, versions: SpecifierSet) -> list[str]:
    # An old pip does not run on a new Python, so the installed version is not pinned.
    dists = () if name == "pip" else metadata.distributions(name=name)
    installed = [dist.version.split("+")[0] for dist in dists]
    pinned = [f"{name}=={version}" for version in versions.filter(installed[:1])]
    return list(dict.fromkeys([*pinned, f"{name}{versions}"]))


def _run_pip(command: str, *arguments: str) -> str | None:
    """Run pip. Return its error output if it fails."""
    # An environment may have been made without pip, by a Python that has it.
    has_pip = importlib.util.find_spec("pip") is not None
    python = sys.executable if has_pip else getattr(sys, "_base_executable", sys.executable)
    quiet = ["--quiet", "--no-input", "--disable-pip-version-check"]
    process = subprocess.run(
        [python, "-P", "-m", "pip", command, "--no-deps", *quiet, *arguments],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
    )
    return (process.stderr or str(process.returncode)) if process.returncode else None


def _create_pip_error(name: str, stderr: str) -> CasuistError:
    last_lines = "\n".join(line[:300] for line in stderr.strip().splitlines()[-3:])
    message = _("pip could not get {name}:\n{complaint}", name=name, complaint=last_lines)
    return create_error(message, hint=_("making a bundle needs pip and a network"))
