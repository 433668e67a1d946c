"""Free text is compared by words and rarity, and a help desk's nearest case decides."""

import numpy as np
import polars as pl
import pytest
import yaml
from sklearn.feature_extraction.text import TfidfVectorizer

import casuist
from casuist.explanation.sections import build_sections
from casuist.retrieval.terms import extract_terms
from casuist.retrieval.text_index import TextIndex

TICKETS = {
    "The printer is offline": "Check the cable; restart the spooler",
    "The printer leaves black stripes": "Clean the drum,\nor replace it",
    "I forgot my mail password": "Reset it in the portal",
    "The mailbox is full": "Archive the old mail",
    "The laptop will not start": "Hold the power button down",
    "The VPN keeps dropping": "Switch the protocol to TCP",
}
CHINESE_TICKETS = {
    "打印机无法连接": "检查网线；重启打印服务",
    "忘记邮箱密码": "在自助门户重置密码",
    "电脑开机蓝屏": "卸载最近安装的驱动",
    "无线网络连接不上": "重新输入无线密码",
}
TOPICS = {
    "hardware": ["usb", "fan", "battery"],
    "account": ["pin", "login", "otp"],
    "network": ["vpn", "dns", "wifi"],
}
FILLERS = [f"{a}{b}{c}" for a in ("ka", "mo", "tu") for b in "bdglz" for c in ("an", "ip", "ux")]


def create_desk(directory, tickets=TICKETS, headers=("question", "solution")):
    table = pl.DataFrame({headers[0]: [*tickets], headers[1]: [*tickets.values()]})
    return casuist.create("desk", table, headers[1], workspace=directory).domain


def generate_requests(seed, row_count):
    """Return texts in which one word gives the team, among rarer words that mean nothing."""
    random = np.random.default_rng(seed)
    teams = random.choice([*TOPICS], row_count).tolist()
    texts = [
        " ".join(random.permutation([random.choice(TOPICS[team]), *random.choice(FILLERS, 8)]))
        for team in teams
    ]
    floors = random.integers(1, 9, row_count)
    return pl.DataFrame({"request": texts, "floor": floors, "team": teams})


@pytest.fixture(scope="module")
def routing_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("routing")
    casuist.create("routing", generate_requests(0, 300), "team", workspace=directory)
    return directory


def test_similarity_equals_scikit_learn_cosine():
    texts = [*TICKETS, *CHINESE_TICKETS]
    vectorizer = TfidfVectorizer(analyzer=extract_terms).fit(texts)
    queries = ["the mail printer", "打印机无法连接 VPN", texts[0].upper()]
    expected = (vectorizer.transform(queries) @ vectorizer.transform(texts).T).toarray()
    index = TextIndex(texts)
    assert np.array([index(query) for query in queries]) == pytest.approx(expected)
    assert index(queries[-1])[0] == 1


def test_the_nearest_case_decides_and_others_are_alternatives(tmp_path):
    advice = create_desk(tmp_path).ask({"question": "the printer has stripes and is offline"})
    assert (advice.decision, advice.status) == (TICKETS["The printer is offline"], "contested")
    assert advice.confidence is None
    alternatives = [note for note in advice.explanation.notes if note.startswith("alternative")]
    assert [note.partition("): ")[2] for note in alternatives] == ["Clean the drum,\nor replace it"]
    shared_words = advice.explanation.matches[0].attributes[0].shared_words
    assert shared_words[0] == "offline" and set(shared_words) == {"offline", "printer", "is", "the"}
    titles = [section.title for section in build_sections(advice.explanation)]
    assert titles == ["Notes", "Nearest cases"]


def test_only_an_identical_question_is_firm(tmp_path):
    questions = ["the mailbox is FULL!", "mailbox full", "quantum chromodynamics", None]
    advice = create_desk(tmp_path).decide(pl.DataFrame({"question": questions}))
    assert advice["status"].to_list() == ["firm", "contested", "undecided", "undecided"]
    assert advice["decision"].to_list() == ["Archive the old mail"] * 2 + [None] * 2


def test_a_chinese_help_desk_shows_shared_phrases(tmp_path):
    advice = create_desk(tmp_path, CHINESE_TICKETS, ("问题", "解决办法")).ask(
        {"问题": "邮箱的密码忘记了"}
    )
    assert advice.decision == "在自助门户重置密码"
    assert set(advice.explanation.matches[0].attributes[0].shared_words) == {"邮箱", "密码", "忘记"}


