"""Parses a domain's *.test.yaml files, and validates their names and values."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from casuist.decision_cycle.status import STATUSES
from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.explanation.advice_table import qualify_column_name
from casuist.explanation.answers import read_answers
from casuist.explanation.why_not import parse_outcome
from casuist.i18n import Label, _
from casuist.identifiers import NameIndex, fold, suggest_name
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.storage.documents import Document, Key, Schema, Texts, read_yaml
from casuist.vocabulary.attributes import Attribute, Kind, Term, Value
from casuist.vocabulary.notation import ValueParseError, clean_text, parse_date
from casuist.vocabulary.reading import read_value

Subject = Literal[
    "value", "status", "basis", "because", "not_because", "asks_next", "warns", "needs", "ruled_out"
]
_NULLS = ("none", "nothing", "无", "")
_NUMBER = re.compile(r"\d+(?:\.(\d+))?(?![\d.,]|[eE][-+]?\d)")
_CHINESE_STATUSES = ("确定", "有争议", "暂定", "未决", "无效")
_ADVICE_FIELDS: dict[str, dict[str, str]] = {
    "status": dict(zip(STATUSES, _CHINESE_STATUSES, strict=True)),
    "basis": {"case": "案例", "rule": "规则"},
}


class _Entry(Schema):
    name: str = Field(min_length=1)
    as_of: str | None = None
    given: dict[str, Any] | None = None
    expect: dict[str, Any] | None = None
    because: Texts = ()
    not_because: Texts = ()
    undecided: Texts = ()
    asks_next: str | None = None
    warns: Texts = ()
    needs: Texts = ()
    ruled_out: Texts = ()


@dataclass(frozen=True)
class Expectation:
    subject: Subject
    place: Place
    value: Any
    name: str = ""
    """The name of the value or decision concerned."""
    tolerance: float = 0.0
    """For a number, half a unit of its last written digit."""


@dataclass(frozen=True, eq=False)
class RuleTest:
    name: str
    place: Place
    as_of: date | None
    given: Mapping[str, Any]
    expectations: list[Expectation] = field(default_factory=list)


class RuleTestReader:
    def __init__(self, knowledge: KnowledgeBase) -> None:
        self.problems: list[Problem] = []
        self._validated: set[tuple[str, str]] = set()  # Tests repeat most of their facts.
        self._vocabulary = vocabulary = knowledge.vocabulary
        rule_set = knowledge.rule_set
        self._inputs = _index_spellings({**vocabulary.attributes, **vocabulary.tables})
        self._values = _index_spellings(
            {**rule_set.derived, **vocabulary.attributes, **vocabulary.results}
        )
        self._decisions = _index_spellings({n: d.outcome for n, d in vocabulary.decisions.items()})
        names = [*(t.name for t in rule_set.tables), *(r.name for r in rule_set.rules)]
        self._rules = _index_spellings({name: Term(name=name) for name in names})
        first = next(iter(vocabulary.decisions), "")
        self._fields = {key: (key, first) for key in _ADVICE_FIELDS} | {"状态": ("status", first)}
        self._fields |= {
            qualify_column_name(name, key): (key, name)
            for name in vocabulary.decisions
            for key in _ADVICE_FIELDS
        }

    def read_tests(self, path: Path) -> Iterator[RuleTest]:
        """Yield the valid tests in `path`, and add the errors of the others to `problems`."""
        try:
            root = read_yaml(path)
        except CasuistError as error:
            self.problems += error.problems
            return
        for document in root.split_entries():
            before = len(self.problems)
            try:
                test = self._parse_test(document, document.validate(_Entry))
            except CasuistError as error:
                self.problems += error.problems
            if len(self.problems) == before:
                yield test

    @contextmanager
    def _collect_errors(self, document: Document, *keys: Key) -> Iterator[None]:
        """Collect errors in `problems`. The default location is the value under `keys`."""
        try:
            yield
        except ValueParseError as error:
            self.problems.append(Problem(str(error), document.locate(*keys), error.hint))
        except CasuistError as error:
            default = document.locate(*keys)
            self.problems += [replace(p, place=p.place or default) for p in error.problems]

    def _parse_test(self, document: Document, entry: _Entry) -> RuleTest:
        words = list(_iter_list_items(entry))
        if not entry.expect and not words:
            hint = _("add `expect`, with what the advice should be")
            raise create_error(_("this test expects nothing"), document.locate("name"), hint)
        for key in ("expect", "because", "not_because", "undecided", "ruled_out"):
            if key in entry.model_fields_set and not getattr(entry, key):
                message = _("{key} is empty, so it checks nothing", key=key)
                location = document.locate(key, of_key=True)
                self.problems.append(Problem(message, location, _("fill it in, or remove it")))
        expectations = []
        for key, raw_value in (entry.expect or {}).items():
            with self._collect_errors(document, "expect", key):
                expectations.append(self._parse_pair(document, ("expect", key), raw_value))
        for keys, word in words:
            with self._collect_errors(document, *keys):
                expectations.append(self._parse_item(document, keys, word))
        is_invalid = any(e.subject == "status" and e.value == "invalid" for e in expectations)
        given: dict[str, Any] = {}
        for key, value in (entry.given or {}).items():
            with self._collect_errors(document, "given", key):
                self._add_fact(document, ("given", key), value, given, is_invalid=is_invalid)
        as_of = None
        with self._collect_errors(document, "as_of"):
            as_of = parse_date(entry.as_of) if entry.as_of else None
        return RuleTest(entry.name, document.locate("name"), as_of, given, expectations)

    def _add_fact(
        self,
        document: Document,
        keys: tuple[str, str],
        value: Any,
        given: dict[str, Any],
        *,
        is_invalid: bool,
    ) -> None:
        """Add a fact to `given`. Only a test that expects `invalid` may have an invalid value."""
        place = document.locate(*keys, of_key=True)
        term = _find_name(self._inputs, keys[1], place)
        if term.name in given:
            raise create_error(_("{key} is given twice", key=term.name), place)
        given[term.name] = None if value == "~" else value
        if table := self._vocabulary.tables.get(term.name):
            columns = _index_spellings(table.attributes)
            for index, row in enumerate(value if isinstance(value, list) else ()):
                seen: set[str] = set()
                for column in row if isinstance(row, dict) else ():
                    location = document.locate(*keys, index, column, of_key=True)
                    if (name := _find_name(columns, column, location).name) in seen:
                        raise create_error(_("{key} is given twice", key=name), location)
                    seen.add(name)
        if not is_invalid and (answer := (term.name, repr(value))) not in self._validated:
            read_answers({term.name: given[term.name]}, self._vocabulary)
            self._validated.add(answer)

    def _parse_pair(self, document: Document, keys: tuple[str, str], raw_value: Any) -> Expectation:
        key, location = keys[1], document.locate(*keys)
        if key in self._fields and not self._values.get(key):
            subject, decision = self._fields[key]
            words = _ADVICE_FIELDS[subject].items()
            values = tuple(Value(name=str(name), label=Label(zh=zh)) for name, zh in words)
            attribute = Attribute(name=key, kind=Kind.CATEGORY, values=values)
            kind: Subject = "status" if subject == "status" else "basis"
            return Expectation(kind, location, read_value(attribute, raw_value), decision)
        if key == "decision" and not self._values.get(key):
            key = next(iter(self._vocabulary.decisions))
        attribute = _find_name(
            self._values, key, document.locate(*keys, of_key=True), *self._fields
        )
        if raw_value in (None, "~"):
            return Expectation("value", location, None, attribute.name)
        if attribute.kind is Kind.SET and isinstance(raw_value, list):
            return Expectation("value", location, tuple(raw_value), attribute.name)
        expected = read_value(attribute, raw_value, check_limits=False)
        tolerance = _get_tolerance(attribute, raw_value, expected)
        return Expectation("value", location, expected, attribute.name, tolerance)

    def _parse_item(
        self, document: Document, keys: tuple[Any, ...], word: str | None
    ) -> Expectation:
        key, location = keys[0], document.locate(*keys)
        if key == "asks_next" and not self._inputs.get(word or "") and fold(word or "") in _NULLS:
            word = None
        if word is None:
            return Expectation(key, location, None)
        if key == "undecided":
            attribute = _find_name(self._decisions, word, location)
            return Expectation("status", location, "undecided", attribute.name)
        if key == "ruled_out":
            decision, outcome = parse_outcome(self._vocabulary, word)
            return Expectation(key, location, outcome, decision.name)
        if key == "warns":
            rule = self._rules.get(word)
            return Expectation(key, location, word, rule.name if rule else "")
        names = self._rules if key.endswith("because") else self._inputs
        if key == "needs" and not names.get(word):
            names = self._values
        return Expectation(key, location, _find_name(names, word, location).name)


def _iter_list_items(entry: _Entry) -> Iterator[tuple[tuple[Key, ...], str | None]]:
    """Yield the keys and value of each expectation outside `expect`; None expects nothing."""
    for key in ("because", "not_because", "undecided", "warns", "needs", "ruled_out"):
        words = getattr(entry, key)
        yield from (((key, index), word) for index, word in enumerate(words))
        if key in ("warns", "needs") and key in entry.model_fields_set and not words:
            yield (key,), None
    if "asks_next" in entry.model_fields_set:
        yield ("asks_next",), entry.asks_next


def _index_spellings(terms: Mapping[str, Any]) -> NameIndex[Any]:
    return NameIndex((term, term.spellings) for term in terms.values())


def _find_name(names: NameIndex[Any], word: str, location: Place, *others: str) -> Any:
    if (term := names.get(word)) is None:
        hint = suggest_name(word, [*names.spellings, *others], names.spellings)
        raise create_error(_("unknown name {name}", name=word), location, hint)
    return term


def _get_tolerance(attribute: Attribute, raw_value: Any, expected: Any) -> float:
    """Return half a unit of the last digit of `raw_value`, in the attribute's unit."""
    if attribute.kind not in (Kind.NUMBER, Kind.ANGLE) or expected is None:
        return 0.0
    text = clean_text(str(raw_value)).replace(
        ",", "." if re.fullmatch(r"-?\d+,\d\d?\D*", raw_value) else ""
    )
    if (index := _NUMBER.search(text)) is None or re.search(r"\d[eE][-+]?\d", text):
        return 0.0
    longer = f"{text[: index.end()]}{'5' if index[1] else '.5'}{text[index.end() :]}"
    half_up = read_value(attribute, longer, check_limits=False)
    return abs(half_up - expected) if isinstance(half_up, float) else 0.0
