import json
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casuist.diagnostics import CasuistError
from casuist.extraction.corpus import read_corpus
from casuist.extraction.dictionary import Dictionary
from casuist.extraction.entities import Entity, Score, Sentence, score_entities
from casuist.extraction.flat import Network
from casuist.extraction.lexicon import build_lexicon
from casuist.extraction.model import Tagger
from casuist.extraction.ngrams import KeyIndex
from casuist.extraction.storage import FILE_NAME, load_tagger, save_tagger
from casuist.extraction.training import train

LINE = "仓内小麦中发现玉米象活动"
EXPECTED = [(2, 4, "GRAIN"), (7, 10, "PEST")]


def test_a_model_learns_its_corpus(model, corpus):
    assert Tagger(model).score(corpus).overall.f1 == 1


def test_the_crf_finds_a_new_name_by_its_context(crf):
    assert Tagger(crf).tag("仓内高粱中发现书虱活动") == [(2, 4, "GRAIN"), (7, 9, "PEST")]


def test_offsets_count_the_line_as_given(model):
    lines = ["", " \t", "。", f"\u200b  \u3000{LINE}。  {LINE}"]
    moved = [(start + by, end + by, name) for by in (4, 19) for start, end, name in EXPECTED]
    assert list(Tagger(model).tag_lines(lines)) == [[], [], [], moved]


def test_no_name_is_lost_where_a_long_line_is_cut(crf):
    line = (LINE + "，") * 500  # Thirteen characters, so that cuts fall at every place in it.
    expected = [(a + by, b + by, name) for by in range(0, 6500, 13) for a, b, name in EXPECTED]
    assert Tagger(crf).tag(line) == expected


def test_a_corpus_without_sentence_breaks_is_learned_too(corpus):
    text, entities = "", []
    for sentence in corpus:
        entities += [Entity(a + len(text), b + len(text), name) for a, b, name in sentence.entities]
        text += sentence.text + "  "
    assert Tagger(train([Sentence(text, tuple(entities))], epochs=20)).tag(LINE) == EXPECTED


@pytest.mark.parametrize("method", ["crf", "flat"])
@settings(max_examples=25)
@given(st.lists(st.text(st.sampled_from([*LINE, " ", "。"]) | st.characters()), max_size=4))
def test_lines_are_tagged_alike_together_and_alone(request, method, lines):
    tagger = Tagger(request.getfixturevalue(method))
    for line, entities in zip(lines, tagger.tag_lines(lines), strict=True):
        assert entities == tagger.tag(line)
        edges = [0, *(edge for entity in entities for edge in entity[:2]), len(line)]
        assert edges == sorted(edges)
        assert all(line[a:b] == line[a:b].strip() != "" for a, b, _ in entities)


def test_the_dictionary_overrides_the_model(model):
    tagger = Tagger(model, Dictionary({"玉米象活动": "SIGN", "仓": "PLACE"}))
    assert tagger.tag(LINE) == [(0, 1, "PLACE"), (2, 4, "GRAIN"), (7, 12, "SIGN")]
    assert tagger.with_dictionary(Dictionary({"仓": "BIN"})).tag("仓") == [(0, 1, "BIN")]


def test_the_training_lexicon_excludes_names_unique_to_the_sentence():
    corpus = [Sentence(name, (Entity(0, 2, "X"),)) for name in ["米象", "米象", "谷蠹"]]
    lexicon, passages = build_lexicon(corpus, {}, discover_words=False)
    assert [len(passage.words) for passage in passages] == [1, 1, 0]
    assert set(lexicon.kinds) == {"米象", "谷蠹"}


@pytest.mark.parametrize("method", ["crf", "flat"])
def test_a_given_lexicon_resolves_otherwise_ambiguous_names(request, method):
    if method == "flat":
        request.getfixturevalue("torch")
    words = [chr(0x4E00 + 2 * n) + chr(0x4E01 + 2 * n) for n in range(90)]
    kinds = {word: "xy"[n % 2] for n, word in enumerate(words)}
    corpus = [Sentence(f"见{word}了", (Entity(1, 3, kinds[word]),)) for word in words]
    model = train(corpus[:70], method, words=kinds, epochs=15)
    assert Tagger(model).score(corpus[70:]).overall.f1 == 1


def test_the_seed_decides_the_model(model, corpus):
    first, again, other = (
        train(corpus, model.scorer.METHOD, epochs=1, seed=seed).weights for seed in (3, 3, 4)
    )
    assert all(np.array_equal(first[name], again[name]) for name in first)
    assert not np.array_equal(first["transitions"], other["transitions"])


