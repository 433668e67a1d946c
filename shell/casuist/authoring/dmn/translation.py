"""Translates FEEL expressions and tests to the rule language, and infers their types."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

from casuist.authoring.dmn.feel import FUNCTIONS, LITERAL_KINDS, FeelEntry, create_name_error
from casuist.authoring.dmn.logic import KnowledgeModel
from casuist.authoring.dmn.markup import Element
from casuist.authoring.dmn.model import DmnModel, Formula, Output, Variable, describe_type
from casuist.authoring.dmn.quoting import format_name, is_plain, quote_text
from casuist.authoring.dmn.syntax import (
    COMPARATORS,
    Node,
    UnaryTest,
    parse_expression,
    parse_tests,
)
from casuist.diagnostics import create_error
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.rules.functions.builtin import BUILT_IN, FUNCTION_ALIASES
from casuist.vocabulary.attributes import Kind

NULL_DEFINITION = "let null() = sqrt(-1)"
"""The rule language has no literal for a missing value, so a formula without a value is used."""
_RESERVED_FUNCTIONS = (*BUILT_IN, *FUNCTION_ALIASES, "null", "text", "today", "pi", "interpolate")
_RESERVED_FUNCTIONS += ("sum", "count", "mean", "exists", "none", "all", "only", "any", "points")
_RESERVED_FUNCTIONS += ("first", "last", "slope")
_MAX_SIGNATURES = 2000


class _Level(IntEnum):
    """The precedence of an operator in the rule language."""

    IF = 0
    OR = 1
    AND = 2
    NOT = 3
    COMPARISON = 4
    SUM = 5
    PRODUCT = 6
    NEGATION = 7
    POWER = 8
    ATOM = 9


_LEVELS = {"+": _Level.SUM, "-": _Level.SUM, "*": _Level.PRODUCT, "/": _Level.PRODUCT}


@dataclass(frozen=True)
class Translation:
    """An expression in the rule language. A string has the kind `CATEGORY`."""

    text: str
    kind: Kind | None = None
    level: _Level = _Level.ATOM
    strings: tuple[str, ...] | None = None
    """The strings that it can have, if they are known."""
    variable: Variable | None = field(default=None, compare=False)
    """The input, if it is nothing else. One without a type takes that of its first use."""
    pieces: tuple[str, ...] = ()
    """For a string literal or a concatenation, the arguments of `text(...)`."""
    components: tuple[tuple[str, "Translation"], ...] = ()
    """For a structure, each component with its path, which starts with a dot."""

    def bracket(self, min_level: int) -> str:
        return self.text if self.level >= min_level else f"({self.text})"


NULL = Translation("null()")
_CONDITIONS = {"yes": "0 = 0", "no": "0 = 1"}


@dataclass(frozen=True)
class _Scope:
    element: Element
    """The location of errors."""
    parameters: Mapping[str, Translation] = field(default_factory=dict)


class Translator:
    def __init__(self, model: DmnModel) -> None:
        self._model = model
        self.definitions: dict[str, Element] = {}
        """The named formulas that the translations call, each with its source element."""
        self.called_models: set[str] = set()
        self._types: dict[str, Translation] = {}
        self._calls: dict[object, Translation] = {}
        self._pending: list[str] = []
        self._function_names = set(_RESERVED_FUNCTIONS)

    def translate_value(self, entry: FeelEntry) -> Translation:
        return self._translate_result(parse_expression(entry), _Scope(entry.element))

    def translate_formula(self, entry: FeelEntry) -> tuple[str, Translation]:
        """Return the condition under which `entry` is not null ("" for always), and its value."""
        scope = _Scope(entry.element)
        condition, node = _remove_null_branches(parse_expression(entry))
        value = self._translate_result(node, scope)
        if condition is None:
            return "", value
        return self._translate_condition(condition, scope).bracket(_Level.OR), value

    def translate_tests(self, entry: FeelEntry) -> str:
        """Return the input cell `entry` as the cell of a decision table."""
        if entry.is_blank:
            return "-"
        is_negated, tests = parse_tests(entry)
        text = ", ".join(self._translate_test(test, entry.element) for test in tests)
        if not is_negated:
            return text
        return "known" if text == "unknown" else f"not({text})"

    def get_type(self, name: str) -> Translation:
        """Return the input or output `name`, with its kind and strings."""
        variable, source = self._model.variables[name], self._model.sources.get(name)
        if source is None:
            listed = [word for entry in variable.allowed for word in entry.get_texts("string")]
            strings = tuple(listed) or None
            return Translation(format_name(name), variable.kind, strings=strings, variable=variable)
        if name not in self._types:
            self._enter(name, variable.element)
            self._types[name] = replace(self._infer_type(source), text=format_name(name))
            self._pending.pop()
        return self._types[name]

    def _enter(self, name: str, element: Element) -> None:
        if name in self._pending:
            path = " → ".join([*self._pending[self._pending.index(name) :], name])
            message = _("{name} depends on itself: {path}", name=name, path=path)
            raise create_error(message, element.place)
        self._pending.append(name)

    def _infer_type(self, source: Output | Formula) -> Translation:
        if isinstance(source, Formula):
            values = [self.translate_formula(source.entry)[1]]
        elif source.aggregate == "count":
            return Translation("", Kind.NUMBER)
        else:
            cells = (cell for cell in (*source.cells, source.default) if not cell.is_null)
            values = list(map(self.translate_value, cells))
        kind = next((v.kind for v in values if v.kind), source.variable.kind or Kind.NUMBER)
        return Translation("", kind, strings=_join_strings(values))

    def _translate_test(self, test: UnaryTest, element: Element) -> str:
        sign = test[0].text
        if test[0].parts[0].kind == "null" and sign in ("=", "!="):
            return "unknown" if sign == "=" else "known"
        first, *rest = (self._translate_cell(end.parts[0], element) for end in test)
        if rest:
            opening, closing = "[" if sign == ">=" else "(", "]" if test[1].text == "<=" else ")"
            return f"{opening}{first}..{rest[0]}{closing}"
        return first if sign == "=" else f"{sign} {first}"

    def _translate_cell(self, node: Node, element: Element) -> str:
        if node.kind == "string":
            return quote_text(check_cell_string(node.text, element))
        value = self._translate_result(node, _Scope(element))
        if value.kind is Kind.CATEGORY and node.kind != "name":
            raise element.reject(_("a computed text in an input cell"))
        return value.bracket(_Level.SUM)

    def _translate(self, node: Node, scope: _Scope) -> Translation:
        """Translate `node`, which must not be a structure."""
        if (value := self._dispatch(node, scope)).components:
            raise scope.element.reject(_("the structure {name} as a value", name=value.text))
        return value

    def _translate_result(self, node: Node, scope: _Scope) -> Translation:
        return self._coerce(self._translate(node, scope), None, scope)

    def _coerce(self, value: Translation, kind: Kind | None, scope: _Scope) -> Translation:
        """Return `value` as an operand of `kind`, or raise an error if it has another type."""
        if value is NULL:
            if kind in (Kind.CATEGORY, Kind.DATE):
                raise scope.element.reject(_("null within a formula"))
            self.definitions[NULL_DEFINITION] = self._model.root
            is_condition = kind is Kind.YES_NO
            return Translation("null() = 0", kind, _Level.COMPARISON) if is_condition else value
        if value.variable:
            value.variable.kind = value.variable.kind or kind
            value = replace(value, kind=value.variable.kind)
        if kind and (actual := value.kind) and actual is not kind:
            fields = {"actual": describe_type(actual), "expected": describe_type(kind)}
            message = _("{text} is a {actual}, not a {expected}", text=value.text, **fields)
            hint = _("set its typeRef to {type}", type=fields["expected"]) if value.variable else ""
            raise create_error(message, scope.element.place, hint)
        return value

    def _translate_condition(self, node: Node, scope: _Scope) -> Translation:
        return _as_operand(self._coerce(self._translate(node, scope), Kind.YES_NO, scope))

    def _dispatch(self, node: Node, scope: _Scope) -> Translation:
        match node.kind:
            case "null":
                return NULL
            case "string":
                if "」" in node.text and quote_text(node.text).startswith("「"):
                    raise scope.element.reject(_("{word} in {text}", word="」", text=node.text))
                return _create_text((quote_text(node.text),), (node.text,))
            case "name":
                return self._translate_name(node.text, scope)
            case "call":
                return self._translate_call(node, scope)
            case "if":
                return self._translate_if(node, scope)
            case "not":
                text = self._translate_condition(node.parts[0], scope).bracket(_Level.ATOM)
                return Translation(f"not {text}", Kind.YES_NO, _Level.NOT)
            case "and" | "or":
                level = _Level.AND if node.kind == "and" else _Level.OR
                texts = (self._translate_condition(p, scope).bracket(level) for p in node.parts)
                return Translation(f" {node.kind} ".join(texts), Kind.YES_NO, level)
            case kind if kind in LITERAL_KINDS:
                return Translation(node.text, LITERAL_KINDS[kind])
            case kind if kind in COMPARATORS:
                return self._translate_comparison(node, scope)
        return self._translate_arithmetic(node, scope)

    def _translate_name(self, name: str, scope: _Scope) -> Translation:
        if name in scope.parameters:
            return scope.parameters[name]
        if name in self._model.variables:
            source = self._model.sources.get(name)
            if isinstance(source, Output) and source.is_list:
                raise scope.element.reject(_("the list {name} within a formula", name=name))
            return self.get_type(name)
        paths = [n.removeprefix(name) for n in self._model.variables if n.startswith(f"{name}.")]
        if not paths:
            raise create_name_error(name, scope.element)
        components = tuple((path, self._translate_name(name + path, scope)) for path in paths)
        return Translation(name, components=components)

    def _translate_operands(
        self, nodes: Sequence[Node], scope: _Scope
    ) -> tuple[list[Translation], Kind | None]:
        """Return the translations of `nodes`, and the first kind that one of them has."""
        values = [self._translate(node, scope) for node in nodes]
        return values, next((value.kind for value in values if value.kind), None)

    def _translate_arithmetic(self, node: Node, scope: _Scope) -> Translation:
        values, kind = self._translate_operands(node.parts, scope)
        if node.kind == "+" and kind is Kind.CATEGORY:
            if any(value is NULL for value in values):
                return NULL
            values = [self._coerce(value, kind, scope) for value in values]
            return _create_text(tuple(p for v in values for p in v.pieces or (_as_argument(v),)))
        if kind is Kind.DATE:
            raise scope.element.reject(_("arithmetic on dates"))
        left, *rest = (self._coerce(value, Kind.NUMBER, scope) for value in values)
        if not rest:
            return Translation(f"-{left.bracket(_Level.ATOM)}", Kind.NUMBER, _Level.NEGATION)
        if node.kind == "**":
            text = f"{left.bracket(_Level.ATOM)} ^ {rest[0].bracket(_Level.ATOM)}"
            return Translation(text, Kind.NUMBER, _Level.POWER)
        if node.kind == "/" and re.fullmatch(r"-?[0.]+", rest[0].text):
            return self._coerce(NULL, Kind.NUMBER, scope)  # Rules refuse to divide by a literal 0.
        level = _LEVELS[node.kind]
        right = rest[0].bracket(_Level.POWER if rest[0].text[0] == "-" else level + 1)
        return Translation(f"{left.bracket(level)} {node.kind} {right}", Kind.NUMBER, level)

    def _translate_comparison(self, node: Node, scope: _Scope) -> Translation:
        values, kind = self._translate_operands(node.parts, scope)
        if any(value is NULL for value in values):
            if node.kind not in ("=", "!="):
                return self._coerce(NULL, Kind.YES_NO, scope)
            subject = next((value for value in values if value is not NULL), NULL)
            subject = _as_operand(self._coerce(subject, None, scope))
            state = "unknown" if node.kind == "=" else "known"
            text = f"{subject.bracket(_Level.SUM)} is {state}"
        else:
            if node.kind not in ("=", "!=") and kind in (Kind.CATEGORY, Kind.YES_NO):
                raise scope.element.reject(f"{describe_type(kind)} {node.kind} …")
            left, right = (self._coerce(value, kind, scope) for value in values)
            if kind is Kind.CATEGORY:
                # Outside `text(...)`, the name could be read as a value of the left side.
                right = right if right.pieces else _create_text((_as_argument(right),))
            text = (
                f"{_as_operand(left).bracket(_Level.SUM)} {node.kind} {right.bracket(_Level.SUM)}"
            )
        return Translation(text, Kind.YES_NO, _Level.COMPARISON)

    def _translate_if(self, node: Node, scope: _Scope) -> Translation:
        condition = self._translate_condition(node.parts[0], scope).bracket(_Level.OR)
        values, kind = self._translate_operands(node.parts[1:], scope)
        then, otherwise = (self._coerce(value, kind, scope) for value in values)
        if kind is Kind.CATEGORY:
            then, otherwise = (
                v if v.pieces or v.level is _Level.IF else _create_text((_as_argument(v),))
                for v in (then, otherwise)
            )
        text = f"if {condition} then {then.bracket(_Level.OR)} else {otherwise.text}"
        return Translation(text, kind, _Level.IF, _join_strings(values))

    def _translate_call(self, node: Node, scope: _Scope) -> Translation:
        if model := self._model.knowledge_models.get(node.text):
            return self._invoke_model(model, node, scope)
        if any(part.kind == "key" for part in node.parts):
            raise scope.element.reject(_("a named argument of {name}", name=node.text))
        values, kind = self._translate_operands(node.parts, scope)
        is_extreme = node.text in ("min", "max")
        kind = Kind.DATE if is_extreme and kind is Kind.DATE else Kind.NUMBER
        values = [self._coerce(value, kind, scope) for value in values]
        if any(value is NULL for value in values):
            return NULL
        if is_extreme and len(values) == 1:
            return values[0]
        return Translation(f"{FUNCTIONS[node.text]}({', '.join(v.text for v in values)})", kind)

    def _invoke_model(self, model: KnowledgeModel, node: Node, scope: _Scope) -> Translation:
        if not model.body.is_expression:
            feature = _("a call of the table or context {name} within a formula", name=model.name)
            raise scope.element.reject(feature, _("invoke it from a decision of its own"))
        keyed = [(p.text, p.parts[0]) if p.kind == "key" else ("", p) for p in node.parts]
        arguments: dict[str, Translation] = {}
        for name, argument in model.bind_arguments(keyed, Node("null"), scope.element).items():
            value = self._dispatch(argument, scope)
            arguments |= {name + path: part for path, part in value.components or [("", value)]}
        signature = model.name, tuple((n, v.kind, v is NULL) for n, v in arguments.items())
        if signature not in self._calls:
            if len(self._calls) > _MAX_SIGNATURES:
                raise create_error(_("this is nested too deeply"), scope.element.place)
            self._calls[signature] = self._define_formula(model, arguments)
        formula = self._calls[signature]
        texts = (_as_argument(_as_operand(v)) for v in arguments.values() if v is not NULL)
        return replace(formula, text=f"{formula.text}({', '.join(texts)})")

    def _define_formula(
        self, model: KnowledgeModel, arguments: Mapping[str, Translation]
    ) -> Translation:
        """Add `model` to `definitions`, for the types of `arguments`. Return its name and type."""
        assert model.body.result is not None
        used_names = {fold(name) for name in self._model.variables}
        parameters = {
            f"\0{path}": value
            if value is NULL
            else Translation(_allocate_identifier(path, used_names), value.kind)
            for path, value in arguments.items()
        }
        formals = ", ".join(value.text for value in parameters.values() if value is not NULL)
        local_names = {path: f"\0{path}" for path in arguments}
        for structure in {n[:i] for n in arguments for i, char in enumerate(n) if char == "."}:
            prefix, local_names[structure] = f"\0{structure}", f"\0{structure}"
            paths = [key for key in list(parameters) if key.startswith(f"{prefix}.")]
            components = tuple(
                (key.removeprefix(prefix), parameters[key]) for key in paths if key[1:] in arguments
            )
            parameters[prefix] = Translation(structure, components=components)
        _key, text, element = model.body.result
        self._enter(model.name, model.element)
        entry = self._model.tokenizer.with_locals(local_names).read_text(text, element)
        body = self._translate_result(parse_expression(entry), _Scope(element, parameters))
        self._pending.pop()
        name = _allocate_identifier(model.name, self._function_names)
        self.definitions[f"let {name}({formals}) = {_as_operand(body).text}"] = element
        self.called_models.add(model.name)
        return Translation(name, body.kind, strings=body.strings)


def check_cell_string(text: str, element: Element) -> str:
    """Return `text`, or raise an error if a table cell cannot hold it."""
    if not text or text != text.strip():
        raise element.reject(_("a cell's text that is empty, or starts or ends with a space,"))
    return text


def _join_strings(values: Sequence[Translation]) -> tuple[str, ...] | None:
    groups = [value.strings for value in values if value is not NULL]
    return None if None in groups else tuple(dict.fromkeys(s for g in groups for s in g or ()))


def _create_text(pieces: tuple[str, ...], strings: tuple[str, ...] | None = None) -> Translation:
    return Translation(f"text({', '.join(pieces)})", Kind.CATEGORY, strings=strings, pieces=pieces)


def _as_argument(value: Translation) -> str:
    """Return `value` as an argument. `text(...)` reads a quoted name as a name only in brackets."""
    is_quoted_name = value.level is _Level.ATOM and value.text[0] in '"「'
    return f"({value.text})" if is_quoted_name and value.kind is Kind.CATEGORY else value.text


def _as_operand(value: Translation) -> Translation:
    """Return `value` with a boolean literal spelled as a condition."""
    if value.kind is Kind.YES_NO and not value.variable and value.text in _CONDITIONS:
        return Translation(_CONDITIONS[value.text], Kind.YES_NO, _Level.COMPARISON)
    return value


def _allocate_identifier(name: str, used_names: set[str]) -> str:
    """Return an identifier for `name` that is not in the folded `used_names`, and add it."""
    identifier = "_".join(re.findall(r"\w+", name))
    identifier = identifier if is_plain(identifier) else f"the_{identifier}"
    candidate, number = identifier, 1
    while fold(candidate) in used_names or candidate.lower() in used_names:
        candidate = f"{identifier}_{(number := number + 1)}"
    used_names.add(fold(candidate))
    return candidate


def _remove_null_branches(node: Node) -> tuple[Node | None, Node]:
    """Return the condition under which an `if` gives no null literal, and its remaining value."""
    if node.kind != "if":
        return None, node
    test, then, otherwise = node.parts
    negated = Node("not", parts=(test,))
    if "null" in (then.kind, otherwise.kind):
        guard, branch = (negated, otherwise) if then.kind == "null" else (test, then)
        inner, value = _remove_null_branches(branch)
        return guard if inner is None else Node("and", parts=(guard, inner)), value
    (first, then), (second, otherwise) = map(_remove_null_branches, (then, otherwise))
    guards = [Node("or", parts=(a, b)) for a, b in ((negated, first), (test, second)) if b]
    condition = Node("and", parts=tuple(guards)) if guards else None
    return condition, Node("if", parts=(test, then, otherwise))
