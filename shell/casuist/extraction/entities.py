"""Entities, and precision, recall and F1 against a corpus."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar


class Entity(NamedTuple):
    """The span from `start` up to, but excluding, `end`."""

    start: int
    end: int
    type: str


class Sentence(NamedTuple):
    """A text with its entities, which are in order and do not overlap."""

    text: str
    entities: tuple[Entity, ...] = ()


SpanT = TypeVar("SpanT", bound=tuple[int, int, object])


def remove_overlaps(ranked: Iterable[SpanT], length: int) -> list[SpanT]:
    """Return the spans that no higher-ranked kept span overlaps, in order of position."""
    taken = bytearray(length)
    kept = []
    for span in ranked:
        start, end, _ = span
        if taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            kept.append(span)
    return sorted(kept, key=lambda span: span[0])


@dataclass(frozen=True, slots=True)
class Score:
    """Entity counts, where a correct entity matches in start, end and type.

    >>> score = Score(expected=4, found=2, right=2)
    >>> score.precision, score.recall, round(score.f1, 3)
    (1.0, 0.5, 0.667)
    """

    expected: int
    found: int
    right: int

    @property
    def precision(self) -> float:
        return self.right / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.expected, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.expected + self.found, 1)


@dataclass(frozen=True, slots=True)
class Scores:
    overall: Score
    by_type: dict[str, Score]
    """The most frequent type first."""


def score_entities(corpus: Iterable[Sentence], tagged: Iterable[Iterable[Entity]]) -> Scores:
    """Compare the `tagged` entities of each sentence with those in `corpus`."""
    expected, predicted, correct = Counter[str](), Counter[str](), Counter[str]()
    for sentence, entities in zip(corpus, map(set, tagged), strict=True):
        expected.update(entity.type for entity in sentence.entities)
        predicted.update(entity.type for entity in entities)
        correct.update(entity.type for entity in entities.intersection(sentence.entities))
    types = sorted(expected | predicted, key=lambda name: (-expected[name], name))
    return Scores(
        Score(expected.total(), predicted.total(), correct.total()),
        {name: Score(expected[name], predicted[name], correct[name]) for name in types},
    )
