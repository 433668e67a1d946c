"""Generates valid domains with several decisions from a seed."""

import json
from pathlib import Path
from random import Random

COMPARATORS = ["<", "<=", "=", "!=", ">=", ">"]
DATES = ["2020-01-01", "2020-01-02", "2026-03-01"]
TAXONOMY = {"pump": {}, "screw": {"parent": "pump"}, "gear": {"parent": "pump"}, "fan": {}}
ATTRIBUTES = {
    "load": {"type": "number", "range": [0, 100]},
    "drift": {"type": "number"},
    "ratio": {"type": "number", "range": [0, "any"]},
    "height": {"type": "number", "unit": "m"},
    "girth": {"type": "number", "unit": "cm"},
    "aspect": {"type": "angle"},
    "crop": {"type": "category", "values": ["wheat", "rice", "maize"]},
    "previous": {"type": "category", "values": ["wheat", "rice", "oats"], "open": True},
    "age": {"type": "ordinal", "values": ["young", "middle", "old"]},
    "wet": {"type": "yes/no"},
    "sealed": {"type": "yes/no"},
    "pests": {"type": "set", "values": ["moth", "rust", "borer"]},
    "sown": {"type": "date"},
    "surveyed": {"type": "date"},
    "machine": {"type": "taxonomy", "values": TAXONOMY},
    "spare": {"type": "taxonomy", "values": TAXONOMY},
    "remark": {"type": "text"},
    "estimate": {"type": "number"},
    "stage": {"type": "category", "values": ["early", "late"], "ask": False},
}


