"""Loading a domain, and the Python interface."""

import os
import random
import re
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import polars as pl
import pytest

import casuist
from casuist.batch import batches
from tests.decision_cycle.pumps import AGREED, CASES, SPLIT, VOCABULARY

RULES = [
    "let margin = 120 - speed",
    "rule keep_margin when margin < 25 and age > 3 then forbid run",
    "rule cap when leak then adjust speed <= 85",
    "rule oil when age > 6 then recommend grease",
    "rule ease when heat > 130 then recommend slow with speed = 30",
    "rule halt when heat > 150 unless spare then recommend stop",
    "rule order critical when leak and heat > 180 then require stop",
    'rule old when age > 8 then warn "It is {age} years old"',
]


def create_queries(count):
    chance = random.Random(0)

    def drop_randomly(value):
        return None if chance.random() < 0.2 else value

    return [
        {
            "heat": drop_randomly(chance.choice([40, 41, 80, 120, 160, 190, 5, 250])),
            "noise": drop_randomly(chance.choice(["low", "medium", "high"])),
            "leak": drop_randomly(chance.choice(["yes", "no"])),
            "spare": drop_randomly(chance.choice(["yes", "no"])),
            "age": drop_randomly(chance.randrange(10)),
        }
        for _ in range(count)
    ]


@pytest.fixture
def pumps(make_domain):
    return make_domain(VOCABULARY, "\n".join(RULES), CASES)


def drop_row_numbers(frame):
    return frame.with_columns(pl.col("note").str.replace_all(r"row \d+, ", ""))


def test_asking_row_by_row_equals_deciding_the_table(pumps):
    rows = [*create_queries(150), {**SPLIT, "leak": "no", "spare": "no", "age": 1}]
    table = drop_row_numbers(pumps.decide(rows))
    assert set(table["status"]) == set(casuist.Status)
    for problem, decided in zip(rows, table.iter_rows(named=True), strict=True):
        asked = pumps.ask(problem).as_json()
        for key in asked.keys() & decided.keys():
            value = ", ".join(asked[key]) or None if isinstance(asked[key], list) else asked[key]
            assert value == decided[key], (problem, key)


def test_the_order_of_rows_cases_and_rules_and_the_batch_size_change_nothing(
    make_domain, pumps, monkeypatch
):
    rows = create_queries(300)
    expected = drop_row_numbers(pumps.decide(rows))
    header, *cases = CASES.strip().splitlines()
    turned = make_domain(VOCABULARY, "\n".join(RULES[::-1]), "\n".join([header, *cases[::-1]]))
    monkeypatch.setattr(batches, "BATCH_ROWS", 37)
    assert drop_row_numbers(turned.decide(rows[::-1])).reverse().equals(expected)


def test_threads_may_share_a_domain(pumps):
    rows = create_queries(50)
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(pumps.decide, [rows] * 4)
    assert all(other.equals(first) for other in others)


def test_every_kind_of_table_is_taken(pumps, tmp_path):
    rows = [AGREED, {"heat": 120, "noise": "high"}]
    pl.DataFrame(rows).write_csv(tmp_path / "rows.csv")
    for table in (rows, pl.DataFrame(rows), pd.DataFrame(rows), str(tmp_path / "rows.csv")):
        assert pumps.decide(table)["decision"].to_list() == ["run", "slow"]


def test_a_table_without_rows_gets_the_columns(pumps):
    result = pumps.decide(pl.DataFrame(schema={"heat": pl.Float64}))
    assert (result.height, result.columns[1], result.columns[-1]) == (0, "decision", "speed")


def test_retrieve_ranks_ties_by_id_and_skips_what_nothing_resembles(pumps):
    rows = [{"heat": 41, "noise": "low"}, {"heat": 5, "noise": "high"}, {"heat": "x"}, AGREED]
    found = pumps.retrieve(rows, k=2)
    assert found.columns == ["row", "rank", "case", "similarity"]
    assert [row[:3] for row in found.rows()] == [
        (0, 1, "a2"),
        (0, 2, "a1"),
        (3, 1, "a1"),
        (3, 2, "a2"),
    ]
    assert found["similarity"][1] == pytest.approx(1 - 2 / 3 * 1 / 20, abs=1e-6)


def test_a_case_in_two_files_votes_once_and_must_be_the_same(pumps, tmp_path):
    extra = tmp_path / "cases/test/more.csv"
    extra.write_text("action;case_id;heat;noise;speed\nrun;a1;40;low;100")
    assert len(casuist.load("test", tmp_path).knowledge.cases) == 8
    extra.write_text("action,case_id,heat\nstop,a1,40")
    with pytest.raises(casuist.CasuistError, match=r"a1 belongs to two different cases"):
        casuist.load("test", tmp_path)


def test_identical_rows_without_ids_each_vote(make_domain):
    cases = "heat,noise,action\n40,low,run\n40,low,run\n40,low,stop"
    advice = make_domain(VOCABULARY, "", cases).ask(AGREED)
    assert (advice.decision, advice.status, advice.explanation.voters) == ("run", "firm", 3)


