"""A decision whose prerequisites are missing is reported once, and not on every row."""

import polars as pl
import pytest

import casuist
from casuist import frontend
from casuist.batch import batches
from tests.chinese_text import extract_html_text

VOCABULARY = """
attributes:
  tariff: {type: number, label: Tariff}
  hours: {type: number, label: Hours}
  heat: {type: number, range: [0, 200]}
  sampled: {type: yes/no, label: Oil sample}
  iron: {type: number}
decisions:
  charge: {type: number, label: Charge, prerequisites: [tariff], compare: []}
  action: {values: [run, stop], label: Action, no_action: [run], compare: []}
  oil: {values: [keep, change], label: Oil, prerequisites: [sampled], compare: []}
"""
RULES = """
rule price critical
  when tariff > 0
  then require charge = tariff * hours
rule hot
  when heat > 90
  then recommend stop
       warn "It is hot"
rule cool
  when heat <= 90
  then recommend run
rule worn
  when sampled and iron > 50
  then recommend change
rule clean
  when sampled and iron <= 50
  then recommend keep
"""
NOT_ASSESSED = "Not assessed: Charge (needs Tariff); Oil (needs Oil sample)."


@pytest.fixture
def domain(make_domain):
    return make_domain(VOCABULARY, RULES)


def run_table(domain, directory, table, **options):
    table.write_csv(directory / "in.csv")
    run = frontend.BatchRun(directory / "in.csv", directory / "out.csv", **options)
    run.run(domain)
    return run


def test_summary_queue_columns_and_report_name_it_once(domain, tmp_path):
    table = pl.DataFrame({"heat": ["95", "20", "300", None], "hours": [1, 2, 3, 4]})
    run = run_table(domain, tmp_path, table, report=tmp_path / "r.html", budgets=["rows=1"])
    assert run.statuses == {"firm": 2, "invalid": 1, "undecided": 1}
    assert (run.outcomes, run.skipped_notes) == ({"run": 1, "stop": 1}, [NOT_ASSESSED])
    assert [name for name, _extent in run.summary.checklist] == ["heat"]
    assert not [note for note in run.notes if "Tariff" in note or "iron" in note]
    selected, invalid, undecided = run.review
    assert (selected.decision, selected.selected, selected.note) == ("stop", True, "It is hot")
    assert (invalid.status, "300" in invalid.note, undecided.needs) == ("invalid", True, "heat")
    output = pl.read_csv(tmp_path / "out.csv")
    assert output["status"].to_list() == ["undecided", "undecided", "invalid", "undecided"]
    for column in ("needs", "oil_needs", "oil_note"):
        assert output[column].null_count() == 4
    text = extract_html_text((tmp_path / "r.html").read_text("utf-8"))
    assert (text.count(NOT_ASSESSED), text.count("Charge"), text.count("Oil ")) == (1, 1, 2)


def test_results_do_not_depend_on_batches_or_row_order(domain, tmp_path, monkeypatch):
    table = pl.DataFrame(
        {
            "heat": [95, 20, 30, 99, 10],
            "tariff": [None, None, 2, None, 3],
            "hours": [1, 1, None, 1, 5],
            "sampled": ["no", None, "yes", "yes", "no"],
            "iron": [None, None, 70, None, None],
        }
    )
    results = []
    for batch_rows, rows in ((100, table), (1, table), (2, table.reverse())):
        monkeypatch.setattr(batches, "BATCH_ROWS", batch_rows)
        run = run_table(domain, tmp_path, rows, report=tmp_path / "r.html")
        output = pl.read_csv(tmp_path / "out.csv").sort("heat").rows()
        page = extract_html_text((tmp_path / "r.html").read_text("utf-8"))
        results.append((run.tables, run.statuses, output, page.partition("Record list")[0]))
    assert results[0] == results[1] == results[2]
    assert run.statuses == {"firm": 3, "undecided": 2}
    assert run.skipped_notes == [NOT_ASSESSED.replace(":", " in 3 of the rows:")]


def test_ask_leads_with_what_is_assessed(domain, run):
    output = run("ask", "test", "heat=95").out
    assert output.startswith("! It is hot\nAction: stop  [firm]")
    assert NOT_ASSESSED in " ".join(output.split())
    assert "undecided" not in output
    advice = domain.ask({"heat": 95})
    assert (advice.skipped, advice.status, advice.needs) == (True, "undecided", ("tariff",))
    assert advice.as_json()["skipped"] == ["charge", "oil"]


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({"heat": 20, "sampled": "no"}, ["heat", "tariff", "sampled"]),
        (
            {"heat": 20, "tariff": 2, "sampled": "yes"},
            ["heat", "tariff", "hours", "sampled", "iron"],
        ),
    ],
)
def test_a_consultation_asks_for_prerequisites_last(domain, answers, expected):
    consultation, names = domain.consult(keep=True), []
    assert consultation.assessed_names == ["action"]
    while question := consultation.next_question():
        names.append(question.name)
        consultation.answer(question.name, answers.get(question.name))
    assert names == expected
    assert consultation.finish().rulings[0].name == ("charge" if "tariff" in answers else "action")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[tariff]", "[tarif]", "tarif"),
        ("no_action:", "prerequisites: heat, no_action:", "at least one"),
    ],
)
def test_invalid_prerequisites_are_located(make_domain, old, new, message):
    with pytest.raises(casuist.CasuistError, match=rf"domain.yaml:\d+.*{message}"):
        make_domain(VOCABULARY.replace(old, new), RULES)
