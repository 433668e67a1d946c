"""Checksummed files in the user's cache directory. A failure only makes the next start slower."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path


def get_cache_directory() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("casuist", appauthor=False)


def add_checksum(payload: bytes) -> bytes:
    """Return `payload` followed by its SHA-256 digest."""
    return payload + hashlib.sha256(payload).digest()


def verify_checksum(content: bytes) -> bytes:
    """Return the payload given to `add_checksum`. Raise ValueError if `content` is corrupt."""
    payload = content[: -hashlib.sha256().digest_size]
    if add_checksum(payload) != content:
        raise ValueError("content does not match its checksum")
    return payload


def load_entry(name: str) -> bytes | None:
    """Return the payload saved as `name`, or None if it is missing or corrupt."""
    with suppress(OSError, ValueError):
        return verify_checksum((get_cache_directory() / name).read_bytes())
    return None


def save_entry(name: str, payload: bytes) -> None:
    """Save `payload`. It need not be atomic, since a partial file fails its checksum."""
    with suppress(OSError):
        (directory := get_cache_directory()).mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(add_checksum(payload))


def load_or_build(prefix: str, sources: Iterable[Path], build: Callable[[], bytes]) -> bytes:
    """Return the cached result of `build`, which depends only on the contents of `sources`."""
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    name = f"{prefix}-{digest[:16]}"
    if (payload := load_entry(name)) is None:
        save_entry(name, payload := build())
    return payload