def test_problems_in_rules_and_cases_are_reported_together(make_domain):
    with pytest.raises(casuist.CasuistError) as caught:
        make_domain(VOCABULARY, "rule r when haet > 1 then forbid run", CASES + "e1,9,lwo,run,")
    places = [(problem.place.file.name, problem.place.line) for problem in caught.value.problems]
    assert places == [("test.rules", 1), ("cases.csv", 10)]


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("type: ordinal", "type: ordnial", 3, "did you mean ordinal?"),
        ("unit: degC", "unti: degC", 2, "did you mean unit?"),
        ("[0, 200]", "[200, 0]", 2, "lower end"),
        ("[0, 200]", "[0, hot]", 2, "must be a number"),
        ("  spare:", "  leak:", 5, "leak is given twice"),
        ("  spare:", "\tspare:", 5, "not tabs"),
        ("[low, medium, high]", "[low, low]", 3, "low is given twice"),
        ("[grease, clean", "[greese, clean", 15, "did you mean grease?"),
        ("age: {type: number", "age: {aliases: heat, type: number", 6, "already stands for heat"),
        ("age: {type: number", "age: {values: [a], type: number", 6, "has no values"),
        ("neighbours: 3", "neighbours: 0", 18, "≥ 1"),
        ("neighbours: 3", "sub_library: nose", 18, "did you mean noise?"),
        ("attributes:", "format: 99\nattributes:", 1, "newer Casuist"),
    ],
)
def test_a_slip_in_the_vocabulary_is_located(make_domain, old, new, line, said):
    with pytest.raises(casuist.CasuistError) as caught:
        make_domain(VOCABULARY.replace(old, new))
    [problem] = caught.value.problems
    assert (problem.place.line, said in str(problem)) == (line, True), problem


def test_yaml_that_would_fill_the_memory_or_the_stack_is_refused(make_domain):
    laughs = "a0: &a0 [x]\n" + "".join(
        f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
    )
    for text in (laughs, "a: " + "[" * 500 + "]" * 500, "a: &a [*a]"):
        with pytest.raises(casuist.CasuistError, match="levels deep"):
            make_domain(text)


def test_the_example_of_the_manual_loads(make_domain, checkout):
    manual = (checkout / "docs/domains.md").read_text("utf-8")
    domain = make_domain(re.search(r"```yaml\n(.*?)```", manual, re.S)[1])
    advice = domain.ask({"轴承温度": "86 degF", "noise": "2", "readings": [{"vibration": 3}]})
    assert (advice.decision, advice.caveats) == ("slow", ("last resort",))


SMALL = "attributes:\n  heat: {type: number}\ndecisions:\n  action: {values: [run, stop]}"


def test_every_table_among_the_cases_is_read_and_no_note_or_stray(make_domain, tmp_path):
    folder = make_domain(SMALL).knowledge.directories.cases
    (folder / ".old").mkdir()
    files = {
        "a.txt": "case_id\theat\taction\na\t1\trun\n",
        "b.json": '[{"case_id": "b", "heat": 2, "action": "run"}]',
        "c.xls": "case_id,heat,action\nc,3,stop\n",
        "readme.txt": "Gathered in May, by the night shift.\n",
        "about.json": '"a note"',
        ".old/d.csv": "case_id,heat,action\nd,4,stop\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    assert sorted(casuist.load("test", tmp_path).cases.frame()["case_id"]) == ["a", "b", "c"]


@pytest.mark.parametrize("name", ["test.rules.1.bak", "Thumbs.db", "~$notes.xlsx", ".old/a.rules"])
def test_strays_do_not_change_the_version_of_the_knowledge(make_domain, tmp_path, name):
    before = make_domain(SMALL, "rule a then recommend run").knowledge
    (path := before.directories.rules / name).parent.mkdir(exist_ok=True)
    path.write_text("rule b then recommend stop")
    assert casuist.load("test", tmp_path).knowledge.version == before.version


def test_a_text_table_is_no_note_for_having_a_unit_in_its_header(make_domain, tmp_path):
    vocabulary = "attributes:\n  heat: {type: number}\ndecisions:\n  gap: {type: number, unit: mm}"
    folder = make_domain(vocabulary).knowledge.directories.cases
    (folder / "a.txt").write_text("heat\tgap (cm)\n1\t2\n")
    assert casuist.load("test", tmp_path).cases.frame()["gap"].to_list() == [20]


@pytest.mark.skipif(os.name == "nt", reason="making a link needs a privilege")
def test_a_broken_link_among_the_cases_matters_only_if_it_is_a_table(make_domain, tmp_path):
    folder = make_domain(SMALL, cases="heat,action\n1,run\n").knowledge.directories.cases
    (folder / "notes.pdf").symlink_to("gone")
    assert len(casuist.load("test", tmp_path).cases) == 1
    (folder / "more.csv").symlink_to("gone")
    with pytest.raises(casuist.CasuistError, match=r"more\.csv"):
        casuist.load("test", tmp_path)