def test_numpy_and_pytorch_give_the_same_tags(flat, corpus, torch):
    from casuist.extraction.flat_training import TorchOperations

    passages = [
        flat.lexicon.match_words(text) for text, _ in [*corpus, (LINE[::-1] + LINE * 4, ())]
    ]
    tensors = {name: torch.from_numpy(weight) for name, weight in flat.weights.items()}
    theirs = (
        Network(tensors, TorchOperations()).score_tags(flat.scorer.build_lattice(passages)).numpy()
    )
    np.testing.assert_allclose(flat.scorer.score_tags(flat.weights, passages), theirs, atol=1e-4)
    lengths = np.array([len(passage.text) for passage in passages])
    paths = flat.tags.run_viterbi(theirs, lengths, flat.weights["transitions"])
    assert flat.tags.decode_entities(paths) == flat.predict_entities(passages)


def test_a_saved_model_round_trips(model, tmp_path):
    save_tagger(model, tmp_path / "new" / "model", Dictionary({"仓": "PLACE"}))
    tagger = load_tagger(tmp_path / "new" / "model")
    assert tagger.tag(LINE) == [(0, 1, "PLACE"), *EXPECTED]
    assert all(np.array_equal(model.weights[name], w) for name, w in tagger.model.weights.items())


def test_an_interrupted_save_leaves_the_old_model(crf, tmp_path, monkeypatch):
    def raise_interrupt(*_, **__):
        raise KeyboardInterrupt

    save_tagger(crf, tmp_path)
    monkeypatch.setattr(np, "save", raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        save_tagger(crf, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [FILE_NAME]
    assert load_tagger(tmp_path).tag(LINE) == EXPECTED


def test_corruption_is_rejected_unless_it_has_no_effect(crf, tmp_path):
    save_tagger(crf, tmp_path)
    whole = (tmp_path / FILE_NAME).read_bytes()
    for place in range(0, len(whole), len(whole) // 60):
        for rest in (b"", bytes([whole[place] ^ 0x55]) + whole[place + 1 :]):
            (tmp_path / FILE_NAME).write_bytes(whole[:place] + rest)
            try:
                weights = load_tagger(tmp_path).model.weights
            except CasuistError as error:
                assert "damaged" in str(error)
            else:
                assert all(np.array_equal(crf.weights[name], weights[name]) for name in weights)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"format": 2}, "has format 2, not 1"),
        ({"types": ["PEST"]}, "damaged"),
        ({"names": {}}, "damaged"),
        ({"method": "flat"}, "damaged"),
    ],
)
def test_an_inconsistent_description_is_rejected(crf, tmp_path, change, words):
    save_tagger(crf, tmp_path)
    with zipfile.ZipFile(tmp_path / FILE_NAME) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts["description.json"] = json.dumps(json.loads(parts["description.json"]) | change)
    with zipfile.ZipFile(tmp_path / FILE_NAME, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    with pytest.raises(CasuistError, match=words):
        load_tagger(tmp_path)


def test_only_the_exact_span_and_type_is_right():
    expected = (Entity(0, 2, "x"), Entity(2, 4, "x"), Entity(4, 6, "y"))
    actual = [Entity(0, 2, "x"), Entity(2, 3, "x"), Entity(4, 6, "z"), Entity(6, 7, "x")]
    scores = score_entities([Sentence("abcdefg", expected)], [actual])
    assert scores.overall == Score(expected=3, found=4, right=1)
    assert scores.by_type == {"x": Score(2, 3, 1), "y": Score(1, 0, 0), "z": Score(0, 1, 0)}


def test_the_default_tagger_reaches_90_on_agcner(data):
    training, dev = (read_corpus(data / "grain/agcner" / name) for name in ("train.bio", "dev.bio"))
    assert Tagger(train(training)).score(dev).overall.f1 >= 0.90


@given(st.sets(st.integers(0, 2**63 - 1)), st.lists(st.integers(0, 2**63 - 1)))
def test_the_index_finds_each_known_key_and_no_other(keys, others):
    known = [-1, *sorted(keys | {n * n for n in range(300)})]
    asked = [*known, *others]
    expected = [known.index(key) if key in known else 0 for key in asked]
    assert KeyIndex(np.array(known)).find_indices(np.array(asked)).tolist() == expected


def test_a_lexicon_copied_from_the_corpus_does_not_cover_it_in_training():
    names = [chr(0x4E00 + n) * 2 for n in range(40)]
    corpus = [Sentence(name, (Entity(0, 2, "X"),)) for name in names]
    for given_names, shown in [(names, 10), (names[:6], 6)]:
        _, passages = build_lexicon(corpus, dict.fromkeys(given_names, "X"), discover_words=False)
        assert sum(len(passage.words) for passage in passages) == shown


@pytest.mark.parametrize(
    ("f1s", "kept", "unrun"),
    [([0.8, 0.9, 0.89], 0.89, []), ([0.8, 0.9, 0.8], 0.9, []), ([0.9, 0.4, 0.95], 0.9, [0.95])],
)
def test_flat_selects_the_last_good_epoch_and_stops_on_divergence(torch, f1s, kept, unrun):
    from casuist.extraction.flat_training import select_epoch

    epochs = iter(f1s)
    assert (select_epoch(epochs, float), list(epochs)) == (kept, unrun)
