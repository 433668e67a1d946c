"""The files that accompany a Shapefile or a DBF table under the same stem."""

from pathlib import Path


def find_sidecar(path: Path, suffix: str) -> Path:
    """Return `path` with `suffix` in the letter case that exists, else in that of `path`."""
    candidates = [path.with_suffix(suffix), path.with_suffix(suffix.upper())]
    if path.suffix.isupper():
        candidates.reverse()
    return next(filter(Path.exists, candidates), candidates[0])
