"""The data that all consultations on one knowledge base share."""

from casuist.consultation.answer_simulation import (
    AnswerSimulator,
)
from casuist.consultation.evidence import CaseEvidence
from casuist.consultation.missing_inputs import (
    find_optional_inputs,
)
from casuist.consultation.record_questions import RecordQuestions
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.storage.caching import cached_property

_MIN_BASIC_SHARE = 0.5


class ConsultationContext:
    """The data shared by all consultations on one knowledge base."""

    def __init__(self, knowledge: KnowledgeBase) -> None:
        self.knowledge = knowledge
        self.simulator = AnswerSimulator(knowledge)
        self.optional_inputs = find_optional_inputs(knowledge.rule_set)
        self.record_questions = RecordQuestions(knowledge)

    @cached_property
    def evidence(self) -> dict[str, CaseEvidence]:
        by_decision = {
            n: CaseEvidence(p) for n, p in self.knowledge.retrievers.items() if p.has_cases
        }
        return {name: evidence for name, evidence in by_decision.items() if evidence.likelihoods}

    @cached_property
    def basic_names(self) -> frozenset[str]:
        """The compared attributes that most cases record, and that cost no more than usual."""
        return frozenset(
            name
            for evidence in self.evidence.values()
            for name, likelihood in evidence.likelihoods.items()
            if likelihood.known[evidence.classes].mean() >= _MIN_BASIC_SHARE
            and likelihood.attribute.cost <= 1
        )
