"""A searchable text index of a domain's cases."""

from __future__ import annotations

from dataclasses import dataclass, replace

import polars as pl

import casuist
from casuist import frontend
from casuist_tui.language import _

_ID, _RECORD, _STATE, _WORDS = "case_id", "\0record", "\0state", "\0words"
_MAX_COLUMNS = 6


@dataclass(frozen=True)
class CaseIndex:
    """Rows are ordered with disputed cases first and withdrawn cases last."""

    header: list[str]
    frame: pl.DataFrame

    @classmethod
    def from_domain(cls, domain: casuist.Domain) -> CaseIndex:
        disputed, vocabulary = list(domain.cases.disputes()), domain.vocabulary
        cases = domain.cases.frame()
        attributes = {**vocabulary.results, **vocabulary.attributes}
        names = [name for name in cases.columns if name not in (*vocabulary.tables, "case_mark")]
        marks = {mark: frontend.mark_word(mark) for mark in ("sample", "simulated")}
        mark = pl.col("case_mark") if "case_mark" in cases.columns else pl.lit(None, pl.String)
        frame = cases.select(
            *(_format_column(name, cases.schema[name], attributes.get(name)) for name in names),
            mark.replace_strict(marks, default=None, return_dtype=pl.String).alias(_STATE),
        )
        withdrawn = [
            {fact.name: fact.text for fact in case.facts} | {_ID: case.id, _STATE: _("withdrawn")}
            for case in domain.cases.withdrawn()
        ]
        is_disputed = pl.col(_ID).is_in(disputed)
        state = pl.when(is_disputed).then(pl.lit(_("in dispute"))).otherwise(_STATE).alias(_STATE)
        frame = pl.concat([frame, pl.DataFrame(withdrawn, schema=frame.schema)])
        frame = frame.with_columns(state).sort(is_disputed, descending=True, maintain_order=True)
        listed = [n for n in (*vocabulary.decisions, *vocabulary.attributes) if n in names]
        listed = listed[:_MAX_COLUMNS]
        header = [_("Case"), "", *(attributes[name].title for name in listed)]
        record = domain.knowledge.file.record
        key_parts = [n for n in (*record.within, *record.key) if n in names] if record else []
        key = pl.concat_str(key_parts[-2:] or pl.lit(""), separator="-", ignore_nulls=True)
        names_shown = [key]
        if frontend.current_language() != "en":  # The displayed id differs from the stored one.
            names_shown.append(pl.col(_ID).map_elements(frontend.format_case_id, pl.String))
        texts = pl.concat_str(pl.all(), *names_shown, separator="\n", ignore_nulls=True)
        words = _normalize_text(texts)
        return cls(
            header, frame.select(_ID, key.alias(_RECORD), _STATE, *listed, words.alias(_WORDS))
        )

    def __len__(self) -> int:
        return self.frame.height

    def filter_cases(self, query: str) -> CaseIndex:
        """Return the cases whose values contain every word of `query`."""
        words = pl.select(_normalize_text(pl.lit(query))).item().split()
        conditions = [pl.col(_WORDS).str.contains(word, literal=True) for word in words]
        return replace(self, frame=self.frame.filter(conditions)) if conditions else self

    def get_row(self, index: int) -> list[str]:
        """Return the cells of `header`. A case is named by its record key, or else by its id."""
        case, key, *cells, _words = self.frame.row(index)
        return [key or frontend.format_case_id(case), *(cell or "" for cell in cells)]

    def get_id(self, index: int) -> str:
        return str(self.frame[_ID][index])

    def find_index(self, case: str | None) -> int | None:
        return self.frame[_ID].index_of(case) if case else None


def _normalize_text(words: pl.Expr) -> pl.Expr:
    return words.str.normalize("NFKC").str.to_lowercase()


def _format_column(name: str, dtype: pl.DataType, attribute: casuist.Attribute | None) -> pl.Expr:
    column = pl.col(name)
    titles = {value.name: value.title for value in attribute.values} if attribute else {}
    if dtype == pl.List:
        return column.list.eval(pl.element().replace(titles)).list.join(frontend._(", "))
    if dtype.is_float():
        return column.round_sig_figs(12).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String).replace(titles) if titles else column.cast(pl.String)
