"""Extracting proposed facts from documents."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from casuist.diagnostics import create_error
from casuist.extraction.characters import normalize_name
from casuist.extraction.dictionary import Dictionary
from casuist.extraction.entities import Entity, remove_overlaps
from casuist.extraction.model import Tagger
from casuist.extraction.texts import read_lines
from casuist.graph.network import Graph, Triple
from casuist.i18n import _
from casuist.knowledge_base.graph_entries import Proposal, Quotation
from casuist.knowledge_base.graph_loading import compile_patterns
from casuist.vocabulary.notation import clean_text

_MAX_QUOTATION_LENGTH = 500


def extract_proposals(
    graph: Graph, documents: Iterable[Path], tagger: Tagger | None, encoding: str | None
) -> list[Proposal]:
    """Return one proposal for each fact that the patterns match, under any of its aliases."""
    if not (patterns := compile_patterns(graph.ontology)):
        message = _("no relation has patterns to find it in text")
        raise create_error(message, graph.ontology.document.locate("relations"))
    quoted: dict[Triple, set[Quotation]] = defaultdict(set)
    finder = _MentionFinder(graph, tagger or Tagger())
    for path in documents:
        lines = read_lines(path, encoding)
        for line_number, (line, names) in enumerate(
            zip(lines, finder.find_mentions(lines), strict=True), 1
        ):
            for relation, pattern in patterns:
                for head, tail, sentence in pattern.find(line, list(names)):
                    if names[head] != names[tail]:
                        quotation = Quotation(
                            sentence[:_MAX_QUOTATION_LENGTH], path.name, line_number
                        )
                        quoted[names[head], relation, names[tail]].add(quotation)
    proposals = []
    for triple, quotations in sorted(quoted.items()):
        new = {end: finder.new_types[end] for end in triple[::2] if end in finder.new_types}
        proposals.append(Proposal(triple, tuple(sorted(quotations)), new=new))
    return proposals


class _MentionFinder:
    """Finds entity mentions. Names in the graph take precedence over the tagger's."""

    def __init__(self, graph: Graph, tagger: Tagger) -> None:
        self._graph, self._tagger = graph, tagger
        owners: dict[str, set[str]] = defaultdict(set)
        for node in graph.nodes.values():
            for word in (*node.spellings, node.name.replace("_", " ")):
                owners[normalize_name(word)].add(node.name)
        self._known = Dictionary(owners)
        self._spellings: dict[str, str] = {}
        self.new_types: dict[str, str] = {}
        """The type of each name that only the tagger found."""

    def find_mentions(self, lines: Sequence[str]) -> Iterator[dict[Entity, str]]:
        """Yield each line's mentions in order, each mapped to the name of its entity."""
        for line, tags in zip(lines, self._tagger.tag_lines(lines), strict=True):
            known = [(start, end, set(ids)) for start, end, ids in self._known.find(line)]
            tagged = [
                (start, end, self._add_tagged_name(line[start:end], k)) for start, end, k in tags
            ]
            spans = remove_overlaps([*known, *tagged], len(line))
            # A name that several entities share, like one of no known type, fits no pattern.
            single = [(start, end, ids.pop() if len(ids) == 1 else "") for start, end, ids in spans]
            yield {Entity(start, end, self._get_type(name)): name for start, end, name in single}

    def _add_tagged_name(self, text: str, tag: str) -> set[str]:
        kind = self._graph.ontology.type_names.get(tag)
        if (
            kind is None
            or self._graph.find_nodes(text)
            or self._graph.ontology.type_names.get(text)
        ):
            return set()
        name = self._spellings.setdefault(normalize_name(text), clean_text(text))
        self.new_types.setdefault(name, kind.name)
        return {name}

    def _get_type(self, name: str) -> str:
        nodes = self._graph.nodes
        return nodes[name].type if name in nodes else self.new_types.get(name, "")
