"""Selects and words the questions of a field sheet."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from casuist.batch.batches import Batch, decide_batches
from casuist.batch.input_units import InputUnits
from casuist.batch.rows_for_review import ReviewQueue, ReviewRow
from casuist.diagnostics import create_error
from casuist.i18n import _, append_remark, join_words
from casuist.retention.row_origin import RowOrigin
from casuist.retention.serialization import FactSerializer, Record
from casuist.rules.interpreter.assumptions import Assumption
from casuist.vocabulary.attributes import Attribute, ChildTable, Kind
from casuist.vocabulary.display import format_number, format_unit, format_value
from casuist.vocabulary.units import convert, same_unit

MAX_RECORDS = 10_000
_BLANK_CHILD_ROWS = 5


@dataclass(frozen=True)
class SheetQuestion:
    attribute: Attribute
    """In the unit in which it is asked."""
    title: str
    """Unique among the questions of a sheet."""
    text: str
    help: str = ""
    table: str | None = None
    child_row: int = 0
    """With `table`, the index of the child row whose cell is asked."""
    is_assumed: bool = False

    @property
    def unit(self) -> str:
        return "°" if self.attribute.kind is Kind.ANGLE else format_unit(self.attribute.unit)

    @property
    def choices(self) -> dict[str, str]:
        """The names of the listed values, by title."""
        choices: dict[str, str] = {}
        for name in self.attribute.levels:
            title = format_value(self.attribute, name)
            choices[append_remark(title, name) if title in choices else title] = name
        return choices

    @property
    def limits(self) -> str:
        """What may be written, other than the choices."""
        attribute = self.attribute
        if attribute.kind is Kind.DATE:
            return _("year-month-day")
        if attribute.kind is Kind.SET:
            return _("one or several")
        low, high = (
            x if x is None else format_number(x, 6) for x in (attribute.minimum, attribute.maximum)
        )
        if low is not None and high is not None:
            return _("{low} to {high}", low=low, high=high)
        if low is not None:
            return _("at least {limit}", limit=low)
        return "" if high is None else _("at most {limit}", limit=high)

    @property
    def assumption(self) -> str:
        if not self.is_assumed:
            return ""
        value = format_value(self.attribute, self.attribute.assumed_value)
        return _("if blank: {value}", value=value)

    @property
    def allowed_values(self) -> str:
        return append_remark(join_words(self.choices), self.limits) if self.choices else self.limits


@dataclass(frozen=True)
class SheetRecord:
    row: ReviewRow
    origin: RowOrigin
    values: Record
    """The row's current values, in stored form."""
    questions: tuple[SheetQuestion, ...]

    @property
    def advice(self) -> str:
        return self.row.decision or _("no decision")


def list_sheet_records(queue: ReviewQueue, serializer: FactSerializer) -> list[SheetRecord]:
    """Return the selected rows that have a question; without a plan, all such rows of `queue`."""
    parts = list(queue.iter_batches(selected_only=queue.has_plan))
    positions = [position for part_positions, _batch in parts for position in part_positions]
    if len(positions) > MAX_RECORDS:
        message = _(
            "a field sheet holds up to {limit} records, and this run has {count}",
            limit=MAX_RECORDS,
            count=len(positions),
        )
        raise create_error(message, hint=_("select fewer with a budget"))
    knowledge = queue.knowledge
    units = InputUnits(knowledge.vocabulary.attributes.get(knowledge.file.plan.size or ""))
    for _positions, batch in parts:
        units.add_batch(batch)
    records, start = {}, 0
    for batch, _frame in decide_batches((batch for _positions, batch in parts), labels=False):
        batch_positions = positions[start : start + len(batch.table)]
        start += len(batch.table)
        origins = queue.create_origins(batch_positions, batch, serializer)
        for row, (position, (origin, values)) in enumerate(
            zip(batch_positions, origins, strict=True)
        ):
            if questions := tuple(_iter_questions(batch, row, values, units)):
                records[position] = SheetRecord(queue.get_row(position), origin, values, questions)
    return [records[position] for position in sorted(records)]


def convert_attribute(attribute: Attribute, unit: str) -> Attribute:
    """Return `attribute` with its limits and assumed value in `unit`."""
    if not unit or same_unit(unit, attribute.unit):
        return attribute

    def convert_number(number: Any) -> float | None:
        return None if number is None else convert(float(number), attribute.unit, unit)

    return replace(
        attribute,
        unit=unit,
        minimum=convert_number(attribute.minimum),
        maximum=convert_number(attribute.maximum),
        assumed_value=convert_number(attribute.assumed_value),
    )


def _iter_questions(
    batch: Batch, row: int, values: Record, units: InputUnits
) -> Iterator[SheetQuestion]:
    """Yield the questions for unreadable cells and missing inputs, then those for assumptions."""
    vocabulary = batch.knowledge.vocabulary
    needed = {fault.attribute.name for fault in batch.answered_rows.faults if row in fault.rows}
    assumed: set[str] = set()
    for result in batch.cycle_result.decisions.values() if not needed else ():
        needed.update(result.justification.missing_inputs.get_row_keys(row))
        caveats = result.justification.caveats.get_row_keys(row)
        assumed.update(key.name for key in caveats if isinstance(key, Assumption))

    def create_questions(names: set[str], is_assumed: bool) -> Iterator[SheetQuestion]:
        for name, attribute in vocabulary.attributes.items():
            if name in names:
                yield replace(_create_question(attribute, batch, units), is_assumed=is_assumed)

    yield from create_questions(needed, is_assumed=False)
    for table in vocabulary.tables.values():
        yield from _iter_child_questions(table, needed, values.get(table.name))
    yield from create_questions(assumed - needed, is_assumed=True)


def _create_question(attribute: Attribute, batch: Batch, units: InputUnits) -> SheetQuestion:
    header = batch.reading.matched.get(attribute.name)
    if (
        header
        and (asked := convert_attribute(attribute, units.get_unit(attribute))) is not attribute
    ):
        # The declared title, question and help may name the attribute's own unit.
        return SheetQuestion(asked, header, header)
    text = str(attribute.question) or attribute.title
    title = _get_unique_title(attribute, batch.knowledge.vocabulary.attributes)
    return SheetQuestion(attribute, title, text, str(attribute.help))


def _get_unique_title(attribute: Attribute, attributes: Mapping[str, Attribute]) -> str:
    title = attribute.title
    is_shared = sum(other.title == title for other in attributes.values()) > 1
    return append_remark(title, attribute.name) if is_shared else title


def _iter_child_questions(
    table: ChildTable, needed: set[str], rows: list[Mapping[str, Any]] | None
) -> Iterator[SheetQuestion]:
    """Yield the needed blank cells of `rows`, or all cells of some new rows if it is None."""
    prefix = f"{table.name}."
    columns = {name.removeprefix(prefix) for name in needed if name.startswith(prefix)}
    if not columns and table.name not in needed:
        return
    if rows is None or not columns:
        columns = {name for name, attribute in table.attributes.items() if attribute.asked}
    for index, cells in enumerate([{}] * _BLANK_CHILD_ROWS if rows is None else rows):
        for name, attribute in table.attributes.items():
            if name in columns and cells.get(name) is None:
                fields = {"table": table.title, "number": index + 1}
                title, text = (
                    _("{table} {number}: {text}", text=text, **fields)
                    for text in (
                        _get_unique_title(attribute, table.attributes),
                        str(attribute.question) or attribute.title,
                    )
                )
                yield SheetQuestion(attribute, title, text, str(attribute.help), table.name, index)
