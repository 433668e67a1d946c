import os
import random

import pytest

from casuist.extraction.entities import Entity, Sentence
from casuist.extraction.training import train

NAMES = {
    "PEST": ["玉米象", "米象", "谷蠹", "麦蛾", "赤拟谷盗", "锯谷盗", "螨"],
    "GRAIN": ["玉米", "小麦", "稻谷", "大豆", "花生"],
}
TEMPLATES = [
    ["仓内", "GRAIN", "中发现", "PEST", "活动"],
    ["PEST", "主要危害", "GRAIN"],
    ["今天检查了3号仓的", "GRAIN", "，情况正常"],
    ["没有异常"],
]


def sample_sentences(count, seed):
    choose = random.Random(seed).choice
    sentences = []
    for _ in range(count):
        text, entities = "", []
        for part in choose(TEMPLATES):
            word = choose(NAMES.get(part, [part]))
            if part in NAMES:
                entities.append(Entity(len(text), len(text + word), part))
            text += word
        sentences.append(Sentence(text, tuple(entities)))
    return sentences


@pytest.fixture(scope="session")
def corpus():
    """Synthetic sentences."""
    return sample_sentences(60, seed=1)


@pytest.fixture
def corpus_file(corpus, tmp_path):
    lines = []
    for text, entities in corpus:
        tags = ["O"] * len(text)
        for start, end, name in entities:
            tags[start:end] = [f"B-{name}"] + [f"I-{name}"] * (end - start - 1)
        lines += [*map(" ".join, zip(text, tags, strict=True)), ""]
    path = tmp_path / "corpus.bio"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def torch():
    return __import__("torch") if os.environ.get("CI") else pytest.importorskip("torch")


@pytest.fixture(scope="session")
def crf(corpus):
    return train(corpus, epochs=10)


@pytest.fixture(scope="session")
def flat(corpus, torch):
    return train(corpus, "flat", epochs=20)


@pytest.fixture(params=["crf", "flat"])
def model(request):
    return request.getfixturevalue(request.param)
