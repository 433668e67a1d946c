"""Output of `casuist extract`."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

from rich.text import Text

from casuist.cli.printing import console, make_table, print_json, print_text, to_text
from casuist.extraction.discovery import Word
from casuist.extraction.entities import Entity, Score, Scores, Sentence
from casuist.extraction.model import Model
from casuist.i18n import _
from casuist.identifiers import listing

_MAX_WORDS = 100


def print_words(words: Sequence[Word], as_json: bool) -> None:
    if as_json:
        print_json([asdict(word) for word in words])
    elif not words:
        print_text(_("No new words were found. A short text may need a lower --min-count."))
    else:
        header = [_("Word"), _("Occurrences"), _("Cohesion"), _("Freedom")]
        shown = words[:_MAX_WORDS]
        rows = ((w.text, w.count, f"{w.cohesion:.1f}", f"{w.freedom:.1f}") for w in shown)
        print_text(make_table(header, rows))
        message = _(
            "Shown: {shown} of {count}. To save them all, add -o FILE.",
            shown=len(shown),
            count=len(words),
        )
        print_text(message)


def print_trained(corpus: Sequence[Sentence], model: Model, directory: Path) -> None:
    summary = _(
        "Learned from {sentences} sentences with {entities} entities: {types}",
        sentences=len(corpus),
        entities=sum(len(sentence.entities) for sentence in corpus),
        types=listing(model.tags.types, 20),
    )
    print_text(summary)
    print_text(_("Written to {file}", file=directory))


def print_spans(tagged: Iterable[list[Entity]]) -> None:
    """Print one JSON line per text line, in ASCII so that no console encoding corrupts it."""
    for entities in tagged:
        print(json.dumps(entities))


def print_tagged(lines: Sequence[str], tagged: Iterable[list[Entity]]) -> None:
    output, counts = console(), Counter[str]()
    for line, entities in zip(lines, tagged, strict=True):
        counts.update(entity.type for entity in entities)
        output.print(_highlight_entities(line, entities), soft_wrap=True)
    types = ", ".join(f"{name} {count}" for name, count in counts.most_common())
    print_text(_("Entities found: {types}", types=types or _("none")), errors=True)


def _highlight_entities(line: str, entities: list[Entity]) -> Text:
    marked, offset = Text(), 0
    for start, end, name in entities:
        marked.append(to_text(line[offset:start]))
        marked.append(to_text(f"[{line[start:end]}", "bold cyan"))
        marked.append(to_text(f" {name}]", "cyan"))
        offset = end
    return marked.append(to_text(line[offset:]))


def print_scores(scores: Scores, as_json: bool) -> None:
    if as_json:
        types = {name: _serialize_score(score) for name, score in scores.by_type.items()}
        print_json({**_serialize_score(scores.overall), "types": types})
        return
    header = [_("Entity type"), _("In the corpus"), _("Tagged"), _("Precision"), _("Recall"), "F1"]
    rows = [
        (name, s.expected, s.found, *(f"{100 * x:.2f}" for x in (s.precision, s.recall, s.f1)))
        for name, s in [*scores.by_type.items(), (_("All types"), scores.overall)]
    ]
    print_text(make_table(header, rows))


def _serialize_score(score: Score) -> dict[str, float]:
    return {"precision": score.precision, "recall": score.recall, "f1": score.f1, **asdict(score)}
