"""The platforms that a bundle can be created for."""

import platform
import re
import sys
from dataclasses import dataclass

from casuist.diagnostics import create_error
from casuist.i18n import _
from casuist.identifiers import suggest_name


@dataclass(frozen=True)
class Platform:
    system: str
    machine: str
    """The values of `platform.system()` and `platform.machine()` on the target."""
    tags: tuple[str, ...]
    """The compatible wheel platform tags, in order of preference."""


def _create_linux_platform(machine: str) -> Platform:
    # glibc 2.28 is that of Debian 10 and RHEL 8; the libraries have no wheels for an older one.
    versions = (*(f"_2_{minor}" for minor in range(28, 4, -1)), "2014")
    return Platform("Linux", machine, tuple(f"manylinux{glibc}_{machine}" for glibc in versions))


PLATFORMS = {
    "windows": Platform("Windows", "AMD64", ("win_amd64",)),
    "linux": _create_linux_platform("x86_64"),
    "linux-arm64": _create_linux_platform("aarch64"),
    "macos": Platform("Darwin", "arm64", ("macosx_14_0_arm64",)),
}
_ALIASES = {
    **{tag: name for name, spec in PLATFORMS.items() for tag in spec.tags},
    **{f"{spec.system}-{spec.machine}".lower(): name for name, spec in PLATFORMS.items()},
    **dict.fromkeys(("win", "win64", "win-amd64", "windows-x86_64", "windows-x64"), "windows"),
    "macos-arm64": "macos",
}


@dataclass(frozen=True)
class Target:
    name: str
    python: str

    @classmethod
    def from_names(cls, name: str | None = None, python: str | None = None) -> "Target":
        """Parse a platform `name` and `python` version, by default this machine's.

        >>> print(Target.from_names("win_amd64", "3.12.4"))
        windows, Python 3.12
        """
        name = (name or f"{platform.system()}-{platform.machine()}").lower()
        if (name := _ALIASES.get(name, name)) not in PLATFORMS:
            message = _("no bundle can be made for the platform {name}", name=name)
            raise create_error(message, hint=suggest_name(name, PLATFORMS, PLATFORMS))
        version = re.fullmatch(r"3\.?(\d\d)(\.\d+)?", python or f"3.{sys.version_info.minor}")
        if not version or int(version[1]) < 11:
            raise create_error(_("give the version of Python as 3.11, 3.12 or a later one"))
        return cls(name, f"3.{version[1]}")

    def __str__(self) -> str:
        return f"{self.name}, Python {self.python}"

    @property
    def platform(self) -> Platform:
        return PLATFORMS[self.name]

    @property
    def is_portable(self) -> bool:
        """Whether the bundle contains Python and runs in place, instead of being installed."""
        return self.name == "windows"

    @property
    def markers(self) -> dict[str, str]:
        """The PEP 508 environment markers of the target."""
        system = self.platform.system
        return {
            "os_name": "nt" if system == "Windows" else "posix",
            "sys_platform": "win32" if system == "Windows" else system.lower(),
            "platform_system": system,
            "platform_machine": self.platform.machine,
            "platform_release": "",
            "platform_version": "",
            "platform_python_implementation": "CPython",
            "implementation_name": "cpython",
            "implementation_version": f"{self.python}.0",
            "python_version": self.python,
            "python_full_version": f"{self.python}.0",
        }
