"""Extracting answers from a sentence, using a domain's labels, aliases and units.

Only unambiguous values are extracted. Other clauses are returned as `unread`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from casuist.consultation.sentence_amounts import (
    LINK,
    NUMBER,
    Amount,
    is_inside_number,
    mark_ambiguous_numbers,
    read_amount,
)
from casuist.diagnostics import create_error
from casuist.explanation.advice import Fact
from casuist.explanation.explaining import create_fact
from casuist.extraction.characters import fold_case, normalize_name, normalize_text
from casuist.extraction.dictionary import Dictionary
from casuist.extraction.relation_cues import CLAUSE_END, CONJUNCTION, NEGATION, UNCERTAINTY
from casuist.i18n import _
from casuist.vocabulary.attributes import Attribute, Kind, Term, Vocabulary

MAX_SENTENCE_LENGTH = 2000

_NAME_MASK = "\ufdd0"
_SEEN = r"发现|看到|见到?|检出|出现|发生|任何|明显|有|均|都|也|已?经?|的|了|[ :]"
_SEEN_IN_ENGLISH = r"\b(?:an?|any|the|live|signs? of|of|is|are|was|were|found|seen|present)\b"
_ONLY_DENIAL = re.compile(rf"(?:{NEGATION.pattern}|否|{_SEEN}|{_SEEN_IN_ENGLISH})*")
_DENIAL = re.compile(rf"{NEGATION.pattern}|否|(?<![\d.])0(?![\d.])")
_NOT_CURRENT = re.compile(
    r"去年|昨[天日晚]|前天|上次|上个?[月周]|以前|曾|过去|预防|防止|死|灭|消除|消失"
    r"|\b(?:last (?:year|month|week|time)|yesterday|previously|formerly|prevent|dead|gone|killed)\b"
)
_FILLER = re.compile(
    rf"{_SEEN}|{_SEEN_IN_ENGLISH}|{CONJUNCTION}|\b(?:with|in|at|we)\b|是|为|打算|准备|[\W_]"
)
_LIMIT_BEFORE_NAME = re.compile(
    r"(?:最[高低大小]|[上下]限|华氏|比|\b(?:max|min)(?:imum)?|\b(?:highest|lowest))的? ?$"
)
_CORRECTION = re.compile(r"不对|[说写打]?错了|更正|应该?[为是]|\b(?:sorry|i mean|correction)\b")
_LIST = re.compile(rf"{CONJUNCTION}")


@dataclass(frozen=True)
class Understanding:
    """The result of parsing a sentence. Show all three fields before relying on it."""

    facts: tuple[Fact, ...]
    absent: tuple[Fact, ...]
    """Negated values. They do not determine the attribute, so they are not answers."""
    unread: tuple[str, ...]
    """The clauses that were not fully parsed."""

    @property
    def answers(self) -> dict[str, Any]:
        """As `Domain.ask`, `Domain.consult` and `Consultation.fill` take them."""
        return {each.name: each.value for each in self.facts}

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


class _Mention(NamedTuple):
    start: int
    end: int
    meanings: list[tuple[Attribute, str | None]]
    """Pairs of an attribute and one of its values, or None for the attribute's own name."""


class _Statement(NamedTuple):
    attribute: Attribute
    value: Any
    clause: int
    is_absent: bool = False