def test_a_confirmed_solution_answers_later_questions(tmp_path):
    create_desk(tmp_path).cases.retain(
        {"question": "The projector flickers", "solution": "Replace the lamp"}, author="Li"
    )
    advice = casuist.load("desk", tmp_path).ask({"question": "flickering projector"})
    assert advice.decision == "Replace the lamp"


def test_a_vetoed_solution_gives_way_to_the_next_nearest(tmp_path):
    tickets = {f"the {word} makes a noise": f"fix {n}" for n, word in enumerate(FILLERS[::4])}
    tickets |= {"the fan is loud": "oil", "the fan is loud and hot": "swap"}
    create_desk(tmp_path, tickets, ("question", "action"))
    (tmp_path / "rules/desk/desk.rules").write_text(
        "rule dry when question is known then forbid oil"
    )
    assert casuist.load("desk", tmp_path).ask({"question": "fan is loud"}).decision == "swap"


def test_learned_scores_read_text_in_any_batch(routing_directory):
    domain, requests = casuist.load("routing", routing_directory), generate_requests(1, 150)
    members = domain.knowledge.tunings["team"].learned_scores.members
    assert "text-linear" in [member.component for member in members]
    advice = domain.decide(requests.drop("team"))
    assert (advice["decision"] == requests["team"]).mean() > 0.95
    assert (advice["status"] == "firm").mean() > 0.7
    assert domain.decide(requests.drop("team")[7:9]).equals(advice[7:9])


def test_a_consultation_asks_for_the_text_and_uses_it(tmp_path):
    table = pl.DataFrame({"product": [*"aabbcc"], "question": [*TICKETS]})
    table = table.with_columns(solution=pl.Series([*TICKETS.values()]))
    consultation = casuist.create("desk", table, "solution", workspace=tmp_path).domain.consult()
    assert consultation.next_question().name == "question"
    consultation.answer("question", "my mailbox is full")
    assert consultation.leading()[0].outcome.value == "Archive the old mail"


def test_unrelated_text_is_never_firm(routing_directory):
    texts = ["the battery of the artillery regiment fired at dawn", "今天天气怎么样", "?"]
    domain = casuist.load("routing", routing_directory)
    advice = domain.decide(pl.DataFrame({"request": texts, "floor": 3}))
    assert "firm" not in advice["status"].to_list()
    assert "request differs too much from every past case" in advice["note"][0]


@pytest.mark.parametrize(
    "query",
    [
        "the pritner is offline",
        "printers offline",
        "printer 40417 is offline",
        "mailbox 40417",
        "droppign",
    ],
)
def test_typing_errors_inflections_and_numbers_are_not_unrelated(query):
    assert not TextIndex([*TICKETS]).is_unrelated(query)


def test_text_predicts_a_number(tmp_path):
    hours = {"hardware": 8.0, "account": 1.0, "network": 4.0}
    cases, queries = (
        generate_requests(seed, 200).select("request", hours=pl.col("team").replace_strict(hours))
        for seed in (0, 1)
    )
    noise = np.random.default_rng(0).normal(0, 0.1, len(cases))
    cases = cases.with_columns(pl.col("hours") + noise)
    domain = casuist.create("effort", cases, "hours", workspace=tmp_path).domain
    assert (domain.decide(queries.drop("hours"))["decision"] - queries["hours"]).abs().mean() < 0.8


def test_a_named_measure_and_format_1_keep_character_bigrams(tmp_path):
    def get_measure_kind():
        retriever = casuist.load("desk", tmp_path).knowledge.retrievers["solution"]
        return retriever.similarity.criteria[0].measure.kind

    create_desk(tmp_path)
    learned_file = tmp_path / "knowledge/desk/learned.yaml"
    content = yaml.safe_load(learned_file.read_text("utf-8"))
    learned_file.write_text(yaml.safe_dump({**content, "format": 1}))
    assert get_measure_kind() == "text"
    casuist.load("desk", tmp_path).learn()
    assert get_measure_kind() == "tfidf"
    domain_file = tmp_path / "knowledge/desk/domain.yaml"
    text = domain_file.read_text("utf-8")
    domain_file.write_text(text.replace("type: text", "type: text\n    measure: text", 1), "utf-8")
    casuist.load("desk", tmp_path).learn()
    assert get_measure_kind() == "text"
