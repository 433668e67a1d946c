"""Prints the nearest cases of one query."""

from rich.cells import cell_len

from casuist.cli.printing import console, make_table, print_text
from casuist.domain.single_retrieval import RetrievalResult
from casuist.i18n import _

_COLUMN_GAP = 3


def print_nearest_cases(result: RetrievalResult, *, is_filtered: bool) -> None:
    """Print a row for each case or, if that exceeds the terminal's width, a block for each."""
    if not (cases := result.cases):
        print_text(
            _("No similar case satisfies the condition.") if is_filtered else _("No similar case.")
        )
        return
    case_ids = [case.id for case in cases]
    columns = [[_("Case"), *case_ids], [_("Similarity"), *(f"{c.similarity:.2f}" for c in cases)]]
    for term in result.columns:
        texts = [fact.text if (fact := case.facts[term.name]) else "" for case in cases]
        if any(texts) and texts != case_ids:
            columns.append([term.title, *texts])
    header, *rows = zip(*columns, strict=True)
    if sum(max(map(cell_len, column)) + _COLUMN_GAP for column in columns) <= console().width:
        print_text(make_table(header, rows, left=len(header)))
        return
    for row in rows:
        title, *fields = (pair for pair in zip(header, row, strict=True) if pair[1])
        print_text(make_table(title, fields, left=2))
        print_text()
