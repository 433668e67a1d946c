"""The schema of a domain: attributes, their values, child tables and decisions."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, TypeVar

from casuist.i18n import NO_LABEL, Label
from casuist.identifiers import NameIndex
from casuist.storage.caching import cached_property


class Kind(StrEnum):
    NUMBER = "number"
    ANGLE = "angle"
    DATE = "date"
    CATEGORY = "category"
    ORDINAL = "ordinal"
    YES_NO = "yes/no"
    TAXONOMY = "taxonomy"
    SET = "set"
    TEXT = "text"

    @cached_property
    def is_numeric(self) -> bool:
        """Whether columns hold numbers (degrees for angles, days since 1970 for dates)."""
        return self in (Kind.NUMBER, Kind.ANGLE, Kind.DATE)


@dataclass(frozen=True, kw_only=True)
class Term:
    """An identifier with its display labels and aliases."""

    name: str
    label: Label = NO_LABEL
    aliases: tuple[str, ...] = ()

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.name, *self.label.spellings, *self.aliases)

    @property
    def title(self) -> str:
        return str(self.label) or self.name


T = TypeVar("T", bound=Term)


def index_terms(terms: Mapping[str, T], *, exact: bool = False) -> NameIndex[T]:
    """Index `terms` by spelling. Names come first, so that no alias can shadow a name."""
    exact_names: list[tuple[T, tuple[str, ...]]] = [(term, (name,)) for name, term in terms.items()]
    return NameIndex(exact_names + [(term, term.spellings) for term in terms.values()], exact=exact)


@dataclass(frozen=True, kw_only=True)
class Value(Term):
    """One listed value of an attribute. Its codes are among its aliases."""

    parent: str | None = None
    """In a taxonomy, the broader value."""
    parts: tuple[str, ...] = ()
    """For an outcome, the outcomes that it always consists of."""
    combines: tuple[str, ...] = ()
    """For an outcome, the outcomes of which any two or more combine into it."""


NO = Value(
    name="no", label=Label("no", "否"), aliases=("n", "false", "f", "0", "无", "没有", "不是")
)
YES = Value(name="yes", label=Label("yes", "是"), aliases=("y", "true", "t", "1", "有", "√", "✓"))


@dataclass(frozen=True, kw_only=True)
class Attribute(Term):
    """One field of a query or a case."""

    kind: Kind
    question: Label = NO_LABEL
    help: Label = NO_LABEL
    unit: str = ""
    minimum: float | None = None
    maximum: float | None = None
    """With `minimum`, the declared limits: a number outside them is invalid."""
    seen: tuple[float, float] | None = None
    """The range inferred from the cases: a number outside it only produces a note."""
    max_detection_limit: float | None = None
    """If set, non-detects are read: `ND` as 0, and `<x` as x if that is at most this number."""
    values: tuple[Value, ...] = ()
    """In ascending order for an ordinal."""
    open: bool = False
    """Whether `values` was inferred, so that an unlisted value only produces a note."""
    exact: bool = False
    """Whether strings match only character for character, and `NA` is an ordinary string."""
    cost: float = 1.0
    """The effort of finding the answer, relative to other questions."""
    asked: bool = True
    """False for an attribute that is always derived: its inputs are asked for instead."""
    assumed_value: float | str | frozenset[str] | None = None
    """The value that rules read where the input is blank and nothing derives it."""
    member_of: str = ""
    """For a member of a set decision, the set's name. `values` is the outcome and its omission."""

    def __post_init__(self) -> None:
        if self.kind is Kind.YES_NO:
            object.__setattr__(self, "values", (NO, YES))

    @cached_property
    def levels(self) -> tuple[str, ...]:
        return tuple(value.name for value in self.values)

    @cached_property
    def by_name(self) -> dict[str, Value]:
        """Values by exact name. Much cheaper to build than `value_names` for a long list."""
        return dict(zip(self.levels, self.values, strict=True))

    @cached_property
    def parent_values(self) -> frozenset[str]:
        return frozenset(value.parent for value in self.values if value.parent)

    @cached_property
    def value_names(self) -> NameIndex[Value]:
        return index_terms(self.by_name, exact=self.exact)

    def get_lineage(self, name: str) -> list[str]:
        """Return the taxonomy value `name` followed by its ancestors, nearest first."""
        lineage = [name]
        while (value := self.by_name.get(lineage[-1])) and value.parent:
            lineage.append(value.parent)
        return lineage


