"""Unit costs of the first decision's outcomes, from which each row's cost is computed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from casuist.batch.money import parse_money
from casuist.decision_cycle.candidates import CandidateOutcome
from casuist.decision_cycle.cycle import CycleResult
from casuist.diagnostics import CasuistError, create_error
from casuist.i18n import Label, _
from casuist.identifiers import NameIndex, fold, suggest_name
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.storage.documents import read_yaml
from casuist.vocabulary.attributes import Attribute, Kind, Value
from casuist.vocabulary.columns import Floats
from casuist.vocabulary.notation import clean_text
from casuist.vocabulary.units import comparable, convert, scale_values

COST = Attribute(
    name="cost",
    label=Label("Cost", "费用"),
    aliases=("money", "funds", "budget", "资金", "经费", "预算", "成本", "投资"),
    kind=Kind.NUMBER,
)
OTHER_OUTCOMES = "*"
_OTHER_SPELLINGS = (OTHER_OUTCOMES, "other", "others", "其他", "其它", "其余")
_ROW_SPELLINGS = ("row", "record", "each", "行", "条", "个", "记录", "小班")
_SUFFIX_FORM = re.compile(r"(?P<money>.*?\d.*?)(?:/|\bper\b|每)(?P<per>.+)")
_PREFIX_FORM = re.compile(r"每(?P<per>[^\d¥$€£]+)(?P<money>.+)")


@dataclass(frozen=True)
class UnitCost:
    amount: float
    currency: str
    per: str
    """The unit or name after the division sign, as typed."""
    quantity: Attribute | None = None
    """The number that `amount` is multiplied by, or None for a cost per row."""
    factor: float = 1.0
    """The number of `per` in one unit of `quantity`."""


@dataclass(frozen=True, eq=False)
class UnitCosts:
    by_outcome: Mapping[str, UnitCost]
    """Keyed by outcome name, or by `OTHER_OUTCOMES`."""
    no_action: tuple[str, ...]

    @property
    def attribute(self) -> Attribute:
        """The attribute that describes a row's cost. Its unit is the currency."""
        return replace(COST, unit=next(iter(self.by_outcome.values())).currency)

    @property
    def quantities(self) -> list[Attribute]:
        """The numbers that the unit costs are multiplied by, sorted by name."""
        quantities = (cost.quantity for cost in self.by_outcome.values() if cost.quantity)
        return sorted(quantities, key=lambda quantity: quantity.name)

    def find_unit_costs(self, outcome: CandidateOutcome | frozenset[str]) -> list[UnitCost] | None:
        """Return the unit costs that add up to that of `outcome`, or None if one is missing."""
        if isinstance(outcome, frozenset):
            members = outcome
        elif outcome.name in self.by_outcome or outcome.parts.isdisjoint(self.by_outcome):
            members = frozenset({outcome.name})
        else:
            members = outcome.parts
        names = sorted(members.difference(self.no_action))
        default = self.by_outcome.get(OTHER_OUTCOMES)
        unit_costs = [cost for name in names if (cost := self.by_outcome.get(name, default))]
        return unit_costs if len(unit_costs) == len(names) else None

    def compute_costs(self, cycle_result: CycleResult) -> Floats:
        """Return each row's cost, with NaN where its outcome, unit cost or quantity is unknown."""
        result = cycle_result.primary
        is_set = result.rules.decision.outcome.kind is Kind.SET
        outcomes = result.outcome if is_set else result.candidate_outcome
        costs = np.full(len(outcomes), np.nan)
        for code, outcome in enumerate(outcomes.levels or ()):
            if (unit_costs := self.find_unit_costs(outcome)) is None:
                continue
            rows = np.flatnonzero(outcomes.data == code)
            costs[rows] = 0
            for cost in unit_costs:
                quantities = np.ones(len(rows))
                if cost.quantity:
                    quantities = cycle_result.context.get_column(cost.quantity.name).data[rows]
                quantities = np.where(quantities >= 0, quantities, np.nan)
                costs[rows] += scale_values(quantities, cost.amount * cost.factor)
        return costs.round(2)


def list_work_outcomes(knowledge: KnowledgeBase) -> list[Value]:
    """Return the first decision's listed outcomes that require work."""
    name, decision = next(iter(knowledge.vocabulary.decisions.items()))
    no_action = knowledge.file.decisions[name].no_action
    return [value for value in decision.outcome.values if value.name not in no_action]


def list_numbers(knowledge: KnowledgeBase) -> list[Attribute]:
    """Return the attributes, results and derived values of type `number`."""
    vocabulary = knowledge.vocabulary
    terms = {**vocabulary.attributes, **vocabulary.results, **knowledge.rule_set.derived}
    return [term for term in terms.values() if term.kind is Kind.NUMBER]


