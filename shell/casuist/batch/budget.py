"""Parses the budgets and the priority formula of a plan."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from casuist.batch.money import parse_money
from casuist.batch.unit_costs import COST, UnitCosts, find_number_by_unit, list_numbers
from casuist.case_base.inventory import TREATED_SHARE
from casuist.diagnostics import CasuistError, Place, create_error
from casuist.i18n import Label, _
from casuist.identifiers import NameIndex, fold, suggest_name
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.loading import compile_formula
from casuist.rules.model import Expression
from casuist.storage.documents import read_yaml
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Facts
from casuist.vocabulary.notation import split_number
from casuist.vocabulary.reading import ValueParseError, read_value

_ROW_COUNT_NAMES = ("rows", "行数")


@dataclass(frozen=True)
class Budget:
    limit: float
    attribute: Attribute | None
    """The number that is summed. Without one, each row counts as 1."""

    is_cost: bool = False
    """Whether `attribute` is the cost that follows from the unit costs."""

    @property
    def name(self) -> str:
        return self.attribute.name if self.attribute else _ROW_COUNT_NAMES[0]

    @classmethod
    def parse(
        cls, text: str, knowledge: KnowledgeBase, unit_costs: UnitCosts | None = None
    ) -> "Budget":
        """Parse text such as `area=3000`, `rows=50`, `cost=90万元`, or an amount with a unit."""
        name, equals, amount = text.replace("＝", "=").partition("=")
        if not equals:
            name, amount = _infer_budget_name(text, knowledge, unit_costs), text
        if unit_costs and _is_cost_name(name):
            return cls._parse_cost(amount, unit_costs.attribute)
        attribute = _find_budget_attribute(name.strip(), knowledge)
        measure = attribute or Attribute(
            name=_ROW_COUNT_NAMES[0], label=Label(zh="记录数"), kind=Kind.NUMBER
        )
        try:
            # The limits are those of one row, which a total may pass.
            limit = read_value(measure, amount, check_limits=False)
        except ValueParseError as error:
            raise create_error(
                _("{label}: {text}", label=measure.title, text=error.message), hint=error.hint
            ) from None
        if not isinstance(limit, float) or limit < 0:
            raise create_error(_("the amount of a budget must be 0 or more"))
        return cls(limit, attribute)

    @classmethod
    def _parse_cost(cls, text: str, attribute: Attribute) -> "Budget":
        limit, currency = parse_money(text)
        if currency and attribute.unit and currency != attribute.unit:
            message = _("{value} cannot be converted to {unit}", value=text, unit=attribute.unit)
            raise create_error(message)
        return cls(limit, replace(attribute, unit=attribute.unit or currency), is_cost=True)


def parse_budgets(
    texts: str | Sequence[str], knowledge: KnowledgeBase, unit_costs: UnitCosts | None
) -> tuple[Budget, ...]:
    """Return the budgets that `texts` give. There is at least one, and each has its own name."""
    texts = [texts] if isinstance(texts, str) else texts
    budgets = tuple(Budget.parse(text, knowledge, unit_costs) for text in texts or [""])
    names = [budget.name for budget in budgets]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise create_error(_("the budget {name} is given twice", name=repeated))
    return budgets


def compile_priority(knowledge: KnowledgeBase, text: str | None = None) -> Expression | None:
    """Compile `text`, or else the domain's own formula; with an inventory, the treated share."""
    location = Place(Path("--priority"))
    vocabulary = knowledge.vocabulary
    if knowledge.inventory_decision:
        attributes = {TREATED_SHARE.name: TREATED_SHARE, **vocabulary.attributes}
        vocabulary = replace(vocabulary, attributes=attributes)
        if text is None and knowledge.file.plan.priority is None:
            text = TREATED_SHARE.name
    if text is None:
        if (text := knowledge.file.plan.priority) is None:
            return None
        location = read_yaml(knowledge.directories.domain_file).locate("plan", "priority")
    formula = compile_formula(text, location, vocabulary, knowledge.rule_set)
    sample_value = EvaluationContext(
        vocabulary, knowledge.rule_set, Facts(1, {})
    ).evaluate_expression(formula)
    if sample_value.levels is not None:
        hint = _("write: if CONDITION then VALUE else VALUE")
        raise create_error(_("a priority must be a number"), location, hint)
    return formula


def _is_cost_name(name: str) -> bool:
    return fold(name) in map(fold, COST.spellings)


def _infer_budget_name(text: str, knowledge: KnowledgeBase, unit_costs: UnitCosts | None) -> str:
    """Return the name of the only number that the unit in `text` can measure."""
    is_money = False
    with suppress(CasuistError):
        is_money = bool(parse_money(text).currency)
    unit = (split_number(text) or (0, ""))[1]
    attribute = find_number_by_unit(knowledge, unit) if unit else None
    if is_money and (unit_costs or not attribute):
        return COST.name
    if attribute:
        return attribute.name
    example = f"{knowledge.file.plan.size or _ROW_COUNT_NAMES[0]}=3000"
    hint = _("write it like {example}", example=example)
    raise create_error(_("a budget is a name and an amount"), hint=hint)


def _find_budget_attribute(name: str, knowledge: KnowledgeBase) -> Attribute | None:
    numbers = list_numbers(knowledge)
    names = NameIndex((term, term.spellings) for term in numbers)
    if (attribute := names.get(name)) or fold(name) in _ROW_COUNT_NAMES:
        return attribute
    if _is_cost_name(name):
        hint = _("give one for each outcome, as in --unit-cost OUTCOME=300元/亩")
        raise create_error(_("a budget of money needs unit costs"), hint=hint)
    candidates = [_ROW_COUNT_NAMES[0], *(term.name for term in numbers)]
    hint = suggest_name(name, names.spellings, candidates)
    raise create_error(_("{name} is not a number that a budget can add up", name=name), hint=hint)
