"""The columns that cases are grouped or ordered by, which need not be attributes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from casuist.case_base.cases import CaseTable, read_case_tables
from casuist.diagnostics import create_error
from casuist.i18n import _
from casuist.identifiers import NameIndex, fold, suggest_name
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.interpreter.context import EvaluationContext
from casuist.tables.cells import as_texts
from casuist.tables.facts import DecodedTable, read_facts
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Attribute, Kind, Vocabulary
from casuist.vocabulary.columns import Column

_KEY = Attribute(name="key", kind=Kind.TEXT)


class SplitKeyReader:
    """Finds a name among the attributes, or else among the columns of the cases' tables."""

    def __init__(self, knowledge: KnowledgeBase, table: Table | None = None) -> None:
        self._knowledge, self._table = knowledge, table

    def read_groups(self, name: str) -> Column:
        declared = self._find_declared(name)
        if declared and declared[0].kind is not Kind.TEXT:
            return declared[1]
        column = (
            declared[1]
            if declared
            else _decode_cells(self._read_raw_column(name), Kind.TEXT).facts.column(_KEY)
        )
        # Folded, since a spreadsheet turns 0012 into 12.
        folded = Column.of(_KEY, [*map(fold, column.levels or ()), None])
        return _require_values(folded.take(column.data), name)

    def read_times(self, name: str) -> Column:
        """Return the column `name` as numbers that increase with time."""
        declared = self._find_declared(name)
        if declared is None:
            return _parse_times(self._read_raw_column(name), name)
        attribute, column = declared
        if attribute.kind is Kind.ORDINAL:
            listed = column.known & (column.data < len(attribute.values))
            return Column(np.where(listed, column.data, np.nan))
        if column.levels is None:
            return column
        texts = pl.Series(_KEY.name, [*column.levels, None], pl.String, strict=False)
        return _parse_times(Table(texts.gather(column.data).to_frame()), name)

    def _find_declared(self, name: str) -> tuple[Attribute, Column] | None:
        knowledge, vocabulary = self._knowledge, self._knowledge.vocabulary
        if (attribute := vocabulary.names.get(name)) is None:
            return None
        column = EvaluationContext(
            vocabulary, knowledge.rule_set, knowledge.cases.facts
        ).get_column(attribute.name)
        return attribute, _require_values(column, name)

    def _read_raw_column(self, name: str) -> Table:
        """Return the raw cells of the undeclared column `name`, in case order."""
        knowledge = self._knowledge
        tables = self._load_tables()
        headers = [NameIndex((h, [h]) for h in table.frame.columns).get(name) for table in tables]
        if not any(headers):
            known = [header for table in tables for header in table.frame.columns]
            hint = _("for a column that new left out, name the original table with --cases")
            hints = "; ".join(filter(None, (suggest_name(name, known), hint)))
            raise create_error(_("the cases have no column {name}", name=name), hint=hints)
        sources = [(table, header) for table, header in zip(tables, headers, strict=True) if header]
        cells: dict[str, str | None] = {}
        for table, header in sources:
            ids = CaseTable.read(table, knowledge.vocabulary).fill_ids()
            cells.update(zip(ids, as_texts(table.frame[header]), strict=True))
        texts = pl.Series(_KEY.name, [cells.get(case) for case in knowledge.cases.ids], pl.String)
        return Table(texts.to_frame(), notation=sources[0][0].notation)

    def _load_tables(self) -> Sequence[Table]:
        if self._table is not None:
            return [self._table]
        return read_case_tables(self._knowledge.directories.cases, self._knowledge.vocabulary)


def _require_values(column: Column, name: str) -> Column:
    if len(column) and not column.known.any():
        raise create_error(_("no case has a value for {name}", name=name))
    return column


def _decode_cells(cells: Table, kind: Kind) -> DecodedTable:
    vocabulary = Vocabulary(attributes={_KEY.name: replace(_KEY, kind=kind)})
    return read_facts(cells, vocabulary, strict_columns=False)


def _parse_times(cells: Table, name: str) -> Column:
    candidates = (_decode_cells(cells, kind) for kind in (Kind.NUMBER, Kind.DATE))
    best = min(candidates, key=lambda decoded: sum(len(fault.rows) for fault in decoded.faults))
    if best.faults:
        message = _("{name} cannot put cases in order of time", name=name)
        raise create_error(
            f"{message}: {best.faults[0].message}", hint=_("it needs dates or numbers")
        )
    return _require_values(best.facts.column(_KEY), name)
