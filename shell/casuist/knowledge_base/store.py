"""The one mutable reference to a domain's immutable `KnowledgeBase`."""

from dataclasses import replace

from casuist.case_base.cases import CaseBase
from casuist.domain_schema.domain_file import DomainFile
from casuist.graph.network import Graph
from casuist.knowledge_base.graph_loading import add_graph_facts
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.knowledge_base.learning import Progress, learn_knowledge, save_learned
from casuist.logbook.store import Logbook
from casuist.vocabulary.attributes import Vocabulary


class KnowledgeStore:
    """The current knowledge base and its logbook. Only the update methods replace it."""

    def __init__(self, knowledge: KnowledgeBase, logbook: Logbook) -> None:
        self._knowledge, self.logbook = knowledge, logbook
        self.name = knowledge.directories.name

    @property
    def knowledge(self) -> KnowledgeBase:
        return self._knowledge

    @property
    def vocabulary(self) -> Vocabulary:
        return self._knowledge.vocabulary

    def update_cases(self, cases: CaseBase, inventory: CaseBase | None) -> None:
        self._knowledge = replace(self._knowledge, cases=cases, inventory=inventory)

    def update_knowledge(self, knowledge: KnowledgeBase) -> None:
        self._knowledge = knowledge

    def update_graph(self, graph: Graph) -> None:
        rules = add_graph_facts(self._knowledge.rules, self.vocabulary, graph)
        self._knowledge = replace(self._knowledge, graph=graph, rules=rules)

    def update_file(self, file: DomainFile) -> None:
        self._knowledge = replace(self._knowledge, file=file)

    def update_learned(self, progress: Progress | None = None) -> None:
        """Learn models and similarity from the current cases, and save both."""
        self._knowledge.directories.require_editable()
        self._knowledge = learn_knowledge(self._knowledge, progress=progress)
        save_learned(self._knowledge)
