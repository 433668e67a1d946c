"""A domain's vocabulary, rules, cases and learned parameters, and loading them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import date
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from casuist.case_base.cache import load_cached_cases
from casuist.case_base.case_conditions import CaseConditions
from casuist.case_base.case_history import CaseHistory, read_case_history
from casuist.case_base.cases import CaseBase
from casuist.case_base.confirmed_cases import ConfirmedCaseIndex
from casuist.case_base.ids import hash_rows
from casuist.case_base.inventory import InventoryParameters, TreatedShareEstimator
from casuist.case_base.inventory_file import load_inventory_file
from casuist.case_base.retriever import CaseRetriever
from casuist.case_base.search import CaseSearch
from casuist.case_base.training_snapshot import TrainingSnapshot
from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.domain_schema.declarations import build_vocabulary
from casuist.domain_schema.domain_file import DomainFile, PluginEntry
from casuist.graph.network import Graph
from casuist.i18n import _
from casuist.identifiers import suggest_name
from casuist.knowledge_base import graph_loading
from casuist.knowledge_base.case_coverage import create_action_only_flags, has_only_actions
from casuist.knowledge_base.decision_rules import DecisionRules
from casuist.knowledge_base.inventory_records import label_records
from casuist.knowledge_base.learned_file import LearnedFile
from casuist.knowledge_base.no_action_flag import create_no_action_flags
from casuist.knowledge_base.precedent_checks import check_precedent_independence
from casuist.knowledge_base.record_history import create_record_history
from casuist.knowledge_base.record_keys import list_key_parts
from casuist.logbook.events import encode_json, hash_bytes
from casuist.logbook.store import Logbook
from casuist.models.declaration import ModelSpec, read_declarations
from casuist.models.model import Model
from casuist.models.pipeline import ModelPipeline
from casuist.models.storage import FILE_NAME, TrainedModel, load_models
from casuist.plugins import load_plugin
from casuist.retrieval.index import Method
from casuist.retrieval.tuning.parameters import FixedParameters, LearnedParameters
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.rule_set_index import RuleSetIndex
from casuist.rules.loading import is_test_file, load_rules
from casuist.rules.model import Rule, RuleSet, Warn
from casuist.storage.caching import cached_property
from casuist.storage.documents import Document, Key, read_yaml
from casuist.storage.files import file_error, list_files
from casuist.tables.aggregation import Aggregator
from casuist.vocabulary.attributes import Attribute, Vocabulary
from casuist.vocabulary.protocols import Computation, Proposer
from casuist.workspace.directories import DomainFolders

_MAX_SCANNED_VALUES = 10_000_000
"""The number of case values up to which a linear scan is fastest for a single query."""


@dataclass(frozen=True, eq=False)
class KnowledgeBase:
    """Immutable; `dataclasses.replace` creates a variant, such as one with fewer cases."""

    directories: DomainFolders
    file: DomainFile
    vocabulary: Vocabulary
    rules: RuleSet
    """The authored rules, without checks and models."""
    cases: CaseBase
    tunings: Mapping[str, LearnedParameters] = field(default_factory=dict)
    proposers: Mapping[str, tuple[Proposer, ...]] = field(default_factory=dict)
    checks: tuple[Computation, ...] = ()
    source_digest: str = ""
    """A digest of the authored files at load time."""
    search_method: Method = "auto"
    graph: Graph | None = None
    declared_models: tuple[ModelSpec, ...] = ()
    trained: Mapping[str, TrainedModel] = field(default_factory=dict)
    training: TrainingSnapshot = field(default_factory=TrainingSnapshot)
    case_history: CaseHistory | None = None
    notices: tuple[Problem, ...] = ()
    """Located warnings about everything that loading skipped, dropped or guessed."""
    inventory: CaseBase | None = None
    """The unlabelled records from which the treated cases were chosen."""
    inventory_parameters: InventoryParameters | None = None
    as_of: date | None = None
    aggregator: Aggregator | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Pickle only the fields, without cached properties."""
        return {member.name: getattr(self, member.name) for member in fields(self)}

    @cached_property
    def version(self) -> str:
        """A machine-independent digest of the files, cases and learned parameters."""
        tunings = {name: tuning.model_dump(mode="json") for name, tuning in self.tunings.items()}
        cases = int(hash_rows(self.cases.facts).sum())
        if self.inventory is not None:
            cases += int(hash_rows(self.inventory.facts).sum())
        models = sorted([n, t.declaration, t.lessons] for n, t in self.trained.items())
        accepted = [*(self.graph.additions if self.graph else ())]
        if self.cases.confirmations is not None:
            accepted += self.cases.confirmations["event"].sort().to_list()
        return hash_bytes(
            encode_json([self.source_digest, *accepted, sorted(tunings.items()), cases, *models])
        )[:12]

    @cached_property
    def is_learning_stale(self) -> bool:
        """Whether most cases that `learn` used were since removed or changed."""
        return self.training.is_stale(self.cases, self.vocabulary)

    @cached_property
    def interactive(self) -> "KnowledgeBase":
        """A variant for single queries, which avoids the latency of building a search tree."""
        values = len(self.cases) * len(self.cases.facts.columns)
        return replace(self, search_method="scan") if values <= _MAX_SCANNED_VALUES else self

    @cached_property
    def action_only_decisions(self) -> frozenset[str]:
        """The decisions whose cases record only actions, so that rules decide whether to act."""
        return frozenset(
            name
            for name in self.file.decisions
            if has_only_actions(self.file, self.vocabulary, self.cases, name)
            and name != self.inventory_decision
        )

    @cached_property
    def inventory_decision(self) -> str | None:
        """The first decision, if its cases record only actions and there is an inventory."""
        if self.inventory is None or self.cases.is_sample.all() or not self.file.decisions:
            return None
        name, entry = next(iter(self.file.decisions.items()))
        is_action_only = has_only_actions(self.file, self.vocabulary, self.cases, name)
        return name if is_action_only and entry.compare != () else None

    @cached_property
    def share_estimator(self) -> TreatedShareEstimator | None:
        """The estimator that decides whether to act in `inventory_decision`."""
        if self.inventory is None or (name := self.inventory_decision) is None:
            return None
        facts, is_treated = label_records(self.file, self.vocabulary, self.inventory, self.cases)
        compared, fixed = self._select_attributes(name), self.fixed_parameters
        context = EvaluationContext(self.vocabulary, self.rule_set, facts)
        records = context.get_facts([a.name for a in (*compared, *fixed.sub_library)])
        return TreatedShareEstimator(
            records,
            is_treated,
            [attribute for attribute in compared if records.column(attribute).known.any()],
            fixed,
            self.file.decisions[name].no_action,
            self.inventory_parameters,
            self.search_method,
        )

    @cached_property
    def model_pipeline(self) -> ModelPipeline:
        """The declared models with the rules and cases used to train and validate them."""
        computations = (
            *self.checks,
            *create_action_only_flags(
                self.file, self.vocabulary.attributes, self.action_only_decisions
            ),
            *create_no_action_flags(self.file, self.vocabulary),
            *create_record_history(self.file, self.vocabulary, self.cases),
        )
        rule_set = replace(self.rules, computations=computations) if computations else self.rules
        return ModelPipeline(self.declared_models, self.vocabulary, rule_set, self.cases)

    @cached_property
    def models(self) -> tuple[Model, ...]:
        return self.model_pipeline.restore_models(self.trained)

    @cached_property
    def rule_set(self) -> RuleSet:
        """The rules with all computations: checks, record history and models."""
        return self.model_pipeline.with_models(self.models)

    @cached_property
    def decision_rules(self) -> dict[str, DecisionRules]:
        """The rules of each of `vocabulary.scalar_decisions`."""
        agreement, firm_accuracy = self.file.retrieval.agreement, self.file.retrieval.firm_accuracy
        return {
            name: DecisionRules(
                decision,
                self.rule_set,
                agreement,
                firm_accuracy,
                self.proposers.get(name, ()),
                self.file.decisions[name].no_action if name in self.action_only_decisions else (),
                self.file.decisions[decision.declared_name].rules_override_samples,
                share_estimator=self.share_estimator if name == self.inventory_decision else None,
                key_attributes=[
                    self.vocabulary.attributes[part] for part in list_key_parts(self.file.record)
                ],
            )
            for name, decision in self.vocabulary.scalar_decisions.items()
        }

    @cached_property
    def warnings(self) -> list[tuple[Rule, Warn]]:
        """The `warn` actions, urgent ones first."""
        rules = sorted(self.rule_set.rules, key=lambda rule: not rule.urgent)
        return [(r, action) for r in rules for action in r.actions if isinstance(action, Warn)]

    @cached_property
    def retrievers(self) -> dict[str, CaseRetriever]:
        """The case retriever of each of `vocabulary.scalar_decisions`."""
        context = self.model_pipeline.create_context(self.models)
        conditions = CaseConditions(self.vocabulary, context.rule_set, self.cases.facts)
        return {
            name: CaseRetriever(
                decision,
                self.cases,
                context.get_facts(
                    [
                        a.name
                        for a in (
                            *self._select_attributes(decision.declared_name),
                            *self.fixed_parameters.sub_library,
                        )
                    ]
                ),
                conditions,
                self._select_attributes(decision.declared_name),
                self.fixed_parameters,
                self._get_tuning(name),
                self.file.retrieval.strategy,
                self.search_method,
            )
            for name, decision in self.vocabulary.scalar_decisions.items()
        }

    def get_case_search(self, decision: str | None = None) -> CaseSearch:
        """Return the search of `decision`: by default the first, or with none, of all cases."""
        if decision is None and not self.vocabulary.decisions:
            return self._search_without_decision
        self.require_decision()
        names = self.vocabulary.decisions
        if decision is not None and decision not in names:
            hint = suggest_name(decision, names, names)
            raise create_error(_("there is no decision {name}", name=decision), hint=hint)
        declared = names[decision or next(iter(names))]
        return self.retrievers[(declared.members or (declared,))[0].name]

    @cached_property
    def _search_without_decision(self) -> CaseSearch:
        attributes, fixed = self._select_attributes(None), self.fixed_parameters
        context = self.model_pipeline.create_context(self.models)
        facts = context.get_facts([a.name for a in (*attributes, *fixed.sub_library)])
        # The default threshold limits which cases vote, and here none does.
        fixed = replace(fixed, threshold=fixed.threshold or 0.0)
        return CaseSearch(self.cases, facts, attributes, fixed, method=self.search_method)

    def require_decision(self) -> None:
        """Raise an error if the domain is for retrieval only."""
        if not self.vocabulary.decisions:
            name = self.directories.name
            raise create_error(
                _("domain {name} has no decision; it is for retrieval only", name=name),
                Place(self.directories.domain_file),
                _(
                    "use casuist retrieve {name} NAME=VALUE, or create a domain with --outcome",
                    name=name,
                ),
            )

    @cached_property
    def confirmed_cases(self) -> dict[str, ConfirmedCaseIndex]:
        """Each decision's index of confirmed cases; empty if no case was confirmed."""
        if self.cases.confirmations is None:
            return {}
        record = self.file.record
        key_names = (*record.key, *record.within) if record else ()
        return {
            name: ConfirmedCaseIndex(retriever, self.vocabulary, self.rule_set, key_names)
            for name, retriever in self.retrievers.items()
        }

    @cached_property
    def fixed_parameters(self) -> FixedParameters:
        """The similarity settings in domain.yaml, which learning never overrides."""
        entries, retrieval = self.file.attributes, self.file.retrieval
        return FixedParameters(
            weights={name: e.weight for name, e in entries.items() if e.weight is not None},
            measures={name: e.measure for name, e in entries.items() if e.measure is not None},
            aggregation=retrieval.aggregation,
            sub_library=tuple(self.vocabulary.attributes[name] for name in retrieval.sub_library),
            neighbours=retrieval.neighbours,
            threshold=retrieval.threshold,
        )

    @property
    def compared_attributes(self) -> list[Attribute]:
        """The attributes that the cases of any decision are compared by."""
        groups = map(self._select_attributes, self.vocabulary.decisions)
        return [*self.fixed_parameters.sub_library, *(item for group in groups for item in group)]

    def build_indexes(self) -> None:
        """Build the indexes now, so that concurrent threads do not each build them."""
        for retriever in self.retrievers.values():
            _index = retriever.has_cases and retriever.index
        if self.share_estimator:
            _index, _threshold = self.share_estimator.index, self.share_estimator.threshold

    def _get_tuning(self, decision: str) -> LearnedParameters | None:
        """Return what was learned, without scores that are turned off or out of date."""
        tuning = self.tunings.get(decision)
        if tuning and tuning.learned_scores:
            components = {member.component for member in tuning.learned_scores.members}
            if self.is_learning_stale or not components <= set(self.file.retrieval.scores):
                return tuning.model_copy(update={"learned_scores": None})
        return tuning

    def _select_attributes(self, decision: str | None) -> list[Attribute]:
        """Return the attributes to compare: by default, all that depend on no decision."""
        vocabulary, rule_index = self.vocabulary, RuleSetIndex.from_rule_set(self.rule_set)
        if decision and (names := self.file.decisions[decision].compare) is not None:
            return [(vocabulary.attributes.get(name) or vocabulary.results[name]) for name in names]
        return [
            attribute
            for name, attribute in vocabulary.attributes.items()
            if self.fixed_parameters.weights.get(name) != 0
            and name not in self.file.retrieval.sub_library
            and rule_index.get_closure(frozenset([name])).isdisjoint(vocabulary.results)
        ]


