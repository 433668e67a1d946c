"""With only treated records, an inventory decides whether to act and ranks a plan."""

import json
import shutil

import pytest

import casuist

VOCABULARY = """\
attributes:
  stand: {type: text, weight: 0}
  density: {type: number}
  diseased: {type: yes/no, weight: 0}
decisions:
  action: {values: [wait, thin], no_action: [wait]}
retrieval: {scores: []}
"""
RULES = 'rule disease "Diseased stands are thinned"\n  when diseased\n  then require thin\n'
INVENTORY = [{"stand": f"s{n}", "density": n, "diseased": "no"} for n in range(60)]
# Stands are due from density 30 upwards, and the denser ones were treated more often.
DESIGNS = [{**row, "action": "thin"} for row in (*INVENTORY[30:48:2], *INVENTORY[48:])]
SPARSE, MODERATE, DENSE = ({"density": n, "diseased": "no"} for n in (10, 39, 56))


def assert_inventory_decides(domain):
    sparse, dense = domain.ask(SPARSE), domain.ask(DENSE)
    assert (sparse.decision, sparse.status, dense.decision) == ("wait", "contested", "thin")
    assert sparse.note.startswith("0 % of similar inventory records were treated")
    assert "ranks and does not prove" in dense.note
    assert len(domain.cases) == len(domain.cases.frame()) == len(DESIGNS)


@pytest.fixture
def domain(make_domain):
    domain = make_domain(VOCABULARY, RULES)
    result = domain.cases.import_table(DESIGNS, inventory=INVENTORY)
    assert (result.action_basis, result.inventory_count) == ("inventory", 60)
    return domain


def test_the_share_decides_and_ranks_within_guards_and_confirmations(domain):
    assert_inventory_decides(domain)
    assert domain.knowledge.share_estimator.is_treated.tolist().count(False) == 60 - len(DESIGNS)
    plan = domain.plan([SPARSE, MODERATE, DENSE], "rows=1").frame
    assert plan["rank"].to_list() == [None, 2, 1]
    assert plan["priority"].to_list() == [None, pytest.approx(0.5, abs=0.15), 1]
    doubled = domain.plan([DENSE], "rows=1", priority="2 * treated_share").frame
    assert doubled["priority"].to_list() == [2]
    assert domain.ask({**SPARSE, "diseased": "yes"}).decision == "thin"
    domain.cases.retain({**SPARSE, "action": "thin"}, anyway=True)
    assert domain.ask(SPARSE).decision == "thin"


@pytest.mark.parametrize(
    ("condition", "expected"),
    [("diseased", ("wait", "rule")), ("density > 40", ("thin", "case"))],
)
def test_a_no_action_rule_decides_only_if_false_for_every_treated_match(
    make_domain, condition, expected
):
    domain = make_domain(
        VOCABULARY, f'rule rest "Rest"\n  when {condition}\n  then recommend wait\n'
    )
    untreated = {"stand": "resting", "density": 56, "diseased": "yes", "action": "wait"}
    result = domain.cases.import_table([*DESIGNS, untreated], inventory=INVENTORY, learn=False)
    assert result.action_basis == "inventory"
    advice = domain.ask({**DENSE, "diseased": "yes"})
    assert (advice.decision, advice.basis) == expected


def test_an_inventory_survives_merge_pack_and_copy(domain, run, tmp_path):
    assert run("domain", "pack", "test", "-o", "test.casuist").status == 0
    assert run("domain", "install", "test.casuist", "-w", tmp_path / "packed").status == 0
    assert_inventory_decides(casuist.load("test", tmp_path / "packed"))
    assert run("new", "duplicate", "--like", "test").status == 0
    assert_inventory_decides(casuist.load("duplicate", tmp_path))
    for part in ("knowledge", "rules"):
        ignore = shutil.ignore_patterns("learned.yaml")
        shutil.copytree(tmp_path / part, tmp_path / "merged" / part, ignore=ignore)
    assert run("merge", domain.logbook.path, "-w", tmp_path / "merged").status == 0
    assert_inventory_decides(casuist.load("test", tmp_path / "merged"))


def test_inventories_accumulate_unless_replaced(domain):
    def count_records(inventory, **options):
        result = domain.cases.import_table(DESIGNS, inventory=inventory, learn=False, **options)
        return result.inventory_count

    assert count_records(INVENTORY[::-1]) == 60
    assert count_records([{"stand": "new", "density": 3}]) == 61
    assert count_records(INVENTORY[:10], replace_inventory=True) == 10


def test_without_an_inventory_the_import_says_how_to_add_one(make_domain, run, tmp_path):
    make_domain(VOCABULARY)
    (tmp_path / "designs.csv").write_text("density,action\n50,thin\n")
    output = run("cases", "import", "test", "designs.csv").out
    assert "indication rules decide" in output
    assert "--inventory" in output


def test_a_domain_without_no_action_gets_that_outcome(make_domain):
    domain = make_domain(VOCABULARY.replace("[wait, thin], no_action: [wait]", "[thin]"))
    result = domain.cases.import_table(DESIGNS, inventory=INVENTORY, learn=False)
    assert "no_action is declared" in result.notices[0].message
    assert domain.ask(SPARSE).decision == "no_action"


def test_a_consultation_asks_what_the_share_depends_on_and_why_not_gives_it(domain, run):
    consultation = domain.consult({"diseased": "no"})
    assert consultation.next_question().name == "density"
    output = run("ask", "test", "density=10", "diseased=no", "--why-not", "thin", "--json").out
    assert "inventory records" in str(json.loads(output)["why_not"]["reasons"])
