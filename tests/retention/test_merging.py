import shutil
import tempfile
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import casuist
from tests.decision_cycle import pumps


@pytest.fixture
def laptop(make_domain, tmp_path):
    make_domain(pumps.VOCABULARY, "", pumps.CASES)

    def create_laptop(logbook=None):
        root = Path(tempfile.mkdtemp(dir=tmp_path))
        for part in ("knowledge", "rules", "cases"):
            shutil.copytree(tmp_path / part, root / part)
        if logbook and logbook.path.exists():
            shutil.copyfile(logbook.path, root / "logbook.sqlite")
        return casuist.load("test", root)

    return create_laptop


def merge_from(domain, other):
    if other.logbook.path.exists():
        domain.workspace.merge(other.workspace.root)
    domain.cases.refresh()


def get_state(domain):
    cases = sorted(map(str, (sorted(row.items()) for row in domain.cases.frame().to_dicts())))
    return domain.logbook.read_events(), cases, domain.cases.disputes(), domain.knowledge.version


def test_three_logbooks_merge_alike_in_any_order_any_number_of_times(laptop):
    acts = [
        lambda d, n, _all: d.cases.retain({"heat": n, "action": "run"}, anyway=True),
        lambda d, n, _all: d.cases.revise("a1", {"heat": n}, anyway=True),
        lambda d, n, _all: d.cases.withdraw(f"a{n + 1}"),
        lambda d, n, _all: d.cases.import_table(
            [{"heat": 9, "action": "stop"}] * (n + 1), learn=False
        ),
        lambda d, n, _all: d.cases.import_table(
            [{"case_id": "x", "heat": n, "action": "slow"}], revise=True, learn=False
        ),
        lambda d, n, everyone: merge_from(d, everyone[n]),
    ]
    three = st.integers(0, 2)
    steps = st.lists(st.tuples(three, st.sampled_from(acts), three), min_size=4, max_size=10)

    @settings(max_examples=20)
    @given(steps, st.permutations(range(3)), st.lists(st.tuples(three, three), max_size=4))
    def check(history, order, exchanges):
        laptops = [laptop() for _ in range(3)]
        for who, act, number in history:
            act(laptops[who], number, laptops)
        every_event = {event.id for each in laptops for event in each.logbook.read_events()}
        office = laptop()
        for each in laptops:
            merge_from(office, each)
        first, second, third = order
        for to, source in (*exchanges, (second, third), (first, second), (first, first)):
            merge_from(laptops[to], laptops[source])
        assert get_state(laptops[first]) == get_state(office) == get_state(laptop(office.logbook))
        assert {event.id for event in office.logbook.read_events()} == every_event
        assert office.cases.frame()["case_id"].is_unique().all()

    check()


def test_a_case_changed_on_both_sides_votes_once_until_a_person_settles_it(laptop, run):
    here, there = laptop(), laptop()
    here.cases.record_outcome("d1", "stop", author="A")
    there.cases.record_outcome("d1", "slow", author="B")
    untouched, root = there.logbook.path.read_bytes(), here.workspace.root
    merged = run("merge", there.logbook.path, "-w", root)
    assert merged.status == 0
    assert all(word in merged.out for word in ("stop", "slow", "--keep N", "in dispute: 1"))
    assert there.logbook.path.read_bytes() == untouched
    assert [each.author for each in here.cases.disputes()["d1"]] == ["B", "A"]
    assert here.ask(pumps.COMBINED).explanation.voters == 1
    assert run("cases", "revise", "test", "d1", "--keep", 2, "-w", root).status == 0
    assert run("merge", there.workspace.root, "--both", "-w", root).status == 0
    for each in (here, there):
        assert (each.cases.disputes(), each.ask(pumps.COMBINED).decision) == ({}, "stop")
        assert len(each.cases.history("d1")) == 4


def test_the_same_work_on_both_sides_is_neither_doubled_nor_disputed(laptop):
    here, there = laptop(), laptop()
    for each in (here, there):
        each.cases.import_table([{"heat": 9, "action": "stop"}] * 2)
        each.cases.withdraw("a1")
    merge_from(here, there)
    assert (len(here.cases), here.cases.disputes()) == (9, {})


def test_merging_a_missing_file_is_an_error(laptop, run, tmp_path):
    assert run("merge", "nothing.sqlite").status == 2
    assert not list(tmp_path.glob("*.sqlite"))


TWINS = [{"heat": 9, "action": "stop"}] * 2 + [{"heat": 7, "noise": "low", "action": "run"}]
RENAMED = pumps.VOCABULARY.replace("heat: {", "warmth: {aliases: heat, ")


def reload_with_vocabulary(domain, vocabulary=RENAMED):
    domain.knowledge.directories.domain_file.write_text(vocabulary, "utf-8")
    return casuist.load("test", domain.workspace.root)


def get_imported_ids(domain):
    return sorted(case for case in domain.cases.frame()["case_id"] if len(case) > 2)


def test_a_table_imported_on_either_side_of_a_renaming_keeps_one_id_and_one_vote(laptop):
    before, after = laptop(), reload_with_vocabulary(laptop())
    for each in (before, after):
        each.cases.import_table(TWINS, learn=False)
    ids, export = get_imported_ids(before), after.cases.frame()
    (twin,) = (case for case in get_imported_ids(after) if case.endswith("-2"))
    after.cases.withdraw(twin)
    before = reload_with_vocabulary(before)
    merge_from(before, after)
    merge_from(after, before)
    assert get_state(before) == get_state(after) == get_state(reload_with_vocabulary(after))
    assert get_imported_ids(after) == [case for case in ids if not case.endswith("-2")]
    assert after.cases.get(twin).withdrawn and after.cases.disputes() == {}
    assert after.cases.import_table(export).added == after.cases.import_table(TWINS).added == 0
    assert after.cases.import_table([*TWINS, TWINS[0]]).added == 1
    after.cases.revise(twin, {})
    assert after.ask({"heat": 9}).explanation.voters == 3


def test_an_imported_table_that_joins_the_files_stays_single_through_a_renaming(laptop):
    domain = laptop()
    domain.cases.import_table(TWINS)
    pl.DataFrame(TWINS).write_csv(domain.knowledge.directories.cases / "more.csv")
    assert len(get_imported_ids(reload_with_vocabulary(domain))) == 3


def test_a_new_twin_of_a_case_from_before_a_renaming_is_a_case_of_its_own(laptop):
    domain = laptop()
    domain.cases.import_table(TWINS[:1])
    domain, (case,) = reload_with_vocabulary(domain), get_imported_ids(domain)
    domain.cases.import_table([TWINS[0] | {"case_id": case}, TWINS[0]])
    assert len(get_imported_ids(domain)) == 2


def test_rows_of_one_import_stay_apart_when_two_values_are_made_one(laptop):
    domain = laptop()
    domain.cases.import_table([{"heat": 9, "action": action} for action in ("stop", "slow")])
    domain.cases.import_table(TWINS[2:])
    one = pumps.VOCABULARY.replace("slow:\n      stop:", "slow: {aliases: stop}")
    assert len(get_imported_ids(reload_with_vocabulary(domain, one))) == 3


def test_a_logbook_that_is_replaced_by_another_is_read_from_its_start(laptop):
    here, there = laptop(), laptop()
    for each in (here, there):
        each.cases.retain(TWINS[0])
    merge_from(there, here)
    shutil.copyfile(there.logbook.path, here.logbook.path)
    here.cases.refresh()
    assert get_state(here) == get_state(there)