@dataclass(frozen=True, kw_only=True)
class ChildTable(Term):
    """Rows that belong to one query, such as the sampling points of a site."""

    attributes: Mapping[str, Attribute]

    @cached_property
    def names(self) -> NameIndex[Attribute]:
        return NameIndex((attribute, attribute.spellings) for attribute in self.attributes.values())


@dataclass(frozen=True, kw_only=True)
class Decision:
    """An output of a domain: a category, a number or a set, with optional parameters."""

    outcome: Attribute
    parameters: Mapping[str, Attribute] = field(default_factory=dict)
    last_resort: str | None = None
    members: tuple["Decision", ...] = ()
    """For a set, one decision for each outcome: whether to include it."""

    @property
    def name(self) -> str:
        return self.outcome.name

    @property
    def declared_name(self) -> str:
        """The key in domain.yaml: for a member, the name of its set."""
        return self.outcome.member_of or self.name

    @property
    def single_outcome(self) -> Attribute:
        """The attribute that holds one outcome: for a set, a category of its values."""
        return replace(self.outcome, kind=Kind.CATEGORY) if self.members else self.outcome

    @property
    def omission(self) -> str | None:
        """For a member of a set, the outcome that stands for leaving it out."""
        return self.outcome.levels[1] if self.outcome.member_of else None

    def list_stale_parameters(self, new_outcome: Any) -> list[str]:
        """Return the parameters that a change to `new_outcome` voids: for a set, those it drops."""
        kept = (m.parameters for m in self.members if m.outcome.levels[0] in (new_outcome or ()))
        kept_names = {name for parameters in kept for name in parameters}
        return [name for name in self.parameters if name not in kept_names]


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    """All terms of a domain. Each mapping is keyed by name, in declaration order."""

    attributes: Mapping[str, Attribute]
    decisions: Mapping[str, Decision] = field(default_factory=dict)
    tables: Mapping[str, ChildTable] = field(default_factory=dict)
    references: Mapping[str, ChildTable] = field(default_factory=dict)
    """Tables whose rows all queries share, such as the relations of a graph."""
    id_columns: tuple[str, ...] = ()
    """Headers, besides `case_id`, of the column that identifies each case."""

    @cached_property
    def all_tables(self) -> dict[str, ChildTable]:
        return {**self.references, **self.tables}

    @cached_property
    def assumed_names(self) -> frozenset[str]:
        """The names of the attributes that declare `assume`."""
        return frozenset(n for n, a in self.attributes.items() if a.assumed_value is not None)

    @cached_property
    def table_names(self) -> NameIndex[ChildTable]:
        return NameIndex((table, table.spellings) for table in self.all_tables.values())

    @cached_property
    def table_columns(self) -> dict[str, Attribute]:
        """The attributes of all tables, each named `table.attribute`."""
        return {
            f"{table.name}.{name}": replace(attribute, name=f"{table.name}.{name}")
            for table in self.all_tables.values()
            for name, attribute in table.attributes.items()
        }

    @cached_property
    def results(self) -> dict[str, Attribute]:
        """Each decision's outcome and parameters."""
        return {
            attribute.name: attribute
            for decision in self.decisions.values()
            for attribute in (decision.outcome, *decision.parameters.values())
        }

    @cached_property
    def scalar_decisions(self) -> dict[str, Decision]:
        """The decisions that the cycle makes: each set is replaced by its members."""
        return {m.name: m for d in self.decisions.values() for m in d.members or (d,)}

    @cached_property
    def all_results(self) -> dict[str, Attribute]:
        """`results` and the outcomes of members, which no table has a column for."""
        return self.results | {name: d.outcome for name, d in self.scalar_decisions.items()}

    @cached_property
    def names(self) -> NameIndex[Attribute]:
        """Attributes, outcomes and parameters by any spelling."""
        attributes = [*self.attributes.values(), *self.results.values()]
        return NameIndex((attribute, attribute.spellings) for attribute in attributes)
