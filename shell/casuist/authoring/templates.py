"""The commented files that a new domain starts with."""

import re
from collections.abc import Sequence
from itertools import chain, count

from casuist.domain_schema.domain_file import DOMAIN_FORMAT
from casuist.domain_schema.formatting import format_attribute, is_no_action_name
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.storage.yaml_text import format_comment, format_list, format_scalar
from casuist.vocabulary.attributes import Attribute, Kind, Vocabulary

_WORD = re.compile(r"[^\W\d]\w*")


def render_domain_file(
    name: str,
    origin: str,
    vocabulary: Vocabulary,
    components: Sequence[str] = (),
    key_names: Sequence[str] = (),
) -> str:
    guide = _(
        "What is known about each problem. Each attribute may have:\n"
        "  type      number, category, ordinal, yes/no, date, angle, set, taxonomy or text\n"
        "  label     its name for people, as in {{en: Height, zh: 高度}}\n"
        "  question  what a consultation asks\n"
        "  aliases   other headers that its column may have\n"
        "  open      yes: a value that is not listed is noted; no: it makes the row invalid\n"
        "  seen      the range of the past cases; a number outside it is noted\n"
        "  range     limits, as in [0, 100]; a number outside them makes the row invalid\n"
        "  weight    how much it counts in comparing cases (1 is usual, 0 leaves it out);\n"
        "            where none is given, `casuist learn` chooses"
    )
    lines = render_heading(name, origin, name)
    for column in vocabulary.id_columns:
        id_guide = _("The column that identifies each case in the tables that you import.")
        lines += [format_comment(id_guide), f"id_column: {format_scalar(column)}", ""]
    lines += [format_comment(guide), "attributes:"]
    for attribute in vocabulary.attributes.values():
        lines += format_attribute(attribute)
        if not attribute.asked:  # Inferred for display only.
            lines += ["    ask: no", "    weight: 0"]
    if key_names:
        lines += _render_record(vocabulary, key_names)
    if vocabulary.decisions:
        lines += ["", format_comment(_("What is to be decided.")), "decisions:"]
    for decision in vocabulary.decisions.values():
        lines += [*format_attribute(decision.outcome), *_render_no_action(decision.outcome)]
    if components:
        guide = _(
            "The components that `casuist learn` trains to adapt the cases; no turns them off."
        )
        names = ", ".join(map(format_scalar, components))
        lines += ["", "retrieval:", f"  {format_comment(guide)}", f"  scores: [{names}]"]
    return "\n".join(lines) + "\n"


def render_heading(name: str, origin: str, title: str) -> list[str]:
    heading = _(
        "Drafted from {origin}. Edit it freely; `casuist check {name}` finds mistakes.",
        origin=origin,
        name=name,
    )
    return [
        format_comment(heading),
        f"format: {DOMAIN_FORMAT}",
        f"title: {format_scalar(title)}",
        "",
    ]


def _select_year_name(vocabulary: Vocabulary) -> str:
    """Return an unused name for the attribute that dates a record's confirmed advice."""
    terms = (*vocabulary.attributes.values(), *vocabulary.results.values())
    used = {fold(spelling) for term in terms for spelling in term.spellings}
    names = chain(["confirmation_year"], (f"confirmation_year_{n}" for n in count(2)))
    return next(name for name in names if fold(name) not in used)


def _render_record(vocabulary: Vocabulary, key_names: Sequence[str]) -> list[str]:
    """Return the last attribute, which is the year, and the `record` section."""
    year_name = _select_year_name(vocabulary)
    return [
        f"  {year_name}:",
        "    type: number",
        "    label: {en: Year of confirmation, zh: 确认年度}",
        "    ask: no",
        "    weight: 0",
        "",
        format_comment(_("Identifies a record, and the year for which its advice is confirmed.")),
        "record:",
        f"  key: {format_list(key_names)}",
        f"  date: {year_name}",
    ]


def _render_no_action(outcome: Attribute) -> list[str]:
    if not (names := [name for name in outcome.levels if is_no_action_name(name)]):
        return []
    guide = format_comment(
        _("Outcomes that mean there is nothing to do. A budget leaves them out.")
    )
    return [f"    {guide}", f"    no_action: {format_list(names)}"]


def render_rule_file(vocabulary: Vocabulary, *, has_record: bool = False) -> str:
    """Return a commented example with the domain's names and, if `has_record`, the year."""
    outcome = next(iter(vocabulary.decisions.values())).outcome
    attribute = next(iter(vocabulary.attributes.values()))
    condition = f"{attribute.name} is known"
    if attribute.values and attribute.kind is not Kind.SET:
        condition = f"{attribute.name} = {_quote_value(attribute.levels[0])}"
    action = f"adjust {outcome.name} >= 0"
    if outcome.values:
        action = f"forbid {_quote_value(outcome.levels[0])}"
    elif outcome.kind is Kind.TEXT:
        action = f'warn "{_("What the user must be told")}"'
    guide = _(
        "Rules decide where cases are missing or disagree, and veto what a standard forbids.\n"
        "This made-up example shows their form. Lines that start with # are ignored."
    )
    example = [
        f'rule example "{_("What the rule says, in a sentence")}"',
        f'  source "{_("The standard and its clause")}" unverified',
        f"  when {condition}",
        f"  then {action}",
    ]
    year = f"\nlet {_select_year_name(vocabulary)} = year(today())\n" if has_record else ""
    return format_comment("\n".join([guide, "", *example])) + "\n" + year


def _quote_value(value: str) -> str:
    return value if _WORD.fullmatch(value) else f'"{value}"'
