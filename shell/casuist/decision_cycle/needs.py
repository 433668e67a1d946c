"""Replaces a missing outcome of an earlier decision by the inputs that this decision lacks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from casuist.decision_cycle.messages import MessageCode, create_message
from casuist.decision_cycle.result import DecisionResult
from casuist.rules.annotations import RowAnnotations
from casuist.rules.model import Name


def resolve_needs(results: Iterable[DecisionResult]) -> Iterator[DecisionResult]:
    """Yield `results`, which are in decision order, with `needs` that name no earlier result."""
    sources: dict[str, DecisionResult] = {}
    for original in results:
        yield (result := _replace_earlier_results(original, sources))
        for part in (result, *result.scalar_results):
            decision = part.rules.decision
            sources |= dict.fromkeys([decision.outcome.name, *decision.parameters], result)


def _replace_earlier_results(
    result: DecisionResult, sources: dict[str, DecisionResult]
) -> DecisionResult:
    justification = result.justification
    missing = justification.missing_inputs
    if not (names := [name for name in missing.keys if name in sources]):
        return result
    parts = [missing.filter_keys(lambda name: name not in sources)]
    notes = RowAnnotations.concatenate([justification.notes])
    for name in names:
        source, mask = sources[name], missing.with_key(name)
        parts.append(inputs := source.needs.filter_rows(mask))
        for prerequisite, is_missing in source.missing_prerequisites.items():
            # A prerequisite that is "no" is known, so that there is nothing to find out.
            inputs.add(
                prerequisite, mask & is_missing & ~source.context.get_column(prerequisite).known
            )
        message = create_message(
            MessageCode.UNDEFINED_FORMULA, formula=Name(name), terms=result.context.terms
        )
        notes.add(message, mask & ~inputs.get_mask())
    return replace(
        result,
        justification=replace(justification, notes=notes),
        resolved_needs=RowAnnotations.concatenate(parts),
    )
