"""Detects learned parameters and models that are out of date."""

from collections.abc import Iterator

from casuist.authoring.checking.findings import Finding
from casuist.diagnostics import Place, Problem
from casuist.i18n import _
from casuist.identifiers import listing
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.models.population import report_mixed_cases


def find_stale_learning(knowledge: KnowledgeBase) -> Iterator[Finding]:
    hint = _("run: casuist learn {name}", name=knowledge.directories.name)
    location = Place(knowledge.directories.learned_file)
    if knowledge.is_learning_stale:
        text = _("most cases were replaced or removed after the similarity was learned")
        yield Finding("stale", Problem(text, location, hint, "warning"))
    for model in knowledge.models:
        if model.stale or model.trained is None:
            model_location = Place(knowledge.directories.domain_file)
            problem = Problem(model.list_warnings()[0], model_location, "", "warning")
            yield Finding("stale", problem, (model.declaration.name,))
        for problem in report_mixed_cases(model.population, model.declaration.place):
            yield Finding("stale", problem, (model.declaration.name,))
    for decision in sorted(knowledge.tunings.keys() & knowledge.retrievers.keys()):
        if names := _find_changed_names(knowledge, decision):
            text = _(
                "{decision} was learned before these were added, removed or weighted: {names}",
                decision=decision,
                names=listing(names),
            )
            yield Finding("stale", Problem(text, location, hint, "note"), (decision,))


def _find_changed_names(knowledge: KnowledgeBase, decision: str) -> list[str]:
    """Return the names that differ between the learned weights and the unpinned attributes."""
    learned, fixed = knowledge.tunings[decision].weights, knowledge.fixed_parameters.weights
    if not learned:  # There were too few cases to learn any.
        return []
    unpinned = [a for a in knowledge.retrievers[decision].attributes if a.name not in fixed]
    spellings = {spelling for attribute in unpinned for spelling in attribute.spellings}
    added = [item.name for item in unpinned if learned.keys().isdisjoint(item.spellings)]
    return [*added, *(name for name in learned if name not in spellings)]
