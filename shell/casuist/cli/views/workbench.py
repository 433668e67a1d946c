"""The results of `check` and `test`, for the terminal and for programs."""

from typing import TYPE_CHECKING

from casuist.authoring.checking.check import Report
from casuist.authoring.checking.findings import serialize_problem
from casuist.cli.printing import print_json, print_problems, print_text
from casuist.i18n import _
from casuist.identifiers import listing

if TYPE_CHECKING:
    from casuist.authoring.rule_tests.running import Results

_MAX_NAMES = 40
_MAX_LIMIT_NOTES = 2
"""Above this many notes on analysis limits, only rule names are listed, so errors stand out."""
_MAX_LIMIT_NAMES = 6


def print_report(report: Report, *, as_json: bool, in_full: bool) -> None:
    counts = {f"{severity}s": report.count(severity) for severity in ("error", "warning", "note")}
    if as_json:
        findings = [finding.as_json() for finding in report.findings]
        print_json({"passed": report.passed, "rules": report.rules, **counts, "findings": findings})
        return
    # A truncated search is reported only if it found overlaps.
    has_overlaps = any(item.kind == "overlap" for item in report.findings)
    kinds = ("too complex",) if has_overlaps else ("too complex", "more")
    limit_notes = [item for item in report.findings if item.kind in kinds]
    collapsed = [] if in_full or len(limit_notes) <= _MAX_LIMIT_NOTES else limit_notes
    print_problems(
        [item.problem for item in report.findings if item not in collapsed], errors=False
    )
    if collapsed:
        names = listing(dict.fromkeys(item.rules[-1] for item in collapsed), _MAX_LIMIT_NAMES)
        message = _(
            "Too complex to analyse in full, so test these (--all says why): {names}", names=names
        )
        print_text(message)
    if report.findings:
        summary = _("Errors: {errors}, warnings: {warnings}, notes: {notes}.", **counts)
    else:
        summary = _("Nothing is wrong. Rules checked: {rules}.", rules=report.rules)
    print_text(summary, "bold green" if report.passed else "bold red")


def print_results(results: "Results", *, as_json: bool) -> None:
    used = results.rules - len(results.unused)
    if as_json:
        tests = []
        for test in results.tests:
            entry = {"name": test.name, "file": str(test.place.file), "line": test.place.line}
            failures = [serialize_problem(failure) for failure in test.failures]
            tests.append(entry | {"passed": not failures, "failures": failures})
        coverage = {"rules": results.rules, "used": used, "unused": list(results.unused)}
        problems = [serialize_problem(problem) for problem in results.problems]
        content = {"tests": tests, "problems": problems, "coverage": coverage}
        print_json({"passed": results.passed, **content})
        return
    print_problems(results.failures, errors=False)
    if results.problems:
        print_text(_("Mistakes in the files kept tests from running."), "bold red")
    elif not results.tests:
        print_text(
            _("There are no tests. Write them beside the rules, in a file that ends in .test.yaml.")
        )
    if not results.tests:
        return
    failed = sum(bool(test.failures) for test in results.tests)
    counts = {"passed": len(results.tests) - failed, "failed": failed}
    style = "bold red" if failed else "bold green"
    print_text(_("Tests passed: {passed}, failed: {failed}.", **counts), style)
    if results.rules:
        print_text(
            _("Rules that applied in a test: {used} of {rules}.", used=used, rules=results.rules)
        )
    if results.unused:
        print_text(
            _("No test makes these apply: {names}", names=listing(results.unused, _MAX_NAMES))
        )
