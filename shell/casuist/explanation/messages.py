"""Formats the cycle's message codes as text in the current language."""

import re
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, assert_never

from casuist.case_base.confirmed_cases import Confirmation
from casuist.decision_cycle.messages import AdviceMessage, AttributeValue, Caveat, MessageCode
from casuist.explanation.case_titles import is_generated_id, translate_case_id
from casuist.i18n import (
    _,
    append_remark,
    current_language,
    join_clauses,
    join_words,
    normalize_spaces,
    select_language,
)
from casuist.rules.formatting import format_expression
from casuist.rules.model import Expression, Name, Rule
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.display import format_source, format_value

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_CODES_WITHOUT_SOURCE = (
    MessageCode.UNCHECKED_GUARD,
    MessageCode.PARAMETER_ADJUSTED,
    MessageCode.VETO,
)


def get_rule_title(rule: Rule) -> str:
    """Return the title of `rule` in the current language, or its name if it has none."""
    return select_language(str(rule.title)) or rule.name


def format_rule_reference(rule: Rule, *, by_title: bool = False) -> str:
    """Return a rule's name, or its title if `by_title` and in Chinese, and then its source."""
    return append_remark(format_rule_name(rule, by_title), format_source(rule.source, False))


def _uses_titles(by_title: bool) -> bool:
    return by_title or current_language() == "zh"


def format_rule_name(rule: Rule, by_title: bool = False) -> str:
    if not (rule.title and _uses_titles(by_title)):
        return rule.name
    title, row = f"“{get_rule_title(rule)}”", rule.name.rpartition(".")[2]
    # The rows of a decision table share its title.
    return _("{title}, row {row}", title=title, row=row) if row.isdigit() else title


def format_alternatives(titles: Iterable[str]) -> str:
    return _(" or ").join(titles)


def format_caveat(caveat: Hashable) -> str:
    """Return the text of a `Caveat`. A plug-in's caveat is text already."""
    if not isinstance(caveat, Caveat):
        return str(caveat)
    match caveat:
        case Caveat.LAST_RESORT:
            return _("last resort")
        case Caveat.UNVERIFIED_RULE:
            return _("unverified rule")
        case Caveat.UNVERIFIED_FACT:
            return _("unverified fact")
        case Caveat.SAMPLE_CASES:
            return _("sample cases")
        case Caveat.SIMULATED_CASES:
            return _("simulated cases")
        case Caveat.OUTDATED_LEARNING:
            return _("outdated learning")
        case _:
            assert_never(caveat)


def format_with_separator(message: AdviceMessage, *, by_title: bool = False) -> str:
    """Return the text after the punctuation that separates it from the message before."""
    is_continuation = message.code is MessageCode.FURTHER_CONFLICT_FACT
    return (_(", ") if is_continuation else _("; ")) + format_message(message, by_title=by_title)


def format_sentences(messages: Iterable[AdviceMessage], *, by_title: bool = False) -> list[str]:
    """Return the distinct texts of `messages`, with the facts of a conflict joined into one."""
    sentences: list[str] = []
    for text in dict.fromkeys(format_with_separator(m, by_title=by_title) for m in messages):
        is_continuation = text.startswith(_(", "))
        sentences.append(sentences.pop() + text if is_continuation else text.removeprefix(_("; ")))
    return sentences


def format_message(message: AdviceMessage, *, by_title: bool = False) -> str:
    """Return the text of `message`. Rules go by their titles if `by_title`, and in Chinese."""
    fields = {name: _format_field(value, by_title) for name, value in message.fields.items()}
    if message.code in _CODES_WITHOUT_SOURCE:
        fields["rule"] = format_rule_name(message.fields["rule"], by_title)
    return normalize_spaces(_fill_template(message, fields, by_title))


