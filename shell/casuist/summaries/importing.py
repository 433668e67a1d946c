"""The summary of an import of past decisions."""

from collections.abc import Iterator

from casuist.domain.facade import Domain
from casuist.explanation.layout import Span
from casuist.i18n import _, append_remark, join_phrases
from casuist.identifiers import listing
from casuist.knowledge_base.learning_triggers import describe_learning
from casuist.retention.importing import Imported
from casuist.summaries.blocks import (
    Block,
)
from casuist.summaries.evaluation import describe_held_back_rules
from casuist.summaries.learning import describe_learned, get_kind_word
from casuist.vocabulary.display import format_unit

_MAX_NAMES = 40


def describe_import(domain: Domain, result: Imported, *, extend: bool) -> Iterator[Block]:
    """Yield what was imported and left out. The caller shows `result.notices`."""
    yield from _describe_columns(domain, result, extend=extend)
    if result.without_outcome:
        yield Span(_("Rows without an outcome, left out: {count}", count=result.without_outcome))
    if result.revised:
        yield Span(_("Cases revised: {count}", count=result.revised))
    yield Span(
        _("Cases added: {added}; known already: {known}.", added=result.added, known=result.known)
    )
    if result.samples_retired:
        yield Span(_("Sample cases retired: {count}", count=result.samples_retired))
    if result.copied_to:
        message = _(
            "The bundled domain {name} is read-only, so it was copied to {directory}. The copy is "
            "used from now on, and a newer Casuist will not change its rules.",
            name=domain.name,
            directory=result.copied_to,
        )
        yield Span(message)
    if result.learned:
        yield Span(describe_learning(result.learned))
        yield from describe_learned(domain)
    yield from _describe_action_basis(domain.name, result)
    yield from describe_held_back_rules(result.held_back, domain)


def _describe_columns(domain: Domain, result: Imported, *, extend: bool) -> Iterator[Block]:
    if attributes := result.added_attributes:
        names = (
            append_remark(a.title, join_phrases([get_kind_word(a.kind), format_unit(a.unit)]))
            for a in attributes
        )
        yield Span(
            _("Attributes added to domain.yaml: {names}", names=listing(names, len(attributes)))
        )
    vocabulary = domain.vocabulary
    for name, values in result.added_values.items():
        title = (vocabulary.attributes.get(name) or vocabulary.results[name]).title
        yield Span(
            _("Values added to {name}: {values}", name=title, values=listing(values, _MAX_NAMES))
        )
    for column, reason in result.excluded_columns.items():
        yield Span(_("Column {column} was not added: {reason}.", column=column, reason=reason))
    if result.unmatched and not extend:
        names_text = listing(result.unmatched, _MAX_NAMES)
        yield Span(_("Columns not matched, and left out: {names}", names=names_text))
        yield Span(_("To add them to the domain and compare them, import again with --extend."))


def _describe_action_basis(domain_name: str, result: Imported) -> Iterator[Block]:
    if result.action_basis == "inventory":
        message = _(
            "Whether to act is decided by the share of treated records among similar ones in the "
            "inventory ({count} records). Records without a case are unlabelled, so this ranks "
            "and does not prove.",
            count=result.inventory_count,
        )
    elif result.action_basis == "rules":
        message = _(
            "The cases record only actions, so the indication rules decide whether to act. To "
            "learn that too, add the inventory that they were chosen from: casuist cases import "
            "{name} TABLE --inventory INVENTORY",
            name=domain_name,
        )
    elif result.inventory_count:
        message = _("The inventory is not used, because the cases themselves show whether to act.")
    else:
        return
    yield Span(message)