def find_number_by_unit(knowledge: KnowledgeBase, unit: str) -> Attribute | None:
    """Return `plan.size` if it converts to `unit`, or else the only number that does."""
    matches = [
        term for term in list_numbers(knowledge) if term.unit and comparable(unit, term.unit)
    ]
    matches = [term for term in matches if term.name == knowledge.file.plan.size] or matches
    return matches[0] if len(matches) == 1 else None


def parse_unit_costs(
    knowledge: KnowledgeBase, overrides: Mapping[str, Any] | None = None
) -> UnitCosts | None:
    """Return the domain's `plan.unit_costs` updated with `overrides`, or None if both are empty."""
    declared: dict[str, UnitCost] = {}
    if texts := knowledge.file.plan.unit_costs:
        try:
            declared = _parse_entries(knowledge, texts, {})
        except CasuistError as error:
            location = read_yaml(knowledge.directories.domain_file).locate("plan", "unit_costs")
            raise CasuistError(*(replace(p, place=location) for p in error.problems)) from None
    if not declared and not overrides:
        return None
    no_action = next(iter(knowledge.file.decisions.values())).no_action
    return UnitCosts(_parse_entries(knowledge, overrides or {}, declared), no_action)


def _parse_entries(
    knowledge: KnowledgeBase, texts: Mapping[str, Any], defaults: Mapping[str, UnitCost]
) -> dict[str, UnitCost]:
    """Parse `texts`. An entry without a currency or divisor takes the one that the others share."""
    entries: dict[str, UnitCost] = {}
    for spelling, text in texts.items():
        if (name := _find_outcome_name(knowledge, spelling)) in entries:
            raise create_error(_("{key} is given twice", key=spelling))
        cleaned = clean_text(str(text))
        match = _PREFIX_FORM.fullmatch(cleaned) or _SUFFIX_FORM.fullmatch(cleaned)
        money, per = (match["money"], match["per"].strip()) if match else (cleaned, "")
        entries[name] = UnitCost(*parse_money(money), per)
    currencies = {cost.currency for cost in {**defaults, **entries}.values()} - {""}
    if len(currencies) > 1:
        names = ", ".join(sorted(currencies))
        raise create_error(_("the unit costs are in several currencies: {names}", names=names))
    currency = next(iter(currencies or {cost.currency for cost in defaults.values()}), "")
    divisors = {cost.per for cost in entries.values()} - {""} or {c.per for c in defaults.values()}
    for name, cost in entries.items():
        if not cost.per and (len(divisors) > 1 or (not divisors and knowledge.file.plan.size)):
            message = _(
                "the unit cost {value} does not say what it is per", value=f"{cost.amount:g}"
            )
            raise create_error(message, hint=_("write it like 300元/亩, 450 EUR/ha or 80元/row"))
        per = cost.per or next(iter(divisors), _ROW_SPELLINGS[0])
        entries[name] = _resolve_quantity(knowledge, replace(cost, per=per))
    return {name: replace(c, currency=currency) for name, c in {**defaults, **entries}.items()}


def _find_outcome_name(knowledge: KnowledgeBase, spelling: str) -> str:
    outcome = next(iter(knowledge.vocabulary.decisions.values())).outcome
    outcomes = list_work_outcomes(knowledge)
    if value := outcome.value_names.get(spelling):
        if value not in outcomes:
            raise create_error(_("{name} requires no work, so it has no cost", name=value.title))
        return value.name
    if fold(spelling) in (*_OTHER_SPELLINGS, *map(fold, outcome.spellings)):
        return OTHER_OUTCOMES
    titles = [*(value.title for value in outcomes), OTHER_OUTCOMES]
    hint = suggest_name(spelling, outcome.value_names.spellings, titles)
    message = _("{value} is not a value of {name}", value=spelling, name=outcome.title)
    raise create_error(message, hint=hint)


def _resolve_quantity(knowledge: KnowledgeBase, cost: UnitCost) -> UnitCost:
    if fold(cost.per) in _ROW_SPELLINGS:
        return cost
    if quantity := find_number_by_unit(knowledge, cost.per):
        return replace(cost, quantity=quantity, factor=convert(1.0, quantity.unit, cost.per))
    names = NameIndex((term, term.spellings) for term in list_numbers(knowledge))
    if quantity := names.get(cost.per):
        return replace(cost, quantity=quantity)
    message = _("cannot tell which number is measured in {unit}", unit=cost.per)
    raise create_error(message, hint=_("name the number after the slash, as in 300元/area"))
