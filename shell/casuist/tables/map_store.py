"""The map files that a workspace keeps for a domain: one for each set of headers."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from casuist.diagnostics import CasuistError
from casuist.identifiers import fold
from casuist.storage.files import write_atomically
from casuist.tables.map_files import format_map, read_map
from casuist.tables.mapping import ColumnMap
from casuist.vocabulary.attributes import Vocabulary


@dataclass(frozen=True)
class MapStore:
    """A directory of ordinary map files, each named by a digest of its table's headers."""

    directory: Path
    vocabulary: Vocabulary

    def get_path(self, headers: Iterable[str]) -> Path:
        """Return the map file for `headers`, whose order, case and spacing are ignored."""
        digest = hashlib.sha256("\n".join(sorted(map(fold, headers))).encode()).hexdigest()
        return self.directory / f"{digest[:16]}.yaml"

    def load_map(self, headers: Iterable[str]) -> ColumnMap | None:
        """Return the stored map for `headers`, if any. An invalid one raises `CasuistError`."""
        path = self.get_path(headers)
        return read_map(path, self.vocabulary) if path.is_file() else None

    def save_map(self, headers: Iterable[str], column_map: ColumnMap) -> Path:
        path = self.get_path(headers)
        self.directory.mkdir(parents=True, exist_ok=True)
        with write_atomically(path) as file:
            file.write_text(format_map(column_map), encoding="utf-8")
        return path

    def iter_maps(self) -> Iterator[ColumnMap]:
        """Yield the valid maps, newest first. `load_map` reports an invalid one."""
        paths = self.directory.glob("[!.]*.yaml")
        for path in sorted(paths, key=lambda path: (-path.stat().st_mtime, path)):
            with suppress(CasuistError):
                yield read_map(path, self.vocabulary)
