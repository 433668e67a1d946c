"""Synthetic inputs.

Each function fills the current directory, a workspace, for a job of size `count`.
"""

import shutil
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

import casuist
from benchmarks.consultation import generate_cases
from benchmarks.graph import add_facts
from benchmarks.harness import CHECKOUT
from casuist.tables.writing import write_table
from samples.forest_tending import generate_stands

PARTS = ("knowledge", "rules", "cases")
SEED = 77
"""Nothing was tuned on it."""


def copy_domain(name: str, source: Path = CHECKOUT, target: Path = Path()) -> None:
    for part in PARTS:
        shutil.copytree(source / part / name, target / part / name)


@cache
def _create_learned_domain(root: Path) -> Path:
    casuist.create("d", generate_cases(1000, SEED), "kind", workspace=root)
    return root


def write_cases(count: int) -> None:
    """Write the domain `d` with `count` cases, and a table of 1,000 queries."""
    copy_domain("d", _create_learned_domain(Path.cwd().parent / "learned"))
    [file] = Path("cases/d").glob("*.csv")
    generate_cases(count, SEED + 1).write_csv(file)
    generate_cases(1000, SEED + 2).drop("kind").write_csv("in.csv")


def write_new_cases(count: int, ending: str = "csv") -> None:
    """The domain `d`, and a table of further cases."""
    write_cases(1000)
    write_table(generate_cases(count, SEED + 3), f"in.{ending}")


def write_inventory(count: int) -> None:
    copy_domain("forest-tending")
    generate_stands(count, SEED).write_csv("in.csv")


def write_rules(count: int) -> None:
    """The domain `d` with a rule for each band of a number, and in `old` with other bands."""
    write_cases(1000)
    copy_domain("d", Path(), Path("old"))
    for root, start in ((Path(), -3), (Path("old"), -2)):
        edges = np.linspace(start, 3, count + 1).round(5)
        lines = (
            f"rule r{n} when {edges[n]:f} <= n0 < {edges[n + 1]:f} and flag = yes"
            f" then forbid k{n % 8}\n"
            for n in range(count)
        )
        (root / "rules/d/bands.rules").write_text("".join(lines), "utf-8")


def write_other_logbook(count: int) -> None:
    """Another laptop's logbook, with that many cases retained one by one."""
    write_cases(1000)
    copy_domain("d", Path(), Path("other"))
    case_base = casuist.load("d", "other").cases
    for row in generate_cases(count, SEED + 4).to_dicts():
        case_base.retain(row, anyway=True)


def write_stores(count: int) -> None:
    """Grain stores, whose rules join their pests with the facts of a graph."""
    copy_domain("grain-storage")
    samples = pl.read_csv("cases/grain-storage/samples.csv")
    queries = samples.drop("case_id", "case_mark", "control")
    queries.sample(count, with_replacement=True, seed=SEED).write_csv("in.csv")


def write_graph(count: int) -> None:
    copy_domain("grain-storage")
    add_facts(Path("knowledge/grain-storage"), count)


def write_facts(count: int) -> None:
    copy_domain("grain-storage")
    add_facts(Path(), count)


def write_ais_log(count: int) -> None:
    """Twenty ships that cross one sea area to and fro, each reporting every ten seconds."""
    random, (step, ship) = np.random.default_rng(SEED), np.divmod(np.arange(count), 20)
    course, speed = random.uniform(0, 360, 20)[ship], random.uniform(8, 16, 20)[ship]
    leg, hours = np.divmod(step / 360, 1)
    course = (course + 180 * leg) % 360
    centres = random.normal(0, 2, 20) + 1j * random.normal(0, 2, 20)
    degrees = (centres[ship] + speed * (hours - 0.5) * np.exp(1j * np.radians(course))) / 60
    times = (np.datetime64("2026-03-01T00:00:00") + 10 * step).astype(str)
    reports = {"mmsi": 412_000_000 + ship, "time": times, "sog": speed, "cog": course}
    pl.DataFrame(reports | {"lat": 1 + degrees.real, "lon": 120 + degrees.imag}).write_csv("in.csv")


def write_sentences(count: int) -> None:
    """Sentences of made-up words, plain and with every fifth word of the language tagged."""
    random = np.random.default_rng(SEED)
    words = ["".join(map(chr, 0x4E00 + random.integers(800, size=2 + n % 3))) for n in range(1000)]
    drawn = random.integers(len(words), size=(count, 10)).tolist()

    def format_bio(number: int) -> str:
        return "".join(
            f"{character} O\n"
            if number % 5
            else f"{character} {'I' if index else 'B'}-T{number % 3}\n"
            for index, character in enumerate(words[number])
        )

    Path("in.txt").write_text("\n".join("".join(words[n] for n in s) for s in drawn), "utf-8")
    Path("in.bio").write_text("\n".join("".join(map(format_bio, s)) for s in drawn), "utf-8")


def write_tagger(count: int) -> None:
    from casuist.extraction.corpus import read_corpus
    from casuist.extraction.storage import save_tagger
    from casuist.extraction.training import train

    write_sentences(100)
    save_tagger(train(read_corpus(Path("in.bio"))), Path("model"))
    write_sentences(count)