class DomainGenerator:
    """Each statement reads only names that were defined before it, so there is no cycle."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.numbers = ["load", "drift", "ratio"]
        self.booleans = ["wet", "sealed"]
        self.categories = {name: ATTRIBUTES[name]["values"] for name in ("crop", "previous", "age")}
        self.decisions, self.statements, self.tables = {}, [], []
        self.name_count, self.extra_conditions = 0, []
        self.statements.append(f"let estimate = {self.create_formula()}")
        self.statements.append(
            f"let stage = if {self.choose('wet', 'load > 5')} then early else late"
        )
        self.numbers.append("estimate")
        self.categories["stage"] = ["early", "late"]
        for _ in range(self.random.randint(2, 4)):
            for _ in range(self.random.randint(0, 2)):
                self.add_derived_value()
            if self.draw_boolean(0.4):
                self.add_special_value()
            self.add_decision()

    def write_files(self, workspace: Path, name: str):
        readings = {"attributes": {"level": {"type": "number"}}}
        domain = {"attributes": ATTRIBUTES, "tables": {"readings": readings}}
        files = {
            f"knowledge/{name}/domain.yaml": json.dumps(domain | {"decisions": self.decisions}),
            f"rules/{name}/main.rules": "\n\n".join(self.statements),
            f"rules/{name}/tables.yaml": json.dumps(self.tables, indent=1),
        }
        if self.draw_boolean(0.3):
            files[f"cases/{name}/cases.csv"] = self.create_cases()
        for path, text in files.items():
            (workspace / path).parent.mkdir(parents=True, exist_ok=True)
            (workspace / path).write_text(text, encoding="utf-8")

    def draw_boolean(self, probability):
        return self.random.random() < probability

    def choose(self, *options):
        return self.random.choice(options)

    def create_name(self, prefix):
        self.name_count += 1
        return f"{prefix}{self.name_count}"

    def create_cases(self):
        columns = {"load": [1, 20, 70], "crop": self.categories["crop"], "wet": ["yes", "no"]}
        for index, (name, entry) in enumerate(self.decisions.items()):
            if not index or self.draw_boolean(0.6):
                columns[name] = list(entry.get("values", [1, 5, 9]))
        rows = [[str(self.choose(*values)) for values in columns.values()] for _ in range(8)]
        return "\n".join(map(",".join, [columns, *rows]))

    def create_formula(self):
        first, second = self.choose(*self.numbers), self.choose(*self.numbers)
        return self.choose(
            *[first] * 4,
            f"{first} {self.choose('+', '-', '*', '/')} {second}",
            f"{first} * {self.choose(-2, 0.5, 3)} + 1",
            f"10 - {first}",
            f"abs({first})",
            f"max({first}, {second})",
            f"round({first} / 3)",
            f"(if {self.choose(*self.booleans)} then {first} else 5)",
        )

    def create_condition(self, depth=2):
        if depth and self.draw_boolean(0.45):
            left, right = self.create_condition(depth - 1), self.create_condition(depth - 1)
            return self.choose(f"({left} and {right})", f"({left} or {right})", f"(not {left})")
        if self.extra_conditions and self.draw_boolean(0.2):
            return self.choose(*self.extra_conditions)
        sign, limit = self.choose(*COMPARATORS), self.choose(1, 2, 5, 10)
        # The newest names are the earlier decisions and the values derived from them.
        category = self.choose(*self.categories, *list(self.categories)[-2:])
        values = self.random.sample(self.categories[category], 2)
        common = (
            f"{self.create_formula()} {sign} {limit}",
            f"{category} {self.choose('=', '=', '!=')} {values[0]}",
            f"{category} {self.choose('in', 'not in')} ({', '.join(values)})",
            self.choose(*self.booleans),
        )
        rare = (
            f"{self.choose(*self.numbers)} between 2 and 10",
            f"{self.choose(*self.numbers)} {sign} {self.choose(*self.numbers)}",
            f"height {sign} {self.choose('girth', '150 cm', '2')}",
            f"aspect between {self.choose('315 and 45', '90 and 180')}",
            f"age {sign} middle",
            self.choose("crop = previous", "machine = spare", "machine != spare"),
            f"pests includes {self.choose('moth', 'one of (moth, rust)', 'all of (rust, borer)')}",
            f"sown {sign} {self.choose('surveyed', 'surveyed - 7', *DATES)}",
            f"{self.choose('month(sown)', 'days_between(sown, surveyed)')} {sign} {limit}",
            f"machine {self.choose('=', '!=')} {self.choose(*TAXONOMY)}",
            f'remark {self.choose("=", "!=")} "worn out"',
            f"{self.choose(*ATTRIBUTES, *self.numbers, category)} is known",
            f"{self.choose(*ATTRIBUTES, *self.numbers, category)} is unknown",
            f"exists(r in readings where r.level {sign} {self.choose(*self.numbers)})",
        )
        return self.choose(*(common if self.draw_boolean(0.6) else rare))

    def add_rule(self, action, competitors, condition=None, mark=""):
        name = self.create_name("rule_")
        lines = [f"rule {name} {mark}"]
        if competitors and self.draw_boolean(0.25):
            lines.append(f"overrides {self.choose(*competitors)}")
        if condition or self.draw_boolean(0.92):
            lines.append(f"when {condition or self.create_condition()}")
        if self.draw_boolean(0.2):
            lines.append(f"unless {self.create_condition(1)}")
        self.statements.append("\n  ".join([*lines, f"then {action}"]))
        competitors.append(name)

    def add_table(self, output, values, **options):
        number, category = self.choose(*self.numbers), self.choose(*self.categories)
        cells = {
            number: ["< 2", "[2..5)", ">= 5", "(1..10]", "5", "!= 2", "unknown"],
            category: [*self.categories[category], f"not({self.categories[category][0]})"],
            self.choose(*self.booleans): ["yes", "no"],
            "pests": ["moth", "moth, rust", "rust and borer"],
            "machine": list(TAXONOMY),
            "sown": [f"< {DATES[1]}", f">= {DATES[1]}", f"[{DATES[0]}..{DATES[2]}]"],
            "drift + load": ["< 5", ">= 5"],
        }
        inputs = self.random.sample(list(cells), self.random.randint(1, 3))
        rows = [
            [
                *(self.choose("-", *cells[name]) for name in inputs),
                str(self.choose(*values)),
            ]
            for _ in range(self.random.randint(1, 5))
        ]
        if self.draw_boolean(0.3):
            output["default"] = str(values[0])
        table = {"table": self.create_name("table_"), "inputs": inputs, "outputs": [output]}
        if self.draw_boolean(0.2):
            table["when"] = self.create_condition(1)
        self.tables.append(table | options | {"rows": rows})
        return table["table"]

    def add_derived_value(self):
        name, kind = self.create_name("value_"), self.random.randrange(8)
        bands = ["low", "medium", "high"]
        if kind == 0:
            self.statements.append(f"let {name} = {self.create_formula()}")
        elif kind == 1:
            self.statements.append(f"setting {name} = {self.choose(2, 5, 10)}")
        elif kind == 2:
            competitors = []
            for _ in range(self.random.randint(1, 3)):
                self.add_rule(f"let {name} = {self.choose(3, self.create_formula())}", competitors)
        elif kind == 3:
            aggregate = self.choose("sum", "min", "max", "count")
            self.add_table({"name": name}, [1, 2, 8], hit="collect", aggregate=aggregate)
        elif kind == 4:
            self.statements.append(f"let {name} = {self.create_condition()}")
        elif kind == 5:
            self.statements.append(f"setting {name} = {self.choose('yes', 'no')}")
        elif kind == 6:
            first, second = self.create_condition(1), self.create_condition(1)
            formula = f"if {first} then low else if {second} then medium else high"
            self.statements.append(f"let {name} = {formula}")
        else:
            hit = self.choose("unique", "any", "first", "priority")
            self.add_table({"name": name, "values": bands}, bands, hit=hit)
        if kind < 6:
            (self.numbers if kind < 4 else self.booleans).append(name)
        else:
            self.categories[name] = bands

    def add_special_value(self):
        """Add a derived date, taxonomy, set, list, curve or aggregate, and conditions on it."""
        name, kind = self.create_name("value_"), self.random.randrange(7)
        test, number = self.create_condition(1), self.choose(*self.numbers)
        if kind == 0:
            formula = self.choose("sown + 7", f"sown + {number}", "max(sown, surveyed)", DATES[0])
            self.statements.append(f"let {name} = if {test} then {formula} else surveyed")
            conditions = [f"{name} < {DATES[1]}", f"{name} >= sown", f"year({name}) = 2020"]
        elif kind == 1:
            self.statements.append(f"let {name} = if {test} then machine else spare")
            conditions = [f"{name} = pump", f"{name} != screw", f"{name} = spare"]
        elif kind == 2:
            self.add_rule(f"let {name} = pests", [])
            conditions = [f"{name} includes moth", f"{name} is unknown"]
        elif kind == 3:
            hit, words = self.choose("collect", "rule order", "output order"), ["oil", "belt"]
            self.add_table({"name": name, "values": words}, words, hit=hit)
            conditions = [f"{name} includes oil", f"{name} includes all of (oil, belt)"]
        elif kind == 4:
            curve = {"inputs": [number], "outputs": [name], "rows": [[0, 1], [10, 9]]}
            self.tables.append({"table": f"{name}_curve", "hit": "interpolate", **curve})
            conditions = [f"{name} > 5", f"{name} is unknown"]
        elif kind == 5:
            self.statements.append(f"let r.{name}_margin = r.level - {number} for r in readings")
            self.statements.append(f"let {name} = max(r.{name}_margin for r in readings)")
            conditions = [f"{name} > 5", f"{name} <= load"]
        else:
            self.statements.append(f"let {name} = if {test} then age else old")
            conditions = [f"{name} >= middle", f"{name} > age", f"{name} = young"]
        self.extra_conditions += conditions

    def add_decision(self):
        name = self.create_name("decision_")
        if self.draw_boolean(0.2):
            self.add_numeric_decision(name)
        else:
            self.add_categorical_decision(name)
        if self.draw_boolean(0.2):
            self.add_rule('warn "The load is {load}"', [])

    def add_numeric_decision(self, name):
        self.decisions[name], competitors = {"type": "number"}, []
        for _ in range(self.random.randint(1, 4)):
            action = self.choose("recommend {} =", "require {} =", "adjust {} <=", "adjust {} >=")
            self.add_rule(
                f"{action.format(name)} {self.choose(4, self.create_formula())}", competitors
            )
        if self.draw_boolean(0.3):
            self.add_rule(f"forbid {name}", [], f"{name} > {self.create_formula()}")
        self.numbers.append(name)

    def add_categorical_decision(self, name):
        outcomes = [f"{name}_{letter}" for letter in "abcd"[: self.random.randint(2, 4)]]
        parameter, competitors = f"{name}_amount", []
        values = {outcome: {} for outcome in outcomes}
        entry = {"values": values, "parameters": {parameter: {"type": "number"}}}
        self.decisions[name] = entry
        if self.draw_boolean(0.2):
            values[f"{name}_both"] = {"combines": outcomes[:2]}
        if self.draw_boolean(0.2):
            entry["last_resort"] = outcomes[0]
        if self.draw_boolean(0.35):
            hit = self.choose("unique", "any", "first", "collect")
            competitors.append(self.add_table({"name": f"recommend {name}"}, outcomes, hit=hit))
        for _ in range(self.random.randint(0, 4)):
            amount = self.choose("", "", f" with {parameter} = {self.create_formula()}")
            self.add_rule(f"recommend {self.choose(*outcomes)}{amount}", competitors)
        if self.draw_boolean(0.15):
            choice = f"if {self.create_condition(1)} then {outcomes[0]} else {outcomes[1]}"
            self.add_rule(f"recommend {name} = {choice}", competitors)
        for _ in range(self.random.randint(0, 3)):
            first, second = self.random.sample(outcomes, 2)
            guards = (f"forbid {first}", f"require {first}", f"require one of ({first}, {second})")
            bound = f"adjust {parameter} {self.choose('=', '<=', '>=')} {self.create_formula()}"
            action = self.choose(*guards, bound)
            self.add_rule(
                action, competitors, mark="critical" * (action in guards and self.draw_boolean(0.2))
            )
        if self.draw_boolean(0.2):
            self.add_rule(f"forbid {name}", [], f"{parameter} > {self.create_formula()}")
        self.categories[name] = outcomes
        self.numbers.append(parameter)
