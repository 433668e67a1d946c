"""Rules on single records, beside CLIPS: python -m benchmarks.rules

Each rule has four tests, two on categories and two on numbers. Both sides start from records in
memory, and must find that each rule fires equally often.
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import casuist
from benchmarks.harness import measure_best_time, print_table, run_peer
from casuist.rules.interpreter.context import EvaluationContext

ROWS, PEER_ROWS = 400_000, 20_000
CATEGORIES = [f"c{number}" for number in range(13)]
NUMBERS = [f"n{number}" for number in range(5)]
VALUES = [f"v{number}" for number in range(5)]
OUTCOMES = [f"o{number}" for number in range(5)]


def generate_records(random: np.random.Generator) -> pl.DataFrame:
    categories = {name: random.choice(VALUES, ROWS) for name in CATEGORIES}
    return pl.DataFrame(categories | {name: random.random(ROWS).round(3) for name in NUMBERS})


def generate_rules(random: np.random.Generator, count: int) -> list[list[tuple[str, str, object]]]:
    return [
        [(name, "=", random.choice(VALUES)) for name in random.choice(CATEGORIES, 2, False)]
        + [
            (name, random.choice(["<", ">="]), round(random.random(), 3))
            for name in random.choice(NUMBERS, 2, False)
        ]
        for _ in range(count)
    ]


def write_domain(directory: Path, rules: list[list[tuple[str, str, object]]]) -> None:
    attributes = {name: {"type": "category", "values": VALUES} for name in CATEGORIES}
    attributes |= {name: {"type": "number"} for name in NUMBERS}
    vocabulary = {"attributes": attributes, "decisions": {"outcome": {"values": OUTCOMES}}}
    lines = [
        f"rule r{number:04} when {' and '.join(' '.join(map(str, test)) for test in tests)}"
        f" then recommend {OUTCOMES[number % len(OUTCOMES)]}"
        for number, tests in enumerate(rules)
    ]
    for path, text in (
        (directory / "knowledge/bench/domain.yaml", json.dumps(vocabulary)),
        (directory / "rules/bench/bench.rules", "\n".join(lines)),
    ):
        path.parent.mkdir(parents=True)
        path.write_text(text, encoding="utf-8")


def count_firings(domain: "casuist.Domain", table: pl.DataFrame) -> list[int]:
    """Read and check the records, then find where each rule applies: the job that CLIPS does."""
    rule_set = domain.knowledge.rule_set
    counts = np.zeros(len(rule_set.rules), int)
    for batch in domain.batches(table):
        context = EvaluationContext(domain.vocabulary, rule_set, batch.reading.facts)
        counts += [
            np.count_nonzero(context.get_applicability(rule).applies) for rule in rule_set.rules
        ]
    return counts.tolist()


def measure_throughput(count: int) -> list[object]:
    random = np.random.default_rng(count)
    table, rules = generate_records(random), generate_rules(random, count)
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        write_domain(directory, rules)
        job = {"rules": rules, "records": table.head(PEER_ROWS).to_dicts()}
        (directory / "job.json").write_text(json.dumps(job), encoding="utf-8")
        peer = run_peer("clips_rules", directory / "job.json")
        domain = casuist.load("bench", directory)
    assert count_firings(domain, table.head(PEER_ROWS)) == peer["firings"]
    theirs = [PEER_ROWS / seconds for seconds in peer["seconds"]]
    rates = [ROWS / measure_best_time(lambda: count_firings(domain, table))]
    rates.append(ROWS / measure_best_time(lambda: domain.decide(table)))
    ours = (f"{rate:,.0f} ({rate / theirs[0]:.0f}x, {rate / theirs[1]:.0f}x)" for rate in rates)
    return [count, *(f"{rate:,.0f}" for rate in theirs), *ours]


if __name__ == "__main__":
    header = [
        "Rules",
        "CLIPS from Python, rows/s",
        "CLIPS from its file",
        "Casuist",
        "All of `decide`",
    ]
    print_table(header, map(measure_throughput, (50, 1000)))
