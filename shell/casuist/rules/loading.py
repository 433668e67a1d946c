"""Loads the rule files and decision tables of a domain."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from types import MappingProxyType

from casuist.diagnostics import CasuistError, Place, Problem
from casuist.i18n import _, current_language
from casuist.rules.compiler import HANDLERS, compile_rule_set
from casuist.rules.dsl.parser import parse_formula
from casuist.rules.dsl.statements import read_rules
from casuist.rules.model import Expression, RuleSet
from casuist.rules.parse_result import ParseResult
from casuist.rules.semantic.context import ResolutionContext
from casuist.rules.semantic.dependencies import MAX_DEPTH, Dependencies, create_depth_problem
from casuist.rules.semantic.expressions import resolve_value
from casuist.rules.semantic.set_decisions import get_ordered_vocabulary
from casuist.rules.semantic.typed import TypedExpression
from casuist.rules.syntax import Source
from casuist.storage.caching import LruCache, hash_content
from casuist.storage.files import is_ignored_file, list_files, read_text
from casuist.vocabulary.attributes import Vocabulary

WORKBOOK_NAME = "local-tables.xlsx"
_RULE_SUFFIXES = (".rules", ".yaml", ".yml")
_DOCUMENTATION_STEMS = ("readme", "license", "说明")

_rule_set_cache: LruCache[RuleSet] = LruCache(capacity=8)


def load_rules(
    directory: Path,
    vocabulary: Vocabulary,
    *,
    as_of: date | None = None,
    drafts: Mapping[Path, str] = MappingProxyType({}),
) -> RuleSet:
    """Return all rules below `directory`, or raise one error that lists every problem.

    Settings take their values on `as_of`, which defaults to today. `drafts` holds the text of files
    that are being edited, saved or not.
    """
    edited = {path.resolve(): text for path, text in drafts.items()}
    today = as_of or date.today()

    def compute_key() -> str:
        # Any file may hold the rows of a decision table.
        files = sorted(
            path for path in directory.rglob("*") if path.is_file() and not is_test_file(path)
        )
        links = _find_directory_links(directory)
        resolved_paths = [(path, path.resolve()) for path in (directory, *files, *links)]
        return hash_content(files, resolved_paths, edited, vocabulary, today, current_language())

    return _rule_set_cache.get(
        compute_key, lambda: _compile_directory(directory, vocabulary, today, edited)
    )


def parse_directory(
    directory: Path, vocabulary: Vocabulary, edited: Mapping[Path, str]
) -> ParseResult:
    """Parse the rule files below `directory`, with the entries of its workbook of local tables."""
    parsed, workbook = ParseResult(), None
    if (directory / WORKBOOK_NAME).is_file():
        from casuist.rules.decision_tables.local_workbook import LocalWorkbook

        workbook = LocalWorkbook(directory / WORKBOOK_NAME, parsed)
    for path in _find_rule_files(directory, edited):
        try:
            if (text := edited.get(path.resolve())) is None:
                text = read_text(path)
            if path.suffix.lower() == ".rules":
                read_rules(path, text, parsed)
            else:
                # Imported late: YAML and its schemas take longer to import than rules to load.
                from casuist.rules.decision_tables.reading import read_tables

                read_tables(path, text, vocabulary, parsed, workbook.sheets if workbook else None)
        except CasuistError as error:
            parsed.problems += error.problems
    if workbook:
        workbook.apply_settings()
        workbook.report_unused_sheets()
    return parsed


def _compile_directory(
    directory: Path, vocabulary: Vocabulary, today: date, edited: Mapping[Path, str]
) -> RuleSet:
    parsed = parse_directory(directory, vocabulary, edited)
    rule_set = compile_rule_set(parsed, vocabulary, today)
    return replace(
        rule_set,
        notices=(*rule_set.notices, *parsed.notices, *_find_ignored_files(directory, parsed)),
    )


def _find_ignored_files(directory: Path, parsed: ParseResult) -> Iterator[Problem]:
    """Yield a warning for each file that is not a rule file, a test or a table's sheet."""
    sheets = {row.place.file for table in parsed.tables for row in table.rows}
    sheets.add(directory / WORKBOOK_NAME)
    for path in (*list_files(directory), *_find_directory_links(directory)):
        is_read = path.suffix.lower() in _RULE_SUFFIXES or (
            path.exists() and any(sheet.exists() and path.samefile(sheet) for sheet in sheets)
        )
        if path.is_dir() or not (is_read or path.stem.lower() in _DOCUMENTATION_STEMS):
            message = _("this file is ignored, so no rule in it applies")
            yield Problem(message, Place(path), _suggest_remedy(path), "warning")


def _find_directory_links(directory: Path) -> list[Path]:
    links = (path for path in directory.rglob("*") if path.is_symlink() and path.is_dir())
    return sorted(path for path in links if not is_ignored_file(path, directory))


def _suggest_remedy(path: Path) -> str:
    if path.is_dir():
        return _("links to directories are not followed: copy the files here")
    if Path(path.stem).suffix.lower() in _RULE_SUFFIXES:
        return _("save it as plain text under the name {name}", name=path.stem)
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".xls", ".et", ".ods"):
        return _("name it in a decision table, with `file: {name}`", name=path.name)
    return _("rule files end in .rules or .yaml; move other files out of this directory")


def _find_rule_files(directory: Path, edited: Mapping[Path, str]) -> list[Path]:
    root = directory.resolve()
    unsaved = (directory / path.relative_to(root) for path in edited if path.is_relative_to(root))
    paths = list_files(directory, unsaved)
    return [p for p in paths if p.suffix.lower() in _RULE_SUFFIXES and not is_test_file(p)]


def find_test_files(directory: Path) -> list[Path]:
    return list(filter(is_test_file, list_files(directory)))


def is_test_file(path: Path) -> bool:
    return path.name.lower().endswith((".test.yaml", ".test.yml"))


def compile_formula(
    text: str, place: Place, vocabulary: Vocabulary, rule_set: RuleSet
) -> Expression:
    """Compile a formula or a condition from another file, where `text` starts at `place`."""
    derived = {**rule_set.derived, **rule_set.derived_columns}
    formula = parse_formula(Source(text, place, exact=bool(place.column)))
    variables = {name for node in formula.walk() for name in node.variables or ()}
    spellings = {name: attribute.spellings for name, attribute in derived.items()}
    context = ResolutionContext(
        HANDLERS,
        vocabulary,
        spellings,
        date.today(),
        variables=variables,
        formulas=rule_set.formulas,
    )
    context.types.update(
        {name: TypedExpression.from_attribute(attribute) for name, attribute in derived.items()}
    )
    typed = context.try_call(resolve_value, context, formula)
    if typed is None or context.problems:
        raise CasuistError(*context.problems)
    dependencies = Dependencies(rule_set.rules, get_ordered_vocabulary(vocabulary))
    if (
        list(dependencies.find_problems())
        or dependencies.measure_depth([typed.expression])[0] > MAX_DEPTH
    ):
        raise CasuistError(create_depth_problem(place))
    return typed.expression
