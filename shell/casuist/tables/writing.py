"""Write tables atomically: an existing file is replaced only by a complete new one."""

import codecs
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from types import TracebackType
from typing import BinaryIO

import numpy as np
import polars as pl

from casuist.diagnostics import Place, create_error
from casuist.i18n import _
from casuist.storage.directories import create_temporary_directory
from casuist.storage.file_sets import replace_file_set
from casuist.storage.files import check_not_input, write_atomically
from casuist.tables.cells import flatten_frame
from casuist.tables.dbase_writing import encode_dbase
from casuist.tables.formulas import escape_formulas, find_formula_columns
from casuist.tables.layer_writing import write_geopackage, write_shapes
from casuist.tables.layers import load_pyogrio
from casuist.tables.sidecars import find_sidecar
from casuist.tables.table import Geometry, Table
from casuist.tables.workbook_writing import check_sheet_size, write_workbook
from casuist.tables.write_errors import recover_os_error

FORMATS = (
    ".csv",
    ".tsv",
    ".xlsx",
    ".parquet",
    ".json",
    ".jsonl",
    ".ndjson",
    ".dbf",
    ".shp",
    ".gpkg",
)
_FILE_PREFIXES = {".csv": codecs.BOM_UTF8, ".tsv": codecs.BOM_UTF8, ".json": b"["}
_SIDECAR_SUFFIXES = {
    ".dbf": (".cpg",),
    ".shp": (".dbf", ".shx", ".cpg", ".prj", ".qpj", ".qix", ".sbn", ".sbx"),
}
"""An old index or projection is deleted, since it would not describe the new shapes."""


def write_table(frame: pl.DataFrame, path: Path | str, *, like: Table | None = None) -> None:
    """Write `frame` in the format of the extension. `like` gives the rows' shapes and notation."""
    with TableWriter(path) as writer:
        writer.write(frame, like=like)


