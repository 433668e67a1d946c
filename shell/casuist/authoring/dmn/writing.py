"""Renders a DMN model as domain files, pairing each line with its source element."""

import re
from collections.abc import Iterator
from dataclasses import replace

from rich.cells import cell_len

from casuist.authoring.dmn.feel import FeelEntry
from casuist.authoring.dmn.markup import Element
from casuist.authoring.dmn.model import DmnModel, DmnTable, Output, Variable
from casuist.authoring.dmn.quoting import format_name, is_plain, quote_text
from casuist.authoring.dmn.translation import Translator, check_cell_string
from casuist.authoring.templates import render_heading
from casuist.diagnostics import Problem
from casuist.domain_schema.formatting import format_attribute
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.rules.dsl.lexer import KEYWORDS
from casuist.storage.yaml_text import format_comment, format_list, format_scalar
from casuist.vocabulary.attributes import Attribute, Kind, Value

Lines = list[tuple[str, Element]]

_MATCHED, _UNMATCHED = "matched", "no_match"
_STRING_KINDS = (Kind.CATEGORY, Kind.TEXT)


class DomainWriter:
    def __init__(self, model: DmnModel) -> None:
        self._model, self._translator = model, Translator(model)
        self.notices = list(model.notices)
        self._used_names = {fold(name) for name in model.variables}
        # Inferring the types of the outputs also gives a type to each input that lacks one.
        self._types = {name: self._translator.get_type(name) for name in model.sources}
        groups = [(t.name, [o.variable.name for o in t.outputs], t.is_list) for t in model.tables]
        groups += [(f.variable.name, [f.variable.name], False) for f in model.formulas]
        groups.sort(key=lambda group: model.variables[group[1][0]].element.place.line)
        # The outputs that no other decision reads are the model's results, and become the advice.
        final = [group for group in groups if model.referenced.isdisjoint(group[1])]
        self._decisions = {
            name: self._allocate_name(owner if is_list or not names[1:] else name, owner)
            for owner, names, is_list in final or groups
            for name in names[: 1 if is_list else None]
        }

    def render_domain(self, name: str) -> Lines:
        root = self._model.root
        head = render_heading(name, root.place.file.name, root.get("name") or name)
        head += ["attributes:" if self._model.inputs else "attributes: {}"]
        lines = [(line, root) for line in head]
        for variable in self._model.inputs.values():
            attribute = self._build_input(variable)
            lines += [(line, variable.element) for line in format_attribute(attribute)]
        lines += [("", root), ("decisions:", root)]
        for output_name, decision in self._decisions.items():
            attribute = self._build_decision(output_name, decision)
            element = self._model.variables[output_name].element
            lines += [(line, element) for line in format_attribute(attribute)]
        return lines

    def render_rules(self) -> Lines:
        guide = _("The tables work out values. These rules give them as the advice.")
        lines = [(format_comment(guide), self._model.root)]
        siblings = {t.outputs[0].variable.name: t.outputs for t in self._model.tables if t.is_list}
        for name, decision in self._decisions.items():
            names = [output.variable.name for output in siblings.get(name, ())] or [name]
            warning = "warn " + quote_text("; ".join(f"{item}: {{{item}}}" for item in names))
            recommendation = f"  then recommend {format_name(decision)} ="
            rule = ["", f"rule {quote_text(f'give {name}')}"]
            if name in siblings:
                rule += [f"  then {warning}"]
            elif self._is_free_text(name):
                # The value is compared with itself, so that its missing inputs are asked for.
                text = f"text(({format_name(name)}))"
                rule += [
                    f"  when {text} = {text}",
                    f"{recommendation} {_MATCHED}",
                    f"    {warning}",
                ]
            else:
                rule += [f"{recommendation} {format_name(name)}"]
            lines += [(line, self._model.variables[name].element) for line in rule]
        return lines

    def render_formulas(self) -> Lines:
        """Render the knowledge models and literal expressions. Call it after `render_table`."""
        lines = []
        for formula in self._model.formulas:
            name = formula.variable.name
            condition, value = self._translator.translate_formula(formula.entry)
            texts = ["", *[format_comment(formula.description)] * bool(formula.description)]
            statement = f"let {quote_text(name)} = {value.text}"
            if condition:
                texts += [f"rule {quote_text(name)}", f"  when {condition}"]
            texts.append(f"  then {statement}" if condition else statement)
            lines += [(text, formula.entry.element) for text in texts]
        for name, function in self._model.knowledge_models.items():
            is_inlined = function.body.element in self._model.inlined_bodies
            if not is_inlined and name not in self._translator.called_models:
                message = _("no decision invokes {name}, so it was not imported", name=name)
                self.notices.append(Problem(message, function.element.place, severity="warning"))
        return [*self._translator.definitions.items(), *lines]

    def _is_free_text(self, name: str) -> bool:
        """Return whether the output `name` is a string that is not from a known list."""
        result = self._types[name]
        is_listed = result.strings is not None and all(s and s == s.strip() for s in result.strings)
        return result.kind is Kind.CATEGORY and not is_listed

    def render_table(self, table: DmnTable) -> Lines:
        inputs = [
            name
            if (name := entry.get_single("name")) in self._model.inputs and name
            else self._translator.translate_value(entry).text
            for entry in table.inputs
        ]
        head = [f"table: {format_scalar(table.name)}"]
        head += [f"title: {format_scalar(table.description)}"] * bool(table.description)
        head += [
            f"source: {format_scalar(table.element.place.file.name)}",
            f"hit: {self._get_hit(table)}",
        ]
        head += [f"aggregate: {table.aggregate}"] * bool(table.aggregate)
        head += [f"inputs: {format_list(inputs)}", "outputs:"]
        lines = [(line, table.element) for line in head]
        for output in table.outputs:
            lines += [(s, output.variable.element) for s in self._render_output(table, output)]
        header = [*inputs, *(output.variable.name for output in table.outputs)]
        rows = [
            [
                *map(self._format_test, table.inputs, tests),
                *(self._format_cell(o, o.cells[i]) for o in table.outputs),
            ]
            for i, tests in enumerate(table.tests)
        ]
        if table.is_list and (name := self._decisions.get(table.outputs[0].variable.name)):
            column_name = format_scalar(f"recommend {quote_text(name)}")
            column = f"  - {{name: {column_name}, default: {_UNMATCHED}}}"
            lines.append((column, table.element))
            header, rows = [*header, name], [[*row, _MATCHED] for row in rows]
        return [*lines, *_render_rows(table, header, rows)]

    def _get_hit(self, table: DmnTable) -> str:
        """Return the hit policy. Without a ranked output, row order replaces priority."""
        if any(self._is_ranked(table, output) for output in table.outputs):
            return table.hit
        return {"priority": "first", "output order": "rule order"}.get(table.hit, table.hit)

    def _is_ranked(self, table: DmnTable, output: Output) -> bool:
        if table.hit not in ("priority", "output order") or output.ranking.is_blank:
            return False
        if _get_literals(output.ranking) is None:
            raise output.ranking.element.reject(_("a ranking that is not a plain list"))
        return True

    def _allocate_name(self, output_name: str, owner: str) -> str:
        name = f"{owner} advice" if output_name == owner else output_name.removeprefix(f"{owner}.")
        while fold(name) in self._used_names or name.lower() in KEYWORDS:
            name += " advice"
        self._used_names.add(fold(name))
        return name

    def _build_input(self, variable: Variable) -> Attribute:
        # Without a type or tests, it is a number if a formula reads it, and otherwise text.
        kind = variable.kind or (
            Kind.NUMBER if variable.name in self._model.referenced else Kind.TEXT
        )
        attribute = Attribute(name=variable.name, kind=kind, exact=kind in _STRING_KINDS)
        if kind is Kind.CATEGORY:
            is_closed = any(_get_literals(entry) for entry in variable.allowed)
            return _with_values(attribute, self._get_strings(variable), is_open=not is_closed)
        for limits in variable.allowed if kind is not Kind.YES_NO else ():
            if ends := kind is Kind.NUMBER and _parse_closed_range(limits):
                attribute = replace(attribute, minimum=ends[0], maximum=ends[1])
            elif not limits.is_blank:
                text = _("the allowed values of {name} are not enforced", name=variable.name)
                self.notices.append(Problem(text, limits.element.place, severity="warning"))
        return attribute

    def _get_strings(self, variable: Variable) -> list[str]:
        return [w for e in (*variable.allowed, *variable.tests) for w in e.get_texts("string")]

    def _collect_strings(self, name: str) -> list[str]:
        """Return every string that the output `name` can have or is tested for, ranked first."""
        source = self._model.sources[name]
        words = source.ranking.get_texts("string") if isinstance(source, Output) else []
        words += self._types[name].strings or ()
        return list(dict.fromkeys([*words, *self._get_strings(source.variable)]))

    def _build_decision(self, output_name: str, name: str) -> Attribute:
        source, kind = self._model.sources[output_name], self._types[output_name].kind
        if isinstance(source, Output) and source.is_list:
            words = [_MATCHED, _UNMATCHED]
        elif kind is not Kind.CATEGORY:
            return Attribute(name=name, kind=kind or Kind.NUMBER)
        else:
            is_free = self._is_free_text(output_name)
            words = [_MATCHED] if is_free else self._collect_strings(output_name)
        values = tuple(Value(name=word) for word in words)
        return Attribute(name=name, kind=Kind.CATEGORY, values=values, open=not words, exact=True)

    def _is_text(self, output: Output) -> bool:
        """Return whether all values of `output` are string literals, which are kept verbatim."""
        cells = [cell for cell in (*output.cells, output.default) if not cell.is_null]
        return bool(cells) and all(cell.get_single("string") for cell in cells)

    def _render_output(self, table: DmnTable, output: Output) -> Iterator[str]:
        name = output.variable.name
        is_safe = re.fullmatch(r"[\w ./]+", name) and is_plain(re.split("[ ./]", name)[0])
        yield f"  - name: {format_scalar(name if is_safe else quote_text(name))}"
        values: list[str] = []
        is_ranked = self._get_hit(table) in ("priority", "output order")
        is_listed = self._types[name].kind is Kind.CATEGORY and not self._is_free_text(name)
        if is_listed and (self._is_ranked(table, output) or not is_ranked):
            values = self._collect_strings(name)
        elif self._is_ranked(table, output):
            values = _get_literals(output.ranking) or []
        if self._is_text(output):
            yield "    text: yes"
        if values:
            yield f"    values: {format_list(values)}"
        if not output.default.is_null:
            yield f"    default: {format_scalar(self._format_cell(output, output.default))}"

    def _format_cell(self, output: Output, cell: FeelEntry) -> str:
        if cell.is_null:
            return "-"
        if self._is_text(output):
            return _format_text(cell)
        word = cell.get_single("string")
        if word is not None and not self._is_free_text(output.variable.name):
            return quote_text(word)
        value = self._translator.translate_value(cell)
        if self._is_free_text(output.variable.name) and not value.pieces:
            return f"text(({value.text}))"
        return value.text

    def _format_test(self, column: FeelEntry, cell: FeelEntry) -> str:
        """Format an input entry. Plain words need no quotes if the column lists its values."""
        words = _get_literals(cell) if cell.kind is Kind.CATEGORY else None
        name = column.get_single("name")
        if name is None or (name in self._types and self._is_free_text(name)):
            for word in cell.get_texts("string"):
                # Beside a text, the rule language would read it as that name.
                if not is_plain(word) and fold(word) in self._used_names:
                    feature = _("a text that is spelled like the name {name}", name=word)
                    raise cell.element.reject(feature, _("rename one of them"))
        elif words and all(map(is_plain, words)):
            return ", ".join(words)
        return self._translator.translate_tests(cell)


