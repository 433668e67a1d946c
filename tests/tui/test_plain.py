import io

import casuist


def test_it_asks_what_python_asks_and_is_used_where_there_is_no_terminal(pumps, plain):
    facts, talk, asked = {"leak": "no", "heat": "85", "noise": "loud"}, pumps.consult(), []
    while question := talk.next_question():
        asked.append(question)
        talk.answer(question.name, facts[question.name])
    result = plain(*(facts[each.name] for each in asked), options=())
    texts = [each.text for each in asked]
    assert [line for line in result.out.splitlines() if line in texts] == texts
    assert (result.status, result.err) == (0, "")
    assert not pumps.logbook.path.exists()


def test_the_end_of_input_gives_the_advice_so_far(pumps, plain):
    result = plain()
    assert result.status == 0
    assert "Action: no decision  [undecided]" in result.out


def test_help_why_back_dont_know_and_a_bad_answer(pumps, plain):
    result = plain(":help", "?", "n", ":back", "", ":answers", "loud", "900")
    assert "take back the last answer" in result.out
    assert "Manual, 4.2" in result.out
    assert result.out.count("Does it leak?") == 2
    assert "Leak unknown" in result.out
    assert "900 is above the maximum" in result.err


def test_a_number_that_is_a_values_own_code_never_picks_another(make_domain, plain):
    make_domain(
        "attributes:\n  grade: {type: ordinal, values: ['0', '1', '2']}\n"
        "decisions:\n  use: {values: [keep, drop]}",
        'rule a\n when grade is "1"\n then recommend keep',
    )
    assert "use: keep" in plain("1", domain="test").out
    assert "use: keep" in plain("b", domain="test").out


def test_sets_child_tables_and_searching(pumps, plain):
    lines = [":change signs", "1, 2", ":change readings", "1", "3.5", "acr", "1", ":answers"]
    printed = plain(*lines).out
    assert "rust, smoke" in printed
    assert "shake = 3.5 mm/s, axis = across" in printed


def test_a_correction_is_kept_only_after_its_objections(pumps, plain):
    correction = ["correct", "stop it", "", "It seized"]
    assert "warm-1 has the same facts" in plain("no", "80", "loud", *correction, "n").out
    assert len(casuist.load("pumps").cases) == 4
    assert "Kept as case" in plain("no", "80", "loud", *correction, "y").out
    assert pumps.cases.get(pumps.consultations()[0].case).reason == "It seized"


def test_in_chinese(pumps, plain):
    printed = plain("是", "为何不 继续运行", "确认", "", "", options=("--lang", "zh")).out
    assert "紧急 请关闭阀门" in printed
    assert "处置：停机  [确定]" in printed
    assert "已存为案例" in printed


def test_input_in_another_encoding_is_refused(pumps, run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("否\n".encode("gbk")), "utf-8"))
    result = run("consult", "pumps")
    assert (result.status, result.err) == (2, "error: the input is not text in utf-8\n")
