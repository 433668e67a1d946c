"""The titles of the facts that a decision needs."""

from casuist.decision_cycle.result import DecisionResult
from casuist.i18n import _
from casuist.vocabulary.attributes import Kind
from casuist.vocabulary.columns import Mask, get_false_mask


def find_too_broad(result: DecisionResult, name: str) -> Mask:
    """Return the mask of the queries that have a value for the needed taxonomy `name`."""
    context = result.context
    attribute = context.attributes.get(name)
    if attribute is None or attribute.kind is not Kind.TAXONOMY:
        return get_false_mask(context.size)
    return context.get_column(name).known


def format_need(result: DecisionResult, name: str, is_too_broad: bool) -> str:
    """Return the title of the attribute or child table `name`."""
    context = result.context
    term = context.attributes.get(name) or context.vocabulary.tables.get(name)
    title = term.title if term else name
    return _("a more exact value of {name}", name=title) if is_too_broad else title
