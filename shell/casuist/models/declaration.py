"""Validation of the `models` section of domain.yaml."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np
import yaml

from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.domain_schema.model_entry import ModelEntry
from casuist.i18n import _
from casuist.identifiers import suggest_name
from casuist.learners.protocol import Component
from casuist.plugins import load_plugin
from casuist.rules.interpreter.rule_set_index import RuleSetIndex
from casuist.rules.model import RuleSet
from casuist.storage.caching import cached_property
from casuist.storage.documents import Document, Key
from casuist.vocabulary.attributes import Attribute, Kind, Vocabulary
from casuist.vocabulary.columns import Facts, Floats
from casuist.vocabulary.units import same_unit

VALUE, LOW, HIGH = "value", "low", "high"
MAX_COLUMNS = 500
"""The maximum number of input columns; a category has one for each of its values."""


@dataclass(frozen=True, eq=False)
class ModelSpec:
    name: str
    entry: ModelEntry
    component: Component
    inputs: tuple[Attribute, ...]
    target: Attribute | None
    outputs: Mapping[str, Attribute]
    place: Place
    population: tuple[Attribute, ...] = ()
    skill_flag: Attribute | None = None

    @cached_property
    def digest(self) -> str:
        """A hash of the settings that affect training, independent of the file's layout."""
        entry, target = self.entry, self.target
        content = [
            [entry.component, entry.group, entry.blocks, entry.seed],
            self.component.model_dump(mode="json", exclude_unset=True),
            [[a.name, a.kind, a.unit, a.levels] for a in (*self.inputs, target) if a],
        ]
        return hashlib.blake2s(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]

    def extract_inputs(self, facts: Facts) -> Floats:
        """Return a column per input; categories are level indices, plus one for undeclared."""
        table = np.empty((facts.size, len(self.inputs)))
        for index, attribute in enumerate(self.inputs):
            column = facts.column(attribute)
            if column.levels is None:
                table[:, index] = column.data
            else:
                codes = np.minimum(column.recode(attribute.levels).data, len(attribute.levels))
                table[:, index] = np.where(column.known, codes, np.nan)
        return table


def read_declarations(
    document: Document, entries: Mapping[str, ModelEntry], vocabulary: Vocabulary, rules: RuleSet
) -> tuple[ModelSpec, ...]:
    """Return the declarations, or raise a `CasuistError` that lists every problem."""
    declarations: list[ModelSpec] = []
    problems: list[Problem] = []
    for name, entry in entries.items():
        reader = _DeclarationReader(document, name, entry, vocabulary, rules)
        try:
            declarations.append(reader.read_declaration())
        except CasuistError as error:
            problems += error.problems
        problems += reader.problems
    problems += _check_dependencies(declarations, RuleSetIndex.from_rule_set(rules))
    if problems:
        raise CasuistError(*problems)
    return tuple(declarations)


def _check_dependencies(models: list[ModelSpec], rule_index: RuleSetIndex) -> list[Problem]:
    problems, producers = [], {}
    for index, model in enumerate(models):
        for output in model.outputs.values():
            if output.name in producers:
                message = _("{name} is the output of two model scores", name=output.name)
                problems.append(Problem(message, model.place))
            producers[output.name] = index
    for index, model in enumerate(models):
        read = rule_index.get_closure(frozenset(attribute.name for attribute in model.inputs))
        if model.target and model.target.name in read:
            message = _(
                "an input is, or is derived from, the target {name}", name=model.target.name
            )
            problems.append(Problem(message, model.place, _("leave out what is derived from it")))
        elif later := sorted(name for name in read & producers.keys() if producers[name] >= index):
            message = _("a model can read {name} only after the model that gives it", name=later[0])
            problems.append(Problem(message, model.place))
    return problems