def _format_text(cell: FeelEntry) -> str:
    word = check_cell_string(cell.get_single("string") or "", cell.element)
    return word if re.fullmatch(r"\w[\w ]*", word) else quote_text(word)


def _get_literals(entry: FeelEntry) -> list[str] | None:
    if any(t.kind not in ("string", "number", "truth", "date", ",", "-") for t in entry.tokens):
        return None
    words = entry.get_texts("string")
    if len(words) == len(entry.tokens) - len(entry.get_texts(",")):
        return words or None
    return None if words or entry.is_blank else entry.compact_text.split(",")


def _parse_closed_range(entry: FeelEntry) -> tuple[float | None, float | None] | None:
    text, index = entry.compact_text, r"(-?\d+(?:\.\d+)?)"
    if ends := re.fullmatch(rf"\[{index}\.\.{index}\]", text):
        return float(ends[1]), float(ends[2])
    if end := re.fullmatch(rf"([<>])={index}", text):
        return (float(end[2]), None) if end[1] == ">" else (None, float(end[2]))
    return None


def _with_values(attribute: Attribute, words: list[str], *, is_open: bool) -> Attribute:
    if not words:
        return replace(attribute, kind=Kind.TEXT)
    values = tuple(Value(name=word) for word in dict.fromkeys(words))
    return replace(attribute, values=values, open=is_open)


