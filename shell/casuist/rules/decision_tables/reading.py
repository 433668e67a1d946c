"""Parses a YAML decision table into one rule per row, according to its hit policy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from casuist.diagnostics import CasuistError, Problem, create_error
from casuist.i18n import NO_LABEL, _
from casuist.rules.decision_tables.cells import WILDCARDS, normalize_cell
from casuist.rules.decision_tables.grids import Grid, Row
from casuist.rules.decision_tables.local_workbook import TableSheet
from casuist.rules.decision_tables.outputs import Output, build_actions, parse_formula_or_text
from casuist.rules.decision_tables.schema import TableDocument, TableSchema, read_table_documents
from casuist.rules.decision_tables.two_way import Heading, TwoWayGrid
from casuist.rules.dsl.parser import parse_formula
from casuist.rules.model import HitPolicy
from casuist.rules.parse_result import ParsedRow, ParsedTable, ParseResult, TableLayout
from casuist.rules.syntax import ParsedRule, Source, SyntaxNode, create_label
from casuist.vocabulary.attributes import Vocabulary

_COLLECTING_POLICIES = ("rule order", "output order", "collect")


def read_tables(
    path: Path,
    text: str,
    vocabulary: Vocabulary,
    parsed: ParseResult,
    sheets: dict[str, TableSheet] | None = None,
) -> None:
    """Add the tables of `text` to `parsed`. A sheet that replaces rows is removed from `sheets`."""
    for part in read_table_documents(path, text):
        problems: list[Problem] = []
        try:
            table = _TableParser(part, vocabulary, problems, sheets)
            parsed.layouts.append(table.build_layout())
            if table.is_unfilled:
                continue
            parsed.rules += list(table.build_rules())
            parsed.tables.append(table.build_table())
            parsed.notices += table.notices
        except CasuistError as error:
            problems += error.problems
        if problems:
            parsed.problems += problems
            parsed.invalid_names.update(_guess_defined_names(part.document.content))


def _join_sources(*sources: str) -> str:
    """Join `sources` with commas, and separately in each language for those like `en // zh`."""
    pairs = [source.partition(" // ") for source in sources if source]
    english = ", ".join(first for first, _separator, _second in pairs)
    chinese = ", ".join(second or first for first, _separator, second in pairs)
    return english if english == chinese else f"{english} // {chinese}"


def _guess_defined_names(table: object) -> Iterator[str]:
    if isinstance(table, dict):
        outputs = table.get("outputs") or table.get("output")
        for entry in [table.get("table"), *(outputs if isinstance(outputs, list) else [outputs])]:
            name = entry.get("name") if isinstance(entry, dict) else entry
            if isinstance(name, str):
                yield name


@dataclass(frozen=True)
class _Line:
    row: Row
    draft: ParsedRow
    values: list[SyntaxNode | None]
    rank: tuple[int, ...]


class _TableParser:
    def __init__(
        self,
        part: TableDocument,
        vocabulary: Vocabulary,
        problems: list[Problem],
        sheets: dict[str, TableSheet] | None,
    ) -> None:
        self._part, self._vocabulary, self._problems = part, vocabulary, problems
        self._schema = schema = part.document.validate(TableSchema)
        self._sheet = sheets.pop(schema.table, None) if sheets else None
        if self._sheet:
            self._schema = schema.model_copy(update={"source": self._sheet.source})
        self.is_unfilled = schema.template and not self._sheet
        if schema.template and (schema.rows is not None or schema.file):
            message = _("a table with `template: yes` has no `rows` or `file`")
            raise create_error(message, part.document.locate("template"))
        self._place = part.document.locate("table")
        # The location of the nodes that belong to no cell.
        self._root = SyntaxNode.from_source("TEXT", Source("", self._place, exact=False))
        self._when = parse_formula(part.locate_text(schema.when, "when")) if schema.when else None
        self._check_layout()
        self._inputs = [
            self._parse_input(text, key, index)
            for key in ("inputs", "down", "across")
            for index, text in enumerate(getattr(schema, key))
        ]
        self._outputs = [
            Output.from_schema(part, n, output, vocabulary)
            for n, output in enumerate(schema.outputs)
        ]
        self._hit = self._get_hit_policy()
        self._lines: list[_Line] = []
        rows, self.notices = self._read_rows()
        for number, row in enumerate(rows, 1):
            try:
                self._lines.append(self._parse_row(number, row))
            except CasuistError as error:
                problems += error.problems

    def _check_layout(self) -> None:
        schema = self._schema
        if not (schema.down or schema.across):
            if schema.boundary:
                raise create_error(_("`boundary` is for a two-way table"), self._place)
        elif not (schema.down and schema.across) or schema.inputs or len(schema.outputs) != 1:
            message = _(
                "a two-way table has `down` and `across` instead of `inputs`, "
                "and exactly one output"
            )
            raise create_error(message, self._place)

    def _read_rows(self) -> tuple[list[Row], list[Problem]]:
        """Return the rows, and the notices from reading them."""
        schema, vocabulary = self._schema, self._vocabulary
        texts = (*schema.inputs, *schema.down, *schema.across)
        columns = [self._get_spellings(text) for text in texts]
        columns += [output.get_spellings(vocabulary) for output in self._outputs]
        if self._sheet:
            rows = Grid(self._part, columns, self._problems).read_cells(self._sheet.lines)
            return self._sheet.resolve_rows(rows, len(texts)), []
        if self.is_unfilled:
            return [], []
        if not schema.down:
            grid = Grid(self._part, columns, self._problems)
            return grid.read_rows(schema), grid.notices
        attributes = map(vocabulary.names.get, (*texts, self._outputs[0].name))
        units = [*[""] * len(texts), schema.outputs[0].unit]
        headings = [
            Heading(spellings, attribute, attribute.unit if attribute else unit)
            for spellings, attribute, unit in zip(columns, attributes, units, strict=True)
        ]
        two_way = TwoWayGrid(self._part, schema, headings)
        return two_way.read_rows(self._problems), two_way.notices

    def _parse_input(self, text: str, key: str, index: int) -> SyntaxNode:
        source = self._part.locate_text(text, self._part.find_key(key), index)
        if self._vocabulary.names.get(text):
            return SyntaxNode.from_source("NAME", source)
        return parse_formula_or_text(SyntaxNode.from_source("NAME", source))

    def _get_spellings(self, text: str) -> list[str]:
        attribute = self._vocabulary.names.get(text)
        return [text, *(attribute.spellings if attribute else ())]

    def _get_hit_policy(self) -> HitPolicy:
        schema, place = self._schema, self._part.document.locate
        verbs = {output.verb for output in self._outputs}
        coexist = schema.aggregate or verbs <= {"forbid", "adjust", "warn"}
        hit = schema.hit or ("collect" if coexist else "unique")
        if not verbs or not self._inputs:
            message = _("a table needs at least one input and one output")
            raise create_error(message, place("inputs" if verbs else "outputs"))
        if schema.aggregate and (hit != "collect" or verbs != {"let"}):
            message = _("`aggregate` is for `hit: collect`, with outputs that are plain names")
            raise create_error(message, place("aggregate"))
        if hit == "interpolate" and (len(self._inputs) > 2 or verbs != {"let"}):
            message = _("interpolation takes one or two inputs, and outputs that are plain names")
            raise create_error(message, place("hit"))
        if hit in ("priority", "output order") and not any(o.values for o in self._outputs):
            hint = _("give an output its `values`, the highest priority first")
            raise create_error(_("this table does not define a priority order"), place("hit"), hint)
        return hit

    def _parse_row(self, number: int, row: Row) -> _Line:
        count = len(self._inputs)
        cells = [
            SyntaxNode.from_source("TEXT", cell or Source("-", row.place, exact=False))
            for cell in row.cells[:count]
        ]
        tests = [
            c.create_node("cell", subject, c)
            for subject, c in zip(self._inputs, cells, strict=True)
        ]
        constraints = [test for test in tests if normalize_cell(test) not in WILDCARDS]
        name = f"{self._schema.table}.{row.name or number}"
        parsed_row = ParsedRow(name, row.place, tests, self._root.create_node("and", *constraints))
        values = [
            o.parse_cell(cell) for o, cell in zip(self._outputs, row.cells[count:], strict=True)
        ]
        ranked = self._hit in ("priority", "output order")
        pairs = zip(self._outputs, values, strict=True) if ranked else ()
        return _Line(
            row, parsed_row, values, tuple(o.get_rank(v, self._vocabulary) for o, v in pairs)
        )

    def build_layout(self) -> TableLayout:
        schema = self._schema
        return TableLayout(
            name=schema.table,
            title=schema.title.label if schema.title else NO_LABEL,
            inputs=[*schema.inputs, *schema.down, *schema.across],
            outputs=[output.get_spellings(self._vocabulary) for output in self._outputs],
            rows=[[cell.text if cell else "-" for cell in line.row.cells] for line in self._lines],
        )

    def build_table(self) -> ParsedTable:
        return ParsedTable(
            name=self._schema.table,
            place=self._place,
            hit=self._hit,
            aggregation=self._schema.aggregate,
            when=self._when,
            inputs=self._inputs,
            outputs=[output.name for output in self._outputs],
            rows=[line.draft for line in self._lines],
            has_default=any(output.default for output in self._outputs),
        )

    def build_rules(self) -> Iterator[ParsedRule]:
        lines = sorted(self._lines, key=lambda line: line.rank)
        is_aggregated = self._hit in (*_COLLECTING_POLICIES, "interpolate")
        per_row = [not (is_aggregated and output.verb == "let") for output in self._outputs]
        shared = [n for n, is_per_row in enumerate(per_row) if not is_per_row]
        if shared and lines:
            yield self._build_rule(
                self._schema.table, [self._build_aggregate(n, lines) for n in shared]
            )
        earlier = _RowBlocks(self._root, [line.draft.condition for line in lines])

        def build_row(values: Sequence[SyntaxNode | None]) -> list[SyntaxNode]:
            kept = [
                value if is_per_row else None
                for value, is_per_row in zip(values, per_row, strict=True)
            ]
            return build_actions(self._outputs, kept)

        for line, ahead in zip(lines, self._count_preceding(lines), strict=True):
            if any(per_row):
                tests = [line.draft.condition, *earlier.exclude_first(ahead)]
                rule = self._build_rule(line.draft.name, build_row(line.values), *tests)
                title = create_label([line.row.note]) if line.row.note else rule.title
                source = _join_sources(rule.source, line.row.source)
                yield replace(rule, place=line.row.place, title=title, source=source)
        if default := build_row([output.parse_cell(output.default) for output in self._outputs]):
            name = f"{self._schema.table}.default"
            yield self._build_rule(name, default, *earlier.exclude_first(len(lines)))

    def _count_preceding(self, lines: Sequence[_Line]) -> Iterator[int]:
        """Yield, for each row, the number of rows that take precedence over it."""
        ahead, before = 0, None
        for number, line in enumerate(lines):
            given = [value and value.text for value in line.values]
            if self._hit == "first" or (self._hit == "priority" and given != before):
                ahead = number
            before = given
            yield ahead

    def _build_rule(self, name: str, actions: list[SyntaxNode], *tests: SyntaxNode) -> ParsedRule:
        schema = self._schema
        overrides = (
            self._part.locate_text(t, "overrides", n) for n, t in enumerate(schema.overrides)
        )
        return ParsedRule(
            name=name,
            place=self._place,
            table=schema.table,
            actions=actions,
            when=self._root.create_node("and", *filter(None, [self._when]), *tests),
            overrides=[SyntaxNode.from_source("TEXT", source) for source in overrides],
            title=schema.title.label if schema.title else NO_LABEL,
            source=schema.source,
            unverified=schema.unverified,
            critical=schema.critical,
            urgent=schema.urgent,
        )

    def _build_aggregate(self, column: int, lines: Sequence[_Line]) -> SyntaxNode:
        """Return the `let` of an output that is computed from all rows."""
        output, phrase = self._outputs[column], self._root.create_node
        is_list = self._hit != "interpolate" and not self._schema.aggregate
        pairs = [(line, value) for line in lines if (value := line.values[column])]
        if not pairs or (len(pairs) < len(lines) and not self._schema.aggregate):
            empty = next(line for line in lines if not line.values[column])
            message = _("this row needs a value for {name}", name=output.name)
            raise create_error(message, empty.row.place)
        if is_list and self._vocabulary.names.get(output.name):
            hint = _("give the output a new name, or add `aggregate`")
            raise output.header.create_error(_("{name} cannot hold a list", name=output.name), hint)
        if self._hit == "interpolate":
            if output.default:
                raise create_error(_("interpolation has no default"), output.default.origin)
            return output.build_let(self._build_curve(0, pairs), listed=False)
        default = output.parse_cell(output.default)
        row_nodes = (phrase("row", line.draft.condition, value) for line, value in pairs)
        default_node = phrase("default", *filter(None, [default]))
        value_list = phrase("list", *(() if output.is_text else output.values))
        gathered = phrase("gather", phrase("rows", *row_nodes), default_node, value_list)
        gathered.word = self._schema.aggregate or "list"
        return output.build_let(gathered, listed=False)

    def _build_curve(self, column: int, pairs: Sequence[tuple[_Line, SyntaxNode]]) -> SyntaxNode:
        """Return a call of `interpolate` over one input, with nested calls for the next input."""
        if column == len(self._inputs):
            if len(pairs) > 1:
                raise create_error(_("this point is given twice"), pairs[1][0].row.place)
            return pairs[0][1]
        knots: dict[float, tuple[SyntaxNode, list[tuple[_Line, SyntaxNode]]]] = {}
        for line, value in pairs:
            at = parse_formula(line.draft.cells[column].source)
            kinds = [part.kind for part in at.parts] or [at.kind]
            if kinds not in (["NUMBER"], ["minus", "NUMBER"]):
                raise at.create_error(_("the points must be plain numbers, in rising order"))
            number = -float(at.parts[1].word) if at.parts else float(at.word)
            knots.setdefault(number, (at, []))[1].append((line, value))
        points = [
            at.create_node("point", at, self._build_curve(column + 1, group))
            for at, group in (knots[number] for number in sorted(knots))
        ]
        function = replace(self._root, kind="NAME", word="interpolate")
        return self._root.create_node("call", function, self._inputs[column], *points)


class _RowBlocks:
    """Builds "none of the first n rows matches" from shared blocks of 1, 2, 4… rows.

    The conditions of a table of n rows then have size n log n and depth log n.
    """

    def __init__(self, anchor: SyntaxNode, conditions: Sequence[SyntaxNode]) -> None:
        self._anchor = anchor
        self._blocks = {(n, 1): condition for n, condition in enumerate(conditions)}

    def exclude_first(self, count: int) -> list[SyntaxNode]:
        blocks, start = [], 0
        while start < count:
            size = 1 << (count - start).bit_length() - 1
            blocks.append(self._get_block(start, size))
            start += size
        create_node = self._anchor.create_node
        return [create_node("not", create_node("or", *blocks))] if blocks else []

    def _get_block(self, start: int, size: int) -> SyntaxNode:
        if (start, size) not in self._blocks:
            halves = (self._get_block(first, size // 2) for first in (start, start + size // 2))
            self._blocks[start, size] = self._anchor.create_node("any_row", *halves)
        return self._blocks[start, size]