class _DeclarationReader:
    def __init__(
        self,
        document: Document,
        name: str,
        entry: ModelEntry,
        vocabulary: Vocabulary,
        rules: RuleSet,
    ) -> None:
        self._document, self._name, self._entry = document, name, entry
        self._attributes = vocabulary.attributes
        self._known = {**vocabulary.attributes, **rules.derived, **vocabulary.results}
        self.problems: list[Problem] = []

    def read_declaration(self) -> ModelSpec:
        entry = self._entry
        target = self._find_name(("target",), entry.target, self._known, Kind.NUMBER)
        inputs = self._read_inputs()
        self._find_name(("group",), entry.group, self._known)
        self._find_name(("blocks",), entry.blocks, self._known, Kind.NUMBER, Kind.DATE)
        component = self._load_component()
        if component.predicts and entry.target is None:
            self._add_error((), _("{key} is missing", key="target"))
        elif entry.target is not None and not component.predicts:
            self._add_error(("target",), _("{name} takes no target", name=entry.component))
        outputs = self._read_outputs(component, target)
        flag = self._find_name(("skill_flag",), entry.skill_flag, self._attributes, Kind.YES_NO)
        population = self._read_population()
        location = self._locate_key()
        return ModelSpec(
            self._name, entry, component, inputs, target, outputs, location, population, flag
        )

    def _read_population(self) -> tuple[Attribute, ...]:
        kinds = (Kind.TEXT, Kind.CATEGORY, Kind.TAXONOMY)
        attributes = (
            self._find_name(("population", index), name, self._attributes, *kinds)
            for index, name in enumerate(self._entry.population)
        )
        return tuple(filter(None, attributes))

    def _read_inputs(self) -> tuple[Attribute, ...]:
        kinds = [kind for kind in Kind if kind not in (Kind.SET, Kind.TEXT)]
        skip = {self._entry.target, *self._entry.outputs.values()}
        inputs: dict[str, Attribute] = {}
        for position, pattern in enumerate(self._entry.inputs):
            is_glob = "*" in pattern and pattern not in self._known
            names = [
                n for n in self._known if is_glob and fnmatchcase(n, pattern) and n not in skip
            ]
            for name in names or [pattern]:
                if attribute := self._find_name(("inputs", position), name, self._known, *kinds):
                    inputs[name] = attribute
        if sum(len(item.levels) or 1 for item in inputs.values()) > MAX_COLUMNS:
            message = _("a model takes at most {count} inputs and values", count=MAX_COLUMNS)
            self._add_error(("inputs",), message)
        return tuple(inputs[name] for name in sorted(inputs))

    def _load_component(self) -> Component:
        entry = self._entry
        cls: type[Component] = load_plugin(
            "components", entry.component, self._locate_key("component")
        )
        if entry.preset is not None and entry.preset not in cls.presets:
            message = _("{name} has no preset {preset}", name=entry.component, preset=entry.preset)
            hint = suggest_name(entry.preset, cls.presets, cls.presets)
            raise create_error(message, self._locate_key("preset"), hint)
        settings = {**cls.presets.get(entry.preset or "", {}), **entry.settings}
        node = _find_node(self._document.root, "models", self._name, "settings")
        return Document(self._document.path, settings, node).validate(cls)

    def _read_outputs(self, component: Component, target: Attribute | None) -> dict[str, Attribute]:
        named, outputs = dict(self._entry.outputs), {}
        scores = (VALUE, LOW, HIGH) if component.predicts else component.scores
        if target and target.name in self._attributes and target.name not in named.values():
            named.setdefault(VALUE, target.name)
        if not named and (target or not component.predicts):
            hint = _("name an attribute to fill, as in outputs: {{{score}: NAME}}", score=scores[0])
            self._add_error((), _("{key} is missing", key="outputs"), hint)
        for score, name in named.items():
            keys = ("outputs", score)
            if score not in scores:
                self._add_error(
                    keys, _("unknown key {key}", key=score), suggest_name(score, (), scores)
                )
            elif output := self._find_name(keys, name, self._attributes, Kind.NUMBER):
                outputs[score] = output
                if target and not same_unit(output.unit, target.unit):
                    message = _("{name} needs the unit of {other}", name=name, other=target.name)
                    self._add_error(keys, message)
        return outputs

    def _find_name(
        self,
        keys: tuple[Key, ...],
        name: str | None,
        attributes: Mapping[str, Attribute],
        *kinds: Kind,
    ) -> Attribute | None:
        if name is None:
            return None
        if name not in attributes:
            self._add_error(
                keys, _("there is no attribute {name}", name=name), suggest_name(name, attributes)
            )
        elif kinds and attributes[name].kind not in kinds:
            types = _(" or ").join(kinds)
            self._add_error(keys, _("here {name} must have the type {type}", name=name, type=types))
        else:
            return attributes[name]
        return None

    def _locate_key(self, *keys: Key) -> Place:
        return self._document.locate("models", self._name, *keys)

    def _add_error(self, keys: tuple[Key, ...], message: str, hint: str = "") -> None:
        self.problems.append(Problem(message, self._locate_key(*keys), hint))


def _find_node(node: yaml.Node | None, *keys: str) -> yaml.Node | None:
    """Return the YAML node at the path `keys`, or its deepest existing ancestor."""
    for key in keys:
        if isinstance(node, yaml.MappingNode):
            node = next((value for name, value in node.value if name.value == key), node)
    return node