def _render_rows(table: DmnTable, header: list[str], rows: list[list[str]]) -> Lines:
    """Render rows as a pipe table, or as YAML lists if a cell or header would be misparsed."""
    notes = [_format_annotation(rule) for rule in table.rules]
    cells = [cell for row in (header, *rows) for cell in row]
    is_separator = any(re.fullmatch(r"[-\s]*---.*|#.*", row[0]) for row in (header, *rows))
    is_repeated = len({fold(title) for title in (*header, "note")}) <= len(header)
    if is_separator or is_repeated or any(re.search("[|｜]", cell) for cell in cells):
        lines = [
            f"  - {format_list(row)}  {format_comment(n) * bool(n)}".rstrip()
            for row, n in zip(rows, notes, strict=True)
        ]
        return [("rows:", table.element), *zip(lines, table.rules, strict=True)]
    if any(notes):
        header, rows = [*header, "note"], [[*row, n] for row, n in zip(rows, notes, strict=True)]
    widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]
    lines = [
        "  " + " | ".join(c + " " * (w - cell_len(c)) for c, w in zip(row, widths, strict=True))
        for row in (header, *rows)
    ]
    origins = [table.element, table.element, *table.rules]
    return list(zip(["rows: |", *(line.rstrip() for line in lines)], origins, strict=True))


def _format_annotation(rule: Element) -> str:
    texts = [entry.findtext("text") for entry in rule.findall("annotationEntry")]
    note = " ".join(" ".join([rule.findtext("description"), *texts]).split())
    return "".join(c if c.isprintable() and c not in "|｜" else "/" for c in note)