def load_knowledge(
    directories: DomainFolders,
    *,
    as_of: date | None = None,
    drafts: Mapping[Path, str] | None = None,
    logbook: Logbook | None = None,
    domain_text: str | None = None,
) -> KnowledgeBase:
    """Load a domain's files and accepted graph facts.

    `drafts` overrides the contents of rule files and domain.yaml; `domain_text` only the latter.
    """
    if domain_text is None and drafts:
        domain_text = drafts.get(directories.domain_file)
    document = read_yaml(directories.domain_file, domain_text)
    graph = graph_loading.load_graph(directories, logbook)
    file = graph_loading.expand_graph_values(document, document.validate(DomainFile), graph)
    vocabulary = graph_loading.add_relation_tables(build_vocabulary(document, file), graph)
    learned = LearnedFile()
    if directories.learned_file.exists():
        learned = read_yaml(directories.learned_file).validate(LearnedFile)
    problems: list[Problem] = []
    try:
        rules = load_rules(directories.rules, vocabulary, as_of=as_of, drafts=drafts or {})
    except CasuistError as error:
        problems += error.problems
    try:
        compared = {name for tuning in learned.decisions.values() for name in tuning.weights}
        cases = load_cached_cases(directories.cases, vocabulary, compared)
    except CasuistError as error:
        problems += error.problems
    if problems:
        raise CasuistError(*problems)

    rules = graph_loading.add_graph_facts(rules, vocabulary, graph)
    checks = _load_plugins("checks", document, ("checks",), file.checks, vocabulary)
    proposers = {
        name: _load_plugins(
            "proposers", document, ("decisions", name, "proposers"), e.proposers, vocabulary
        )
        for name, e in file.decisions.items()
    }
    source = _hash_sources(directories, as_of, drafts or {})
    tunings = learned.training.convert_tunings(learned.decisions, vocabulary)
    knowledge = KnowledgeBase(
        directories,
        file,
        vocabulary,
        rules,
        cases,
        tunings,
        proposers,
        checks,
        source,
        graph=graph,
        training=learned.training,
        inventory=load_inventory_file(directories.cases, vocabulary),
        inventory_parameters=learned.inventory
        and learned.inventory.convert_units(learned.training, vocabulary),
        as_of=as_of,
        aggregator=_load_aggregator(document, file.aggregator, vocabulary),
        case_history=read_case_history(directories.cases),
        notices=(*rules.notices, *cases.notices, *(graph.notices if graph else ())),
    )
    _check_acyclic(knowledge.rule_set, document.locate("checks"))
    if file.models:
        declared = read_declarations(document, file.models, vocabulary, rules)
        trained = load_models(directories.knowledge)
        knowledge = replace(knowledge, declared_models=declared, trained=trained)
        _check_acyclic(knowledge.rule_set, document.locate("models"))
    if rules.precedent_values:
        check_precedent_independence(
            document, knowledge.rule_set, knowledge.compared_attributes, knowledge.declared_models
        )
    return knowledge


