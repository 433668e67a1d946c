"""Reads and writes the tables of entities and facts, with Casuist's or Neo4j's headers."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from casuist.diagnostics import CasuistError, Place, Problem
from casuist.graph.network import Edge, Graph, Node
from casuist.i18n import _
from casuist.identifiers import fold, listing, suggest_name
from casuist.storage.files import is_ignored_file
from casuist.tables.cells import as_texts
from casuist.tables.sources import as_table, filter_table_files
from casuist.tables.table import Table

SEPARATOR = re.compile(r"\s*[;；|、]\s*")
_ENTITY_COLUMNS = {
    "id": ("编号", "标识", ":id"),
    "type": ("类型", "类别", ":label"),
    "en": ("name", "label", "英文名"),
    "zh": ("name_zh", "名称", "中文名"),
    "aliases": ("alias", "别名"),
}
_FACT_COLUMNS = {
    "head": ("subject", "from", "头实体", "主体", ":start_id"),
    "relation": ("predicate", "关系", ":type"),
    "tail": ("object", "to", "尾实体", "客体", ":end_id"),
    "source": ("依据", "来源"),
    "unverified": ("未核实",),
}
_NEO4J_ROLE = re.compile(r"(?i).*(:(?:ID|START_ID|END_ID|LABEL|TYPE))(?:\(.*\))?(?:\{.*\})?")
_NEO4J_VALUE_TYPE = re.compile(r"(?i):(?:string|boolean)(?:\[\])?$")
_SIDECAR_SUFFIXES = (".cpg", ".dbt", ".fpt")
_NOTE_HEADERS = ("note", "notes", "remarks", "备注")


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table whose rows hold one string for each standard column, in standard order."""

    path: Path
    rows: list[tuple[str, ...]]
    lines: list[int]
    unknown_columns: list[Problem]
    """A warning for each column that is not read."""
    notices: list[Problem]
    """Everything else that was skipped or guessed."""

    def locate_row(self, row: int) -> Place:
        return Place(self.path, self.lines[row])


def find_table_files(directory: Path, stem: str) -> list[Path]:
    return filter_table_files(
        path for path in directory.iterdir() if path.name.lower().startswith(stem)
    )


def report_unread_files(directory: Path) -> list[Problem]:
    """Return a warning for each file that is named like a graph's table but has no reader."""
    paths = {
        path
        for path in directory.iterdir()
        if path.name.lower().startswith(("entities", "facts"))
        and path.suffix.lower() not in _SIDECAR_SUFFIXES
        and not is_ignored_file(path, directory)
    }
    problems = []
    for path in sorted(paths.difference(filter_table_files(paths))):
        message = _("{name} is not a kind of table that can be read", name=path.name)
        problems.append(Problem(message, Place(path), severity="warning"))
    return problems


def read_entities(path: Path, encoding: str | None = None) -> Sheet:
    table = _read_table(path, _ENTITY_COLUMNS, encoding)
    return _build_sheet(path, table, _ENTITY_COLUMNS, ["type"])


def read_facts(path: Path, encoding: str | None = None) -> Sheet:
    """Read a table of facts. Three columns with no header are head, relation and tail."""
    table = _read_table(path, _FACT_COLUMNS, encoding)
    first = [table.repeated.get(name, name) for name in table.frame.columns]
    is_headerless = len(first) == 3 and _index_headers(_FACT_COLUMNS).keys().isdisjoint(
        map(_normalize_header, first)
    )
    if not is_headerless or (len(table) and table.get_line(0) != 2):
        return _build_sheet(path, table, _FACT_COLUMNS, ["head", "relation", "tail"])
    rows = [tuple(first), *zip(*map(_clean_cells, table.frame), strict=True)]
    message = _("there is no header, so the columns were read as head, relation and tail")
    notices = [*table.notices, Problem(message, Place(path, 1), severity="note")]
    return Sheet(
        path, [(*row, "", "") for row in rows], [1, *table.get_lines().tolist()], [], notices
    )


def to_entity_frame(nodes: Iterable[Node]) -> pl.DataFrame:
    rows = [(n.name, n.type, n.label.en, n.label.zh, "; ".join(n.aliases)) for n in nodes]
    return _to_frame(rows, _ENTITY_COLUMNS)


def to_fact_frame(edges: Iterable[Edge]) -> pl.DataFrame:
    return _to_frame(
        [(*edge[:4], "yes" if edge.unverified else "") for edge in edges], _FACT_COLUMNS
    )


def _to_frame(rows: Iterable[tuple[str, ...]], names: Iterable[str]) -> pl.DataFrame:
    frame = pl.DataFrame(list(rows), dict.fromkeys(names, pl.String), orient="row")
    return frame.with_columns(pl.all().replace("", None))


def _index_headers(columns: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
    return {fold(header): name for name, aliases in columns.items() for header in (name, *aliases)}


def _normalize_header(header: str) -> str:
    """Fold `header`, reducing Neo4j's `movieId:ID(Movie)` to `:ID` and `name:string` to `name`."""
    role = _NEO4J_ROLE.fullmatch(header)
    return fold(role[1] if role else _NEO4J_VALUE_TYPE.sub("", header))


def _read_table(path: Path, columns: Mapping[str, tuple[str, ...]], encoding: str | None) -> Table:
    return as_table(path, encoding=encoding, expected=_index_headers(columns))


def _build_sheet(
    path: Path, table: Table, columns: Mapping[str, tuple[str, ...]], required: list[str]
) -> Sheet:
    known, cells = _index_headers(columns), dict[str, list[str]]()
    problems, unknown_columns = [], []
    for column in table.frame:
        name = known.get(_normalize_header(table.repeated.get(column.name, column.name)))
        if name in cells:
            problems.append(Problem(_("{key} is given twice", key=name), Place(path)))
        elif name:
            cells[name] = _clean_cells(column)
        elif fold(column.name) not in _NOTE_HEADERS and any(_clean_cells(column)):
            message = _("the column {name} is not part of a graph", name=column.name)
            hint = suggest_name(column.name, columns, [*columns, _NOTE_HEADERS[0]])
            unknown_columns.append(Problem(message, Place(path), hint, "warning"))
    if missing := [name for name in required if name not in cells]:
        hint = _("its first row should name the columns: {names}", names=listing(columns))
        problems.append(Problem(_("{key} is missing", key=listing(missing)), Place(path), hint))
    if table.overlong is not None and table.overlong.any():
        location, hint = table.get_place(int(table.overlong.argmax())), _("put it in quotes")
        problems.append(Problem(_("a cell of this row holds the separator"), location, hint))
    if problems:
        raise CasuistError(*problems)
    rows = zip(*(cells.get(name, [""] * len(table)) for name in columns), strict=True)
    return Sheet(path, list(rows), table.get_lines().tolist(), unknown_columns, list(table.notices))


def _clean_cells(column: pl.Series) -> list[str]:
    texts = as_texts(column).fill_null("").str.replace_all("[\u200b\u200e\u200f\ufeff]", "")
    return texts.str.replace_all(r"[\s&&[^ ]]+", " ").str.strip_chars().to_list()


def diff_graphs(before: Graph, after: Graph) -> dict[str, pl.DataFrame]:
    """Return the entities and facts added from `before` to `after`, by file name prefix."""
    old = set(before.edges)
    frames = {
        "entities": to_entity_frame(
            n for n in after.nodes.values() if before.nodes.get(n.name) != n
        ),
        "facts": to_fact_frame(edge for edge in after.edges if edge not in old),
    }
    return {stem: frame for stem, frame in frames.items() if frame.height}
