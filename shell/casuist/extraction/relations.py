"""Extracts relations between the entities in a sentence with user-written patterns."""

import re
from collections.abc import Collection, Iterator, Sequence

from casuist.extraction.characters import LETTER, fold_case, normalize_text
from casuist.extraction.entities import Entity
from casuist.extraction.relation_cues import CLAUSE_END, CONJUNCTION, NEGATION, UNCERTAINTY
from casuist.i18n import _

MAX_GAP_LENGTH = 30
MAX_GAPS = 3

# Each entity is replaced by one character, which encodes the ends that its type allows.
_NEITHER, _HEAD, _TAIL, _EITHER = _MARKS = "\ufdd0\ufdd1\ufdd2\ufdd3"
_TOKEN = re.compile(r"\{([^{}]*)\}|(\.{3,}|…+)|([()|])|( )|(.)")
_SENTENCE_END = re.compile(r"[。!?;]|\.(?!\w)")


class PatternError(ValueError):
    """An invalid pattern. The message is shown to its author."""


class Pattern:
    """Text around `{head}` and `{tail}`, with `...` for a gap and `(a|b)` for alternatives.

    Each end matches one entity of an allowed type, or a list of them.

    >>> drives = Pattern("{a}...(drives|turns) {b}", ("a", "b"), ({"motor"}, {"pump"}))
    >>> names = [Entity(0, 2, "motor"), Entity(15, 17, "pump"), Entity(22, 24, "pump")]
    >>> [(a.start, b.start) for a, b, _ in drives.find("M1 also drives P1 and P2", names)]
    [(0, 15), (0, 22)]
    >>> list(drives.find("M1 never turns P1 and P2", names))
    []
    """

    def __init__(
        self, text: str, ends: tuple[str, str], types: tuple[Collection[str], Collection[str]]
    ) -> None:
        self._types = types
        tokens = _TOKEN.findall(fold_case(normalize_text(text).text).strip())
        slots = [fold_case(normalize_text(end).text) for end in ends]
        if sorted(slot for slot, *_rest in tokens if slot) != sorted(slots):
            head, tail = (f"{{{end}}}" for end in ends)
            raise PatternError(_("a pattern has {head} and {tail} once each", head=head, tail=tail))
        self._gaps = sum(bool(gap) for _slot, gap, *_rest in tokens)
        if self._gaps > MAX_GAPS:
            raise PatternError(_("a pattern may have {count} gaps", count=MAX_GAPS))
        try:
            self._regex = re.compile(_build_regex(tokens, slots[0]))
        except re.error:
            raise PatternError(_("write a choice in a pattern as (one|other)")) from None

    def find(self, line: str, names: Sequence[Entity]) -> Iterator[tuple[Entity, Entity, str]]:
        """Yield each head and tail with their sentence, skipping negated or uncertain ones."""
        heads, tails = self._types
        marks = [_MARKS[(name.type in heads) + 2 * (name.type in tails)] for name in names]
        if not {_HEAD, _EITHER} & set(marks) or not {_TAIL, _EITHER} & set(marks):
            return
        masked, origins = _mask_names(line, names, marks)
        by_start = {name.start: name for name in names}
        for start, end in _split_sentences(masked):
            sentence = line[origins[start] : origins[end]].strip()
            position = start
            while match := self._regex.search(masked, position, end):
                sides = [
                    [by_start[origins[n]] for n in range(*match.span(side)) if masked[n] in _MARKS]
                    for side in ("head", "tail")
                ]
                if self._is_asserted(match, start, end):
                    yield from ((a, b, sentence) for a in sides[0] for b in sides[1])
                position = max(min(match.end("head"), match.end("tail")), match.start() + 1)

    def _is_asserted(self, match: re.Match[str], start: int, end: int) -> bool:
        """Return False for a question, or a negation or uncertainty cue in the gaps or clause."""
        before = CLAUSE_END.split(match.string[start : match.start()])[-1]
        after = CLAUSE_END.split(match.string[match.end() : end])[0]
        context = " ".join([before, after, *(match[f"gap{n}"] or "" for n in range(self._gaps))])
        is_question = match.string[end - 1] == "?"
        return not (is_question or NEGATION.search(context) or UNCERTAINTY.search(context))


def _build_regex(tokens: Sequence[tuple[str, ...]], head: str) -> str:
    parts, gaps = [], 0
    first = _HEAD if next(slot for slot, *_rest in tokens if slot) == head else _TAIL
    for slot, gap, operator, space, letter in tokens:
        if slot:
            group, mark = ("head", _HEAD) if slot == head else ("tail", _TAIL)
            name = f"[{mark}{_EITHER}]"
            parts.append(f" ?(?P<{group}>{name}(?:(?:{CONJUNCTION}|, ?){name})*) ?")
        elif gap:
            # A gap cannot contain another entity that could be the subject.
            parts.append(f"(?P<gap{gaps}>[^{first}{_EITHER}]{{0,{MAX_GAP_LENGTH}}}?)")
            parts.append(f"(?:(?<!{LETTER.pattern})|(?!{LETTER.pattern}))")
            gaps += 1
        else:
            parts.append(" ?" if space else operator.replace("(", "(?:") or re.escape(letter))
    return "".join(parts)


def _mask_names(line: str, names: Sequence[Entity], marks: Sequence[str]) -> tuple[str, list[int]]:
    """Return the normalized `line` with a mark for each entity, and the original offsets."""
    text, origins, position = [], list[int](), 0
    for name, mark in (*zip(names, marks, strict=True), (Entity(len(line), len(line), ""), "")):
        normalized = normalize_text(re.sub(f"[{_MARKS}]", " ", line[position : name.start]))
        text += [fold_case(normalized.text), mark]
        origins += [*(position + offset for offset in normalized.origins), name.start]
        position = name.end
    return "".join(text), origins


def _split_sentences(text: str) -> Iterator[tuple[int, int]]:
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    return zip([0, *ends], [*ends, len(text)], strict=True)
