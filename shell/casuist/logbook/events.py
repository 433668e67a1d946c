"""Events: versions of a logbook entry, each naming the earlier events that it replaces."""

import getpass
import hashlib
import json
import os
import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from casuist.storage.caching import cached_property


def hash_bytes(content: bytes) -> str:
    """Return the content address of `content`: 128 bits of its SHA-256."""
    return hashlib.sha256(content).hexdigest()[:32]


def encode_json(content: Any) -> bytes:
    """Encode `content` as JSON, with dates in ISO format."""
    text = json.dumps(content, ensure_ascii=False, separators=(",", ":"), default=str)
    return text.encode(errors="replace")


def default_author() -> str:
    """Return CASUIST_AUTHOR, or else the name of the user's account."""
    try:
        return os.environ.get("CASUIST_AUTHOR", "").strip() or getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "?"


@dataclass(frozen=True)
class Event:
    """A version of the entry (`domain`, `kind`, `subject`). `id` is the digest of other fields."""

    id: str
    domain: str
    kind: str
    subject: str
    parents: tuple[str, ...]
    """The events that it replaces."""
    time: datetime
    author: str
    reason: str
    body: Mapping[str, Any]
    attachments: Mapping[str, str]
    """By name, the digests of large or shared content."""

    @classmethod
    def parse(cls, content: bytes) -> "Event":
        fields = json.loads(content)
        del fields["nonce"]
        fields |= {
            "parents": tuple(fields["parents"]),
            "time": datetime.fromisoformat(fields["time"]),
        }
        return cls(id=hash_bytes(content), **fields)


@dataclass(frozen=True, eq=False)
class PendingEvent:
    domain: str
    kind: str
    subject: str
    body: Mapping[str, Any]
    parents: Collection[str] = ()
    author: str | None = None
    reason: str = ""
    attachments: Mapping[str, bytes] | None = None

    @cached_property
    def content(self) -> bytes:
        hashes = {n: hash_bytes(data) for n, data in (self.attachments or {}).items()}
        event = {
            "domain": self.domain,
            "kind": self.kind,
            "subject": self.subject,
            "parents": sorted(self.parents),
            "time": datetime.now(UTC).isoformat(),
            "author": self.author or default_author(),
            "reason": self.reason,
            "body": self.body,
            "attachments": hashes,
            "nonce": secrets.token_hex(8),
        }
        return encode_json(event)


def find_heads(events: Collection[Event]) -> list[Event]:
    """Return the events that no other event replaces, oldest first.

    An entry that was changed on two machines has several. Only `parents` defines replacement, since
    a laptop's clock may be wrong by years.
    """
    replaced = {parent for event in events for parent in event.parents}
    return sort_by_time(event for event in events if event.id not in replaced)


def group_by_subject(events: Iterable[Event]) -> dict[str, list[Event]]:
    groups = defaultdict(list)
    for event in events:
        groups[event.subject].append(event)
    return dict(groups)


def sort_by_time(events: Iterable[Event]) -> list[Event]:
    return sorted(events, key=lambda event: (event.time, event.id))


def sort_by_ancestry(events: Collection[Event]) -> list[Event]:
    """Return the events of one entry, each after its parents."""
    ordered: list[Event] = []
    remaining = set(by_id := {event.id: event for event in events})
    while remaining:
        last = find_heads([by_id[event_id] for event_id in remaining])
        ordered += reversed(last)
        remaining -= {event.id for event in last}
    return ordered[::-1]