class SentenceReader:
    """`others` are terms that are no answers, but inside which no shorter name may match."""

    def __init__(self, vocabulary: Vocabulary, others: Iterable[Term] = ()) -> None:
        self._attributes = vocabulary.attributes
        meanings: dict[str, list[tuple[Attribute, str | None]]] = defaultdict(list)
        for attribute in vocabulary.attributes.values():
            values = () if attribute.kind is Kind.YES_NO else attribute.values
            for term, value in [
                (attribute, None),
                *((v, v.name) for v in values if attribute.asked),
            ]:
                for word in _get_search_terms(term):
                    meanings[word].append((attribute, value))
        for term in others:
            for word in _get_search_terms(term):
                meanings.setdefault(word, [])
        self._names = Dictionary(meanings)

    def read(self, sentence: str) -> Understanding:
        if len(sentence) > MAX_SENTENCE_LENGTH:
            raise create_error(
                _("a sentence may have {count} characters", count=MAX_SENTENCE_LENGTH)
            )
        clauses = list(self._split_clauses(sentence))
        statements: list[_Statement] = []
        for clause in clauses:
            statements += clause.read(self._attributes.values())
        ambiguous = _find_ambiguous_lists(clauses) | _find_ambiguous_lists(clauses[::-1])
        ambiguous |= {
            item.clause
            for item in statements
            if item.clause + 1 < len(clauses)
            and clauses[item.clause + 1].is_correction_of(item.attribute)
        }
        kept = [item for item in statements if item.clause not in ambiguous]
        unsure = {
            name for clause in clauses if clause.is_doubtful for name in clause.mentioned_attributes
        }
        facts, absent = [], []
        for attribute in self._attributes.values():
            relevant = [item for item in kept if item.attribute is attribute]
            present = {item.value for item in relevant if not item.is_absent}
            denied = {item.value for item in relevant if item.is_absent}
            # A set answer must be complete, so one uncertain member leaves it unanswered.
            is_open = attribute.kind is Kind.SET and attribute.name in unsure
            if (
                is_open
                or present & denied
                or (len(present) > 1 and not _is_set_union(attribute, present))
            ):
                ambiguous |= {item.clause for item in relevant}
                continue
            absent += [create_fact(attribute, item) for item in sorted(denied)]
            if present:
                value = frozenset(present) if _is_set_union(attribute, present) else present.pop()
                facts.append(create_fact(attribute, value))
        unread = (c.source_text for c in clauses if c.index in ambiguous or not c.is_fully_parsed)
        return Understanding(tuple(facts), tuple(absent), tuple(unread))

    def _split_clauses(self, sentence: str) -> Iterator["_Clause"]:
        normalized = normalize_text(
            mark_ambiguous_numbers(sentence).replace(_NAME_MASK, " ").replace("\n", ";")
        )
        mentions = [_Mention(*span) for span in self._names.find(normalized.text)]
        # Mask names, so that a comma or a "no" inside one is not parsed.
        masked = fold_case(normalized.text)
        for start, end, _meanings in mentions:
            masked = masked[:start] + _NAME_MASK * (end - start) + masked[end:]
        breaks = (m for m in CLAUSE_END.finditer(masked) if not is_inside_number(masked, m.start()))
        edges = [0, *(at for separator in breaks for at in separator.span()), len(masked)]
        spans = [s for s in zip(edges[::2], edges[1::2], strict=True) if masked[slice(*s)].strip()]
        for index, (start, end) in enumerate(spans):
            in_clause = (m for m in mentions if start <= m.start < end)
            clause_mentions = [
                _Mention(m.start - start, m.end - start, m.meanings) for m in in_clause
            ]
            source_text = sentence[slice(*normalized.map_span(start, end))].strip()
            yield _Clause(index, source_text, masked[start:end], clause_mentions)


