"""Runs a domain's check and tests on an isolated copy of its directories."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from casuist.authoring.checking.check import check
from casuist.authoring.rule_tests.running import run_tests
from casuist.diagnostics import CasuistError, Problem
from casuist.workspace.directories import DomainFolders


def verify_domain(paths: DomainFolders) -> int:
    """Return the test count, or raise. No logbook is used, so every machine gets one result."""
    report = check(paths.name, paths.root)
    if not report.passed:
        raise CasuistError(*(problem for problem in report.problems if problem.severity == "error"))
    results = run_tests(paths.name, paths.root)
    if not results.passed:
        raise CasuistError(*results.failures)
    return len(results.tests)


def relocate_problems(problems: Iterable[Problem], copy: Path, original: Path) -> list[Problem]:
    """Return `problems` with their locations under `copy` mapped to `original`."""
    return [
        replace(problem, place=replace(location, file=original / location.file.relative_to(copy)))
        if (location := problem.place) and location.file.is_relative_to(copy)
        else problem
        for problem in problems
    ]
