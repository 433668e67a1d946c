import re

import pytest

from casuist.diagnostics import CasuistError
from casuist.extraction.corpus import read_corpus

BIO = "米 B-PEST\n象 I-PEST\n螨 B-PEST\n, O\n# O\n\n赤 B-害虫\n谷 I-害虫\n盗 I-害虫\n"
BIOES = "米 B-PEST\n象 E-PEST\n螨 S-PEST\n, O\n# O\n\n赤 B-害虫\n谷 I-害虫\n盗 E-害虫\n"
SENTENCES = [("米象螨,#", ((0, 2, "PEST"), (2, 3, "PEST"))), ("赤谷盗", ((0, 3, "害虫"),))]


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "corpus.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_corpus(path)

    return read


@pytest.mark.parametrize(
    "content",
    [
        BIO,
        BIOES,
        BIOES.replace("I-", "M-"),
        BIOES.replace("E-", "L-").replace("S-", "U-"),
        BIO.replace("B-", "b_").replace(" O", " o"),
        BIO.replace(" ", "\t").replace("\n", "\t\r\n").encode("gbk"),
        BIO.replace(" ", "\u3000").encode("utf-16"),
        BIO.replace(" ", "  n ").replace("\n", " \n").encode("utf-8-sig"),
        "-DOCSTART- -X- O\n\n# sample\n" + BIO.replace("\n\n", "\n \n\n").rstrip(),
        "字,标签\n" + BIO.replace(",", '","').replace(" ", ",").replace("\n\n", "\n,\n"),
        BIO.replace(" ", ","),
        BIO.replace(" ", ";"),
        re.sub(r"(\S+) (\S+)", r'"\1"\t"\2"', BIO),
        re.sub(r"(\S+) (\S+)", r'"\1","\2",', BIO),
        re.sub(r"(\S+) (\S+)", r"\t\1\t\2", BIO),
    ],
)
def test_every_way_of_saving_it_gives_the_same_sentences(read, content):
    assert read(content) == SENTENCES


@pytest.mark.parametrize("separator", [" ", "\t", ",", "\tnoun\t"])
def test_a_space_can_be_a_character(read, separator):
    rows = [("a", "B-X"), (" ", "I-X"), ("b", "I-X"), ("\u3000", "O"), ('"', "O"), (";", "O")]
    assert read("\n".join(map(separator.join, rows))) == [('a b ";', ((0, 3, "X"),))]


def test_latin_words_get_their_spaces_back(read):
    content = "发现 O\nSitophilus B-PEST\nzeamais I-PEST\n, O\n1,000 O\nadults O\n"
    assert read(content) == [("发现Sitophilus zeamais, 1,000 adults", ((2, 20, "PEST"),))]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("米 B-X\n象\n虫 Q-X\n", [(2, "needs a character and a tag"), (3, "Q-X is not")]),
        ("米 O\n象 I-X\n\n虫 B-X\n害 I-Y\n", [(2, "X entity that has no B-"), (5, "Y entity")]),
        ("米 B-X\n象 E-X\n\n虫 B-X\n害 I-X\n", [(5, "no end tag")]),
        ("米 B-X\nO\n", [(2, "needs a character")]),
        ("1 米 B-X\n2 象 I-X\n", [(0, "only numbers")]),
        ("\n\n", [(0, "no tagged sentences")]),
        ("This is prose.\nSo is this.\n", [(0, "no tagged sentences")]),
        (b"PK\x03\x04\x14\x00", [(0, "workbook")]),
    ],
)
def test_all_errors_are_reported_with_their_lines(read, content, expected):
    with pytest.raises(CasuistError) as error:
        read(content)
    for problem, (line, words) in zip(error.value.problems, expected, strict=True):
        assert problem.place.line == line
        assert words in problem.message


def test_the_public_corpus_has_its_published_counts(data):
    corpus = read_corpus(data / "grain" / "agcner" / "dev.bio")
    assert len(corpus) == 993
    assert sum(len(sentence.text) for sentence in corpus) == 66_389
    assert sum(len(sentence.entities) for sentence in corpus) == 3384