class _Clause:
    def __init__(self, index: int, source_text: str, masked: str, mentions: list[_Mention]) -> None:
        self.index, self.source_text = index, source_text
        self._text, self._mentions = masked, mentions
        self._used = bytearray(len(masked))
        self._labels = {a.name for m in mentions for a, value in m.meanings if value is None}

    @property
    def is_fully_parsed(self) -> bool:
        """Whether only filler words remain unparsed."""
        rest = "".join(" " if used else c for c, used in zip(self._text, self._used, strict=True))
        return _NAME_MASK not in rest and not _FILLER.sub("", rest)

    @property
    def is_bare_list(self) -> bool:
        return not _LIST.sub("", self._text).strip(_NAME_MASK + " ")

    @property
    def is_doubtful(self) -> bool:
        return bool(UNCERTAINTY.search(self._text))

    @property
    def has_reservation(self) -> bool:
        return any(cue.search(self._text) for cue in (NEGATION, UNCERTAINTY, _NOT_CURRENT))

    @property
    def mentioned_attributes(self) -> set[str]:
        """The attributes whose values the clause mentions."""
        return {a.name for mention in self._mentions for a, value in mention.meanings if value}

    def is_correction_of(self, attribute: Attribute) -> bool:
        """Return whether it corrects or continues the previous clause's value of `attribute`."""
        if self._mentions or any(self._used):
            return False
        text = self._text.strip()
        number = NUMBER.match(text) if attribute.kind.is_numeric else None
        amount = number and read_amount(attribute, number, "")
        return bool(_CORRECTION.match(text) or (amount and amount.end == len(text)))

    def read(self, attributes: Iterable[Attribute]) -> list[_Statement]:
        if self.is_doubtful or _NOT_CURRENT.search(self._text):
            return []
        statements = list(self._parse_amounts([a for a in attributes if a.kind.is_numeric]))
        words = "".join("#" if used else c for c, used in zip(self._text, self._used, strict=True))
        lists = self._group_mentions(words)
        for index, group in enumerate(lists):
            start, end = group[0].start, group[-1].end
            left = max(words.rfind(_NAME_MASK, 0, start), words.rfind("#", 0, start)) + 1
            right = min(
                (n for c in (_NAME_MASK, "#") if (n := words.find(c, end)) >= 0), default=None
            )
            before, after = words[left:start], words[end:right]
            # A negation applies to the names after it, or else to those before it.
            trailing = after if index == len(lists) - 1 else ""
            denials = _DENIAL.findall(before) + _DENIAL.findall(trailing)
            is_clear = all(
                _ONLY_DENIAL.fullmatch(s) for s in (before, trailing) if _DENIAL.search(s)
            )
            is_split = after.startswith(":") and _DENIAL.search(after) and not trailing
            if len(denials) > 1 or not is_clear or is_split or _DENIAL.search(words[:left]):
                continue
            for mention in group:
                statements += self._parse_mention(mention, denied=bool(denials))
            if denials:
                self._mark_parsed(left, start)
                self._mark_parsed(end, end + len(trailing))
        return statements

    def _group_mentions(self, words: str) -> list[list[_Mention]]:
        lists: list[list[_Mention]] = []
        for mention in (each for each in self._mentions if not self._used[each.start]):
            if lists and _LIST.fullmatch(words[lists[-1][-1].end : mention.start]):
                lists[-1].append(mention)
            else:
                lists.append([mention])
        return lists

    def _parse_mention(self, mention: _Mention, *, denied: bool) -> list[_Statement]:
        meanings = [(a, value) for a, value in mention.meanings if not a.kind.is_numeric]
        if len(meanings) > 1 or mention.end - mention.start == 1:
            meanings = [(a, v) for a, v in meanings if a.name in self._labels]
        if len(meanings) != 1:
            return []
        attribute, value = meanings[0]
        has_values = any(a is attribute and v for m in self._mentions for a, v in m.meanings)
        parsed: Any = value
        if attribute.kind is Kind.YES_NO:
            parsed = "no" if denied else "yes"
        elif value is None and denied and not has_values:
            nothing = attribute.value_names.get("none") or attribute.value_names.get("无")
            parsed = frozenset() if attribute.kind is Kind.SET else nothing and nothing.name
        if parsed is not None or has_values:
            self._mark_parsed(mention.start, mention.end)
        is_absent = denied and value is not None
        return [] if parsed is None else [_Statement(attribute, parsed, self.index, is_absent)]

    def _parse_amounts(self, attributes: list[Attribute]) -> Iterator[_Statement]:
        for match in NUMBER.finditer(self._text):
            if self._used[match.start()] or NEGATION.search(self._text, 0, match.start()):
                continue
            label = self._find_label(match)
            if label and _LIMIT_BEFORE_NAME.search(self._text, 0, label.start):
                continue
            named = [a for a, value in label.meanings if value is None] if label else []
            options = [a for a in named if a.kind.is_numeric] if label else attributes
            lead = self._text[label.end : match.start()] if label else ""
            amounts: list[tuple[Attribute, Amount]] = [
                (each, amount)
                for each in options
                if (amount := read_amount(each, match, lead)) and (label or amount.has_unit)
            ]
            if len(amounts) == 1 and (label or self._is_unqualified(match)):
                attribute, amount = amounts[0]
                self._mark_parsed(match.start(), amount.end)
                if label:
                    self._mark_parsed(
                        min(label.start, match.start()), max(label.end, match.start())
                    )
                yield _Statement(attribute, amount.value, self.index)

    def _find_label(self, match: re.Match[str]) -> _Mention | None:
        """Return the attribute name directly before the number, or else after, as "3 m depth"."""
        remaining = (m for m in self._mentions if not self._used[m.start])
        unused = [m for m in remaining if any(a.kind.is_numeric for a, _value in m.meanings)]
        for label in unused:
            if label.end <= match.start() and LINK.fullmatch(self._text, label.end, match.start()):
                return label
        for label in (m for m in unused if m.start >= match.end() and self._is_unqualified(match)):
            is_next = re.fullmatch(
                r" ?[^\s\d\ufdd0]* ?(?:of )?", self._text[match.end() : label.start]
            )
            if is_next and not NUMBER.search(self._text, label.end):
                return label
        return None

    def _is_unqualified(self, match: re.Match[str]) -> bool:
        """Return whether no unparsed word before the number could name it or make it a limit."""
        marked = zip(self._text[: match.start()], self._used, strict=False)
        before = "".join(c for c, used in marked if not used)
        return not (re.search(f"[<>≤≥~±—―〜{_NAME_MASK}-]", before) or _FILLER.sub("", before))

    def _mark_parsed(self, start: int, end: int) -> None:
        self._used[start:end] = b"\1" * (end - start)


def _get_search_terms(term: Term) -> list[str]:
    """Return the spellings to search for, without short codes (1, B) and negations ("none")."""
    words = {normalize_name(word) for word in (*term.spellings, term.name.replace("_", " "))}
    words |= {f"{word}s" for word in words if word.isascii() and len(word) > 2}
    codes = {w for w in words if w.isdecimal() or (w.isascii() and len(w) < 2)}
    return sorted(word for word in words - codes if not _DENIAL.fullmatch(word))


def _is_set_union(attribute: Attribute, values: set[Any]) -> bool:
    """Return whether `values` combine into one set. The empty set conflicts with any member."""
    return attribute.kind is Kind.SET and frozenset() not in values


def _find_ambiguous_lists(clauses: list[_Clause]) -> set[int]:
    """Return the indices of list clauses after a negation, whose scope is ambiguous."""
    indices, reached = set(), set[str]()
    for clause in clauses:
        if clause.is_bare_list and reached & clause.mentioned_attributes:
            indices.add(clause.index)
        else:
            reached = clause.mentioned_attributes if clause.has_reservation else set()
    return indices
