"""What a column map makes of one column, for display in a map editor."""

from dataclasses import dataclass
from enum import StrEnum, auto

from casuist.tables.ambiguities import resolve_notation, resolve_unit
from casuist.tables.cells import as_texts
from casuist.tables.decoding import Decoder
from casuist.tables.headers import is_numeric
from casuist.tables.map_guesses import guess_code
from casuist.tables.mapping import ColumnMap
from casuist.tables.matching import Match
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Attribute, Kind, Term
from casuist.vocabulary.columns import Scalar
from casuist.vocabulary.display import format_value

_MAX_CODE_GUESSES = 200


class ColumnStatus(StrEnum):
    RECOGNIZED = auto()
    """The domain knows the header."""
    MAPPED = auto()
    GUESSED = auto()
    """Not read until the guess is accepted."""
    DUPLICATE = auto()
    """Another column matches the same attribute equally well."""
    METADATA = auto()
    """An import reads it as the id, mark, ending or note of the case."""
    UNUSED = auto()


@dataclass(frozen=True, slots=True)
class CodePreview:
    """One distinct cell text of a column, and how it is read."""

    text: str
    row_count: int
    attribute: Attribute | None = None
    value: Scalar | None = None
    error: str = ""
    is_unlisted: bool = False
    """Whether the attribute accepts the text, but has no such value."""
    guess: str | None = None
    """The name of the value that the text probably stands for."""

    def format_meaning(self) -> str:
        """Return the guess, or else the decoded value, in the current language."""
        return format_value(self.attribute, self.guess or self.value) if self.attribute else ""


@dataclass(frozen=True)
class ColumnPreview:
    """A column under the current map. A guessed column is shown as it would be read."""

    header: str
    status: ColumnStatus
    codes: list[CodePreview]
    """Every distinct text, most frequent first."""
    term: Term | None = None
    unit: str = ""
    """The unit that the map or the table states. If empty, that of the attribute is assumed."""
    scale: float = 1.0

    @property
    def attribute(self) -> Attribute | None:
        return self.term if isinstance(self.term, Attribute) else None

    @property
    def is_read(self) -> bool:
        return self.status in (ColumnStatus.RECOGNIZED, ColumnStatus.MAPPED)

    @property
    def has_unit(self) -> bool:
        return self.attribute is not None and self.attribute.kind in (Kind.NUMBER, Kind.ANGLE)

    @property
    def assumed_unit(self) -> str:
        """The attribute's unit, if neither the table nor the map states one."""
        return self.attribute.unit if self.attribute and not self.unit and self.scale == 1 else ""

    @property
    def invalid_count(self) -> int:
        return sum(code.row_count for code in self.codes if code.error)

    @property
    def has_rejected_numbers(self) -> bool:
        """Whether most rows hold numbers that are rejected, which suggests a wrong unit."""
        rejected = (code for code in self.codes if code.error and is_numeric(code.text))
        row_count = sum(code.row_count for code in self.codes)
        return self.has_unit and sum(code.row_count for code in rejected) > row_count / 2

    @property
    def unlisted_count(self) -> int:
        return sum(code.row_count for code in self.codes if code.is_unlisted)

    @property
    def has_guess(self) -> bool:
        return self.status is ColumnStatus.GUESSED or any(code.guess for code in self.codes)


def preview_column(
    table: Table, header: str, status: ColumnStatus, match: Match | None, column_map: ColumnMap
) -> ColumnPreview:
    """Decode the distinct cells of `header` as `match`, or only count them if it is None."""
    cells = table.frame[header].drop_nulls()
    groups = cells.alias("cell").to_frame().group_by("cell", maintain_order=True).len()
    groups = groups.sort("len", descending=True, maintain_order=True)
    counts = list(zip(as_texts(groups["cell"]).fill_null(""), groups["len"], strict=True))
    if match is None or not isinstance(attribute := match.term, Attribute):
        codes = [CodePreview(text, row_count) for text, row_count in counts]
        return ColumnPreview(header, status, codes, match.term if match else None)
    notation = resolve_notation(table, match, [match], column_map)[0]
    unit = resolve_unit(table, match, attribute)[0]
    decoder = Decoder(attribute, header, notation, unit, match.mapped, infers_date_order=False)
    column, faults = decoder.decode(groups["cell"].alias(header))
    errors = {int(index): fault.message for fault in faults for index in fault.rows}
    codes = []
    for index, (text, row_count) in enumerate(counts):
        value, error = column.at(index), errors.get(index, "")
        is_unlisted = (
            isinstance(value, str) and bool(attribute.values) and value not in attribute.by_name
        )
        needs_guess = (error or is_unlisted) and index < _MAX_CODE_GUESSES
        guess = guess_code(attribute, text) if needs_guess else None
        codes.append(CodePreview(text, row_count, attribute, value, error, is_unlisted, guess))
    scale = match.mapped.scale if match.mapped else 1.0
    return ColumnPreview(header, status, codes, attribute, unit, scale)
