"""Parses a DMN model's inputs and decisions, and reports each unsupported element."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from casuist.authoring.dmn.feel import FeelEntry, FeelTokenizer
from casuist.authoring.dmn.logic import (
    Entry,
    KnowledgeModel,
    Logic,
    read_decision_logic,
    read_knowledge_model,
)
from casuist.authoring.dmn.markup import Element
from casuist.diagnostics import CasuistError, Problem, create_error
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Kind

_KINDS = dict.fromkeys(("number", "integer", "int", "long", "double", "decimal"), Kind.NUMBER)
_KINDS |= {"string": Kind.CATEGORY, "boolean": Kind.YES_NO, "date": Kind.DATE}
_HIT_POLICIES = ("UNIQUE", "ANY", "FIRST", "PRIORITY", "COLLECT", "RULE ORDER", "OUTPUT ORDER")
_BARE_NAME = re.compile(r"[^\W\d]\w*(?:[ .][^\W\d]\w*)*")
_MAX_DEPTH, _MAX_INPUTS, _MAX_PROBLEMS = 20, 2000, 50


@dataclass(eq=False)
class Variable:
    """An input, or an output column."""

    name: str
    element: Element
    kind: Kind | None = None
    allowed: list[FeelEntry] = field(default_factory=list)
    tests: list[FeelEntry] = field(default_factory=list)

    @property
    def is_undeclared(self) -> bool:
        """Whether the variable occurs only as a column header."""
        return not self.element.tag


@dataclass(eq=False)
class Output:
    variable: Variable
    ranking: FeelEntry
    default: FeelEntry
    cells: list[FeelEntry]
    aggregate: str = ""
    is_list: bool = False


@dataclass(eq=False)
class Formula:
    """A decision that is one expression, or a value that a decision computes on the way."""

    variable: Variable
    entry: FeelEntry
    description: str = ""


@dataclass(frozen=True, eq=False)
class _Decision:
    element: Element
    logic: Logic
    outputs: dict[str, Variable]
    """By column name or context key. The result of an expression has the empty key."""

    @property
    def name(self) -> str:
        return self.element.get("name")

    @property
    def description(self) -> str:
        text = self.element.findtext("description") or self.element.findtext("question")
        return " ".join(text.split())


@dataclass(eq=False)
class DmnTable:
    name: str
    element: Element
    description: str
    hit: str
    aggregate: str
    inputs: list[FeelEntry]
    outputs: list[Output]
    rules: list[Element] = field(default_factory=list)
    tests: list[list[FeelEntry]] = field(default_factory=list)

    @property
    def expressions(self) -> list[FeelEntry]:
        results = ([*output.cells, output.default] for output in self.outputs)
        return [entry for row in (self.inputs, *self.tests, *results) for entry in row]

    @property
    def is_list(self) -> bool:
        return self.hit in ("collect", "rule order", "output order") and not self.aggregate


class DmnModel:
    def __init__(self, root: Element) -> None:
        self.root, self.problems = root, list[Problem]()
        self.inputs: dict[str, Variable] = {}
        self.variables: dict[str, Variable] = {}
        self.tables: list[DmnTable] = []
        self.formulas: list[Formula] = []
        self.knowledge_models: dict[str, KnowledgeModel] = {}
        self.notices: list[Problem] = []
        self._types = {item.get("name"): item for item in root.findall("itemDefinition")}
        self._literals = FeelTokenizer({})
        for tag in ("import", "decisionService"):
            for element in root.findall(tag):
                self.problems += element.reject(f"{tag} {element.get('name')}".strip()).problems
        for element in root.findall("inputData"):
            self._try_run(self._declare_input, element)
        for element in root.findall("businessKnowledgeModel"):
            if model := self._try_run(read_knowledge_model, element):
                self.knowledge_models[model.name] = model
        declared = (self._try_run(self._declare_decision, d) for d in root.findall("decision"))
        decisions = list(filter(None, declared))
        self.inlined_bodies = {decision.logic.element for decision in decisions}
        self.tokenizer = self._create_tokenizer(decisions)
        for decision in () if self.problems else decisions:
            self._try_run(self._parse_decision, decision)
        for variable in self.inputs.values():
            self._try_run(self._check_tested_type, variable)
        if self.problems:
            raise CasuistError(*dict.fromkeys(self.problems))
        if not decisions:
            raise create_error(_("this model has no decision"), root.place)
        self._drop_unused_inputs({element.get("name") for element in root.findall("inputData")})
        self._check_name_conflicts()

    @cached_property
    def sources(self) -> dict[str, Output | Formula]:
        """The output column or formula that defines each variable that is no input."""
        outputs: list[Output | Formula] = [o for table in self.tables for o in table.outputs]
        return {source.variable.name: source for source in (*outputs, *self.formulas)}

    @cached_property
    def referenced(self) -> set[str]:
        """The names of the inputs and outputs that another decision reads, whole or in part."""
        names = {name for formula in self.formulas for name in formula.entry.get_texts("name")}
        for table in self.tables:
            own_names = {output.variable.name for output in table.outputs}
            names |= {n for e in table.expressions for n in e.get_texts("name")} - own_names
        structures = tuple(f"{name}." for name in names - self.variables.keys())
        return {name for name in self.variables if name in names or name.startswith(structures)}

    def _check_tested_type(self, variable: Variable) -> None:
        """Retype a `string` input whose cells are all of another type: modellers default to it."""
        tests = [test for test in variable.tests if test.kind]
        others = [test for test in tests if test.kind is not Kind.CATEGORY]
        if variable.kind is not Kind.CATEGORY or not others or not (kind := others[0].kind):
            return
        fields = {"name": variable.name, "type": describe_type(kind)}
        if len(others) < len(tests) or any(e.get_texts("string") for e in variable.allowed):
            message = _("{name} is compared with both a string and a {type}", **fields)
            hint = _("quote every cell, or set its typeRef to {type} and quote none", **fields)
            raise create_error(message, others[0].element.place, hint)
        variable.kind = kind
        message = _(
            "{name} is typed as string, but was imported as {type}, like its cells", **fields
        )
        hint = _("set its typeRef to {type}", **fields)
        self.notices.append(Problem(message, variable.element.place, hint, "warning"))

    def _drop_unused_inputs(self, declared: set[str]) -> None:
        """If tables use undeclared inputs, drop unread `inputData`: they are diagram labels."""
        if any(variable.is_undeclared for variable in self.inputs.values()):
            for name in (declared & self.inputs.keys()) - self.referenced:
                del self.inputs[name], self.variables[name]

    def _check_name_conflicts(self) -> None:
        """Reject an output named like another variable, since rules fold names."""
        first_names = {fold(name): name for name in self.inputs}
        for name, variable in self.variables.items():
            other = first_names.setdefault(fold(name), name)
            if name not in self.inputs and other != name:
                feature = _("a decision {name} beside the name {other}", name=name, other=other)
                raise variable.element.reject(feature, _("rename one of them"))

    def _try_run(self, step: Callable[..., Any], *arguments: object) -> Any:
        try:
            return step(*arguments) if len(self.problems) < _MAX_PROBLEMS else None
        except CasuistError as error:
            self.problems += error.problems
            return None

    def _add_variable(self, variable: Variable) -> Variable:
        if not variable.name:
            raise create_error(_("{key} is missing", key="name"), variable.element.place)
        if self.variables.setdefault(variable.name, variable) is not variable:
            raise create_error(_("{key} is given twice", key=variable.name), variable.element.place)
        if len(self.variables) > _MAX_INPUTS:
            feature = _("a model with over {count} inputs and outputs", count=_MAX_INPUTS)
            raise variable.element.reject(feature)
        return variable

    def _declare_input(self, element: Element) -> None:
        declared = element.find("variable") or element
        for variable in self._flatten(element.get("name"), declared, declared.get("typeRef"), 0):
            self.inputs[variable.name] = self._add_variable(variable)

    def _find_type(self, type_ref: str) -> Element | None:
        get_type = self._types.get
        return (get_type(type_ref) or get_type(_strip_namespace(type_ref))) if type_ref else None

    def _flatten(
        self, name: str, element: Element, type_ref: str, depth: int
    ) -> Iterator[Variable]:
        """Yield one variable for a simple type, or one for each component of a structure."""
        if depth > _MAX_DEPTH:
            raise element.reject(_("the type {name}, which contains itself,", name=type_ref))
        if definition := self._find_type(type_ref):
            yield from self._expand_item(name, definition, depth + 1)
        elif (short := _strip_namespace(type_ref)) in (*_KINDS, "", "Any"):
            yield Variable(name, element, _KINDS.get(short))
        else:
            raise element.reject(_("the type {name}", name=type_ref))

    def _expand_item(self, name: str, definition: Element, depth: int) -> Iterator[Variable]:
        if definition.get("isCollection") == "true":
            raise definition.reject(_("a list as the input {name}", name=name))
        for part in definition.findall("itemComponent"):
            yield from self._expand_item(f"{name}.{part.get('name')}", part, depth + 1)
        if not definition.findall("itemComponent"):
            limits = definition.find("allowedValues") or definition.find("typeConstraint")
            for variable in self._flatten(name, definition, definition.findtext("typeRef"), depth):
                if limits:
                    variable.allowed = [self._literals.read(limits, definition)]
                yield variable

    def _declare_decision(self, element: Element) -> _Decision:
        name, logic = element.get("name"), read_decision_logic(element, self.knowledge_models)
        if table := logic.table:
            if not all(table.findall(tag) for tag in ("input", "output", "rule")):
                raise table.reject(_("a table without inputs, outputs or rules"))
            keys = self._name_columns(table.findall("output"))
            outputs = dict(zip(keys, table.findall("output"), strict=True))
        else:
            logic = self._expand_structure(element, logic)
            outputs = {entry.key: entry.element for entry in logic.entries}
            keys = [entry.key for entry in logic.entries]
            outputs |= {"": logic.element} if logic.result else {}
        if len(set(keys)) < len(keys):
            raise create_error(
                _("{key} is given twice", key=max(keys, key=keys.count)), element.place
            )
        is_single = bool(table) and len(outputs) == 1
        variables = {}
        for key, column in outputs.items():
            full_name = name if is_single or not key else f"{name}.{key}"
            if not is_single and (key == "row" or "." in key):
                feature = _("the output name {name}", name=full_name)
                raise column.reject(feature, _("rename this output"))
            type_ref = column.get("typeRef")
            declared = self._flatten(full_name, column, type_ref, 0)
            kind = None if self._find_type(type_ref) else next(declared).kind
            variables[key] = self._add_variable(Variable(full_name, column, kind))
        return _Decision(element, logic, variables)

    def _name_columns(self, columns: Sequence[Element]) -> list[str]:
        """Return the names of output `columns`. One of several that has none takes its label."""
        names = []
        for number, column in enumerate(columns, 1):
            if not (name := column.get("name")) and len(columns) > 1:
                name = column.get("label").replace(".", "") or f"output {number}"
                message = _("this output has no name, and was named {name}", name=name)
                hint = _("to choose another, give the output a name in the model")
                self.notices.append(Problem(message, column.place, hint, "warning"))
            names.append(name)
        return names

    def _expand_structure(self, decision: Element, logic: Logic) -> Logic:
        """Return `logic` as a record of components, if it only names a structured input."""
        if not logic.result or logic.entries:
            return logic
        prefix = f"{logic.result.text}."
        names = [name for name in self.inputs if name.startswith(prefix)]
        entries = [Entry(name.removeprefix(prefix), name, decision) for name in names]
        return replace(logic, entries=entries, result=None) if entries else logic

    def _create_tokenizer(self, decisions: list[_Decision]) -> FeelTokenizer:
        """Build the tokenizer, allowing undeclared inputs and decisions named by id or output."""
        tables = [decision for decision in decisions if decision.logic.table]
        names = {key: output.name for d in tables for key, output in d.outputs.items()}
        for decision in decisions:
            element, outputs = decision.element, decision.outputs
            variable = element.find("variable") or element
            for alias in filter(None, (element.get("id"), variable.get("name"), decision.name)):
                names |= {f"{alias}.{key}": output.name for key, output in outputs.items()}
                names.setdefault(alias, decision.name)
        structures = {n[:i] for n in self.inputs for i, char in enumerate(n) if char == "."}
        names |= {name: name for name in (*structures, *self.variables)}
        owned = (d.logic.element for d in tables if not d.logic.arguments)
        columns = [column for table in owned for column in table.findall("input")]
        for expression in (e for column in columns for e in column.findall("inputExpression")):
            text = " ".join(expression.findtext("text").split())
            is_known = text in names or text.split(" ")[0] in (*names, "if", "not", "true", "false")
            if _BARE_NAME.fullmatch(text) and not is_known:
                named = Element("", {"name": text, **expression.attributes}, expression.place)
                self._try_run(self._declare_input, named)
                names[text] = text
        return FeelTokenizer({n: target for n, target in names.items() if n}, self.knowledge_models)

    def _parse_decision(self, decision: _Decision) -> None:
        logic, tokenizer = decision.logic, self.tokenizer
        if logic.arguments:
            tokenizer = tokenizer.with_locals(self._bind_parameters(decision))
        if logic.table:
            self.tables.append(self._parse_table(decision, tokenizer))
            return
        entries = {}
        for key, text, element in (*logic.entries, *filter(None, [logic.result])):
            entries[decision.outputs[key]] = tokenizer.read_text(text, element)
            tokenizer = tokenizer.with_locals({key: decision.outputs[key].name})
        if logic.result:
            self.formulas += [Formula(*pair, decision.description) for pair in entries.items()]
            return
        # A record is a table with one row that always holds, whose outputs are given together.
        blank, constant = (tokenizer.read_text(text, logic.element) for text in ("", "1"))
        outputs = [Output(variable, blank, blank, [entry]) for variable, entry in entries.items()]
        table = DmnTable(
            decision.name, logic.element, decision.description, "first", "", [constant], outputs
        )
        self.tables.append(replace(table, rules=[logic.element], tests=[[blank]]))

    def _bind_parameters(self, decision: _Decision) -> dict[str, str]:
        """Return the target of each parameter. An argument that is no name becomes a formula."""
        targets: dict[str, str] = {}
        for parameter, text, element in decision.logic.arguments:
            entry = self.tokenizer.read_text(text, element)
            if (name := entry.get_single("name")) is None:
                name = f"{decision.name} ({parameter})"
                self.formulas.append(Formula(self._add_variable(Variable(name, element)), entry))
            components = (other for other in self.variables if other.startswith(f"{name}."))
            targets |= {parameter + n.removeprefix(name): n for n in (name, *components)}
        return targets

    def _parse_table(self, decision: _Decision, tokenizer: FeelTokenizer) -> DmnTable:
        element = decision.logic.element
        hit, aggregate = element.get("hitPolicy") or "UNIQUE", element.get("aggregation")
        if hit not in _HIT_POLICIES:
            raise element.reject(f"hitPolicy {hit}")
        if aggregate not in ("", "SUM", "MIN", "MAX", "COUNT"):
            raise element.reject(f"aggregation {aggregate}")
        table = DmnTable(
            name=decision.name,
            element=element,
            description=decision.description,
            hit=hit.lower(),
            aggregate=aggregate.lower() if hit == "COLLECT" else "",
            inputs=[tokenizer.read(c.find("inputExpression"), c) for c in element.findall("input")],
            outputs=[],
        )
        for variable in decision.outputs.values():
            column = variable.element
            ranking = self._literals.read(column.find("outputValues"), column)
            default = tokenizer.read(column.find("defaultOutputEntry"), column)
            output = Output(variable, ranking, default, [], table.aggregate, table.is_list)
            output.ranking = self._get_ranking(decision.element, output)
            table.outputs.append(output)
        for rule in element.findall("rule"):
            self._try_run(self._add_rule, table, rule, tokenizer)
        for index, column in enumerate(element.findall("input")):
            self._add_column(table.inputs[index], column, [row[index] for row in table.tests])
        return table

    def _get_ranking(self, decision: Element, output: Output) -> FeelEntry:
        """Return the output's own `outputValues`, or else the allowed values of its type."""
        column, variable = output.variable.element, decision.find("variable")
        definition = self._find_type(column.get("typeRef"))
        if definition is None and variable and (parent := self._find_type(variable.get("typeRef"))):
            parts = {part.get("name"): part for part in parent.findall("itemComponent")}
            definition = parts.get(column.get("name")) if parts else parent
        if output.ranking.is_blank and definition:
            base = self._find_type(definition.findtext("typeRef")) or definition
            limits = definition.find("allowedValues") or base.find("allowedValues")
            return self._literals.read(limits, column)
        return output.ranking

    def _add_rule(self, table: DmnTable, rule: Element, tokenizer: FeelTokenizer) -> None:
        tests, values = rule.findall("inputEntry"), rule.findall("outputEntry")
        if (len(tests), len(values)) != (len(table.inputs), len(table.outputs)):
            counts = {"found": len(tests + values), "due": len(table.inputs) + len(table.outputs)}
            raise create_error(_("this row has {found} cells, not {due}", **counts), rule.place)
        cells = [tokenizer.read(entry, rule) for entry in (*tests, *values)]
        table.rules.append(rule)
        table.tests.append(cells[: len(tests)])
        for output, cell in zip(table.outputs, cells[len(tests) :], strict=True):
            output.cells.append(cell)

    def _add_column(self, expression: FeelEntry, column: Element, tests: list[FeelEntry]) -> None:
        if expression.is_blank:
            raise create_error(_("{key} is missing", key="inputExpression"), column.place)
        if (name := expression.get_single("name")) is None:
            return
        if (variable := self.variables.get(name)) is None:
            raise expression.element.reject(_("the structure {name} as a value", name=name))
        variable.tests += tests
        kind = _KINDS.get(_strip_namespace(expression.element.get("typeRef")))
        variable.kind = variable.kind or kind or next((t.kind for t in tests if t.kind), None)
        for test in tests:
            if test.get_texts("string") and variable.kind is not Kind.CATEGORY:
                hint = _("leave the quotes out, or set its typeRef to string")
                raise create_error(_("{name} is not a text", name=name), test.element.place, hint)
        if limits := column.find("inputValues"):
            variable.allowed.append(self._literals.read(limits, column))


def _strip_namespace(type_ref: str) -> str:
    """Return `type_ref` without the namespace prefix that DMN 1.1 uses."""
    return type_ref.rpartition(":")[2].rpartition("}")[2].removeprefix("feel.")


def describe_type(kind: Kind) -> str:
    """Return the name of the FEEL type for `kind`."""
    return next(name for name, other in _KINDS.items() if other is kind)
