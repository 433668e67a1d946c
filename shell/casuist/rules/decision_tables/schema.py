"""The schema of a decision table's YAML, and the locations of its scalars."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from casuist.diagnostics import create_error
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.rules.decision_tables.bands import Boundary
from casuist.rules.model import Aggregation, HitPolicy
from casuist.rules.syntax import Source
from casuist.storage.documents import (
    Document,
    Key,
    LabelEntry,
    Schema,
    Texts,
    read_yaml,
    require_format,
)

_CHINESE = {
    "唯一": "unique",
    "任意": "any",
    "首个": "first",
    "优先": "priority",
    "规则顺序": "rule order",
    "输出顺序": "output order",
    "收集": "collect",
    "插值": "interpolate",
    "求和": "sum",
    "最小": "min",
    "最大": "max",
    "计数": "count",
    "上档": "upper",
    "下档": "lower",
    "是": "yes",
    "否": "no",
}


def _normalize_keyword(value: Any) -> Any:
    return _CHINESE.get(value, fold(value)) if isinstance(value, str) else value


Flag = Annotated[bool, BeforeValidator(_normalize_keyword)]


class OutputSchema(Schema):
    name: str = Field(min_length=1)
    label: LabelEntry | None = None
    unit: str = ""
    values: tuple[str, ...] = ()
    default: str | None = None
    text: Flag = False


Output = Annotated[
    OutputSchema, BeforeValidator(lambda o: {"name": o} if isinstance(o, str) else o)
]


class TableSchema(Schema):
    format: Annotated[int, require_format(1)] = 1
    table: str = Field(min_length=1)
    title: LabelEntry | None = None
    source: str = ""
    unverified: Flag = False
    critical: Flag = False
    urgent: Flag = False
    template: Flag = False
    overrides: Texts = ()
    when: str | None = None
    hit: Annotated[HitPolicy, BeforeValidator(_normalize_keyword)] | None = None
    aggregate: Annotated[Aggregation, BeforeValidator(_normalize_keyword)] | None = None
    inputs: Texts = ()
    down: Texts = Field((), validation_alias=AliasChoices("down", "纵向"))
    across: Texts = Field((), validation_alias=AliasChoices("across", "横向"))
    boundary: Annotated[Boundary, BeforeValidator(_normalize_keyword)] | None = Field(
        None, validation_alias=AliasChoices("boundary", "分界")
    )
    outputs: Annotated[list[Output], BeforeValidator(lambda o: o if isinstance(o, list) else [o])]
    rows: Any = None
    file: str = ""
    sheet: str | None = None


@dataclass(frozen=True)
class TableDocument:
    document: Document
    lines: list[str]

    def find_key(self, field_name: str) -> str:
        """Return the key, in either language, under which the table gives `field_name`."""
        alias = TableSchema.model_fields[field_name].validation_alias
        keys = alias.choices if isinstance(alias, AliasChoices) else ()
        return next((str(key) for key in keys if key in self.document.content), field_name)

    def locate_text(self, text: str, *keys: Key) -> Source:
        """Return the located source of the scalar `text` at the path `keys`."""
        place = self.document.locate(*keys)
        line = self.lines[place.line - 1] if 0 < place.line <= len(self.lines) else ""
        raw = line[place.column - 1 :]
        # YAML takes `>5` for an empty block of text.
        lost = not text and raw.partition(":")[2].lstrip().startswith((">", "|"))
        if (not text and raw.startswith((">", "|"))) or lost:
            hint = _("put it in quotes")
            raise create_error(_("YAML reads this sign as one of its own"), place, hint)
        offset = raw.find(text, 0, len(text) + 1)
        if offset < 0:
            return Source(text, place, exact=False)
        return Source(text, replace(place, column=place.column + offset, width=max(len(text), 1)))


def read_table_documents(path: Path, text: str) -> list[TableDocument]:
    """Return the tables of a file, which holds one table or a list."""
    lines = text.lstrip("\ufeff").splitlines()
    return [TableDocument(entry, lines) for entry in read_yaml(path, text).split_entries()]
