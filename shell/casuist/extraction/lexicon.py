"""The words that a model receives as features, each with a kind such as "name PET"."""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from casuist.extraction.characters import normalize_name
from casuist.extraction.dictionary import Dictionary
from casuist.extraction.discovery import discover
from casuist.extraction.entities import Sentence

_FOLDS = 10
_MAX_COVERAGE = 0.25
_MAX_NAME_LENGTH = 30


class Entry(NamedTuple):
    word: str
    kind: str


class Passage(NamedTuple):
    """A model's input: normalized text, and every lexicon word in it."""

    text: str
    words: list[tuple[int, int, Entry]]


class Lexicon:
    def __init__(self, kinds: Mapping[str, str]) -> None:
        self.kinds = dict(kinds)
        self._words = Dictionary({word: Entry(word, kind) for word, kind in kinds.items()})

    def match_words(self, text: str) -> Passage:
        return Passage(text, self._words.find_all(text))


def build_lexicon(
    corpus: Sequence[Sentence], given: Mapping[str, str], *, discover_words: bool
) -> tuple[Lexicon, list[Passage]]:
    """Return a lexicon of the corpus and the `given` words, and the training passages.

    If every training entity were in the lexicon, the model would rely on it alone and miss new
    names. Each sentence is therefore matched only against the names of the other folds.
    """
    discovered = discover(sentence.text for sentence in corpus) if discover_words else []
    words = {word.text: "word" for word in discovered}
    words |= {normalize_name(word): f"given {kind}".strip() for word, kind in given.items()}
    names = Dictionary((name, normalize_name(name)) for name, _ in _list_mentions(corpus))
    folds = [corpus[fold::_FOLDS] for fold in range(_FOLDS)]
    named = [Counter(_list_mentions(fold)) for fold in folds]
    seen = [
        Counter(name for item in fold for *_, name in names.find_all(item.text)) for fold in folds
    ]
    all_named, all_seen = sum(named, Counter()), sum(seen, Counter())
    lexicon = Lexicon(words | _assign_kinds(all_named, all_seen))
    others = [_assign_kinds(all_named - a, all_seen - b) for a, b in zip(named, seen, strict=True)]
    pairs = zip(named, others, strict=True)
    rare = [name for fold, rest in pairs for name, _ in fold if name not in rest]
    hidden = _find_leaked_words(rare, set(map(normalize_name, given)))
    visible = {word: kind for word, kind in words.items() if word not in hidden}
    others = [visible | kinds for kinds in others]
    return lexicon, [
        _restrict_words(lexicon.match_words(sentence.text), others[index % _FOLDS])
        for index, sentence in enumerate(corpus)
    ]


def _list_mentions(corpus: Sequence[Sentence]) -> list[tuple[str, str]]:
    return [
        (normalize_name(sentence.text[start:end]), name)
        for sentence in corpus
        for start, end, name in sentence.entities
        if end - start <= _MAX_NAME_LENGTH
    ]


def _assign_kinds(named: Counter[tuple[str, str]], seen: Counter[str]) -> dict[str, str]:
    """Return each name's most frequent type, and whether most of its occurrences are entities."""
    return {
        name: f"{'name' if 2 * count >= seen[name] else 'sometimes'} {kind}"
        for (name, kind), count in reversed(named.most_common())
    }


def _find_leaked_words(rare_names: Sequence[str], given: set[str]) -> set[str]:
    """Return `given` words to hide in training, if they cover suspiciously many rare names."""
    listed = [name for name in rare_names if name in given]
    listed.sort(key=lambda name: zlib.crc32(name.encode()))
    return set(listed[int(_MAX_COVERAGE * len(rare_names)) :])


def _restrict_words(passage: Passage, kinds: Mapping[str, str]) -> Passage:
    words = [(a, b, Entry(word, kinds[word])) for a, b, (word, _) in passage.words if word in kinds]
    return Passage(passage.text, words)


def batch_by_length(passages: Sequence[Passage], characters: int) -> Iterator[list[int]]:
    """Yield batches of indices of passages of similar length, up to `characters` in each."""
    batch: list[int] = []
    for index in sorted(range(len(passages)), key=lambda index: len(passages[index].text)):
        if batch and (len(batch) + 1) * len(passages[index].text) > characters:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
