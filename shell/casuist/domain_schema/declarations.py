"""Building a validated vocabulary from the entries of domain.yaml."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from casuist.diagnostics import CasuistError, Problem
from casuist.domain_schema.domain_file import (
    AttributeEntry,
    DecisionEntry,
    DomainFile,
    FieldEntry,
    RecordEntry,
)
from casuist.domain_schema.set_decisions import add_members, find_set_errors
from casuist.i18n import Label, _
from casuist.identifiers import listing, suggest_name
from casuist.retrieval.measures import check_measure
from casuist.storage.documents import Document, Key
from casuist.vocabulary.attributes import (
    Attribute,
    ChildTable,
    Decision,
    Kind,
    Term,
    Value,
    Vocabulary,
)
from casuist.vocabulary.columns import Scalar
from casuist.vocabulary.notation import ValueParseError
from casuist.vocabulary.reading import read_value

Keys = tuple[Key, ...]

_ENUMERATED_KINDS = (Kind.CATEGORY, Kind.ORDINAL, Kind.TAXONOMY)


def build_vocabulary(document: Document, file: DomainFile) -> Vocabulary:
    """Return the vocabulary of `file`, or raise one error with all its problems."""
    builder = _VocabularyBuilder(document)
    vocabulary = builder.build_vocabulary(file)
    if builder.problems:
        raise CasuistError(*builder.problems)
    return vocabulary


class _VocabularyBuilder:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.problems: list[Problem] = []

    def build_vocabulary(self, file: DomainFile) -> Vocabulary:
        attributes = self._build_fields(("attributes",), file.attributes)
        decisions = {
            name: self._build_decision(name, entry, [*attributes, *file.decisions])
            for name, entry in file.decisions.items()
        }
        tables = {
            name: ChildTable(
                name=name,
                label=entry.label.label,
                aliases=entry.aliases,
                attributes=self._build_fields(("tables", name, "attributes"), entry.attributes),
            )
            for name, entry in file.tables.items()
        }
        self._check_distinct(
            [(("attributes", name), attribute) for name, attribute in attributes.items()]
            + [(("tables", name), table) for name, table in tables.items()]
            + [(("decisions", name), decision.outcome) for name, decision in decisions.items()]
            + [
                (("decisions", name, "parameters", parameter.name), parameter)
                for name, decision in decisions.items()
                for parameter in decision.parameters.values()
            ]
        )
        comparable = [name for name, field in attributes.items() if not field.kind.is_numeric]
        self._check_names(("retrieval", "sub_library"), file.retrieval.sub_library, comparable)
        if file.record is not None and not decisions:
            self._add_problem(("record",), _("record needs a decision"))
        elif file.record is not None:
            self._check_record(file.record, attributes, next(iter(decisions.values())).outcome)
        for name, entry in file.decisions.items():
            for key in ("action_only_flag", "no_action_flag"):
                keys = ("decisions", name, key)
                self._check_kind(keys, getattr(entry, key), attributes, Kind.YES_NO)
            self._check_names(("decisions", name, "prerequisites"), entry.prerequisites, attributes)
        if decisions and all(entry.prerequisites for entry in file.decisions.values()):
            self._add_problem(("decisions",), _("at least one decision must have no prerequisites"))
        self._check_kind(("plan", "size"), file.plan.size, attributes, Kind.NUMBER)
        return Vocabulary(
            attributes=attributes, decisions=decisions, tables=tables, id_columns=file.id_column
        )

    def _check_record(
        self, record: RecordEntry, attributes: Mapping[str, Attribute], outcome: Attribute
    ) -> None:
        for key, names in (("key", record.key), ("within", record.within)):
            for index, name in enumerate(names):
                self._check_kind(("record", key, index), name, attributes, Kind.TEXT)
        self._check_kind(("record", "date"), record.date, attributes, Kind.DATE, Kind.NUMBER)
        if date := attributes.get(record.date):
            self._check_kind(("record", "last_date"), record.last_date, attributes, date.kind)
        keys = ("record", "last_outcome")
        self._check_kind(keys, record.last_outcome, attributes, outcome.kind)
        last = attributes.get(record.last_outcome or "")
        if last and not last.open and (missing := set(outcome.levels) - set(last.levels)):
            message = _(
                "{name} lacks the outcomes {names}", name=last.name, names=listing(sorted(missing))
            )
            self._add_problem(keys, message)

    def _check_kind(
        self, keys: Keys, name: str | None, attributes: Mapping[str, Attribute], *kinds: Kind
    ) -> None:
        if name is None:
            return
        if name not in attributes:
            hint = suggest_name(name, attributes, attributes)
            self._add_problem(keys, _("there is no attribute {name}", name=name), hint)
        elif attributes[name].kind not in kinds:
            types = _(" or ").join(kinds)
            self._add_problem(
                keys, _("here {name} must have the type {type}", name=name, type=types)
            )

    def _build_decision(self, name: str, entry: DecisionEntry, others: Collection[str]) -> Decision:
        keys = ("decisions", name)
        outcome = self._build_field(keys, name, entry)
        for inner_keys, message, hint in find_set_errors(entry):
            self._add_problem((*keys, *inner_keys), message, hint)
        self._check_names((*keys, "compare"), entry.compare or (), [n for n in others if n != name])
        if entry.last_resort is not None:
            self._check_names((*keys, "last_resort"), [entry.last_resort], outcome.levels)
        self._check_names((*keys, "no_action"), entry.no_action, outcome.levels)
        parameters = self._build_fields((*keys, "parameters"), entry.parameters)
        decision = Decision(outcome=outcome, parameters=parameters, last_resort=entry.last_resort)
        return add_members(decision, entry) if outcome.kind is Kind.SET else decision

    def _build_fields(self, keys: Keys, entries: Mapping[str, FieldEntry]) -> dict[str, Attribute]:
        return {
            name: self._build_field((*keys, name), name, entry) for name, entry in entries.items()
        }

    def _build_field(self, keys: Keys, name: str, entry: FieldEntry) -> Attribute:
        full_entry = entry if isinstance(entry, AttributeEntry) else AttributeEntry(type=entry.type)
        attribute = Attribute(
            name=name,
            label=entry.label.label,
            aliases=entry.aliases,
            kind=entry.type,
            question=full_entry.question.label,
            help=entry.help.label,
            unit=entry.unit,
            minimum=entry.range[0],
            maximum=entry.range[1],
            values=self._build_values((*keys, "values"), entry),
            open=entry.open,
            exact=entry.exact,
            max_detection_limit=full_entry.max_detection_limit,
            cost=full_entry.cost,
            asked=full_entry.ask,
        )
        if not self._check_type_keys(keys, entry):
            return attribute  # The type may be the mistake, which the other keys would repeat.
        if entry.seen is not None and entry.type is Kind.NUMBER:
            attribute = replace(attribute, seen=self._read_seen(keys, attribute, entry.seen))
        if full_entry.measure is not None:
            for message in check_measure(attribute, full_entry.measure):
                self._add_problem((*keys, "measure"), message)
        if "assume" in full_entry.model_fields_set:
            value = self._read_assumed_value((*keys, "assume"), attribute, full_entry.assume)
            attribute = replace(attribute, assumed_value=value)
        return attribute

    def _read_assumed_value(
        self, keys: Keys, attribute: Attribute, content: str | list[str] | None
    ) -> Scalar | None:
        if keys[0] == "tables":
            self._add_problem(keys, _("assume cannot be used on a column of a table"))
            return None
        if isinstance(content, list) and attribute.kind is not Kind.SET:
            self._add_problem(keys, _("assume takes a list only for the type set"))
            return None
        try:
            value = read_value(attribute, content)
        except ValueParseError as error:
            self._add_problem(keys, str(error), error.hint)
            return None
        if value is None:
            self._add_problem(keys, _("assume needs a value of {name}", name=attribute.name))
        return value

    def _read_seen(
        self, keys: Keys, attribute: Attribute, texts: tuple[str, str]
    ) -> tuple[float, float] | None:
        try:
            low, high = (read_value(attribute, text, check_limits=False) for text in texts)
        except ValueParseError as error:
            self._add_problem((*keys, "seen"), str(error))
            return None
        if not isinstance(low, float) or not isinstance(high, float) or low > high:
            self._add_problem((*keys, "seen"), _("the lower end must come first"))
            return None
        return low, high

    def _check_type_keys(self, keys: Keys, entry: FieldEntry) -> bool:
        """Return whether the entry's keys fit its type. If not, report one problem."""
        kind = entry.type
        allowed_keys = {
            "values": kind in (*_ENUMERATED_KINDS, Kind.SET),
            "open": kind in (Kind.CATEGORY, Kind.YES_NO, Kind.TAXONOMY, Kind.SET),
            "range": kind in (Kind.NUMBER, Kind.ANGLE),
            "exact": kind in (Kind.CATEGORY, Kind.TEXT),
            "seen": kind is Kind.NUMBER,
            "max_detection_limit": kind is Kind.NUMBER,
            "unit": kind in (Kind.NUMBER, Kind.ANGLE),
        }
        given = entry.model_fields_set
        if extra := [key for key, allowed in allowed_keys.items() if key in given and not allowed]:
            message = _("the type {type} has no {key}", type=kind, key=listing(extra))
            self._add_problem((*keys, extra[0]), message)
            return False
        if kind in _ENUMERATED_KINDS and not entry.values and not entry.open:
            hint = _("list them, as in values: [low, high]")
            self._add_problem(keys, _("{name} has no values", name=keys[-1]), hint)
            return False
        return True

    def _build_values(self, keys: Keys, entry: FieldEntry) -> tuple[Value, ...]:
        values = {
            name: Value(
                name=name,
                label=Label(value.en, value.zh),
                aliases=(*value.codes, *value.aliases),
                parent=value.parent,
                parts=value.parts,
                combines=value.combines,
            )
            for name, value in entry.values.items()
        }
        for name, value in values.items():
            parent = [] if value.parent is None else [value.parent]
            for key, names in (
                ("parent", parent),
                ("parts", value.parts),
                ("combines", value.combines),
            ):
                self._check_names((*keys, name, key), names, values)
            if parent and entry.type is not Kind.TAXONOMY:
                self._add_problem(
                    (*keys, name, "parent"), _("only the values of a taxonomy have a parent")
                )
            elif parent and _is_own_ancestor(name, values):
                self._add_problem(
                    (*keys, name, "parent"), _("{name} is its own ancestor", name=name)
                )
        if not entry.exact:
            self._check_distinct([((*keys, name), value) for name, value in values.items()])
        return tuple(values.values())

    def _check_distinct(self, terms: Iterable[tuple[Keys, Term]]) -> None:
        owners: dict[str, Term] = {}
        for keys, term in terms:
            for spelling in term.spellings:
                if (owner := owners.setdefault(spelling, term)) is not term:
                    message = _("{word} already stands for {name}", word=spelling, name=owner.name)
                    self._add_problem(keys, message)

    def _check_names(self, keys: Keys, names: Iterable[str], known: Collection[str]) -> None:
        for index, name in enumerate(names):
            if name not in known:
                hint = suggest_name(name, known, known)
                self._add_problem((*keys, index), _("{name} cannot be used here", name=name), hint)

    def _add_problem(self, keys: Keys, message: str, hint: str = "") -> None:
        self.problems.append(Problem(message, self._document.locate(*keys), hint))


def _is_own_ancestor(name: str, values: Mapping[str, Value]) -> bool:
    seen, parent = set(), values[name].parent
    while parent and parent in values and parent not in seen:
        seen.add(parent)
        parent = values[parent].parent
    return name in seen
