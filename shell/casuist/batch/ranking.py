"""The keys by which a plan ranks rows, and their values from before any row was settled."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from casuist.batch.batches import Batch, decide_batches
from casuist.batch.summary import find_work
from casuist.case_base.inventory import TREATED_SHARE
from casuist.rules.interpreter.derivation import Derivation
from casuist.rules.model import Expression
from casuist.vocabulary.columns import Column, Floats, IndexArray, create_mask


def compute_sort_keys(batch: Batch, priority: Expression | None) -> dict[str, Floats]:
    """Return each row's `priority`, and the `status` and `confidence` that break ties."""
    result, priorities = batch.cycle_result.primary, np.full(len(batch.table), np.nan)
    if priority is not None:
        context = batch.cycle_result.context
        if result.treated_share is not None:
            share = Derivation(Column(result.treated_share))
            context = context.with_overrides({TREATED_SHARE.name: share})
        priorities = context.evaluate_expression(priority).data
    status = batch.cycle_result.gather_lead(lambda lead: lead.status).astype(np.float64)
    return {"priority": priorities, "status": status, "confidence": result.confidence}


def restore_sort_keys(
    entries: pl.DataFrame,
    batches: Sequence[Batch],
    settling_cases: IndexArray,
    priority: Expression | None,
) -> pl.DataFrame:
    """Return `entries` with the sort keys that they had without `settling_cases`.

    Those cases make their own rows firm and vote on others, which would reorder ties. `batches`
    hold the rows of `entries`. Only a `settled` row takes its earlier priority.
    """
    knowledge, answers = batches[0].knowledge, batches[0].answers
    assert answers is not None
    kept = ~create_mask(len(knowledge.cases), settling_cases)
    knowledge, answers = replace(knowledge, cases=knowledge.cases.take(kept)), answers.drop_cases()
    unsettled = (replace(batch, knowledge=knowledge, answers=answers) for batch in batches)
    earlier = pl.concat(
        pl.DataFrame(
            compute_sort_keys(batch, priority) | {"has_work": find_work(batch)}, nan_to_null=True
        )
        for batch, _frame in decide_batches(unsettled, labels=False)
    )
    has_work = pl.lit(earlier["has_work"])
    return entries.with_columns(
        pl.when(has_work & pl.col("settled") & earlier["priority"].is_not_null())
        .then(earlier["priority"])
        .otherwise("priority")
        .alias("priority"),
        *(pl.when(has_work).then(earlier[key]).otherwise(key) for key in ("status", "confidence")),
    )
