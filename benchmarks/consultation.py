"""How many questions a consultation asks, what that costs in accuracy, and how quick it is.

python -m benchmarks.consultation [questions [DATA_SET...] | speed | bundled [DOMAIN...] | import]
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import casuist
from benchmarks.harness import CHECKOUT, DATA, print_table
from casuist.tables.facts import to_frame
from casuist.vocabulary.attributes import Kind

DATA_SETS = ("soybean", "dermatology", "audiology", "german_credit", "automobile")
FOLDS = 5
MAX_HELD_OUT = 200
"""Rows consulted about in each fold."""
BUNDLED_DOMAINS = ("forest-tending", "grain-storage", "farmland-grading", "tree-growth", "colreg")
BUNDLED_RECORD_COUNT = 8
GUARDS = """
rule checked critical when sealed then forbid k0, k1
rule wide when n0 > 1 and c3 = v1 then forbid k2
rule fallback when n1 < 0 then recommend k3
"""


def count_questions(name: str, directory: Path) -> list[object]:
    table = pl.read_csv(DATA / "casebases" / f"{name}.csv", infer_schema=False)
    outcome, folds = table.columns[-1], np.random.default_rng(0).permutation(len(table)) % FOLDS
    asked, guided, full, truth = [], [], [], []
    for fold in range(FOLDS):
        train, rows = table.filter(folds != fold), table.filter(folds == fold)[:MAX_HELD_OUT]
        domain = casuist.create(f"{name}-{fold}", train, outcome, workspace=directory).domain
        for row in rows.to_dicts():
            consultation = domain.consult()
            while question := consultation.next_question():
                consultation.answer(question.name, row[question.name])
            asked.append(len(consultation.answers))
            guided.append(consultation.advice.decision)
        full += domain.decide(rows.drop(outcome))["decision"].to_list()
        truth += rows[outcome].to_list()
    is_number = domain.vocabulary.decisions[outcome].outcome.kind.is_numeric
    scores = [_format_score(advice, truth, is_number) for advice in (guided, full)]
    mean, count = np.mean(asked), table.width - 1
    return [name, len(truth), f"{mean:.1f} of {count}", f"{mean / count:.2f}", *scores]


def _format_score(advice: list[Any], truth: list[str], is_number: bool) -> str:
    pairs = list(zip(advice, truth, strict=True))
    if not is_number:
        return f"{np.mean([actual == expected for actual, expected in pairs]):.3f}"
    errors = [abs(actual - float(expected)) for actual, expected in pairs if actual is not None]
    return f"mean error {np.mean(errors):.0f}, {len(pairs) - len(errors)} undecided"


def generate_cases(size: int, seed: int) -> pl.DataFrame:
    """Noisy copies of 60 prototypes: a yes/no, 14 categories and 5 numbers."""
    shape, noise = np.random.default_rng(0), np.random.default_rng(seed)
    kinds = noise.integers(60, size=size)

    def generate_category(names: list[str]) -> pl.Series:
        codes = shape.integers(len(names), size=60)[kinds]
        redrawn = noise.integers(len(names), size=size)
        return pl.Series(names).gather(np.where(noise.random(size) < 0.3, redrawn, codes))

    columns: dict[str, Any] = {"flag": generate_category(["yes", "no"])}
    columns |= {f"c{n}": generate_category([f"v{v}" for v in range(2 + n % 6)]) for n in range(14)}
    for n in range(5):
        columns[f"n{n}"] = (shape.normal(size=60)[kinds] + noise.normal(0, 0.5, size)).round(2)
    return pl.DataFrame(columns | {"kind": pl.Series([f"k{k % 8}" for k in range(60)])[kinds]})


def measure_speed(directory: Path) -> Iterator[list[object]]:
    files = casuist.create("big", generate_cases(100_000, 1), "kind", workspace=directory).domain
    yield from _measure_steps("cases", casuist.load("big", directory))
    directories = files.knowledge.directories
    text = directories.domain_file.read_text("utf-8")
    text = text.replace("\nattributes:\n", "\nattributes:\n  sealed: {type: yes/no}\n")
    directories.domain_file.write_text(text, "utf-8")
    (directories.rules / "guards.rules").write_text(GUARDS, "utf-8")
    yield from _measure_steps("cases and rules", casuist.load("big", directory))


def _measure_steps(title: str, domain: casuist.Domain) -> Iterator[list[object]]:
    """Yield the latency of each kind of step. Every answer is saved, as in the TUI."""
    times: dict[str, list[float]] = {}

    def time_call(label: str, job: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        start = time.perf_counter()
        result = job(*arguments, **options)
        times.setdefault(label, []).append(1000 * (time.perf_counter() - start))
        return result

    def run_step(
        consultation: casuist.Consultation, answers: dict[str, Any]
    ) -> casuist.Question | None:
        consultation.fill(answers)
        return (consultation.advice, consultation.leading(), consultation.next_question())[-1]

    for row in generate_cases(20, 2).with_columns(sealed=pl.lit("no")).to_dicts():
        question = time_call(
            "first question", run_step, consultation := domain.consult(keep=True), {}
        )
        time_call("one yes/no known", run_step, domain.consult(keep=True), {"flag": row["flag"]})
        while question:
            question = time_call(
                "answer to question", run_step, consultation, {question.name: row[question.name]}
            )
        time_call("correct and retain", consultation.correct, row["kind"], anyway=True)
    for label, durations in times.items():
        yield [
            title,
            label,
            len(durations),
            *np.percentile(durations, [50, 95, 100]).round().astype(int),
        ]


def draw_records(domain: casuist.Domain, count: int) -> list[dict[str, Any]]:
    """Return `count` cases. Every second one has random values for the attributes that it lacks."""
    random, cases = np.random.default_rng(0), domain.knowledge.cases.facts
    frame = to_frame(cases.take(random.choice(cases.size, count, False)), domain.vocabulary)
    records = frame.to_dicts()
    for record in records[1::2]:
        for name, attribute in domain.vocabulary.attributes.items():
            if record.get(name) is None and attribute.levels:
                record[name] = str(random.choice(attribute.levels))
            elif record.get(name) is None and attribute.kind is Kind.NUMBER:
                low = attribute.minimum or 0
                record[name] = round(random.uniform(low, attribute.maximum or low + 100), 3)
    return records


def run_bundled_steps(domain: casuist.Domain, record: dict[str, Any]) -> Iterator[object]:
    """Consult about `record`, and yield after each step what the TUI's question screen shows."""
    consultation = domain.consult(keep=True)
    while True:
        question = consultation.next_question()
        leading = consultation.leading()
        yield question, consultation.progress, leading, consultation.alerts
        if question is None:
            return
        consultation.answer(question.name, record.get(question.name))


