"""The rule model: canonical names and values, with numbers in their attribute's unit.

Expressions are hashable, and equal ones are evaluated once.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Literal, TypeAlias, assert_never
from weakref import WeakKeyDictionary

from casuist.diagnostics import Place, Problem
from casuist.i18n import NO_LABEL, Label
from casuist.rules.syntax import NamedFormula
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.columns import Column, Facts, Scalar
from casuist.vocabulary.protocols import Computation

_cache_keys: "WeakKeyDictionary[Expression, object]" = WeakKeyDictionary()


@dataclass(frozen=True)
class Expression:
    """A value, or a condition. A condition used as a value is a yes/no, and the reverse."""

    @cached_property
    def operands(self) -> tuple["Expression", ...]:
        values = (getattr(self, slot.name) for slot in fields(self))
        flat = (item for v in values for item in (v if isinstance(v, tuple) else (v,)))
        return tuple(item for item in flat if isinstance(item, Expression))

    @cached_property
    def names(self) -> frozenset[str]:
        """The names that this expression reads directly."""
        return frozenset().union(*(operand.names for operand in self.operands))

    @cached_property
    def cache_key(self) -> Hashable:
        """A key that hashes in constant time. Only equal expressions share one."""
        if isinstance(self, Name):
            return self.name
        if isinstance(self, And | Or):  # Hashing one costs as much as combining its operands.
            return object()
        return _cache_keys.setdefault(self, object())

    def walk(self) -> Iterator["Expression"]:
        yield self
        for operand in self.operands:
            yield from operand.walk()


@dataclass(frozen=True)
class Constant(Expression):
    value: Scalar
    unit: str = field(default="", compare=False)
    """The unit to display a number with."""
    is_date: bool = field(default=False, compare=False)
    """Whether a number is displayed as a date."""


@dataclass(frozen=True)
class Name(Expression):
    """An attribute, a derived value, a decision or a parameter."""

    name: str

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset([self.name])


@dataclass(frozen=True)
class Arithmetic(Expression):
    """Dividing by zero gives unknown, and the row's note says so."""

    operator: Literal["+", "-", "*", "/", "^"]
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Conversion(Arithmetic):
    """Converts `left` to `unit` with the constant `right`, which explanations omit."""

    unit: str = field(default="", compare=False)


@dataclass(frozen=True)
class Call(Expression):
    """A function from columns to a column, which must keep unknown as unknown."""

    name: str
    arguments: tuple[Expression, ...]
    function: Callable[..., Column] = field(compare=False)


@dataclass(frozen=True)
class IfElse(Expression):
    """Unknown where the condition is, unless both branches agree."""

    condition: Expression
    then: Expression
    otherwise: Expression


def award_points(condition: Expression, points: Expression) -> IfElse:
    """Return the term of a `Total` that is `points` where `condition` holds, and otherwise 0."""
    return IfElse(condition, points, Constant(0.0))


@dataclass(frozen=True)
class Total(Expression):
    """The sum of one or more terms, such as the items of a point score."""

    terms: tuple[Expression, ...]


@dataclass(frozen=True)
class Count(Total):
    """The number of conditions that hold. `at least 2 of (…)` compares it with 2."""

    @classmethod
    def from_conditions(cls, conditions: Iterable[Expression]) -> "Count":
        return cls(tuple(award_points(condition, Constant(1.0)) for condition in conditions))

    @property
    def conditions(self) -> tuple[Expression, ...]:
        return tuple(term.operands[0] for term in self.terms)


@dataclass(frozen=True)
class Compare(Expression):
    """Two numbers, or two values of one list. Against a listed value, `OneOf` is used instead."""

    operator: Literal["<", "<=", "=", "!=", ">=", ">"]
    left: Expression
    right: Expression

    @cached_property
    def limit(self) -> float | None:
        """The value of `right`, if that is a constant number."""
        right = self.right
        return (
            right.value if isinstance(right, Constant) and isinstance(right.value, float) else None
        )


@dataclass(frozen=True)
class OneOf(Expression):
    """The subject is one of `values`; a set, or a combined outcome, includes one of them.

    `age >= middle` on an ordinal, and a broad value of a taxonomy, list every value they cover.
    """

    subject: Expression
    values: frozenset[str]
    maybe: frozenset[str] = frozenset()
    """Ancestors of `values` in a taxonomy, which evaluate to unknown."""


