"""A small vocabulary with one attribute of each kind, and helpers that evaluate rules on it."""

from pathlib import Path

import pytest

from casuist.diagnostics import CasuistError
from casuist.i18n import Label
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.loading import load_rules
from casuist.rules.model import RuleSet
from casuist.vocabulary.attributes import Attribute, Decision, Kind, Value, Vocabulary
from casuist.vocabulary.columns import Column, Facts
from casuist.vocabulary.display import to_json_value
from casuist.vocabulary.reading import read_value

DIRECTORY = Path("no-such-folder")


def make_attribute(name, kind, values="", zh="", **more):
    listed = (word.partition(":") for word in values.split())
    values = tuple(Value(name=name, label=Label(zh=zh)) for name, _, zh in listed)
    return Attribute(name=name, kind=kind, label=Label(zh=zh), values=values, **more)


def index_by_name(*attributes):
    return {attribute.name: attribute for attribute in attributes}


SPECIES = (
    Value(name="conifer"),
    Value(name="larch", parent="conifer"),
    Value(name="pine", parent="conifer"),
    Value(name="oak"),
)
VOCABULARY = Vocabulary(
    attributes=index_by_name(
        make_attribute("closure", Kind.NUMBER, zh="郁闭度", minimum=0, maximum=1),
        make_attribute("moisture", Kind.NUMBER, zh="水分", unit="%", minimum=0, maximum=100),
        make_attribute("height", Kind.NUMBER, zh="树高", unit="m"),
        make_attribute("diameter", Kind.NUMBER, unit="cm"),
        make_attribute("volume", Kind.NUMBER, unit="m3/ha"),
        make_attribute("area", Kind.NUMBER, unit="ha"),
        make_attribute("temperature", Kind.NUMBER, unit="°C"),
        make_attribute("count", Kind.NUMBER),
        make_attribute("value", Kind.NUMBER),
        make_attribute("pH", Kind.NUMBER),
        make_attribute("hours-per-week", Kind.NUMBER),
        make_attribute("leaf size (mm)", Kind.NUMBER),
        make_attribute("aspect", Kind.ANGLE),
        make_attribute("surveyed", Kind.DATE),
        make_attribute("planted", Kind.DATE),
        make_attribute(
            "age", Kind.ORDINAL, "young:幼龄林 middle_aged:中龄林 mature:成熟林", zh="龄组"
        ),
        make_attribute("crop", Kind.CATEGORY, "wheat:小麦 rice maize", zh="作物"),
        make_attribute("rain", Kind.CATEGORY, "above-normal normal 10-19 gt-20 01"),
        make_attribute("source", Kind.CATEGORY, "river well", open=True),
        make_attribute("protected", Kind.YES_NO, zh="受保护"),
        make_attribute("pests", Kind.SET, "borer moth rust"),
        make_attribute("remark", Kind.TEXT),
        Attribute(name="species", kind=Kind.TAXONOMY, values=SPECIES),
    ),
    decisions={
        "treatment": Decision(
            outcome=make_attribute(
                "treatment", Kind.CATEGORY, "thinning:疏伐 felling:生长伐 pruning none", zh="措施"
            ),
            parameters=index_by_name(
                make_attribute(
                    "intensity", Kind.NUMBER, zh="强度", unit="%", minimum=0, maximum=100
                ),
                make_attribute("closure_removed", Kind.NUMBER, minimum=0, maximum=1),
            ),
        ),
        "follow_up": Decision(outcome=make_attribute("follow_up", Kind.CATEGORY, "inspect none")),
        "grade": Decision(outcome=make_attribute("grade", Kind.ORDINAL, "1 2 3")),
        "revisit": Decision(outcome=make_attribute("revisit", Kind.NUMBER, unit="d")),
    },
)


def load_texts(rules="", tables="", **options) -> RuleSet:
    drafts = {DIRECTORY / "a.rules": rules, DIRECTORY / "b.yaml": tables}
    return load_rules(DIRECTORY, VOCABULARY, drafts=drafts, **options)


def get_problems(rules="", tables="", **options):
    with pytest.raises(CasuistError) as caught:
        load_texts(rules, tables, **options)
    return caught.value.problems


def make_context(rule_set, *rows) -> EvaluationContext:
    attributes = VOCABULARY.attributes | VOCABULARY.results
    columns = {
        name: Column.of(attributes[name], [read_value(attributes[name], r.get(name)) for r in rows])
        for name in {name for row in rows for name in row}
    }
    return EvaluationContext(VOCABULARY, rule_set, Facts(len(rows), columns))


def derive_value(rule_set, name, **facts):
    context = make_context(rule_set, facts)
    return to_json_value(context.attributes[name], context.get_column(name).at(0))


def evaluate_formula(formula, **facts):
    return derive_value(load_texts(f"let result = {formula}"), "result", **facts)


def get_marked_text(text, problem):
    """Return the part of `text` that `problem` points at."""
    place = problem.place
    return text.split("\n")[place.line - 1][place.column - 1 :][: place.width]
