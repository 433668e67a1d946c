"""Results have a short `repr`, and advice has a notebook display."""

from html.parser import HTMLParser

import pytest

import casuist

MARKUP = "<img src=x onerror=alert(1)>"
VOCABULARY = f"""
attributes:
  heat: {{type: number, label: "{MARKUP}"}}
decisions:
  action: {{values: {{run: "{MARKUP}", stop: }}}}
"""
RULES = f'rule hot "{MARKUP}"\n  when heat > 1\n  then forbid stop and warn "{MARKUP} now"\n'
CASES = f"case_id,heat,action,case_note\n{MARKUP},10,run,{MARKUP}\nb,90,stop,\n"


class HtmlContent(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def domain(make_domain):
    return make_domain(VOCABULARY, RULES, CASES)


def test_notebook_display_explains_and_escapes(domain):
    content = HtmlContent(domain.ask({"heat": 12})._repr_html_())
    assert content.tags <= {"div", "p", "b", "br", "span", "ul", "li", "table", "tr", "th", "td"}
    for expected in (f"action: {MARKUP}", f"{MARKUP} now", "Nearest cases"):
        assert expected in content.text


def test_results_have_a_one_line_repr(domain, tmp_path):
    answers = {"heat": 12}
    advice, consultation = domain.ask(answers), domain.consult(answers)
    assert repr(advice).startswith(
        f"<Advice decision='run', status='{advice.status}', basis='case'"
    )
    consultation.finish()
    results = [
        advice,
        advice.explanation,
        advice.explanation.matches[0],
        casuist.ask_why_not(domain, answers, "stop"),
        casuist.check("test", tmp_path),
        casuist.run_tests("test", tmp_path),
        domain.plan([answers], "rows=1"),
        next(domain.batches([answers])),
        domain.cases.get("b"),
        domain.consult().question("heat"),
        domain.consultations()[0],
    ]
    for result in results:
        assert repr(result).startswith(f"<{type(result).__name__} ")
        assert len(repr(result)) < 160