def _fill_template(message: AdviceMessage, fields: dict[str, Any], by_title: bool) -> str:
    match message.code:
        case MessageCode.INPUT_ERROR | MessageCode.PLUGIN_TEXT:
            return str(fields["text"])
        case MessageCode.RULE_WARNING:
            values = {name: _format_field(value) for name, value in fields["values"].items()}
            return _PLACEHOLDER.sub(lambda m: values.get(m[1], m[0]), str(fields["text"]))
        case MessageCode.FAILED_CASE:
            fields["case"] = translate_case_id(fields["case"])
            text = _("similar case {case} had {outcome} and ended badly", **fields)
            note = select_language(fields["note"])
            return _("{subject}: {value}", subject=text, value=note) if note else text
        case MessageCode.REQUIREMENT:
            outcomes = format_alternatives(fields["outcomes"])
            return _("{rule} requires {outcome}", rule=fields["rule"], outcome=outcomes)
        case MessageCode.UNSEEN_VALUE:
            return _("no past case has such a {name}", **fields)
        case MessageCode.UNRELATED_TEXT:
            return _("{name} differs too much from every past case to be sure", **fields)
        case MessageCode.NEAREST_CASE:
            return _("taken from the nearest case, which is not identical: check that it fits")
        case MessageCode.ALTERNATIVE:
            return _("alternative (similarity {similarity}): {outcome}", **fields)
        case MessageCode.NO_SIMILAR_CASE:
            return _("no similar case")
        case MessageCode.OUT_OF_RANGE:
            return _("{name} is far beyond every past case", **fields)
        case MessageCode.VOTE_SHARE:
            return _("{outcome} has {share} % of the vote", **fields)
        case MessageCode.LOW_ACCURACY:
            return _(
                "the cases agree, but in tests such advice was right about "
                "{percentage} % of the time",
                **fields,
            )
        case MessageCode.NO_BETTER_THAN_GUESS:
            return _("in tests, the cases did no better than always giving the same answer")
        case MessageCode.TREATED_SHARE:
            return _(
                "{share} % of similar inventory records were treated, and action is advised from "
                "{threshold} %: the others are only unlabelled, so this ranks and does not prove",
                **fields,
            )
        case MessageCode.RULE_INDICATES:
            return _("{rule} recommends {outcome}, but few similar records were treated", **fields)
        case MessageCode.INTERVAL:
            return _("likely between {low} and {high}", **fields)
        case MessageCode.RULE_DISSENTS:
            fields["outcome"] = fields["outcome"] or _("another number")
            return _("the cases agree, but {rule} recommends {outcome}", **fields)
        case MessageCode.OVERRIDES_CASES:
            return _("{rule} takes precedence over the similar cases", **fields)
        case MessageCode.NO_PRECEDENT:
            return _(
                "the similar cases are no precedent: {rule} applies here and to none of them",
                **fields,
            )
        case MessageCode.ACTION_ONLY_CASES:
            return _(
                "similar cases had {outcome}, but the cases record only work that was done, "
                "so rules decide whether to act",
                **fields,
            )
        case MessageCode.RULE_YIELDS:
            fields["outcome"] = fields["outcome"] or _("another number")
            return _("{rule} recommends {outcome}, but a person's decision prevails", **fields)
        case MessageCode.CONFIRMED_CASE:
            return _("a person decided {outcome} for the same facts in {confirmation}", **fields)
        case MessageCode.SETTLED_RECORD:
            return _("a person settled this record as {outcome} in {confirmation}", **fields)
        case MessageCode.CONFIRMATION_OVERRULED:
            return _("a guard overruled the correction to {outcome} in {confirmation}", **fields)
        case MessageCode.CONFIRMATION_OUTVOTED:
            return _(
                "the correction to {outcome} in {confirmation} is more similar, but was outvoted",
                **fields,
            )
        case MessageCode.UNCHECKED_GUARD:
            return _("{rule} must be checked first", **fields)
        case MessageCode.PARAMETER_ADJUSTED:
            return _("{rule} changed {name} from {before} to {after}", **fields)
        case MessageCode.VETO:
            fields["outcome"] = fields["outcome"] or _("that number")
            if fields["from_cases"]:
                return _("similar cases had {outcome}, which {rule} rules out", **fields)
            return _("{rule} rules out {outcome}", **fields)
        case MessageCode.RULE_CONFLICT:
            return _("rules {first} and {second} disagree about {name}", **fields)
        case MessageCode.CONFLICT_FACT:
            return _("both apply when {facts}", facts=_format_assignment(fields))
        case MessageCode.FURTHER_CONFLICT_FACT:
            return _format_assignment(fields)
        case MessageCode.UNDEFINED_FORMULA:
            return _describe_undefined(fields["formula"], fields["terms"], by_title)
        case MessageCode.DEPENDS_ON_DECISION:
            return _("it depends on {name}, which is not firm", **fields)
        case MessageCode.DEPENDS_ON_CONTESTED:
            return _("it depends on {name}, which is contested", **fields)
        case MessageCode.COMBINATION:
            fields["parts"] = _(" + ").join(fields["parts"])
            return _("{outcome} here is {parts}", **fields)
        case MessageCode.TOO_LITTLE_KNOWN:
            return _("too little is known")
        case MessageCode.NOTHING_RECOMMENDED:
            return _("no rule recommends anything")
        case MessageCode.ALL_VETOED:
            return _("every outcome that was put forward is ruled out")
        case MessageCode.TIE:
            return _("several outcomes are level, and no rule chooses between them")
        case MessageCode.FOUND_BY_SEARCH:
            return _("no precedent or recommendation was permitted: found by search")
        case MessageCode.LAST_RESORT:
            return _("this is the last resort: nothing better is permitted")
        case _:
            assert_never(message.code)


def _format_assignment(fields: Mapping[str, Any]) -> str:
    return _("{subject} = {value}", subject=fields["name"], value=fields["value"])


def _describe_undefined(formula: Expression, terms: Mapping[str, Attribute], by_title: bool) -> str:
    titles = join_words(terms[name].title for name in sorted(formula.names & terms.keys()))
    if _uses_titles(by_title) and titles and not isinstance(formula, Name):
        return _("a formula has no value for these facts: {names}", names=titles)
    return _("{formula} has no value", formula=format_expression(formula, terms))


def _format_confirmation(confirmation: Confirmation) -> str:
    fields = {"case": confirmation.case, "date": f"{confirmation.time.astimezone():%Y-%m-%d}"}
    if confirmation.author:
        fields["date"] = _("{author}, {date}", author=confirmation.author, date=fields["date"])
    if current_language() == "zh" and is_generated_id(confirmation.case):
        remark = join_clauses([fields["date"], confirmation.reason])
        return append_remark(_("an earlier case"), remark)
    if confirmation.reason:
        return _("case {case} ({date}: {reason})", reason=confirmation.reason, **fields)
    return _("case {case} ({date})", **fields)


def _format_field(field: Any, by_title: bool = False) -> Any:
    match field:
        case AttributeValue():
            return format_value(*field)
        case Confirmation():
            return _format_confirmation(field)
        case Attribute():
            return field.title
        case Rule():
            return format_rule_reference(field, by_title=by_title)
        case list():
            return [_format_field(item, by_title) for item in field]
    return field
