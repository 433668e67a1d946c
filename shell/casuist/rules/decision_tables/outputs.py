"""Output columns: the action that each represents, and the syntax nodes for its cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from casuist.diagnostics import CasuistError
from casuist.i18n import _
from casuist.identifiers import NameIndex, suggest_name
from casuist.rules.decision_tables.cells import normalize_cell, split_cell
from casuist.rules.decision_tables.schema import OutputSchema, TableDocument
from casuist.rules.dsl.lexer import ACTIONS, tokenize
from casuist.rules.dsl.parser import parse_formula
from casuist.rules.dsl.syntax_errors import check_not_a_range
from casuist.rules.syntax import Source, SyntaxNode
from casuist.vocabulary.attributes import Kind, Vocabulary

_WORDS_ONLY = re.compile(r"[^\W\d][^+*^=<>≤≥\"“]*")


@dataclass(frozen=True)
class Output:
    header: SyntaxNode
    verb: str
    """An action, or `with` for a parameter of the outcome in an earlier column."""
    target: SyntaxNode | None
    sign: SyntaxNode
    labels: Sequence[SyntaxNode]
    unit: Sequence[SyntaxNode]
    values: Sequence[SyntaxNode]
    default: Source | None
    is_text: bool
    """Whether cells are text, even if they look like a number, a boolean or a name."""
    is_set: bool
    """Whether it recommends outcomes of a set decision, of which a cell may list several."""

    @classmethod
    def from_schema(
        cls, part: TableDocument, index: int, schema: OutputSchema, vocabulary: Vocabulary
    ) -> "Output":
        def make_token(text: str, *keys: str | int) -> SyntaxNode:
            return SyntaxNode.from_source("TEXT", part.locate_text(text, "outputs", index, *keys))

        header = make_token(schema.name, "name")
        words = tokenize(header.source)
        verb, sign = "let", header.create_node("=")
        if words and words[0].kind in (*ACTIONS, "with"):
            verb = words.pop(0).kind
        if verb == "adjust" and words and words[-1].kind in ("=", "<=", ">="):
            sign = words.pop()
        target = words[0] if len(words) == 1 else None
        if words and not (target and target.kind == "TEXT"):
            start, end = words[0].start, words[-1].end
            target = replace(header, start=start, end=end, word=header.source.text[start:end])
        if (target is None and verb in ("let", "adjust", "with")) or (target and verb == "warn"):
            hint = _("write: {text}", text="NAME, recommend DECISION, adjust NAME <=, warn")
            raise header.create_error(_("{word} is not an output column", word=header.text), hint)
        labels = schema.label.label.spellings if schema.label else ()
        attribute = vocabulary.names.get(target.word) if target else None
        decisions = [attribute] if attribute else [d.outcome for d in vocabulary.decisions.values()]
        return cls(
            header,
            verb,
            target,
            sign,
            [make_token(label, "label") for label in labels],
            [make_token(schema.unit, "unit")] if schema.unit else [],
            [_retag_number(make_token(v, "values", n)) for n, v in enumerate(schema.values)],
            None if schema.default is None else make_token(schema.default, "default").source,
            schema.text and verb == "let",
            verb == "recommend" and any(outcome.kind is Kind.SET for outcome in decisions),
        )

    @property
    def name(self) -> str:
        return self.target.word if self.target else self.header.word

    def get_spellings(self, vocabulary: Vocabulary) -> list[str]:
        """Return the headers that this column may have in a sheet."""
        attribute = vocabulary.names.get(self.name)
        others = attribute.spellings if attribute else [label.word for label in self.labels]
        return [self.header.word, self.name, *others]

    def parse_cell(self, source: Source | None) -> SyntaxNode | None:
        """Return the syntax node of a cell, or None if the cell is empty."""
        cell = SyntaxNode.from_source("TEXT", source) if source else None
        if cell is None or normalize_cell(cell) in ("", "-"):
            return None
        if self.is_text:
            words = tokenize(cell.source)
            word = words[0] if [token.kind for token in words] == ["TEXT"] else cell
            return word.create_node("words", word, *self.values)
        if self.verb == "warn":
            return replace(cell, word=cell.word.strip('"'))
        if self.verb in ("forbid", "require"):
            return cell.create_node("list", *map(self._parse_formula, split_cell(cell, ",", "or")))
        if self.is_set and len(parts := list(split_cell(cell, ",", "and", "+"))) > 1:
            return cell.create_node("options", *map(self._parse_formula, parts))
        return self._parse_formula(cell)

    def _parse_formula(self, cell: SyntaxNode) -> SyntaxNode:
        if any(value.kind == "TEXT" and value.word == cell.word for value in self.values):
            return cell
        formula = parse_formula_or_text(cell)
        if self.verb == "let" and not self.values:
            check_not_a_range(formula)
        return formula

    def build_let(self, value: SyntaxNode, *, listed: bool = True) -> SyntaxNode:
        assert self.target is not None
        phrase = self.header.create_node
        values = (
            [phrase("list", *self.values)] if self.values and listed and not self.is_text else []
        )
        labels, unit = phrase("texts", *self.labels), phrase("unit", *self.unit)
        return phrase("let", self.target, labels, unit, value, *values)

    def get_rank(self, value: SyntaxNode | None, vocabulary: Vocabulary) -> int:
        """Return the index of `value` in `values`, where the highest priority is first."""
        if not self.values or value is None:
            return len(self.values)
        attribute = vocabulary.names.get(self.name)

        def get_aliases(word: str) -> Sequence[str]:
            known = attribute.value_names.get(word) if attribute else None
            return known.spellings if known else [word]

        value = value.parts[0] if self.is_text else value
        ranks = NameIndex((n, get_aliases(listed.spelling)) for n, listed in enumerate(self.values))
        if (rank := ranks.get(value.spelling)) is None:
            message = _("{value} is not a value of {name}", value=value.spelling, name=self.name)
            raise value.create_error(
                message, suggest_name(value.spelling, ranks.spellings, ranks.spellings)
            )
        return rank


def parse_formula_or_text(cell: SyntaxNode) -> SyntaxNode:
    """Parse `cell` as a formula, or else as an unquoted name or value with spaces or symbols."""
    try:
        return parse_formula(cell.source, cell.start, cell.end)
    except CasuistError:
        if cell.word.lower().startswith("if ") or not _WORDS_ONLY.fullmatch(cell.word):
            raise
        return cell


def _retag_number(word: SyntaxNode) -> SyntaxNode:
    return replace(word, kind="NUMBER") if re.fullmatch(r"-?\d+(\.\d+)?", word.word) else word


def build_actions(
    outputs: Sequence[Output], values: Sequence[SyntaxNode | None]
) -> list[SyntaxNode]:
    actions: list[SyntaxNode] = []
    parameters: SyntaxNode | None = None
    for output, value in zip(outputs, values, strict=True):
        target = [output.target] if output.target else []
        if output.verb in ("recommend", "require"):
            parameters = value and value.create_node("parameters")
        if value is None:
            continue
        if output.verb == "let":
            actions.append(output.build_let(value))
        elif output.verb == "adjust":
            actions.append(value.create_node("adjust", *target, output.sign, value))
        elif output.verb in ("forbid", "warn"):
            actions.append(value.create_node(output.verb, *target, value))
        elif parameters is None:
            hint = _("put a `recommend` or `require` column before it, and fill it in")
            raise value.create_error(_("this parameter has no outcome"), hint)
        elif output.verb == "with":
            parameters.parts = [*parameters.parts, value.create_node("parameter", *target, value)]
        else:
            if output.verb == "require":
                parts = value.parts
                value = value.create_node("options", *parts) if parts[1:] else parts[0]
            choice = value.create_node("choice", *target, value)
            actions.append(value.create_node(output.verb, choice, parameters))
    return actions
