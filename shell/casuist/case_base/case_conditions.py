"""The conditions and derived values of rules, evaluated on the stored cases."""

from threading import Lock

from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.model import Rule, RuleSet
from casuist.vocabulary.attributes import Vocabulary
from casuist.vocabulary.columns import Column, Facts, Mask


class CaseConditions:
    """Evaluates each rule on the whole case base once, when it is first requested."""

    def __init__(self, vocabulary: Vocabulary, rule_set: RuleSet, facts: Facts) -> None:
        self._context = EvaluationContext(vocabulary, rule_set, facts, use_assumptions=True)
        self._masks: dict[Rule, Mask] = {}
        self._lock = Lock()

    def get_column(self, name: str) -> Column:
        """Return the stored or derived value `name` of every case."""
        with self._lock:
            column = self._context.without_assumptions().get_column(name)
            self._context.clear_caches()
            return column

    def get_possible_mask(self, rule: Rule) -> Mask:
        """Return the mask of the cases to which `rule` applies, or for which that is unknown."""
        with self._lock:
            if rule not in self._masks:
                applicability = self._context.get_applicability(rule)
                self._masks[rule] = applicability.applies | applicability.condition_unknown
                self._context.clear_caches()
            return self._masks[rule]
