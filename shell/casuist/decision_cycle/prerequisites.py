"""Skips a decision for the queries that lack one of its `prerequisites`."""

from collections.abc import Sequence
from dataclasses import replace

from casuist.decision_cycle.result import DecisionResult
from casuist.rules.interpreter.operations import match_codes
from casuist.vocabulary.attributes import NO, Kind
from casuist.vocabulary.columns import Mask, has_any, union_masks


def apply_prerequisites(result: DecisionResult, names: Sequence[str]) -> DecisionResult:
    """Return `result` with `missing_prerequisites`, and no justification for the skipped rows.

    A row that has an outcome, as from a confirmed case, is never skipped.
    """
    if not names:
        return result
    missing = {name: _find_missing(result, name) & ~result.decided for name in names}
    if not has_any(skipped := union_masks(result.context.size, missing.values())):
        return result
    old, kept = result.justification, ~skipped
    justification = replace(
        old,
        rules=old.rules.filter_rows(kept),
        settings=old.settings.filter_rows(kept),
        missing_inputs=old.missing_inputs.filter_rows(kept),
        caveats=old.caveats.filter_rows(kept),
        notes=old.notes.filter_rows(kept),
    )
    return replace(result, justification=justification, missing_prerequisites=missing)


def _find_missing(result: DecisionResult, name: str) -> Mask:
    """Return the mask of the queries in which the attribute `name` is unknown, or is "no"."""
    column = result.context.get_column(name)
    if result.context.attributes[name].kind is not Kind.YES_NO:
        return ~column.known
    return ~column.known | match_codes(column, [(column.levels or ()).index(NO.name)])
