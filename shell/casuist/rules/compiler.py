"""Compiles parsed rules and decision tables to a checked `RuleSet`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.i18n import _
from casuist.identifiers import fold, suggest_name
from casuist.rules.decision_tables import cells, table_nodes
from casuist.rules.decision_tables.uniqueness import enforce_unique
from casuist.rules.model import ALWAYS, NEVER, DecisionTable, Rule, RuleSet, TableRow
from casuist.rules.parse_result import ParsedTable, ParseResult
from casuist.rules.root_causes import merge_problems
from casuist.rules.semantic import calls, conditions, inference, queries, scores, values
from casuist.rules.semantic.actions import resolve_actions
from casuist.rules.semantic.chains import check_chains
from casuist.rules.semantic.context import Handlers, ResolutionContext
from casuist.rules.semantic.defaults import expand_defaults
from casuist.rules.semantic.definitions import collect_definitions, infer_types
from casuist.rules.semantic.dependencies import Dependencies
from casuist.rules.semantic.desugaring import expand_outcomes
from casuist.rules.semantic.expressions import resolve_condition, resolve_value
from casuist.rules.semantic.precedents import check_precedent_reads
from casuist.rules.semantic.set_decisions import get_ordered_vocabulary, split_set_actions
from casuist.rules.settings import select_active_settings
from casuist.rules.syntax import ParsedRule, SyntaxNode
from casuist.vocabulary.attributes import Vocabulary

MAX_RULES = 20_000
HANDLERS = Handlers(
    values={
        "NUMBER": values.resolve_number,
        "DATE": values.resolve_date,
        "group": values.resolve_group,
        "NAME": values.resolve_name,
        "TEXT": values.resolve_name,
        "formula": values.resolve_formula,
        "if": inference.resolve_if,
        "call": calls.resolve_call,
        "in_unit": inference.resolve_in_unit,
        "sample": calls.resolve_sample,
        "query": queries.resolve_query,
        "bare_query": queries.resolve_query,
        "words": table_nodes.resolve_text_cell,
        "gather": table_nodes.resolve_collection,
    },
    conditions={
        "and": conditions.resolve_and,
        "or": conditions.resolve_or,
        "not": conditions.resolve_not,
        "known": conditions.resolve_known,
        "unknown": conditions.resolve_known,
        "compare": conditions.resolve_comparisons,
        "in": conditions.resolve_in,
        "not_in": conditions.resolve_in,
        "between": conditions.resolve_between,
        "not_between": conditions.resolve_between,
        "includes": conditions.resolve_includes,
        "includes_all": conditions.resolve_includes,
        "quantified": scores.resolve_quantified,
        "cell": cells.resolve_cell,
        "any_row": table_nodes.resolve_any_row,
    },
)


def compile_rule_set(parsed: ParseResult, vocabulary: Vocabulary, today: date) -> RuleSet:
    problems = list(parsed.problems)
    parsed_rules = [*parsed.rules, *select_active_settings(parsed.periods, today, problems)]
    if len(parsed_rules) > MAX_RULES:
        message = _("a domain may have {count} rules and table rows", count=MAX_RULES)
        raise create_error(message, parsed_rules[MAX_RULES].place)
    parsed_rules.sort(key=lambda rule: rule.name)
    definitions = collect_definitions(parsed_rules, vocabulary)
    spellings = {name: definition.spellings for name, definition in definitions.items()}
    context = ResolutionContext(
        HANDLERS,
        vocabulary,
        spellings,
        today,
        parsed.invalid_names,
        _collect_variables(parsed_rules),
        has_precedent=True,
        formulas=calls.index_formulas(parsed.formulas, problems),
    )
    derived = infer_types(context, definitions)
    parsed_rules = _drop_duplicate_names(context, parsed_rules, parsed.tables)
    targets: dict[str, list[str]] = defaultdict(list)
    for rule in parsed_rules:
        for name in filter(None, {rule.name, rule.table}):
            targets[fold(name)].append(rule.name)
    by_name = {rule.name: _resolve_rule(context, rule, targets) for rule in parsed_rules}
    tables = [_resolve_table(context, table, by_name) for table in parsed.tables]
    tables.sort(key=lambda table: table.name)
    notices = calls.check_uncalled_formulas(context)
    problems += context.problems
    if not problems:
        markers = [enforce_unique(table, by_name) for table in tables if table.hit == "unique"]
        derived |= {marker.name: marker for marker in markers}
        by_name = expand_outcomes(expand_defaults(by_name, vocabulary))
    by_name = split_set_actions(by_name, vocabulary, problems)
    rules = tuple(by_name[name] for name in sorted(by_name))
    problems += Dependencies(rules, get_ordered_vocabulary(vocabulary)).find_problems()
    problems += () if problems else check_chains(rules)
    _raise_problems(problems)
    columns = {name: derived.pop(name) for name, d in sorted(definitions.items()) if d.prefix}
    rule_set = RuleSet(
        rules,
        derived,
        tables=tuple(tables),
        derived_columns=columns,
        precedent_values=dict(sorted(context.precedent_values.items())),
        formulas=context.expander.formulas,
        notices=tuple(notices),
    )
    _raise_problems(list(check_precedent_reads(rule_set)))
    return rule_set


def _raise_problems(problems: Sequence[Problem]) -> None:
    if problems:
        raise CasuistError(*merge_problems(problems))


def _collect_variables(parsed_rules: Sequence[ParsedRule]) -> set[str]:
    roots = (node for d in parsed_rules for node in (d.when, d.unless, *d.actions) if node)
    bound = (root for root in roots if root.variables is not None)
    return {name for root in bound for node in root.walk() for name in node.variables or ()}


def _drop_duplicate_names(
    context: ResolutionContext, parsed_rules: Sequence[ParsedRule], tables: Sequence[ParsedTable]
) -> list[ParsedRule]:
    locations: dict[str, Place] = {}

    def register_name(name: str, place: Place) -> bool:
        first = locations.setdefault(fold(name), place)
        if first is not place:
            message = _("the name {name} is already used, at {place}", name=name, place=first)
            context.report_error(
                create_error(message, place, _("rename one of the two, or remove it"))
            )
        return first is place

    standalone = [
        replace(rule, name=_get_formula_name(context, rule)) if rule.shorthand else rule
        for rule in parsed_rules
        if not rule.table
    ]
    rejected = {table.name for table in tables if not register_name(table.name, table.place)}
    rows = [d for d in parsed_rules if d.table and d.table not in rejected]
    return [d for d in (*rows, *standalone) if d.name == d.table or register_name(d.name, d.place)]


def _get_formula_name(context: ResolutionContext, rule: ParsedRule) -> str:
    return context.try_call(context.find_scoped_name, rule.actions[0].parts[0]) or rule.name


def _resolve_rule(
    context: ResolutionContext, rule: ParsedRule, targets: Mapping[str, list[str]]
) -> Rule:
    resolved = (context.try_call(resolve_actions, context, node) for node in rule.actions)
    rule_nodes = [node for node in rule.overrides if not _names_cases(node, targets)]
    overridden = (
        context.try_call(_resolve_override, context, node, targets) for node in rule_nodes
    )
    return Rule(
        name=rule.name,
        place=rule.place,
        actions=tuple(action for group in resolved for action in group or ()),
        each=context.try_call(queries.resolve_for_clause, context, rule) or (),
        condition=resolve_condition(context, rule.when) if rule.when else ALWAYS,
        unless=resolve_condition(context, rule.unless) if rule.unless else NEVER,
        overrides=tuple(sorted({name for group in overridden for name in group or ()})),
        overrides_cases=len(rule_nodes) < len(rule.overrides),
        title=rule.title,
        source=rule.source,
        unverified=rule.unverified,
        critical=rule.critical,
        urgent=rule.urgent,
        default=rule.default,
        shorthand=rule.shorthand,
        setting=rule.setting,
    )


def _resolve_table(
    context: ResolutionContext, table: ParsedTable, rules: Mapping[str, Rule]
) -> DecisionTable:
    inputs = (context.try_call(resolve_value, context, node) for node in table.inputs)
    is_interpolation = table.hit == "interpolate"
    rows = (
        TableRow(
            row.name,
            row.place,
            resolve_condition(context, row.condition),
            tuple(resolve_condition(context, cell) for cell in row.cells),
            rules[row.name].actions if row.name in rules else (),
        )
        for row in ([] if is_interpolation else table.rows)
    )
    return DecisionTable(
        name=table.name,
        place=table.place,
        hit=table.hit,
        aggregation=table.aggregation,
        condition=resolve_condition(context, table.when) if table.when else ALWAYS,
        inputs=tuple(typed.expression for typed in inputs if typed),
        outputs=tuple(context.find_name(name) or name for name in table.outputs),
        rows=tuple(rows),
        has_default=table.has_default,
    )


def _names_cases(node: SyntaxNode, targets: Mapping[str, list[str]]) -> bool:
    """Return whether `node` is the `cases` of `overrides cases`, and not the name of a rule."""
    return fold(node.spelling) in ("cases", "案例") and fold(node.spelling) not in targets


def _resolve_override(
    context: ResolutionContext, node: SyntaxNode, targets: Mapping[str, list[str]]
) -> list[str]:
    """Return the names of the rules that `node` refers to: a rule, a table's rows or a formula."""
    spelling = node.spelling
    rule_names = targets.get(fold(spelling)) or targets.get(fold(context.find_name(spelling) or ""))
    if rule_names or context.is_invalid(spelling):
        return rule_names or []
    names = [rules[0] if fold(rules[0]) == key else key for key, rules in targets.items()]
    raise node.create_error(
        _("there is no rule named {name}", name=spelling), suggest_name(spelling, names, names)
    )