@dataclass(frozen=True)
class Known(Expression):
    subject: Expression


@dataclass(frozen=True)
class Not(Expression):
    condition: Expression


@dataclass(frozen=True)
class NoOtherRule(Not):
    """The condition of a default rule: `condition` is that one of the named `rules` applies."""

    rules: tuple[str, ...] = ()


@dataclass(frozen=True)
class Contains(Expression):
    """`part` occurs in the text `subject`, ignoring case and character width."""

    subject: Expression
    part: Expression


@dataclass(frozen=True)
class And(Expression):
    conditions: tuple[Expression, ...]


@dataclass(frozen=True)
class Or(Expression):
    conditions: tuple[Expression, ...]


@dataclass(frozen=True)
class Member(Expression):
    """A value is in a set, where both vary."""

    value: Expression
    among: Expression


@dataclass(frozen=True)
class Binding:
    """A variable that ranges over the rows of a table."""

    variable: str
    table: str


def get_variable_key(variable: str) -> str:
    """Return the key that represents `variable` in `Expression.names`."""
    return f"@{variable}"


@dataclass(frozen=True)
class Field(Expression):
    """A column of the row that `variable` is bound to; without `column`, the row's identity."""

    variable: str
    table: str
    column: str = ""
    is_set: bool = False

    @property
    def name(self) -> str:
        return f"{self.table}.{self.column}"

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset([get_variable_key(self.variable), self.name])


Reduction: TypeAlias = Literal[
    "exists", "count", "sum", "mean", "min", "max", "all", "only", "first", "last", "slope"
]


@dataclass(frozen=True)
class Aggregate(Expression):
    """One value from all combinations of rows for which the condition holds."""

    function: Reduction
    bindings: tuple[Binding, ...]
    condition: Expression
    value: Expression | None = None
    order: Expression | None = None
    """The value after `by`, for `first`, `last` and `slope`."""

    @cached_property
    def names(self) -> frozenset[str]:
        inner = frozenset().union(*(operand.names for operand in self.operands))
        bound_keys = {get_variable_key(binding.variable) for binding in self.bindings}
        return (inner - bound_keys) | {binding.table for binding in self.bindings}


PRECEDENT_PREFIX = "precedent."
"""Starts the name of a value of the case that supports a candidate."""
CONDITIONS = (And, Or, Not, Compare, OneOf, Member, Known, Contains)
ALWAYS = And(())
NEVER = Or(())
MIRRORED = {"<": ">", "<=": ">=", ">=": "<=", ">": "<", "=": "=", "!=": "!="}
"""The equivalent comparator for swapped operands."""
OPPOSITE = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}


@dataclass(frozen=True)
class Let:
    """Derives a value. For a declared attribute, it only fills missing values."""

    name: str
    value: Expression


@dataclass(frozen=True)
class Recommend:
    """For a numeric decision `outcome` is None, and the number is the parameter of its name."""

    decision: str
    outcome: str | None
    parameters: tuple[tuple[str, Expression], ...] = ()


@dataclass(frozen=True)
class Require:
    """One of `outcomes`. For a numeric decision they are empty, and the number is as above."""

    decision: str
    outcomes: tuple[str, ...]
    parameters: tuple[tuple[str, Expression], ...] = ()


@dataclass(frozen=True)
class Forbid:
    """Without `outcomes`, it forbids whichever candidate its condition holds for."""

    decision: str
    outcomes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Adjust:
    """Sets or bounds a parameter, or a numeric decision. It sees the parameters as proposed."""

    decision: str
    parameter: str
    operator: Literal["=", "<=", ">="]
    value: Expression


@dataclass(frozen=True)
class Warn:
    """`{name}` in the text stands for that value, and `names` lists those that occur."""

    text: Label
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Add:
    """Adds a row to a child table, unless it has that row already."""

    table: str
    values: tuple[tuple[str, Expression], ...]


Action: TypeAlias = Let | Recommend | Require | Forbid | Adjust | Warn | Add


