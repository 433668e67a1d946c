"""Infers the kind, allowed values and unit of each name that `let` defines."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from casuist.i18n import NO_LABEL, Label, _
from casuist.identifiers import fold
from casuist.rules.model import Name
from casuist.rules.semantic.context import ResolutionContext, UnresolvedTypeError
from casuist.rules.semantic.dependencies import create_cycle_error
from casuist.rules.semantic.expressions import resolve_unsimplified
from casuist.rules.semantic.inference import infer_common_type, is_bare_word, resolve_as
from casuist.rules.semantic.typed import FRACTION, TypedExpression, make_attribute
from casuist.rules.syntax import ParsedRule, SyntaxNode, create_label, get_unit_text
from casuist.vocabulary.attributes import Attribute, Kind, Value, Vocabulary


@dataclass
class Definition:
    """All `let` nodes of one new name. Their children: name, labels, unit, value, optional list."""

    name: str
    prefix: str = ""
    """For a derived column, the table's name and a dot."""
    label: Label = NO_LABEL
    lets: list[SyntaxNode] = field(default_factory=list)
    setting: bool = False
    formula: bool = False

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.name, *(self.prefix + spelling for spelling in self.label.spellings))


def collect_definitions(
    rules: Iterable[ParsedRule], vocabulary: Vocabulary
) -> dict[str, Definition]:
    lets = [(rule, a) for rule in rules for a in rule.actions if a.kind == "let"]
    by_spelling: dict[str, Definition] = {}
    # Labelled definitions go first, since the others may refer to the name by a label.
    for rule, let in sorted(lets, key=lambda pair: not pair[1].parts[1].parts):
        word = let.parts[0].spelling
        prefix = ""
        if variable := let.parts[0].variable:
            table, word = (
                vocabulary.table_names.get(variable.table.spelling),
                word.partition(".")[2],
            )
            if not table or not word or table.names.get(word):
                continue
            prefix = f"{table.name}."
        elif vocabulary.names.get(word):
            continue
        word = prefix + word
        definition = by_spelling.setdefault(fold(word), Definition(word, prefix))
        label = rule.title if rule.setting else create_label([t.word for t in let.parts[1].parts])
        definition.label = definition.label or label
        for spelling in label.spellings:
            by_spelling.setdefault(fold(prefix + spelling), definition)
        definition.lets.append(let)
        definition.setting |= rule.setting
        definition.formula |= rule.shorthand
    return {definition.name: definition for definition in by_spelling.values()}


def infer_types(
    context: ResolutionContext, definitions: Mapping[str, Definition]
) -> dict[str, Attribute]:
    """Infer the type of each name after its dependencies, with an explicit stack."""
    for start in definitions:
        path = [] if start in context.types else [start]
        while path:
            try:
                context.types[path[-1]] = context.try_call(
                    _infer_type, context, definitions[path[-1]]
                )
                path.pop()
            except UnresolvedTypeError as pending:
                if pending.name in path:
                    names = path[path.index(pending.name) :]
                    context.report_error(
                        create_cycle_error(names, definitions[pending.name].lets[0].parts[0].place)
                    )
                    context.types[pending.name] = None
                    del path[-len(names) :]
                else:
                    path.append(pending.name)
    typed = ((name, context.types[name]) for name in sorted(definitions))
    return {name: _to_public_attribute(result) for name, result in typed if result}


def _to_public_attribute(typed: TypedExpression) -> Attribute:
    has_no_unit = typed.unit == FRACTION or typed.vague
    return replace(typed.attribute, unit="") if has_no_unit else typed.attribute


def get_declared_unit(let: SyntaxNode) -> str:
    return get_unit_text(let.parts[2])


def _infer_type(context: ResolutionContext, definition: Definition) -> TypedExpression:
    values = [let.parts[3] for let in definition.lets]
    listed = next((let.parts[4] for let in definition.lets if len(let.parts) > 4), None)
    with_unit = next(filter(get_declared_unit, definition.lets), None)
    if with_unit and [value.kind for value in values] == ["formula"]:
        common = resolve_unsimplified(context, values[0])  # It is converted in one step, later.
    else:
        common = (listed and infer_listed_type(listed)) or infer_common_type(context, values)
    word = values[0]
    lone = definition.formula and len(values) == 1 and word.kind == "NAME"
    if lone and common.kind is Kind.CATEGORY and is_bare_word(context, word):
        raise context.create_name_error(word)
    if with_unit:
        if common.kind is not Kind.NUMBER:
            raise with_unit.parts[2].create_error(_("only a number can have a unit"))
        attribute = make_attribute(Kind.NUMBER, get_declared_unit(with_unit))
        common = TypedExpression(common.expression, attribute, difference=common.difference)
        if (value := with_unit.parts[3]).kind != "if":
            resolve_as(context, value, common)  # A wrong unit must not reach the name's readers.
    elif len(values) == 1 and common.number and not common.unit:
        constant = (abs(common.number),)
        common = replace(common, coefficients=constant, named_coefficients=constant)
    like = common.attribute
    attribute = Attribute(
        name=definition.name,
        label=definition.label,
        kind=like.kind,
        unit=like.unit,
        values=like.values,
        open=like.open,
        exact=like.exact,
        asked=False,
    )
    span = common.span if definition.setting or not common.literal else None
    return replace(common, expression=Name(definition.name), attribute=attribute, span=span)


def infer_listed_type(listed: SyntaxNode) -> TypedExpression | None:
    """Return the type of a table output that lists its values, or None if they are numbers."""
    if all(part.kind == "NUMBER" for part in listed.parts):
        return None
    spellings = dict.fromkeys(part.spelling for part in listed.parts)
    if set(map(fold, spellings)) in ({"yes", "no"}, {"true", "false"}, {"是", "否"}):
        return TypedExpression(Name(""), make_attribute(Kind.YES_NO))
    values = tuple(Value(name=spelling) for spelling in spellings)
    return TypedExpression(Name(""), Attribute(name="", kind=Kind.CATEGORY, values=values))
