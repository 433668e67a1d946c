"""`casuist rules suggest`: the leaves of a small decision tree, as rules with held-out figures."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from casuist.authoring.checking.dead_rules import group_rules
from casuist.authoring.induction.case_data import (
    create_case_context,
    list_recommending_rules,
    list_testable_attributes,
    select_decisions,
)
from casuist.authoring.induction.features import format_path, iter_features
from casuist.authoring.induction.rounding import find_roundest
from casuist.authoring.induction.threshold_review import review_thresholds
from casuist.authoring.induction.tree import FOLD_COUNT, Node, Targets, induce_leaves
from casuist.authoring.rule_source import (
    SourceFormatter,
    format_keyword,
    format_rule,
    format_unverified_source,
    iter_rule_names,
    join_conditions,
    quote_text,
    quote_word,
)
from casuist.case_base.ids import hash_rows
from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.domain.facade import Domain, PathLike
from casuist.i18n import _
from casuist.identifiers import listing
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.loading import compile_formula
from casuist.rules.model import Recommend, Rule
from casuist.storage.files import write_atomically
from casuist.storage.yaml_text import format_comment
from casuist.vocabulary.attributes import Attribute, Decision, Kind
from casuist.vocabulary.columns import Facts, IndexArray, Mask
from casuist.vocabulary.display import format_number, format_repr, format_value

DEFAULT_MAX_RULES = 12
MAX_RULES = 100
_MIN_CASES = 12
_HOLDOUT_PERIOD = 5
"""One distinct case in this many is held out."""


@dataclass(frozen=True)
class SuggestedRule:
    """The figures are measured on the held-out cases, which the induction never read."""

    name: str
    decision: str
    outcome: str | float
    condition: str
    covered_count: int
    coverage: float
    precision: float | None
    """The share of the covered cases that had the outcome; None for a number or for no cases."""
    mean_error: float | None
    """For a numeric decision, the mean absolute error of the covered cases."""


@dataclass(frozen=True)
class Suggestions:
    text: str
    """The content of a .rules file."""
    rules: tuple[SuggestedRule, ...]
    notices: tuple[Problem, ...]
    """What was left out, and the written thresholds that differ from the cases."""

    def __repr__(self) -> str:
        return format_repr(self, rule_count=len(self.rules), notice_count=len(self.notices))

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write `text` to `path`. An existing file is an error unless `overwrite` is set."""
        check_output_path(path := Path(path), overwrite=overwrite)
        with write_atomically(path) as temporary_path:
            temporary_path.write_text(self.text, encoding="utf-8")


def check_output_path(path: Path, *, overwrite: bool) -> None:
    if path.suffix.lower() != ".rules":
        raise create_error(_("the name of a rule file must end in .rules"), Place(path))
    if path.exists() and not overwrite:
        hint = _("choose another name, or replace the file with --force")
        raise create_error(_("this file exists already"), Place(path), hint)


def suggest_rules(
    domain: Domain, decision: str | None = None, *, max_rules: int = DEFAULT_MAX_RULES
) -> Suggestions:
    """Induce at most `max_rules` disjoint rules for `decision`, or for each decision.

    Each outcome of a set is a decision of its own, of which only the including rules are kept.
    """
    if not 2 <= max_rules <= MAX_RULES:
        raise create_error(
            _("the maximum number of rules must be from 2 to {limit}", limit=MAX_RULES)
        )
    knowledge = domain.knowledge
    context = create_case_context(knowledge)
    names = iter_rule_names(knowledge.rule_set, _("suggested"))
    parts: list[Suggestions] = []
    failures: list[Problem] = []
    for selected in select_decisions(knowledge, decision):
        try:
            inducers = (_Inducer(knowledge, context, d) for d in selected.members or [selected])
            parts += [inducer.suggest_rules(names, max_rules) for inducer in inducers]
        except CasuistError as error:
            failures += error.problems
    if not parts:
        raise CasuistError(*failures)
    notices = dict.fromkeys(notice for part in parts for notice in part.notices)
    return Suggestions(
        "\n".join(part.text for part in parts),
        tuple(rule for part in parts for rule in part.rules),
        (*notices, *(replace(failure, severity="note") for failure in failures)),
    )


