"""The messages of the cycle, as codes with fields. `explanation.messages` turns them into text."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from casuist.rules.model import Rule
from casuist.vocabulary.attributes import Attribute


class Caveat(Enum):
    """A weak point in what advice rests on. Plug-ins add caveats of their own as text."""

    LAST_RESORT = auto()
    UNVERIFIED_RULE = auto()
    UNVERIFIED_FACT = auto()
    SAMPLE_CASES = auto()
    SIMULATED_CASES = auto()
    OUTDATED_LEARNING = auto()


class MessageCode(Enum):
    """Identifies one message of the `note` column."""

    INPUT_ERROR = auto()
    RULE_WARNING = auto()
    FAILED_CASE = auto()
    REQUIREMENT = auto()
    PLUGIN_TEXT = auto()
    UNSEEN_VALUE = auto()
    NO_SIMILAR_CASE = auto()
    OUT_OF_RANGE = auto()
    VOTE_SHARE = auto()
    TREATED_SHARE = auto()
    RULE_INDICATES = auto()
    INTERVAL = auto()
    LOW_ACCURACY = auto()
    UNRELATED_TEXT = auto()
    NEAREST_CASE = auto()
    ALTERNATIVE = auto()
    NO_BETTER_THAN_GUESS = auto()
    RULE_DISSENTS = auto()
    ACTION_ONLY_CASES = auto()
    NO_PRECEDENT = auto()
    OVERRIDES_CASES = auto()
    RULE_YIELDS = auto()
    CONFIRMED_CASE = auto()
    SETTLED_RECORD = auto()
    CONFIRMATION_OVERRULED = auto()
    CONFIRMATION_OUTVOTED = auto()
    UNCHECKED_GUARD = auto()
    PARAMETER_ADJUSTED = auto()
    VETO = auto()
    RULE_CONFLICT = auto()
    CONFLICT_FACT = auto()
    FURTHER_CONFLICT_FACT = auto()
    UNDEFINED_FORMULA = auto()
    DEPENDS_ON_DECISION = auto()
    DEPENDS_ON_CONTESTED = auto()
    COMBINATION = auto()
    TOO_LITTLE_KNOWN = auto()
    NOTHING_RECOMMENDED = auto()
    ALL_VETOED = auto()
    TIE = auto()
    FOUND_BY_SEARCH = auto()
    LAST_RESORT = auto()


class AttributeValue(NamedTuple):
    """A message field that is shown with the labels and the unit of its attribute."""

    attribute: Attribute
    value: Any
    significant_digits: int = 6


@dataclass(frozen=True, eq=False, slots=True)
class AdviceMessage:
    """One message about some rows. Messages whose texts are equal are merged when formatted."""

    code: MessageCode
    fields: Mapping[str, Any]

    @property
    def is_warning(self) -> bool:
        return self.code in (MessageCode.RULE_WARNING, MessageCode.FAILED_CASE)

    @property
    def is_alert(self) -> bool:
        """Whether it is a warning or a requirement, which holds under every status."""
        return self.is_warning or self.code is MessageCode.REQUIREMENT

    @property
    def alert_rule(self) -> Rule | None:
        """The rule that gave this warning or requirement."""
        return self.fields.get("rule") if self.is_alert else None


def create_message(code: MessageCode, **fields: Any) -> AdviceMessage:
    return AdviceMessage(code, fields)
