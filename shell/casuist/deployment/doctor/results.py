"""The result of one health check."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class HealthCheckResult:
    subject: str
    """A language-independent key, such as `logbook` or `library:numpy`."""
    state: Literal["ok", "note", "warning", "error"]
    text: str
    cure: str = ""
