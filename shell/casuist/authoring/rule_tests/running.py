"""Runs a domain's rule tests, and finds the rules that apply in none of them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from casuist.authoring.checking.dead_rules import group_rules
from casuist.authoring.rule_tests.assertions import RuleTestBatch
from casuist.authoring.rule_tests.reading import RuleTest, RuleTestReader
from casuist.authoring.sample_cases import create_sample_domain
from casuist.diagnostics import CasuistError, Place, Problem, emit_warnings
from casuist.domain.facade import Domain, PathLike, load
from casuist.i18n import _
from casuist.rules.loading import find_test_files
from casuist.vocabulary.display import format_repr
from casuist.workspace.directories import WorkspaceRoot


@dataclass(frozen=True)
class RuleTestResult:
    name: str
    place: Place
    failures: tuple[Problem, ...]


@dataclass(frozen=True)
class Results:
    tests: tuple[RuleTestResult, ...]
    problems: tuple[Problem, ...]
    """Errors in the files that prevented tests from running."""
    rules: int = 0
    unused: tuple[str, ...] = ()
    """The rules and table rows that applied in no test."""

    def __repr__(self) -> str:
        return format_repr(
            self, passed=self.passed, test_count=len(self.tests), failure_count=len(self.failures)
        )

    @property
    def failures(self) -> list[Problem]:
        return [*self.problems, *(failure for test in self.tests for failure in test.failures)]

    @property
    def passed(self) -> bool:
        return not self.failures


def run_tests(
    name: str,
    workspace: PathLike | WorkspaceRoot | None = None,
    *,
    drafts: Mapping[Path, str] | None = None,
) -> Results:
    """Run the saved tests. `drafts` holds the text of rule files that are being edited."""
    workspace = WorkspaceRoot.find(workspace)
    workspace.find_domain(name)  # Raises for an unknown domain, which is not a test failure.
    try:
        domain = load(name, workspace, drafts=drafts)
    except CasuistError as error:
        return Results((), error.problems)
    reader = RuleTestReader(domain.knowledge)
    paths = find_test_files(domain.knowledge.directories.rules)
    tests = [test for path in paths for test in reader.read_tests(path)]
    source_rules = group_rules(domain.knowledge.rule_set)
    failures: dict[RuleTest, tuple[Problem, ...]] = {}
    used: set[str] = set()
    for day in dict.fromkeys(test.as_of for test in tests):
        group = [test for test in tests if test.as_of == day]
        try:
            batch = RuleTestBatch(
                domain if day is None else load(name, workspace, as_of=day, drafts=drafts), group
            )
            failures |= {test: batch.get_failures(row) for row, test in enumerate(group)}
            if failed := [test for test in group if failures[test]]:
                failures |= dict.fromkeys(_retry_with_samples(batch.domain, failed), ())
        except CasuistError as error:
            failures |= {test: _locate_at_test(test, error) for test in group}
            continue
        for rule, expanded in group_rules(batch.domain.knowledge.rule_set).items():
            if rule not in used and any(
                batch.get_applied_mask(member).any() for member in expanded
            ):
                used.add(rule)
    results = tuple(RuleTestResult(test.name, test.place, failures[test]) for test in tests)
    unused = tuple(rule for rule in source_rules if rule not in used)
    return Results(results, tuple(reader.problems), len(source_rules), unused)


def _retry_with_samples(domain: Domain, tests: list[RuleTest]) -> list[RuleTest]:
    """Return those of `tests` that pass with the retired sample cases, and warn about each."""
    if (sample_domain := create_sample_domain(domain)) is None:
        return []
    batch = RuleTestBatch(sample_domain, tests)
    passed = [test for row, test in enumerate(tests) if not batch.get_failures(row)]
    message = _("this test passes with the retired sample cases, but not with the current cases")
    emit_warnings(Problem(message, test.place, severity="warning") for test in passed)
    return passed


def _locate_at_test(test: RuleTest, error: CasuistError) -> tuple[Problem, ...]:
    return tuple(
        replace(problem, message=f"{test.name}: {problem.message}", place=test.place)
        for problem in error.problems
    )