def measure_bundled_steps(name: str, directory: Path) -> list[object]:
    """Return the first step after loading apart, since it fills the caches of the domain."""
    for part in ("knowledge", "rules", "cases"):
        shutil.copytree(CHECKOUT / part / name, directory / part / name)
    domain = casuist.load(name, directory)
    times = []
    for record in draw_records(domain, BUNDLED_RECORD_COUNT):
        start = time.perf_counter()
        for _step in run_bundled_steps(domain, record):
            times.append(1000 * (time.perf_counter() - start))
            start = time.perf_counter()
    first, *others = times
    return [name, round(first), len(others), *np.percentile(others, [50, 95, 100]).astype(int)]


def measure_import(directory: Path) -> Iterator[list[object]]:
    domain = casuist.create("wide", generate_cases(500, 1), "kind", workspace=directory).domain
    generate_cases(1_000_000, 3).write_csv(source := directory / "million.csv")
    for title, job in (
        ("import", lambda: domain.cases.import_table(source, learn=False).added),
        ("import again", lambda: domain.cases.import_table(source, learn=False).added),
        ("load", lambda: len(casuist.load("wide", directory).cases)),
    ):
        start = time.perf_counter()
        yield [title, job(), f"{time.perf_counter() - start:.2f}"]


def main() -> None:
    part, *names = sys.argv[1:] or [""]
    with tempfile.TemporaryDirectory() as scratch:
        directory = Path(scratch)
        if part in ("", "questions"):
            header = ["Data set", "Rows", "Asked", "Share", "Guided", "Asking all"]
            print_table(header, (count_questions(name, directory) for name in names or DATA_SETS))
        if part in ("", "speed"):
            header = ["100,000 cases", "Step", "Times", "Median, ms", "95 %", "Longest"]
            print_table(header, measure_speed(directory))
        if part in ("", "bundled"):
            header = ["Domain", "First step, ms", "Later steps", "Median, ms", "95 %", "Longest"]
            rows = (measure_bundled_steps(name, directory) for name in names or BUNDLED_DOMAINS)
            print_table(header, rows)
        if part in ("", "import"):
            print_table(["A million rows", "Cases", "Seconds"], measure_import(directory))


if __name__ == "__main__":
    main()