def _hash_sources(
    directories: DomainFolders, as_of: date | None, drafts: Mapping[Path, str]
) -> str:
    digests = []
    for path in {*list_files(directories.knowledge), *list_files(directories.rules), *drafts}:
        is_learned = path in (directories.learned_file, directories.knowledge / FILE_NAME)
        if is_learned or is_test_file(path):
            continue
        try:
            content = drafts[path].encode() if path in drafts else path.read_bytes()
        except OSError as error:
            raise file_error(path, error) from None
        digests.append(hash_bytes(content.replace(b"\r\n", b"\n")))
    return hash_bytes(encode_json([as_of, sorted(digests)]))


def _load_plugins(
    group: str,
    document: Document,
    keys: tuple[Key, ...],
    entries: tuple[PluginEntry, ...],
    vocabulary: Vocabulary,
) -> tuple[Any, ...]:
    return tuple(
        load_plugin(group, entry.plugin, document.locate(*keys, index, "plugin"))(
            vocabulary, entry.settings
        )
        for index, entry in enumerate(entries)
    )


def _load_aggregator(
    document: Document, entry: PluginEntry | None, vocabulary: Vocabulary
) -> Aggregator | None:
    if entry is None:
        return None
    location = document.locate("aggregator", "plugin")
    plugin = load_plugin("aggregators", entry.plugin, location)
    try:
        aggregator: Aggregator = plugin(vocabulary, entry.settings)
    except CasuistError as error:
        raise CasuistError(*(replace(p, place=location) for p in error.problems)) from None
    return aggregator


def _check_acyclic(rule_set: RuleSet, location: Place) -> None:
    """Raise on a dependency cycle through a plug-in. Rule-only cycles were checked on loading."""
    if not rule_set.computations:
        return
    rule_index = RuleSetIndex.from_rule_set(rule_set)
    try:
        TopologicalSorter({n: rule_index.get_inputs(n) for n in rule_index.derivable}).prepare()
    except CycleError as error:
        message = _("these depend on each other: {names}", names=" → ".join(error.args[1]))
        raise create_error(message, location) from None