class TableWriter:
    """Writes a table batch by batch. CSV, TSV, JSON and Parquet are streamed."""

    def __init__(self, path: Path | str, *, source: Path | str | None = None) -> None:
        self.path = Path(path)
        self._format = self.path.suffix.lower()
        if self._format not in FORMATS:
            message = _("{name} is not a kind of table that can be written", name=self.path.name)
            hint = _("choose from: {names}", names=", ".join(FORMATS))
            raise create_error(message, Place(self.path), hint)
        if source is not None:
            self._check_not_source(Path(source))
        self._check_sidecars()
        if self._format in (".shp", ".gpkg"):
            with load_pyogrio(self.path):
                pass
        self._buffer: list[pl.DataFrame] = []
        self._geometries: list[Geometry] = []
        self._batch_count = self._row_count = 0
        self._separator, self._decimal_comma = "\t" if self._format == ".tsv" else ",", False

    def __enter__(self) -> "TableWriter":
        with ExitStack() as stack:
            if suffixes := _SIDECAR_SUFFIXES.get(self._format):
                paths = [self.path, *(find_sidecar(self.path, suffix) for suffix in suffixes)]
                staging_paths = stack.enter_context(replace_file_set(paths))
                self._part_paths = {path.suffix.lower(): staging_paths[path] for path in paths}
            else:
                self._temp_path = stack.enter_context(write_atomically(self.path))
                self._temp_path.write_bytes(_FILE_PREFIXES.get(self._format, b""))
            if self._format in (".parquet", ".shp"):
                # Next to the output, since the system's temporary directory may be small.
                scratch = create_temporary_directory(self.path.parent)
                self._scratch = stack.enter_context(scratch).resolve()
            self._stack = stack.pop_all()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        if error is not None:
            self._stack.__exit__(kind, error, trace)
            return
        with self._stack:
            self._finish_file()

    def write(self, frame: pl.DataFrame, *, like: Table | None = None) -> None:
        """Append `frame`. `like` is the source table, with the same rows."""
        if like is not None and like.path is not None and not self._batch_count:
            self._check_not_source(like.path)
        self._row_count += frame.height
        if self._format in (".csv", ".tsv"):
            self._append_delimited(frame, like)
        elif self._format == ".json":
            self._append_to_array(frame)
        elif self._format in (".jsonl", ".ndjson"):
            with self._open_for_append() as file:
                _stringify_objects(frame, pl.Binary).write_ndjson(file)
        elif self._format == ".parquet":
            part = self._scratch / f"{self._batch_count}.parquet"
            with recover_os_error(part):
                _stringify_objects(frame).write_parquet(part, compression="lz4", statistics=False)
        else:
            self._buffer_batch(frame, like)
        self._batch_count += 1

    @contextmanager
    def _open_for_append(self) -> Iterator[BinaryIO]:
        with recover_os_error(self._temp_path), self._temp_path.open("ab") as file:
            yield file
            if hasattr(os, "posix_fadvise"):
                # Keeps gigabytes of output, which is not read again, out of the page cache.
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def _check_not_source(self, source: Path) -> None:
        def list_files(path: Path) -> list[Path]:
            parts = [path, find_sidecar(path, ".dbf")] if path.suffix.lower() == ".shp" else [path]
            return [part for part in parts if part.exists()]

        for output_path in list_files(self.path):
            check_not_input(output_path, *list_files(source))

    def _check_sidecars(self) -> None:
        """Refuse to overwrite a .dbf file that belongs to another data set."""
        shp, shx, dbf = (find_sidecar(self.path, suffix) for suffix in (".shp", ".shx", ".dbf"))
        if self._format == ".dbf" and shp.exists():
            message = _("this would replace the attribute table of {name}", name=shp.name)
        elif self._format == ".shp" and dbf.exists() and not (shp.exists() or shx.exists()):
            message = _("this would replace {name}, which is no part of a Shapefile", name=dbf.name)
        else:
            return
        raise create_error(message, Place(self.path), _("give the output another name"))

    def _append_delimited(self, frame: pl.DataFrame, like: Table | None) -> None:
        if (
            not self._batch_count
            and like is not None
            and like.separator != ","
            and like.notation.decimal == ","
        ):
            # Input cells are copied unchanged, so new numbers must use the same decimal mark.
            self._separator, self._decimal_comma = self._separator.replace(",", ";"), True
        names = pl.Series("name", frame.columns, pl.String).to_frame()
        frame = flatten_frame(frame)
        if suspects := find_formula_columns(frame):
            frame = frame.with_columns(escape_formulas(pl.selectors.by_name(suspects).as_expr()))
        frame.columns = names.select(escape_formulas(pl.all()))["name"].to_list()
        with self._open_for_append() as file:
            frame.write_csv(
                file,
                include_header=not self._batch_count,
                separator=self._separator,
                decimal_comma=self._decimal_comma,
                batch_size=4096,
            )

    def _append_to_array(self, frame: pl.DataFrame) -> None:
        if records := _stringify_objects(frame, pl.Binary).write_ndjson().rstrip("\n"):
            with self._open_for_append() as file:
                file.write(b",\n" if self._row_count > frame.height else b"\n")
                file.write(records.replace("\n", ",\n").encode())

    def _buffer_batch(self, frame: pl.DataFrame, like: Table | None) -> None:
        if self._format == ".xlsx":
            check_sheet_size(self._row_count, frame.width, self.path)
        if like is not None and like.geometry is not None and self._format in (".shp", ".gpkg"):
            if len(like) != frame.height:
                raise ValueError("`like` must have one shape for each row that is written")
            self._geometries.append(like.geometry)
        elif self._format == ".shp":
            hint = _("write a .dbf or .xlsx file instead")
            raise create_error(_("the input has no shapes to write"), Place(self.path), hint)
        self._buffer.append(frame)

    def _finish_file(self) -> None:
        if not self._batch_count:
            self.write(pl.DataFrame())
        if self._format == ".json":
            with self._open_for_append() as file:
                file.write(b"\n]\n")
        elif self._format == ".parquet":
            parts = (self._scratch / f"{number}.parquet" for number in range(self._batch_count))
            scans = [pl.scan_parquet(part, glob=False, hive_partitioning=False) for part in parts]
            with recover_os_error(self._temp_path), self._temp_path.open("wb") as file:
                pl.concat(scans, how="diagonal_relaxed", parallel=False).sink_parquet(file)
        elif self._buffer:
            self._write_buffered(pl.concat(self._buffer, how="diagonal_relaxed"))

    def _write_buffered(self, frame: pl.DataFrame) -> None:
        geometry = None
        if self._geometries:
            shapes = np.concatenate([part.shapes for part in self._geometries])
            geometry = replace(self._geometries[0], shapes=shapes)
        if self._format == ".xlsx":
            write_workbook(frame, self._temp_path, self.path)
        elif self._format == ".gpkg":
            write_geopackage(frame, geometry, self._temp_path, self.path)
        else:
            if geometry is not None:
                for part in write_shapes(geometry, self._scratch, self.path):
                    part.replace(self._part_paths[part.suffix])
            for suffix, content in encode_dbase(frame, self.path).items():
                self._part_paths[suffix].write_bytes(content)


def _stringify_objects(frame: pl.DataFrame, *dtypes: type[pl.DataType]) -> pl.DataFrame:
    return frame.with_columns(flatten_frame(frame.select(pl.col(pl.Object, *dtypes))).get_columns())
