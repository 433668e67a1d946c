"""CLIPS on the job that benchmarks/rules.py wrote.

It is fed in two ways: record by record from Python, and from a file in its own syntax, which is
the quickest way found. Writing that file is not timed.
"""

import json
import sys
from pathlib import Path

import clips

from benchmarks.harness import measure_best_time


def format_constraint(name, operator, value):
    return (
        f"({name} {value})"
        if operator == "="
        else f"({name} ?{name}&:({operator} ?{name} {value}))"
    )


def build_engine(job, action):
    environment = clips.Environment()
    firings = [0] * len(job["rules"])

    def count_firing(number):
        firings[number] += 1

    environment.define_function(count_firing)
    slots = " ".join(f"(slot {name})" for name in job["records"][0])
    environment.build(f"(deftemplate record {slots})")
    for number, tests in enumerate(job["rules"]):
        pattern = " ".join(format_constraint(*test) for test in tests)
        environment.build(f"(defrule r{number} (record {pattern}) => {action.format(number)})")
    return environment, firings


def assert_records(environment, records):
    template = environment.find_template("record")
    for record in records:
        fact = template.assert_fact(**record)
        environment.run()
        fact.retract()


def load_facts(environment, path):
    environment.reset()
    environment.load_facts(str(path))
    environment.run()


def main(path):
    job = json.loads(path.read_text(encoding="utf-8"))
    records = [
        {name: clips.Symbol(v) if isinstance(v, str) else v for name, v in record.items()}
        for record in job["records"]
    ]
    counting, firings = build_engine(job, "(count_firing {})")
    assert_records(counting, records)
    # The timed rules do nothing when they fire, which spares CLIPS the calls back into Python.
    timed, _ = build_engine(job, "")
    facts = (" ".join(f"({name} {value})" for name, value in row.items()) for row in records)
    path = path.with_suffix(".facts")
    path.write_text("\n".join(f"(record {fact})" for fact in facts), encoding="utf-8")
    seconds = [
        measure_best_time(lambda: assert_records(timed, records)),
        measure_best_time(lambda: load_facts(timed, path)),
    ]
    print(json.dumps({"seconds": seconds, "firings": firings}))


main(Path(sys.argv[1]))
