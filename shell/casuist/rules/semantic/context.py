"""The symbol table and the diagnostics of semantic analysis."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import date
from types import MappingProxyType
from typing import NamedTuple, TypeVar

from casuist.diagnostics import CasuistError, Problem
from casuist.i18n import _
from casuist.identifiers import NameIndex, find_closest, fold, suggest_name
from casuist.rules.dsl.syntax_errors import get_spacing_hint
from casuist.rules.model import PRECEDENT_PREFIX, Expression, Field, Name
from casuist.rules.root_causes import attach_cause
from casuist.rules.semantic.formulas import FormulaExpander
from casuist.rules.semantic.precedents import qualify_type, split_qualifier
from casuist.rules.semantic.typed import TypedExpression
from casuist.rules.syntax import NamedFormula, SyntaxNode
from casuist.vocabulary.attributes import Attribute, ChildTable, Kind, Vocabulary

T = TypeVar("T")

MAX_PROBLEMS = 200
"""Beyond this count the file is probably not a rule file, and suggestions only cost time."""
WORDS_FOR_UNKNOWN = frozenset(
    ("unknown", "known", "null", "blank", "empty", "missing", "未知", "已知", "空", "缺失", "")
)


class UnresolvedTypeError(Exception):
    """A derived name was used before its type was inferred."""

    def __init__(self, name: str) -> None:
        self.name = name


class Handlers(NamedTuple):
    """The function that resolves each kind of syntax node."""

    values: Mapping[str, Callable[["ResolutionContext", SyntaxNode], TypedExpression]]
    conditions: Mapping[str, Callable[["ResolutionContext", SyntaxNode], Expression]]


class ResolutionContext:
    def __init__(
        self,
        handlers: Handlers,
        vocabulary: Vocabulary,
        derived: Mapping[str, Iterable[str]],
        today: date,
        broken: Iterable[str] = (),
        variables: Iterable[str] = (),
        *,
        has_precedent: bool = False,
        formulas: Mapping[str, NamedFormula] = MappingProxyType({}),
    ) -> None:
        """`derived` has the spellings of each name that rules add to the vocabulary.

        With `has_precedent`, `precedent.NAME` is a name unless the domain defines it otherwise.
        """
        self.handlers = handlers
        self.vocabulary = vocabulary
        self.today = today
        self.expander = FormulaExpander(formulas)
        self.problems: dict[Problem, None] = {}
        self.types: dict[str, TypedExpression | None] = {
            name: TypedExpression.from_attribute(attribute)
            for terms in (vocabulary.attributes, vocabulary.results, vocabulary.table_columns)
            for name, attribute in terms.items()
        }
        """None for a name whose definition is invalid."""
        self.values: dict[SyntaxNode, TypedExpression] = {}
        self.conditions: dict[SyntaxNode, Expression] = {}
        self.precedent_values: dict[str, Attribute] = {}
        """Each `precedent.NAME` that was resolved."""
        self._has_precedent = has_precedent and PRECEDENT_PREFIX[:-1] not in vocabulary.all_tables
        self._derived = NameIndex(derived.items())
        self._invalid_names = {fold(name) for name in broken}
        bodies = (node for formula in formulas.values() for node in formula.body.walk())
        self._variables = frozenset(variables).union(*(node.variables or () for node in bodies))
        self._name_cache: dict[str, str | None] = {}
        self._descendant_cache: dict[int, tuple[Attribute, dict[str, list[str]]]] = {}

    def try_call(self, step: Callable[..., T], *arguments: object) -> T | None:
        """Return `step(*arguments)`, or record its problems and return None."""
        if len(self.problems) >= MAX_PROBLEMS:
            return None
        try:
            return step(*arguments)
        except CasuistError as error:
            self.report_error(error)
            return None

    def report_error(self, error: CasuistError) -> None:
        self.problems.update(dict.fromkeys(error.problems))

    def find_name(self, spelling: str) -> str | None:
        if spelling not in self._name_cache:
            name = self._find_defined_name(spelling)
            variable, dot, column = spelling.partition(".")
            if not name and dot and "." not in column and fold(variable) in self._variables:
                name = spelling  # The table depends on the variable's scope.
            elif not name and (source := self._get_precedent_source(spelling)):
                # A misspelt NAME still counts, so that it is reported and not taken for a value.
                is_name = source.isidentifier() or self.is_defined(source)
                name = spelling if is_name else None
            self._name_cache[spelling] = name
        return self._name_cache[spelling]

    def _find_defined_name(self, spelling: str) -> str | None:
        attribute = self.vocabulary.names.get(spelling)
        return attribute.name if attribute else self._derived.get(spelling)

    def _get_precedent_source(self, spelling: str) -> str | None:
        """Return NAME if `spelling` is `precedent.NAME`, and not a name of the domain."""
        source = split_qualifier(spelling) if self._has_precedent else None
        return source if source and not self.is_defined(PRECEDENT_PREFIX + source) else None

    def _resolve_precedent_value(self, node: SyntaxNode, source: str) -> TypedExpression:
        name = self._find_defined_name(source)
        if name is None and self.is_invalid(source):
            raise CasuistError
        if name is None or name.partition(".")[0] in self.vocabulary.all_tables:
            message = _(
                "the precedent has no attribute, derived value or result named {name}", name=source
            )
            raise node.create_error(message, suggest_name(source, self.spellings))
        typed = qualify_type(self._get_type(name))
        self.precedent_values[typed.attribute.name] = typed.attribute
        return typed

    def _get_type(self, name: str) -> TypedExpression:
        if name not in self.types:
            raise UnresolvedTypeError(name)
        if (typed := self.types[name]) is None:
            raise CasuistError  # The error in its definition was already reported.
        return typed

    def is_defined(self, spelling: str) -> bool:
        return bool(self.vocabulary.names.get(spelling) or self._derived.get(spelling))

    def resolve_table(self, node: SyntaxNode) -> ChildTable:
        tables = self.vocabulary.table_names
        if table := tables.get(node.spelling):
            return table
        hint = suggest_name(node.spelling, tables.spellings, self.vocabulary.all_tables)
        hint = hint or _("tables are declared under `tables` in domain.yaml")
        raise node.create_error(_("there is no table {name}", name=node.spelling), hint)

    def resolve_column(self, table: ChildTable, node: SyntaxNode) -> Attribute:
        if attribute := table.names.get(node.spelling):
            return attribute
        raise self._create_column_error(table, node, node.spelling)

    def find_scoped_name(self, node: SyntaxNode) -> str | None:
        """Return the name that `node` refers to in its scope; `table.column` for a column."""
        if (variable := node.variable) is None:
            name = self.find_name(node.spelling)
            return name if name and self.is_defined(name) else None
        table, column = self.resolve_table(variable.table), node.word.partition(".")[2]
        if attribute := table.names.get(column):
            return f"{table.name}.{attribute.name}"
        return self._derived.get(f"{table.name}.{column}")

    def _create_column_error(
        self, table: ChildTable, node: SyntaxNode, column: str
    ) -> CasuistError:
        prefix = f"{table.name}."
        derived = [s.removeprefix(prefix) for s in self._derived.spellings if s.startswith(prefix)]
        hint = suggest_name(column, [*table.names.spellings, *derived], table.attributes)
        if not column:
            hint = _("write: {text}", text=f"{node.text}.{next(iter(table.attributes), '')}")
        message = _("{word} is not a column of {table}", word=column or node.text, table=table.name)
        return node.create_error(message, hint)

    def is_invalid(self, spelling: str) -> bool:
        return bool(self._invalid_names) and fold(spelling) in self._invalid_names

    def resolve_name(self, node: SyntaxNode) -> TypedExpression:
        name, variable = self.find_scoped_name(node), node.variable
        if not (name or variable) and (source := self._get_precedent_source(node.spelling)):
            return self._resolve_precedent_value(node, source)
        if name is None and variable and not self.is_invalid(node.word):
            raise self._create_column_error(
                self.resolve_table(variable.table), node, node.word.partition(".")[2]
            )
        if name is None or (
            variable is None and name.partition(".")[0] in self.vocabulary.all_tables
        ):
            raise self.create_name_error(node)
        typed = self._get_type(name)
        if variable and not variable.own_row:
            table, _dot, column = name.partition(".")
            field = Field(fold(variable.word.spelling), table, column, typed.kind is Kind.SET)
            return replace(typed, expression=field)
        return typed

    def resolve_row(self, node: SyntaxNode) -> Expression | None:
        """Return the row identity of a bare variable, so that two rows can be compared."""
        if (variable := node.variable) is None or "." in node.word:
            return None
        table = self.resolve_table(variable.table).name
        return Name(f"{table}.") if variable.own_row else Field(fold(node.word), table)

    def get_descendants(self, attribute: Attribute) -> Mapping[str, list[str]]:
        """Map each value of a taxonomy to itself and its descendants."""
        if (
            id(attribute) not in self._descendant_cache
        ):  # Hashing an attribute would walk its whole list.
            descendants: dict[str, list[str]] = {}
            for level in attribute.levels:
                for ancestor in attribute.get_lineage(level):
                    descendants.setdefault(ancestor, []).append(level)
            self._descendant_cache[id(attribute)] = attribute, descendants
        return self._descendant_cache[id(attribute)][1]

    @property
    def spellings(self) -> list[str]:
        return [*self.vocabulary.names.spellings, *self._derived.spellings]

    def create_name_error(self, node: SyntaxNode) -> CasuistError:
        word = node.spelling
        if self.is_invalid(word):
            return CasuistError()
        hint = suggest_name(word, self.spellings)
        tables = self.vocabulary.all_tables.values()
        column = word.rpartition(".")[2]
        if table := next((t for t in tables if t.names.get(column) or word in t.spellings), None):
            column = next(iter(table.attributes)) if word in table.spellings else column
            example = f"exists(row in {table.name} where row.{column} …)"
            hint = _("it belongs to the rows of a table; write for example: {text}", text=example)
        if owner := self._find_value_owner(word):
            hint = _(
                "it is a value: write {name} = {value}, or list several after `in` or `not in`",
                name=owner.name,
                value=node.text,
            )
        elif formula := self.expander.formulas.get(fold(word)):
            hint = _("write: {text}", text=formula.signature)
        elif spacing_hint := get_spacing_hint(word):
            hint = spacing_hint
        hint = hint or _("add it to domain.yaml, or define it with `let`")
        error = node.create_error(_("unknown name {name}", name=word), hint)
        return attach_cause(error, "name", fold(word))

    def create_value_error(self, node: SyntaxNode, attribute: Attribute) -> CasuistError:
        word, spellings = node.spelling, attribute.value_names.spellings
        if self.is_invalid(word):
            return CasuistError()
        near = find_closest(word, spellings)
        hint = suggest_name(word, spellings, attribute.levels)
        if fold(word) in WORDS_FOR_UNKNOWN:
            hint = _("to ask whether it was given, write `is unknown` or `is known`")
        elif not near and (spacing_hint := get_spacing_hint(word)):
            hint = spacing_hint
        elif attribute.open:
            add = _("if it is a new value, add it to this attribute's `values` in domain.yaml")
            hint = f"{hint} — {add}" if hint else add
        name = attribute.name or "/".join(attribute.levels)
        message = _("{value} is not a value of {name}", value=word, name=name)
        return attach_cause(node.create_error(message, hint), "value", name, fold(word))

    def _find_value_owner(self, word: str) -> Attribute | None:
        attributes = (*self.vocabulary.attributes.values(), *self.vocabulary.results.values())
        return next((a for a in attributes if a.value_names.get(word) and len(word) > 1), None)
