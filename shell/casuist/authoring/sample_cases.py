"""Restores a domain's retired sample cases, for the rule tests that need them."""

from dataclasses import replace

from casuist.domain.facade import Domain
from casuist.knowledge_base.learning import learn_knowledge


def create_sample_domain(domain: Domain) -> Domain | None:
    """Return `domain` with only its retired samples as cases, or None if it has none."""
    samples = domain.cases.get_retired_samples()
    if not len(samples):
        return None
    knowledge = replace(domain.knowledge, cases=samples)
    if knowledge.is_learning_stale:
        knowledge = learn_knowledge(knowledge)
    return Domain(domain.workspace, knowledge)
