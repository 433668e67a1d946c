"""The summaries of a new domain and of learning."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from casuist.authoring.creation import Creation, DomainDraft
from casuist.authoring.rule_files import rule_count
from casuist.case_base.retriever import CaseRetriever
from casuist.domain.facade import Domain
from casuist.evaluation.wording import format_error, format_percent
from casuist.explanation.layout import Span
from casuist.i18n import _, append_remark, join_words
from casuist.identifiers import listing
from casuist.models.model import Model
from casuist.models.training import MIN_CASES, MIN_UNITS
from casuist.models.validation import COVERAGE
from casuist.summaries.blocks import (
    BLANK_LINE,
    BarChart,
    Block,
    ChartBar,
)
from casuist.vocabulary.attributes import Kind, Vocabulary
from casuist.vocabulary.display import format_unit

_MAX_CRITERIA = 5


def get_kind_word(kind: Kind) -> str:
    return {
        Kind.NUMBER: _("number"),
        Kind.ANGLE: _("angle"),
        Kind.DATE: _("date"),
        Kind.CATEGORY: _("category"),
        Kind.ORDINAL: _("ordinal"),
        Kind.YES_NO: _("yes/no"),
        Kind.TAXONOMY: _("taxonomy"),
        Kind.SET: _("set"),
        Kind.TEXT: _("text"),
    }[kind]


def describe_draft(draft: DomainDraft) -> Iterator[Block]:
    """Yield what would be inferred from the table and left out, with the warnings first."""
    inference = draft.inference
    findings = [*draft.table.notices, *inference.findings]
    yield from (finding for finding in findings if finding.severity != "note")
    yield from _describe_columns(inference.vocabulary, draft.key_names, inference.set_aside)
    yield from (finding for finding in findings if finding.severity == "note")


def describe_creation(creation: Creation) -> Iterator[Block]:
    """Yield what was inferred from the table, left out and learned."""
    domain, record = creation.domain, creation.domain.knowledge.file.record
    key_names, added_names = (record.key, [record.date]) if record else ((), [])
    yield from _describe_columns(domain.vocabulary, key_names, creation.set_aside, added_names)
    yield from creation.findings
    if domain.vocabulary.decisions:
        yield from describe_learned(domain)


def describe_new_domain(domain: Domain) -> Span:
    summary = _(
        "Made {name}. Attributes: {attributes}, cases: {cases}, rules: {rules}.",
        name=domain.name,
        attributes=len(domain.vocabulary.attributes),
        cases=len(domain.knowledge.cases),
        rules=rule_count(domain),
    )
    return Span(summary, "strong")


def _describe_columns(
    vocabulary: Vocabulary,
    key_names: Sequence[str],
    excluded: Mapping[str, str],
    added_names: Collection[str] = (),
) -> Iterator[Block]:
    """Yield the attributes and outcomes by type, then the key and the `excluded` columns."""
    skipped = {*key_names, *added_names}
    attributes = [*vocabulary.attributes.values(), *vocabulary.results.values()]
    for kind in Kind:
        of_kind = (a for a in attributes if a.kind is kind and a.name not in skipped)
        if names := join_words(append_remark(a.name, format_unit(a.unit)) for a in of_kind):
            yield Span(_("Type {kind}: {names}", kind=get_kind_word(kind), names=names))
    if key_names:
        yield Span(_("Record key, which is not compared: {names}", names=join_words(key_names)))
    for column, reason in excluded.items():
        yield Span(_("Left out {column}: {reason}", column=column, reason=reason))


def describe_learned(domain: Domain, *, suggest_evaluation: bool = True) -> Iterator[Block]:
    for model in domain.knowledge.models:
        yield from _describe_model(model)
    for name, retriever in domain.knowledge.retrievers.items():
        title = retriever.decision.outcome.title
        if (tuning := domain.knowledge.tunings.get(name)) is None:
            if domain.knowledge.file.decisions[retriever.decision.declared_name].compare != ():
                yield Span(_("{name} has no cases to learn from.", name=title))
            continue
        if retriever.voting.nearest_decides:
            message = _(
                "Most of the {cases} cases have their own {name}, so the nearest case decides, and "
                "similar ones are shown as alternatives. Accuracy cannot be measured on such "
                "cases, so only an identical case gives firm advice.",
                name=title,
                cases=len(retriever.cases),
            )
            yield Span(message)
            continue
        criteria = sorted(retriever.similarity.criteria, key=lambda criterion: -criterion.weight)
        total = sum(criterion.weight for criterion in criteria) or 1.0
        shares = [(c.attribute.title, c.weight / total) for c in criteria[:_MAX_CRITERIA]]
        learned = _(
            "Learned {name} from {cases} cases (method {method}; the nearest {k} vote).",
            name=title,
            cases=len(retriever.cases),
            method=tuning.method,
            k=retriever.voting.neighbours,
        )
        yield Span(learned)
        yield from _describe_reliability(retriever, domain.knowledge.file.retrieval.firm_accuracy)
        if bars := [ChartBar(name, w / shares[0][1], f"{w:.0%}") for name, w in shares if w]:
            yield BarChart(_("What counts most"), bars)
            yield BLANK_LINE
    retrievers = domain.knowledge.retrievers.values()
    is_measurable = not retrievers or not all(r.voting.nearest_decides for r in retrievers)
    if suggest_evaluation and is_measurable:
        yield Span(_("To see how often it is right: casuist evaluate {name}", name=domain.name))


def _describe_reliability(retriever: CaseRetriever, firm_accuracy: float) -> Iterator[Block]:
    voting, title = retriever.voting, retriever.decision.outcome.title
    if retriever.scorer:
        scores = retriever.scorer.stored
        voting, names = scores.voting, listing(member.component for member in scores.members)
        weight = format_percent(1 - scores.vote_weight)
        yield Span(
            _(
                "Learned scores ({names}) have {weight} of the weight beside the vote.",
                names=names,
                weight=weight,
            )
        )
    if voting.reliability is None or retriever.cases.is_sample.all():
        return
    if not voting.reliability.beats_guess:
        message = _(
            "On held-out cases, the advice on {name} was no better than always giving the same "
            "answer. Cases alone will never make it firm.",
            name=title,
        )
        yield Span(message, "warning")
    elif voting.calibration and voting.find_firm_confidence(firm_accuracy) > 1:
        message = _(
            "On held-out cases, no advice on {name} was right {accuracy} of the time. Cases alone "
            "will never make it firm.",
            name=title,
            accuracy=format_percent(firm_accuracy),
        )
        yield Span(message, "warning")


def _describe_model(model: Model) -> Iterator[Block]:
    declaration, trained, name = model.declaration, model.trained, model.declaration.name
    if trained is None:
        message = _(
            "Model {name} was not trained: it needs {cases} cases, in {groups} or more groups.",
            name=name,
            cases=MIN_CASES,
            groups=MIN_UNITS,
        )
        yield Span(message, "warning")
        return
    message = _(
        "Trained model {name} ({component}) on {cases} cases. It reads: {inputs}",
        name=name,
        component=declaration.entry.component,
        cases=len(trained.case_ids),
        inputs=listing(declaration.inputs[index].title for index in model.selected_inputs),
    )
    yield Span(message)
    if (metrics := trained.skill) and (target := declaration.target):
        message = _(
            "Held-out error: {error}, against the mean's {mean}. {share} are within {margin}.",
            error=format_error(target, metrics.rmse),
            mean=format_error(target, metrics.rmse_of_mean),
            share=format_percent(COVERAGE),
            margin=format_error(target, metrics.margin),
        )
        yield Span(message)
        if not metrics.beats_mean:
            yield Span(_("Model {name} is no better than the mean.", name=name), "warning")
