import json
import subprocess
import sys
from pathlib import Path

import pytest

from casuist.extraction.storage import save_tagger


def write_file(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_each_line_gets_one_list(run, encoding):
    write_file("text.txt", "仓内发现玉米象\r\n\r\n  玉米\f玉米象\r\n\r\n", encoding)
    write_file("names.txt", "玉米 粮种\n玉米象 pest\n米象 pest\n")
    result = run("extract", "tag", "text.txt", "--dictionary", "names.txt", "--json")
    assert list(map(json.loads, result.out.splitlines())) == [
        [[4, 7, "pest"]],
        [],
        [[2, 4, "粮种"], [5, 8, "pest"]],
        [],
    ]


def test_train_tag_and_score(run, corpus_file):
    write_file("names.txt", "书虱,PSOCID\n")
    trained = run("extract", "train", corpus_file, "-o", "m", "--dictionary", "names.txt")
    assert "60 sentences" in trained.out
    write_file("text.txt", "书虱主要危害小麦\n\x1b[2J没有异常")
    shown = run("extract", "tag", "text.txt", "--model", "m").out
    assert shown.startswith("[书虱 PSOCID]主要危害[小麦 GRAIN]\n")
    assert "\x1b" not in shown
    write_file("dev.bio", "小 B-GRAIN\n麦 I-GRAIN\n\n书 B-PEST\n虱 I-PEST\n")
    scores = json.loads(run("extract", "score", "dev.bio", "--model", "m", "--json").out)
    assert (scores["f1"], scores["types"]["PEST"]["recall"]) == (0.5, 0)
    table = run("extract", "score", "dev.bio", "--model", "m", "--lang", "zh").out
    assert table.splitlines()[-1].split() == ["全部类型", "2", "2", "50.00", "50.00", "50.00"]


@pytest.mark.parametrize("name", ["words.txt", "words.csv"])
def test_discovered_words_serve_as_a_lexicon_and_are_never_overwritten(run, corpus, name):
    words = ["extract", "words", write_file("text.txt", "\n".join(text for text, _ in corpus))]
    assert "主要危害" in run(*words).out
    assert run(*words, "-o", name).status == 0
    assert run(*words, "--lexicon", name, "--json").out == "[]\n"
    assert "exists already" in run(*words, "-o", name).err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("tag corpus.bio", "--model DIR, --dictionary FILE"),
        ("tag corpus.bio --model nowhere", "there is no model here"),
        ("tag corpus.bio --model corpus.bio", "is not a model"),
        ("words missing.txt", "no such file"),
        ("words corpus.bio --encoding klingon", "no encoding klingon"),
        ("train corpus.bio -o corpus.bio", "needs a folder"),
        ("train plain.bio -o m", "no entities"),
        ("train corpus.bio -o m --method flat", 'pip install "casuist[flat]"'),
    ],
)
def test_invalid_input_is_reported(run, corpus_file, monkeypatch, arguments, words):
    monkeypatch.setitem(sys.modules, "torch", None)
    write_file("plain.bio", "好 O\n")
    result = run("extract", *arguments.split())
    assert result.status == 2
    assert words in result.err


def test_tagging_needs_neither_pytorch_nor_numba(model, tmp_path):
    save_tagger(model, tmp_path)
    text = write_file(tmp_path / "text.txt", "谷蠹主要危害小麦")
    script = (
        "import sys; sys.modules.update(torch=None, numba=None);"
        "from casuist.cli.main import main; main()"
    )
    command = [sys.executable, "-c", script, "extract", "tag", text, "--model", tmp_path, "--json"]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    assert json.loads(printed) == [[0, 2, "PEST"], [6, 8, "GRAIN"]]