class _Inducer:
    """Induces and measures the rules of one decision."""

    def __init__(
        self, knowledge: KnowledgeBase, context: EvaluationContext, decision: Decision
    ) -> None:
        self._knowledge, self._context, self._decision = knowledge, context, decision
        self._declared = knowledge.vocabulary.decisions[decision.declared_name]
        self._formatter, self._outcome = SourceFormatter(knowledge), decision.outcome
        self._column = knowledge.cases.facts.column(decision.outcome)
        self._notices: list[Problem] = []
        if self._outcome.kind in (Kind.TEXT, Kind.ANGLE, Kind.DATE):
            message = _(
                "no rules are suggested for {name}, since it is of type {kind}",
                name=self._outcome.title,
                kind=self._outcome.kind,
            )
            raise create_error(message, hint=_("only listed outcomes and numbers are supported"))
        self._targets, self._levels = self._encode_outcomes()
        self._mask = self._select_cases()
        self._attributes = self._select_attributes()
        self._training, self._folds, self._held_out = self._split_cases()

    def suggest_rules(self, names: Iterator[str], max_rules: int) -> Suggestions:
        rows = self._training
        features = [
            feature
            for attribute in self._attributes
            for feature in iter_features(
                attribute, self._context.get_column(attribute.name).take(rows), self._formatter
            )
        ]
        targets = replace(self._targets, values=self._targets.values[rows])
        leaves = induce_leaves(features, targets, self._folds, max_rules)
        leaves.sort(key=lambda leaf: (leaf.prediction, -len(leaf.rows)))
        measured = [self._measure_leaf(leaf) for leaf in leaves if leaf.path]
        # An outcome of a set needs no rule to be left out.
        rules = [
            replace(r, name=next(names)) for r in measured if r.outcome != self._decision.omission
        ]
        if not rules:
            self._add_notice(
                _(
                    "no short rule set predicts {name} better than a constant guess",
                    name=self._outcome.title,
                )
            )
        self._notices += review_thresholds(self._context, self._decision, self._mask)
        written = list_recommending_rules(self._knowledge.rules, self._outcome.name)
        if self._outcome.member_of:  # The recommendations of a set do not compete.
            written = []
        header = [*self._summarize_rules(measured, targets), *(n.message for n in self._notices)]
        if rules and written:
            header.append(_("They are marked default, so the written rules take precedence."))
        blocks = ["".join(f"{format_comment(line)}\n" for line in header)]
        blocks += [self._format_rule(rule, bool(written)) for rule in rules]
        actions = [action for rule in written if rule.default for action in rule.actions]
        outcomes = {action.outcome for action in actions if isinstance(action, Recommend)}
        if conflicting := [rule for rule in rules if outcomes - {rule.outcome}]:
            blocks.append(self._format_default_override(next(names), conflicting, written))
        return Suggestions("\n".join(blocks), tuple(rules), tuple(self._notices))

    def _add_notice(self, message: str) -> None:
        self._notices.append(Problem(message, severity="note"))

    def _encode_outcomes(self) -> tuple[Targets, list[str]]:
        """Return the targets, with -1 for an outcome that no rule can name, and their levels."""
        if self._column.levels is None:
            return Targets(self._column.data, 0), []
        present = {self._column.levels[code] for code in np.unique(self._column.data) if code >= 0}
        levels = sorted(
            v for v in present if v == self._decision.omission or self._format_outcome(v)
        )
        codes = self._column.recode(levels).data.astype(np.intp)
        return Targets(np.where(codes < len(levels), codes, -1), len(levels)), levels

    def _format_outcome(self, outcome: str | float) -> str | None:
        """Return the source text that follows `recommend`, or None if no rule can name it."""
        return self._formatter.format_assignment(self._declared.single_outcome, outcome)

    def _select_cases(self) -> Mask:
        cases = self._knowledge.cases
        mask: Mask = self._column.known & ~cases.ended_badly
        if (
            self._column.levels is not None
            and (is_unlisted := mask & (self._targets.values < 0)).any()
        ):
            count = int(is_unlisted.sum())
            self._add_notice(
                _("cases left out, as their outcome is unlisted: {count}", count=count)
            )
            mask &= ~is_unlisted
        if count := int((mask & (cases.is_sample | cases.is_simulated)).sum()):
            message = _(
                "{count} of the {total} cases are samples or simulated, so the rules for {name} "
                "and their figures do not describe real practice",
                count=count,
                total=int(mask.sum()),
                name=self._outcome.title,
            )
            self._notices.append(Problem(message, severity="warning"))
        if self._outcome.name in self._knowledge.action_only_decisions:
            self._add_notice(
                _("the cases record only actions, so these rules do not say whether to act")
            )
        return mask

    def _select_attributes(self) -> list[Attribute]:
        """Return the compared attributes, except model scores, which have seen held-out cases."""
        knowledge, name = self._knowledge, self._outcome.name
        compared = knowledge.retrievers[name].facts.columns
        scores = {output for model in knowledge.declared_models for output in model.outputs}
        attributes = [
            attribute
            for attribute in list_testable_attributes(self._context, self._decision.declared_name)
            if attribute.name in compared
            and self._context.rule_index.get_closure(frozenset([attribute.name])).isdisjoint(scores)
            and self._formatter.format_name(attribute)
        ]
        if unused := sorted(compared.keys() - {attribute.name for attribute in attributes}):
            titles = listing(self._context.attributes[name].title for name in unused)
            self._add_notice(_("texts and model scores are not used: {names}", names=titles))
        return attributes

    def _split_cases(self) -> tuple[IndexArray, IndexArray, IndexArray]:
        """Return the training rows, their folds and the held-out rows, by content and by outcome.

        Duplicates stay together, and so do the cases of one record.
        """
        rows, record = np.flatnonzero(self._mask), self._knowledge.file.record
        facts = self._context.get_facts([attribute.name for attribute in self._attributes])
        keys = hashes = hash_rows(Facts(facts.size, facts.columns))[rows]
        if record:
            has_key = np.logical_and.reduce([self._context.get_column(n).known for n in record.key])
            record_hashes = hash_rows(self._context.get_facts([*record.key, *record.within]))
            keys = np.where(has_key[rows], record_hashes[rows], hashes)
        order = np.lexsort((hashes, keys, self._targets.values[rows]))
        rows, keys = rows[order], keys[order]
        _keys, first_indices, groups = np.unique(keys, return_index=True, return_inverse=True)
        if len(first_indices) < _MIN_CASES:
            message = _(
                "rules for {name} need {minimum} distinct cases, but there are {count}",
                name=self._declared.outcome.title,
                minimum=_MIN_CASES,
                count=len(first_indices),
            )
            raise create_error(message, hint=_("import cases with casuist cases import"))
        ranks = first_indices.argsort().argsort()[groups]
        is_training = ranks % _HOLDOUT_PERIOD != _HOLDOUT_PERIOD // 2
        folds = np.unique(ranks[is_training], return_inverse=True)[1] % FOLD_COUNT
        return rows[is_training], folds, rows[~is_training]

    def _measure_leaf(self, leaf: Node) -> SuggestedRule:
        """Return the leaf as an unnamed rule, with its source text measured on held-out cases."""
        knowledge, name = self._knowledge, self._decision.declared_name
        condition = join_conditions(format_path(leaf.path))
        expression = compile_formula(
            condition, Place(Path(name), 1, 1), knowledge.vocabulary, knowledge.rule_set
        )
        rows = self._held_out[self._context.evaluate_condition(expression).is_true[self._held_out]]
        values, precision, mean_error = self._targets.values[rows], None, None
        outcome: str | float
        if self._levels:
            outcome = self._levels[int(leaf.prediction)]
            precision = float(np.mean(values == leaf.prediction)) if len(rows) else None
        else:
            outcome = self._round_mean(self._training[leaf.rows])
            mean_error = float(np.abs(values - outcome).mean()) if len(rows) else None
        coverage = len(rows) / len(self._held_out)
        return SuggestedRule(
            "", name, outcome, condition, len(rows), coverage, precision, mean_error
        )

    def _round_mean(self, rows: IndexArray) -> float:
        """Return the mean outcome of `rows`, rounded within its standard error or resolution."""
        values = self._column.data[rows]
        mean, error = float(values.mean()), float(values.std() / np.sqrt(len(rows)))
        decimal_places = self._knowledge.retrievers[self._outcome.name].decimals - 1
        error = max(error, 0.5 / 10**decimal_places)
        low, high = max(mean - error, values.min()), min(mean + error, values.max())
        return find_roundest(self._outcome, low, high).value

    def _summarize_rules(self, rules: list[SuggestedRule], targets: Targets) -> Iterator[str]:
        yield _(
            "Rules for {name}, induced from {count} cases. Nobody has verified them.",
            name=self._outcome.title,
            count=len(self._training),
        )
        if not rules:
            return
        total, values = len(self._held_out), self._targets.values[self._held_out]
        yield _("Precision and coverage are measured on {count} other cases.", count=total)
        constant = targets.predict_value(np.arange(len(self._training)))
        if self._levels:
            correct_count = sum((rule.precision or 0) * rule.covered_count for rule in rules)
            yield _(
                "Together they are right for {accuracy}; a constant guess is right for {baseline}.",
                accuracy=f"{correct_count / total:.0%}",
                baseline=f"{np.mean(values == constant):.0%}",
            )
        elif covered_count := sum(rule.covered_count for rule in rules):
            error_sum = sum((rule.mean_error or 0) * rule.covered_count for rule in rules)
            yield _(
                "Their mean error is {error}; that of a constant guess is {baseline}.",
                error=format_value(self._outcome, error_sum / covered_count, 3),
                baseline=format_value(self._outcome, float(np.abs(values - constant).mean()), 3),
            )

    def _format_default_override(
        self, name: str, rules: list[SuggestedRule], written: list[Rule]
    ) -> str:
        """Return a rule that defeats the written defaults, which would conflict with `rules`."""
        groups = group_rules(self._knowledge.rules).items()
        defaults = (n for n, group in groups if group[0].default and set(group) & set(written))
        separator = f"\n    {format_keyword('or')} "
        clauses = [
            ("overrides", ", ".join(quote_word(default) or default for default in defaults)),
            ("when", separator.join(f"({rule.condition})" for rule in rules)),
        ]
        title = quote_text(_("The suggested rules take precedence over the written default"))
        return format_rule(f"{name} {title} {format_keyword('unverified')}", clauses)

    def _format_rule(self, rule: SuggestedRule, is_default: bool) -> str:
        coverage = f"{format_number(100 * rule.coverage, 2)}%"
        if rule.precision is not None:
            source = _(
                "Induced; held-out precision {precision} ({correct}/{count}), coverage {coverage}",
                precision=f"{rule.precision:.0%}",
                correct=round(rule.precision * rule.covered_count),
                count=rule.covered_count,
                coverage=coverage,
            )
        elif rule.mean_error is not None:
            source = _(
                "Induced; held-out mean error {error} (n={count}), coverage {coverage}",
                error=format_value(self._outcome, rule.mean_error, 3),
                count=rule.covered_count,
                coverage=coverage,
            )
        else:
            source = _("Induced; it covers no held-out case, so its precision is unknown")
        assignment = self._format_outcome(rule.outcome)
        clauses = [
            ("source", format_unverified_source(source)),
            ("when", rule.condition),
            ("then", f"{format_keyword('recommend')} {assignment}"),
        ]
        mark = f" {format_keyword('default')}" if is_default else ""
        return format_rule(rule.name + mark, clauses)