def get_action_expressions(action: Action) -> list[Expression]:
    match action:
        case Let(value=value) | Adjust(value=value):
            return [value]
        case Recommend(parameters=pairs) | Require(parameters=pairs) | Add(values=pairs):
            return [value for _name, value in pairs]
        case Forbid() | Warn():
            return []
    assert_never(action)


@dataclass(frozen=True, eq=False, kw_only=True)
class Rule:
    name: str
    place: Place
    actions: tuple[Action, ...]
    each: tuple[Binding, ...] = ()
    """The `for` bindings. A rule that adds rows reads them as `Field`s; any other reads `Name`s."""
    condition: Expression = ALWAYS
    unless: Expression = NEVER
    """The rule's own exception. While it is unknown, the rule applies provisionally."""
    overrides: tuple[str, ...] = ()
    """The rules that are defeated where this rule's condition holds. It is not transitive."""
    overrides_cases: bool = False
    """Whether its recommendations take precedence over cases that agree."""
    title: Label = NO_LABEL
    source: str = ""
    unverified: bool = False
    critical: bool = False
    """Whether a query stays undecided while this guard's condition is unknown."""
    urgent: bool = False
    """Whether the warning is shown as soon as its condition holds."""
    default: bool = False
    """Whether it was written as a default. Its `condition` then includes a `NoOtherRule`."""
    shorthand: bool = False
    """A bare `let`, which is a formula: advice does not cite it as a rule."""
    setting: bool = False
    """A named value with a source, which advice lists apart from the rules."""

    @property
    def ignores_assumptions(self) -> bool:
        """True for a critical guard, except the one that is generated for a `unique` table."""
        return self.critical and not self.shorthand


def get_rule_reads(rule: Rule) -> frozenset[str]:
    """Return the names that the conditions and actions of `rule` read directly."""
    values = (value for action in rule.actions for value in get_action_expressions(action))
    fields = (action.names for action in rule.actions if isinstance(action, Warn))
    return rule.condition.names.union(rule.unless.names, *(v.names for v in values), *fields)


HitPolicy: TypeAlias = Literal[
    "unique", "any", "first", "priority", "rule order", "output order", "collect", "interpolate"
]
Aggregation: TypeAlias = Literal["sum", "min", "max", "count"]


@dataclass(frozen=True, eq=False)
class TableRow:
    name: str
    """The name of the row's rule. Rows that only feed an aggregate share the table's rule."""
    place: Place
    condition: Expression
    """The conjunction of the row's cells, without what the hit policy adds."""
    cells: tuple[Expression, ...]
    """One for each input."""
    actions: tuple[Action, ...]
    """The row's actions, without what the hit policy adds."""


@dataclass(frozen=True, eq=False, kw_only=True)
class DecisionTable:
    """A table's source structure, for static checks. Only its rules are evaluated."""

    name: str
    place: Place
    hit: HitPolicy
    aggregation: Aggregation | None
    condition: Expression
    inputs: tuple[Expression, ...]
    outputs: tuple[str, ...]
    rows: tuple[TableRow, ...]
    """Empty for interpolation, whose rows are points and not conditions."""
    has_default: bool


@dataclass(frozen=True, eq=False)
class RuleSet:
    """The rules of a domain, sorted by name so that their order in files cannot matter."""

    rules: tuple[Rule, ...] = ()
    derived: Mapping[str, Attribute] = field(default_factory=dict)
    """What `let` defines beyond the vocabulary, with the kind and unit that were inferred."""
    computations: tuple[Computation, ...] = ()
    """Plug-ins that fill attributes, which rules then use like any other."""
    tables: tuple[DecisionTable, ...] = ()
    derived_columns: Mapping[str, Attribute] = field(default_factory=dict)
    """What `let` defines for each row of a table, named `table.column`."""
    precedent_values: Mapping[str, Attribute] = field(default_factory=dict)
    """Each `precedent.NAME` that a rule reads."""
    formulas: Mapping[str, NamedFormula] = field(default_factory=dict)
    """The named formulas by folded name, for other files. Calls in `rules` are already expanded."""
    references: Mapping[str, Facts] = field(default_factory=dict)
    """The rows of the vocabulary's shared tables."""
    notices: tuple[Problem, ...] = ()
    """Warnings from loading, such as a file that was ignored."""
