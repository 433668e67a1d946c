"""Expands a decision of `type: set` into one two-valued decision for each outcome."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from casuist.domain_schema.domain_file import DecisionEntry
from casuist.i18n import Label, _
from casuist.identifiers import suggest_name
from casuist.storage.documents import Key
from casuist.vocabulary.attributes import Attribute, Decision, Kind, Value

MAX_MEMBERS = 100


def add_members(decision: Decision, entry: DecisionEntry) -> Decision:
    """Return the set `decision` with a member for each outcome, which owns its parameters."""
    owners = {name: parameter.outcome for name, parameter in entry.parameters.items()}
    members = (_create_member(decision, value, owners) for value in decision.outcome.values)
    return replace(decision, members=tuple(members))


def _create_member(decision: Decision, value: Value, owners: Mapping[str, str | None]) -> Decision:
    whole = decision.outcome
    (whole_en, whole_zh), (value_en, value_zh) = (
        (term.label.en or term.label.zh or term.name, term.label.zh or term.label.en or term.name)
        for term in (whole, value)
    )
    omission = Value(name=f"not {value.name}", label=Label(f"no {value_en}", f"不含{value_zh}"))
    outcome = Attribute(
        name=f"{whole.name}.{value.name}",
        label=Label(f"{whole_en} ({value_en})", f"{whole_zh}（{value_zh}）"),
        kind=Kind.CATEGORY,
        values=(value, omission),
        member_of=whole.name,
    )
    parameters = {n: p for n, p in decision.parameters.items() if owners[n] == value.name}
    return Decision(outcome=outcome, parameters=parameters)


def find_set_errors(entry: DecisionEntry) -> Iterator[tuple[tuple[Key, ...], str, str]]:
    """Yield the keys within `entry`, the message and the hint of each misuse of `type: set`."""
    is_set = entry.type is Kind.SET
    for name, parameter in entry.parameters.items():
        keys = ("parameters", name)
        if not is_set and parameter.outcome is not None:
            yield keys, _("only a parameter of a decision of type set has an outcome"), ""
        elif is_set and parameter.outcome is None:
            message = _("parameter {name} must name the outcome that it belongs to", name=name)
            yield (
                keys,
                message,
                _("write: {text}", text=f"outcome: {next(iter(entry.values), '…')}"),
            )
        elif is_set and parameter.outcome not in entry.values:
            hint = suggest_name(parameter.outcome or "", entry.values, entry.values)
            yield (*keys, "outcome"), _("unknown outcome {name}", name=parameter.outcome), hint
    if not is_set:
        return
    if not 0 < len(entry.values) <= MAX_MEMBERS:
        message = _("a decision of type set lists 1 to {count} values", count=MAX_MEMBERS)
        yield (), message, _("list them, as in values: [low, high]")
    empty_set_hint = _("the empty set stands for no action")
    hints = {
        "open": _("list them, as in values: [low, high]"),
        "action_only_flag": empty_set_hint,
        "no_action_flag": empty_set_hint,
        "last_resort": _("write a default rule instead"),
        "proposers": "",
    }
    used: list[tuple[tuple[Key, ...], str]] = [
        ((key,), hint) for key, hint in hints.items() if getattr(entry, key)
    ]
    used += [
        (("values", name, key), _("a set combines its outcomes by itself"))
        for name, value in entry.values.items()
        for key in ("parts", "combines")
        if getattr(value, key)
    ]
    for key_path, hint in used:
        yield key_path, _("a decision of type set cannot have {key}", key=key_path[-1]), hint
