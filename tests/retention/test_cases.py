import shutil

import polars as pl
import pytest

import casuist
from casuist.vocabulary.columns import Facts
from tests.conftest import CHECKOUT
from tests.decision_cycle import pumps

NEW = "heat,noise,action\n10,high,clean\n10,high,clean\n190,medium,stop\n"
EVERY_KIND = """
attributes:
  depth: {type: number, unit: cm, range: [0, 500]}
  day: {type: date}
  bearing: {type: angle}
  signs: {type: set, values: [rust, crack]}
  make: {type: category, values: [acme, other], open: yes}
  remark: {type: text}
  sealed: {type: yes/no}
tables:
  readings:
    attributes:
      gap: {type: number, unit: cm}
decisions:
  action: {values: [run, stop]}
"""
FULL = {
    "action": "stop",
    "depth": 250,
    "day": "2024-02-29",
    "bearing": 12.5,
    "sealed": False,
    "signs": ["crack", "rust"],
    "make": "acme",
    "remark": "=1+1 轴承",
    "readings": [{"gap": 30}, {"gap": 4}],
}


@pytest.fixture
def domain(make_domain):
    return make_domain(pumps.VOCABULARY, "", pumps.CASES)


@pytest.fixture
def table(tmp_path):
    def write_table(text, name="new.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write_table


def test_twins_each_count_and_no_saving_of_a_table_adds_again(domain, table, tmp_path):
    assert domain.cases.import_table(table(NEW)).added == 3
    before = domain.logbook.path.read_bytes()
    again = [table(NEW), table("action;NOISE;heat\nStop;medium;190,0\nclean;high;10\n", "b.csv")]
    for name in ("out.csv", "out.xlsx", "out.parquet"):
        domain.cases.export(tmp_path / name)
        again.append(tmp_path / name)
    for source in (*again, domain.cases.frame().drop("case_id")):
        assert casuist.load("test", tmp_path).cases.import_table(source).added == 0
    assert domain.logbook.path.read_bytes() == before
    done = domain.cases.import_table(table(NEW + "10,high,clean\n3,low,\n"))
    assert (done.added, done.known, done.without_outcome, len(domain.cases)) == (1, 3, 1, 12)
    assert domain.ask({"heat": 10, "noise": "high"}).explanation.voters == 3


def test_the_table_that_a_domain_was_made_from_adds_nothing(table, tmp_path):
    rows = "".join(f"P{n},{n % 7 / 3},{'ab'[n % 2]},{'xy'[n % 3 > 0]}\n" for n in range(60))
    source = table("id,size,sort,result\n" + rows)
    domain = casuist.create("d", source, "result", workspace=tmp_path).domain
    assert (domain.cases.import_table(source).known, len(domain.cases)) == (60, 60)


def test_bad_rows_are_located_and_nothing_is_imported(domain, table, run):
    result = run("cases", "import", "test", table(NEW + "warm,low,run\n5,loud,run\n"))
    assert result.status == 2 and "new.csv:5" in result.err and "new.csv:6" in result.err
    assert not domain.logbook.path.exists()


def test_an_id_in_use_is_replaced_only_on_request(domain, table):
    source = table("case_id,heat,noise,action\na1,40,low,stop\nz,1,low,run\n")
    with pytest.raises(casuist.CasuistError, match=r"new.csv:2.*--revise"):
        domain.cases.import_table(source)
    done = domain.cases.import_table(source, revise=True)
    assert (done.added, done.revised, domain.cases.get("a1").values["action"]) == (1, 1, "stop")


def test_samples_retire_at_the_first_import_and_simulated_cases_stay(make_domain, table, run):
    cases = "case_id,heat,action,case_mark\ns,10,run,sample\nm,20,run,simulated\n"
    domain = make_domain(pumps.VOCABULARY, "", cases)
    assert "Sample cases retired: 1" in run("cases", "import", "test", table(NEW)).out
    domain.cases.refresh()
    assert {"s", "m"} & set(domain.cases.frame()["case_id"]) == {"m"}


def test_a_case_of_the_files_is_revised_withdrawn_and_given_its_outcome(domain, run, tmp_path):
    def advice():
        return casuist.load("test", tmp_path).ask(pumps.COMBINED)

    assert run("cases", "outcome", "test", "d1", "stop", "--author", "A").status == 0
    assert advice().decision == "stop"
    assert run("cases", "withdraw", "test", "d1", "--reason", "a slip").status == 0
    assert advice().decision is None
    assert domain.cases.import_table(tmp_path / "cases/test/cases.csv").added == 0
    assert run("cases", "revise", "test", "d1", "speed=5").status == 0
    assert (advice().decision, advice().parameters[0].value) == ("stop", 5)
    assert run("cases", "outcome", "test", "d1", "--ended", "bad", "--reason", "burnt").status == 0
    assert advice().decision is None and "burnt" in advice().note
    actions = [each.action for each in domain.cases.history("d1")]
    assert actions == ["filed", "outcome", "withdrawn", "revised", "outcome"]
    assert "service -> stop" in run("cases", "show", "test", "d1").out
    objected = run("cases", "revise", "test", "c2", "heat=40", "noise=low")
    assert objected.status == 2 and "a1" in objected.err and "--anyway" in objected.err
    assert run("cases", "withdraw", "test", "nobody").status == 2


def test_a_later_edit_of_the_files_is_not_hidden_by_a_revision(domain, make_domain):
    domain.cases.revise("d1", {"heat": 161})
    today = make_domain(pumps.VOCABULARY, "", pumps.CASES.replace("160", "170"))
    assert [each.values["heat"] for each in today.cases.disputes()["d1"]] == [161, 170]
    today.cases.settle("d1", 1)
    assert (today.cases.disputes(), today.cases.get("d1").values["heat"]) == ({}, 170)


@pytest.fixture(params=["retain", "import"])
def stored(request, make_domain):
    cases = make_domain(EVERY_KIND).cases
    cases.retain(FULL) if request.param == "retain" else cases.import_table([FULL])
    return cases.frame()["case_id"][0]


def test_every_kind_of_value_comes_back(stored, make_domain, tmp_path):
    cases = make_domain(EVERY_KIND).cases
    assert cases.get(stored).values == FULL
    assert cases.revise(stored, {"sealed": "yes"}).values == FULL | {"sealed": True}
    cases.export(tmp_path / "out.csv")
    assert cases.import_table(tmp_path / "out.csv").known == 1


@pytest.mark.parametrize(
    ("old", "before", "bare", "aliased"),
    [
        ("depth", "depth: {", "sunk: {", "sunk: {aliases: depth, "),
        ("gap", "gap: {", "play: {", "play: {aliases: gap, "),
        ("readings", "readings:", "points:", "points:\n    aliases: readings"),
        ("stop", "[run, stop]", "[run, halt]", "{run: , halt: {aliases: stop}}"),
        ("rust", "[rust, crack]", "[oxide, crack]", "{oxide: {aliases: rust}, crack: }"),
        ("acme", "[acme, other]", "[apex, other]", "{apex: {aliases: acme}, other: }"),
    ],
)
def test_a_rename_needs_only_an_alias(stored, make_domain, old, before, bare, aliased):
    with pytest.raises(casuist.CasuistError, match=rf"aliases: \[{old}\]"):
        make_domain(EVERY_KIND.replace(before, bare))
    domain = make_domain(EVERY_KIND.replace(before, aliased))
    values = domain.cases.get(stored).values
    assert len(values) == len(FULL) and old not in str(values)
    assert domain.cases.import_table([FULL]).added == 0


def test_stored_numbers_follow_a_new_unit_and_outlive_a_narrower_range(stored, make_domain):
    domain = make_domain(EVERY_KIND.replace("unit: cm", "unit: m").replace("500", "2"))
    values = domain.cases.get(stored).values
    assert (values["depth"], values["readings"][0]) == (2.5, {"gap": 0.3})


def test_rows_without_ids_stay_withdrawn_through_a_rename(make_domain):
    domain = make_domain(pumps.VOCABULARY, "", NEW)
    twin = domain.cases.frame().filter(pl.col("case_id").str.ends_with("-2"))["case_id"][0]
    domain.cases.withdraw(twin)
    renamed = make_domain(pumps.VOCABULARY.replace("heat: {", "warmth: {aliases: heat, "), "", NEW)
    assert len(renamed.cases) == 2 and renamed.cases.get(twin).withdrawn


def test_a_learned_column_is_not_dropped_by_a_rename(tmp_path):
    rows = [{"size": n % 9, "sort": "ab"[n % 2], "result": "xy"[n % 9 > 4]} for n in range(40)]
    file = casuist.create("d", rows, "result", workspace=tmp_path).domain.knowledge.directories
    text = file.domain_file.read_text("utf-8")
    file.domain_file.write_text(text.replace("  size:", "  bulk:"), "utf-8")
    with pytest.raises(casuist.CasuistError, match=r"aliases: \[size\]"):
        casuist.load("d", tmp_path)


def test_a_logbook_of_format_1_opens(make_domain, tmp_path):
    shutil.copyfile(CHECKOUT / "tests/formats/logbook-1.sqlite", tmp_path / "logbook.sqlite")
    domain = make_domain(EVERY_KIND, "", "depth,action\n7,run\n8,run\n")
    assert domain.cases.get("kept").values == FULL
    assert sorted(domain.cases.frame()["depth"]) == [8, 11, 250]
    (record,) = domain.consultations()
    assert (record.author, record.rulings[0].decision) == ("tester", "stop")
    assert domain.resume(record).answers == {"depth": 240, "sealed": None}


def test_retaining_amends_the_cases_once_and_gives_what_a_fresh_load_gives(
    domain, tmp_path, monkeypatch
):
    kept = [domain.cases.retain({"heat": heat, "action": "run"}).id for heat in range(6)]
    domain.cases.withdraw(kept[1])
    domain.cases.revise(kept[2], {"noise": "high"})
    joined, concatenate = [], Facts.concatenate
    monkeypatch.setattr(Facts, "concatenate", lambda p: joined.append(len(p)) or concatenate(p))
    domain.cases.retain({"heat": 7, "action": "run"})
    assert joined == [2, 2]  # One event joins the changes, and these join the table cases.
    assert domain.cases.frame().equals(casuist.load("test", tmp_path).cases.frame())
