import pytest

import casuist
from tests.decision_cycle import pumps

GUARDS = """
rule wet source "Manual, 2" when leak then forbid run
rule cap then adjust speed <= 100
"""


@pytest.fixture
def domain(make_domain):
    return make_domain(pumps.VOCABULARY, GUARDS, pumps.CASES)


def test_an_interrupted_consultation_resumes_in_another_process(domain, tmp_path):
    consultation = domain.consult(keep=True)
    consultation.answer("heat", 40)
    consultation.answer("leak", None)
    again = casuist.load("test", tmp_path)
    (record,) = again.consultations()
    resumed = again.resume(record)
    assert (record.finished, resumed.id) == (False, consultation.id)
    assert list(resumed.answers.items()) == [("heat", 40), ("leak", None)]
    assert resumed.next_question() == consultation.next_question()
    resumed.abandon()
    assert again.consultations() == []


def test_a_finished_one_stays_as_it_was_and_is_compared_with_today(domain, make_domain):
    consultation = domain.consult(pumps.AGREED | {"leak": "no"}, keep=True, author="A")
    record = consultation.finish()
    consultation.answer("heat", 120)
    consultation.abandon()
    assert domain.consultations() == [record] and len(domain.cases) == 8
    assert [review.changed for review in domain.compare(record)] == [False]
    assert make_domain(pumps.VOCABULARY, GUARDS, pumps.CASES).knowledge.version == record.version

    today = make_domain(pumps.VOCABULARY, "rule off then require stop", pumps.CASES)
    (review,) = today.compare(today.consultation(record.id))
    assert (review.then.decision, review.now.decision, review.changed) == ("run", "stop", True)
    assert today.knowledge.version != record.version
    assert today.resume(record).id != record.id


def test_a_corrected_case_votes_at_once_here_and_elsewhere(domain, tmp_path):
    version, facts = domain.knowledge.version, pumps.UNMATCHED | {"leak": "no"}
    consultation = domain.consult(facts, author="A")
    with pytest.raises(casuist.CasuistError, match="needs an outcome"):
        consultation.confirm()
    case = consultation.correct("clean", "seen on site")
    assert (case.author, case.reason, case.time is not None) == ("A", "seen on site", True)
    for each in (domain, casuist.load("test", tmp_path)):
        assert (each.ask(facts).decision, each.ask(facts).precedent) == ("clean", case.id)
        assert each.knowledge.version != version
    consultation.correct("grease", "second thoughts")
    assert (len(domain.cases), domain.ask(facts).decision) == (9, "grease")
    (record,) = domain.consultations()
    assert (record.rulings[0].decision, record.version, record.case) == (None, version, case.id)


def test_confirming_keeps_the_parameters_and_another_outcome_drops_them(domain):
    facts = {"heat": 43, "noise": "low"}
    assert domain.consult(facts).confirm().values == facts | {"action": "run", "speed": 80}
    assert "speed" not in domain.consult(facts | {"heat": 44}).correct("stop").values


@pytest.mark.parametrize(
    ("facts", "outcome", "case", "rule"),
    [
        (pumps.AGREED, "stop", "a1", None),
        ({"heat": 50, "leak": "yes"}, "run", None, "wet"),
        ({"heat": 50}, {"action": "run", "speed": 150}, None, "cap"),
    ],
)
def test_objections_come_before_anything_is_recorded(domain, facts, outcome, case, rule):
    consultation = domain.consult(facts)
    with pytest.raises(casuist.Objected) as raised:
        consultation.correct(outcome)
    assert [(o.case, o.rule and o.rule.name) for o in raised.value.objections] == [(case, rule)]
    assert not domain.logbook.path.exists()
    consultation.correct(outcome, anyway=True)
    assert len(domain.cases) == 9


def test_renaming_with_aliases_keeps_a_consultation(domain, make_domain):
    record = domain.consult(pumps.AGREED | {"leak": "no"}).finish()
    renamed = pumps.VOCABULARY.replace("leak: {", "drip: {")
    rules = GUARDS.replace("leak", "drip")
    with pytest.raises(casuist.CasuistError, match=r"aliases: \[leak\]"):
        make_domain(renamed, rules, pumps.CASES).resume(record)
    renamed = renamed.replace("drip: {", "drip: {aliases: leak, ")
    today = make_domain(renamed.replace("run:", "go: {aliases: run}"), rules, pumps.CASES)
    assert today.resume(record).answers["drip"] == "no"
    assert [(r.now.decision, r.changed) for r in today.compare(record)] == [("go", False)]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_decision_record_keeps_text_as_text(domain, run, tmp_path, language):
    note = "<script>x</script> [a](b) | *c*\n# d \x1b[2J"
    record = domain.consult(pumps.AGREED | {"leak": "yes"}, author="张三").finish(note)
    for name in ("r.html", "r.md"):
        assert run("log", "show", "test", record.id, "-o", name, "--lang", language).status == 0
        page = (tmp_path / name).read_text("utf-8")
        assert all(part in page for part in (record.version, "张三", "Manual, 2", "&lt;script&gt;"))
        assert "<script>" not in page
    assert r"\[a\](b) \| \*c\* \# d" in page
    shown = run("log", "show", "test", record.id).out
    assert "as recorded" in shown and "\x1b" not in shown
    assert record.id in run("log", "list", "test").out
    assert run("log", "show", "test", record.id, "-o", "r.doc").status == 2
