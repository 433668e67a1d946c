"""Advice in the bundled domains fits one screen, and in Chinese is wholly Chinese."""

import csv
import os
import random
import re
import shutil
from dataclasses import replace

import pytest
import yaml
from rich.cells import cell_len
from rich.console import Console

import casuist
from casuist import frontend
from casuist.cli.views import advice as advice_view
from casuist.i18n import set_language
from tests.chinese_text import extract_html_text, find_untranslated

DOMAINS = ["colreg", "farmland-grading", "forest-tending", "grain-storage", "tree-growth"]
SAMPLE_SIZE = int(os.environ.get("CASUIST_ADVICE_SAMPLES", "1"))
"""How many rule tests, cases and sparse queries of each domain are tried."""


def list_queries(checkout, domain):
    """Return no answers, and a seeded sample of rule tests, cases, and halves of either."""
    generator = random.Random(0)
    tests = [
        test["given"]
        for path in sorted((checkout / "rules" / domain.name).glob("*.test.yaml"))
        for test in yaml.load(path.read_text("utf-8"), yaml.BaseLoader)
        if "given" in test
    ]
    inputs = {*domain.vocabulary.attributes}
    with next((checkout / "cases" / domain.name).glob("*.csv")).open(encoding="utf-8-sig") as file:
        cases = [
            {name: value for name, value in row.items() if value and name in inputs | {"ships"}}
            for row in csv.DictReader(file)
        ]
    queries = [
        query
        for source in (tests, cases)
        for query in generator.sample(source, min(SAMPLE_SIZE, len(source)))
    ]
    sparse = [
        {name: value for name, value in query.items() if generator.random() < 0.5}
        for query in generator.sample(queries, min(SAMPLE_SIZE, len(queries)))
    ]
    return [{}, *queries, *sparse]


def list_typed_texts(domain, query):
    """Return the free text in `query`, which advice repeats as it was typed."""
    tables = [rows for rows in query.values() if isinstance(rows, list)]
    names = [
        row["name"] for rows in tables for row in rows if isinstance(row, dict) and "name" in row
    ]
    attributes = domain.vocabulary.attributes
    return names + [v for n, v in query.items() if n in attributes and attributes[n].kind == "text"]


@pytest.fixture
def render(monkeypatch, capsys):
    """Prints as a terminal of 80 columns does, and returns the text."""
    monkeypatch.setattr(advice_view, "console", lambda: Console(width=80))

    def capture(print_function, *arguments, **options):
        print_function(*arguments, **options)
        return capsys.readouterr().out

    yield capture
    set_language("en")


@pytest.mark.parametrize("name", DOMAINS)
def test_default_advice_fits_25_lines_and_chinese_is_translated(checkout, render, name):
    domain, faults = casuist.load(name, checkout), []
    for query in list_queries(checkout, domain):
        for language in ("en", "zh"):
            set_language(language)
            advice = domain.ask(query)
            decisions = advice.assessed_decisions
            for decision in decisions:
                # Only the last decision is followed by the notice, and by the hint of `ask`.
                footer = {"notice": domain.notice, "hint": "--explain"}
                options = footer if decision is decisions[-1] else {}
                text = render(frontend.print_advice, replace(decision, others=()), **options)
                lines = text.splitlines()
                if len(lines) > 25 or max(map(cell_len, lines)) > 80:
                    faults.append(f"{len(lines)} lines:\n{text}")
                shown = "".join(text.split())
                alerts = decision.explanation.alerts
                required = [part for a in alerts for part in re.split(": |：", a.text, maxsplit=1)]
                required += [candidate.outcome.text for candidate in decision.explanation.vetoed]
                required += [c for c in decision.caveats if not c.startswith(("assumed", "假定"))]
                assert [each for each in required if "".join(each.split()) not in shown] == []
        texts = [
            render(frontend.print_advice, advice, domain.notice),
            extract_html_text(advice._repr_html_()),
            *(decision.note or "" for decision in advice.all_decisions),
        ]
        faults += find_untranslated("\n".join(texts), list_typed_texts(domain, query))
    assert not faults, "\n".join(dict.fromkeys(faults))


@pytest.mark.parametrize("name", DOMAINS)
def test_chinese_details_why_not_and_report_are_translated(checkout, render, tmp_path, name):
    for directory in ("knowledge", "rules", "cases"):
        shutil.copytree(checkout / directory / name, tmp_path / directory / name)
    domain, faults = casuist.load(name, tmp_path), []
    set_language("zh")
    for query in list_queries(checkout, domain)[1::3]:
        consultation = domain.consult(query, keep=True)
        consultation.author = "李"
        record = consultation.finish()
        casuist.save_decision_record(domain, record, tmp_path / "record.html")
        texts = [
            extract_html_text((tmp_path / "record.html").read_text("utf-8")),
            render(frontend.print_advice, consultation.advice, explain=True),
        ]
        for decision in domain.vocabulary.decisions.values():
            for value in random.Random(len(query)).choices(decision.outcome.levels or ["1"]):
                answer = casuist.ask_why_not(domain, query, f"{decision.name}={value}")
                texts.append(render(advice_view.print_why_not, answer))
        allowed = [record.id, record.version, *list_typed_texts(domain, query)]
        faults += find_untranslated("\n".join(texts), allowed)
    assert not faults, "\n".join(dict.fromkeys(faults))
