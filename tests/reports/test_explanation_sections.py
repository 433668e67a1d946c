"""`ask` and the decision record render the sections that `build_sections` defines."""

import casuist
from casuist import frontend

VOCABULARY = """
attributes:
  heat: {type: number, measure: {kind: linear, reach: 50}}
decisions:
  action: {values: [run, stop]}
retrieval: {neighbours: 2, threshold: 0.1}
"""
RULES = """
rule hot "A hot pump must not run" critical
  source "Manual, 5.1" unverified
  when heat > 70
  then forbid run
"""
CASES = "case_id,heat,action\na,68,run\nb,90,stop\n"
CITATION = "hot: A hot pump must not run (Manual, 5.1, unverified)"


def test_ask_and_the_record_have_the_same_sections(make_domain, run, tmp_path):
    domain = make_domain(VOCABULARY, RULES, CASES, name="pumps")
    consultation = domain.consult({"heat": 75}, keep=True)
    titles = [section.title for section in frontend.build_sections(consultation.advice.explanation)]
    assert titles == ["Notes", "Rules", "Ruled out", "The vote of the cases", "Nearest cases"]

    printed = run("-w", tmp_path, "ask", "pumps", "heat=75", "--explain").out.splitlines()
    assert [line for line in printed if line in titles] == titles
    assert {f"  {CITATION}", "  run: A hot pump must not run"} <= set(printed)

    casuist.save_decision_record(domain, consultation.finish(), tmp_path / "record.md")
    record = (tmp_path / "record.md").read_text("utf-8")
    headings = [line[3:] for line in record.splitlines() if line.startswith("## ")]
    # A stored record has no vote shares.
    assert headings == ["Advice", "Answers", "Rules", "Ruled out", "Nearest cases"]
    for section in frontend.build_brief(consultation.advice):
        assert f"| {section.title} | {section.items[0][0][0].text}" in record
    assert CITATION in record
    assert "| run: A hot pump must not run (Manual, 5.1, unverified) |" in record
