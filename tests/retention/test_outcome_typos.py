"""A new outcome of an open list that is close to an existing one needs confirmation."""

import pytest

import casuist

FILES = {
    "knowledge/d/domain.yaml": """\
attributes: {moisture: {type: number}}
decisions: {action: {values: [不处理, 烘干], open: yes}}
""",
    "cases/d/a.csv": "case_id,moisture,action\na,10,不处理\nb,20,ventilate\n",
}
CHANGES = {
    "revise": lambda cases, value, **options: cases.revise("a", {"action": value}, **options),
    "retain": lambda cases, value, **options: cases.retain({"action": value}, **options),
    "outcome": lambda cases, value, **options: cases.record_outcome("a", value, **options),
}


@pytest.fixture
def cases(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    return casuist.load("d", tmp_path).cases


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
@pytest.mark.parametrize(("typo", "expected"), [("烘", "烘干"), ("ventilat", "ventilate")])
def test_a_near_miss_raises_an_objection_that_can_be_overridden(cases, change, typo, expected):
    with pytest.raises(casuist.Objected, match=f"did you mean {expected}"):
        change(cases, typo)
    assert cases.frame()["action"].to_list() == ["不处理", "ventilate"]
    assert change(cases, typo, anyway=True).values["action"] == typo


@pytest.mark.parametrize("value", ["烘干", "ventilate", "熏蒸"])
def test_an_existing_or_clearly_new_outcome_is_accepted(cases, value):
    assert cases.revise("a", {"action": value}).values["action"] == value
