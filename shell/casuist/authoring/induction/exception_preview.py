"""An unsaved exception: its rule test, the past cases that it changes, and saving it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from casuist.authoring.difference import compare_versions
from casuist.decision_cycle.status import Status
from casuist.diagnostics import Place, Problem, create_error
from casuist.domain.facade import Domain, load_directories
from casuist.i18n import _, append_remark
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.storage.documents import read_yaml
from casuist.storage.files import read_text, write_atomically
from casuist.vocabulary.attributes import Attribute, Decision
from casuist.vocabulary.columns import Facts
from casuist.vocabulary.display import format_repr, format_value, to_json_value
from casuist.vocabulary.reading import read_value
from casuist.workspace.editing import ensure_editable

RULE_FILE_NAME = "exceptions.rules"
_TEST_FILE_NAME = "exceptions.test.yaml"


@dataclass(frozen=True)
class CaseChange:
    """The advice for one past case and decision, with that case held out. Texts are for people."""

    case: str
    decision: str
    recorded: str
    old: str
    new: str


@dataclass(frozen=True)
class ExceptionPreview:
    rule_name: str
    rule_text: str
    test_text: str
    changes: tuple[CaseChange, ...]
    notices: tuple[Problem, ...]
    _domain: Domain = field(compare=False)
    """The version of the domain with which `changes` were computed."""

    def __repr__(self) -> str:
        return format_repr(self, rule_name=self.rule_name, change_count=len(self.changes))

    @property
    def summary(self) -> str:
        return _(
            "The advice would change for {count} of {total} past cases.",
            count=len({change.case for change in self.changes}),
            total=len(self._domain.cases),
        )

    def save(self) -> Path:
        """Append the rule and its test to the domain's files, and return the rule file.

        A bundled domain is first copied to the workspace. If the rules or cases have changed since
        the preview, nothing is saved.
        """
        workspace, previewed = self._domain.workspace, self._domain.knowledge
        directories = workspace.find_domain(self._domain.name)
        current = load_directories(workspace, directories, as_of=previewed.as_of)
        if current.knowledge.version != previewed.version:
            message = _("the rules or cases have changed since the preview, so nothing was saved")
            raise create_error(message, hint=_("make the exception again"))
        rule_text = append_text(directories.rules / RULE_FILE_NAME, self.rule_text)
        test_text = append_text(test_path := directories.rules / _TEST_FILE_NAME, self.test_text)
        if test_path.exists() and (root := read_yaml(test_path).root):
            if not isinstance(root, yaml.SequenceNode) or root.flow_style:
                message = _("a test can be added only to a list of tests that start with a hyphen")
                raise create_error(message, Place(test_path))
            read_yaml(test_path, test_text)
        directory = ensure_editable(directories, workspace).rules
        directory.mkdir(parents=True, exist_ok=True)
        # Both files are checked for locks before either is replaced. The rule is replaced first.
        with (
            write_atomically(directory / _TEST_FILE_NAME) as temporary_test_path,
            write_atomically(directory / RULE_FILE_NAME) as temporary_rule_path,
        ):
            temporary_test_path.write_text(test_text, encoding="utf-8", newline="")
            temporary_rule_path.write_text(rule_text, encoding="utf-8", newline="")
        return directory / RULE_FILE_NAME


def append_text(path: Path, text: str) -> str:
    """Return the content of `path`, if it exists, followed by `text` with the same line endings."""
    if not (existing := read_text(path).rstrip() if path.exists() else ""):
        return text
    return existing + f"\n\n{text}".replace("\n", "\r\n" if "\r\n" in existing else "\n")


def format_rule_test(
    knowledge: KnowledgeBase,
    inputs: Facts,
    decision: Decision,
    expected: Any,
    rule_name: str,
    forced: Sequence[Decision],
) -> str:
    """Return a test that the one row of `inputs` gets the `expected` outcome through the rule.

    `forced` are the decisions that the rule acts on: `decision` itself, or members of that set.
    """
    vocabulary, outcome = knowledge.vocabulary, decision.outcome
    given = _serialize_row(vocabulary.attributes, inputs, 0)
    for name, children in inputs.children.items():
        if name in vocabulary.tables and children.known[0]:
            attributes, rows = vocabulary.tables[name].attributes, range(children.facts.size)
            given[name] = [_serialize_row(attributes, children.facts, row) for row in rows]
    test: dict[str, Any] = {
        "name": _(
            "{rule} gives {outcome}", rule=rule_name, outcome=format_value(outcome, expected)
        ),
        "given": given,
        "expect": {outcome.name: to_json_value(outcome, expected)},
    }
    members = [member.outcome.levels[0] for member in forced if member.omission]
    forbidden = [f"{outcome.name}={name}" for name in members if name not in expected]
    if len(forbidden) < len(forced):
        test["because"] = [rule_name]
    if forbidden:  # Advice does not cite a guard whose outcome nothing proposed.
        test["ruled_out"] = forbidden
    return yaml.safe_dump([test], allow_unicode=True, sort_keys=False, default_flow_style=None)


def _serialize_row(attributes: Mapping[str, Attribute], facts: Facts, row: int) -> dict[str, Any]:
    values = {n: to_json_value(a, facts.column(a).at(row)) for n, a in attributes.items()}
    return {name: value for name, value in values.items() if value is not None}


def list_case_changes(old: Domain, new: Domain) -> Iterator[CaseChange]:
    cases, results = old.knowledge.cases, old.vocabulary.results
    for record in compare_versions(old, new, keep_records=True).records:
        case, name, before, after, old_status, new_status, parameters, _rules = record
        attribute, index = results[name], cases.find_index(case)
        assert index is not None
        recorded = format_value(attribute, cases.facts.column(attribute).at(index))
        new_text = _format_advice(attribute, after, new_status)
        if parameters and before == after:
            new_text = append_remark(new_text, _("other parameters"))
        yield CaseChange(
            case, attribute.title, recorded, _format_advice(attribute, before, old_status), new_text
        )


def _format_advice(attribute: Attribute, outcome: Any, status: str) -> str:
    if outcome is None:
        return f"[{Status(status).word}]"
    value = read_value(attribute, outcome, check_limits=False)
    return f"{format_value(attribute, value)} [{Status(status).word}]"
