"""Link suggestions on UMLS, and consultation steps with 100,000 facts in the graph.

python -m benchmarks.graph [links|steps]
"""

import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

import casuist
from benchmarks.harness import CHECKOUT, DATA, print_table
from casuist.cli.main import tune_process
from casuist.graph.transe import TransE

DOMAIN = "grain-storage"
SENTENCE = "小麦水分14.5%，粮温28度，发现玉米象"
ANSWERS = {
    "density": 12,
    "bagged": "no",
    "purpose": "cooling",
    "running": "no",
    "warming": "no",
    "air_temperature": 15,
    "air_humidity": 60,
    "subtropical": "no",
    "cold_store": "no",
    "safe_moisture": 12.5,
    "dangerous_moisture": 15,
    "condensation": "none",
}


def load_umls(directory: Path) -> tuple[np.ndarray, np.ndarray, int, int]:
    """The train and valid triples as numbers, and how many entities and relations there are."""
    entities: dict[str, int] = {}
    relations: dict[str, int] = {}
    train, valid = (
        np.array(
            [
                [
                    names.setdefault(word, len(names))
                    for word, names in zip(
                        line.split(), (entities, relations, entities), strict=True
                    )
                ]
                for line in (directory / f"{split}.tsv").read_text("utf-8").splitlines()
            ]
        )
        for split in ("train", "valid")
    )
    return train, valid, len(entities), len(relations)


def compute_filtered_ranks(
    costs: Callable[[np.ndarray], np.ndarray], tested: np.ndarray, known: np.ndarray, entities: int
) -> np.ndarray:
    """Each tested fact's rank among all heads and among all tails, other known facts left out.

    `costs` gives a number for each triple, lowest for the likeliest. Ties share their ranks.
    """
    ranks = []
    for side, other in ((0, 2), (2, 0)):
        answers = defaultdict(list)
        for triple in (*known.tolist(), *tested.tolist()):
            answers[triple[other], triple[1]].append(triple[side])
        for triple in tested.tolist():
            candidates = np.tile(triple, (entities, 1))
            candidates[:, side] = np.arange(entities)
            all_costs = costs(candidates)
            true_cost, other_costs = (
                all_costs[triple[side]],
                np.delete(all_costs, answers[triple[other], triple[1]]),
            )
            ranks.append(1 + np.sum(other_costs < true_cost) + np.sum(other_costs == true_cost) / 2)
    return np.array(ranks)


def evaluate_links() -> Iterator[list[object]]:
    """Filtered on train and valid. The settings were chosen on a held-out part of train."""
    train, valid, entities, relations = load_umls(DATA / "grain" / "umls")
    counts = np.zeros((2, relations, entities))
    np.add.at(counts, (0, train[:, 1], train[:, 0]), 1)
    np.add.at(counts, (1, train[:, 1], train[:, 2]), 1)

    def score_by_frequency(candidates: np.ndarray) -> np.ndarray:
        side = int(candidates[0, 0] == candidates[1, 0])
        return -counts[side, candidates[:, 1], candidates[:, 2 * side]]

    def format_row(name: str, ranks: np.ndarray, seconds: float) -> list[object]:
        figures = (np.mean(1 / ranks), np.mean(ranks <= 1), np.mean(ranks <= 10))
        return [name, f"{ranks.mean():.2f}", *(f"{x:.3f}" for x in figures), f"{seconds:.1f} s"]

    yield format_row(
        "counting", compute_filtered_ranks(score_by_frequency, valid, train, entities), 0
    )
    for seed in range(3):
        start = time.process_time()
        model = TransE(seed=seed).fit(train, entities, relations)
        seconds = time.process_time() - start
        yield format_row(
            f"TransE, seed {seed}",
            compute_filtered_ranks(model.measure_triples, valid, train, entities),
            seconds,
        )


def add_facts(directory: Path, count: int) -> None:
    """Made-up pests with ten facts each, in the relations that the rules join over."""
    random, pests = np.random.default_rng(0), count // 10
    kinds = {"pest": pests, "sign": 2000, "cereal": 200, "method": 20}
    nodes = [(f"{kind}_{n}", kind) for kind, size in kinds.items() for n in range(size)]
    ends = (("shows", "sign", 4), ("attacks", "cereal", 3), ("controlled_by", "method", 3))
    facts = [
        (f"pest_{pest}", relation, f"{kind}_{n}", "made up")
        for pest in range(pests)
        for relation, kind, fact_count in ends
        for n in random.choice(kinds[kind], fact_count, replace=False)
    ]
    pl.DataFrame(nodes, ["id", "type"], orient="row").write_csv(directory / "entities-more.csv")
    columns = ["head", "relation", "tail", "source"]
    pl.DataFrame(facts, columns, orient="row").write_csv(directory / "facts-more.csv")


def time_steps(domain: casuist.Domain, answers: dict[str, object]) -> list[float]:
    """Return the CPU time of each step: taking an answer, then computing the advice and next
    question.
    """
    times, start = [], time.process_time()
    consultation = domain.consult(answers)
    while True:
        question, _advice = consultation.next_question(), consultation.advice
        times.append(time.process_time() - start)
        if question is None:
            return times
        start = time.process_time()
        consultation.answer(question.name, ANSWERS.get(question.name))


def measure_steps() -> Iterator[list[object]]:
    for count, process in ((0, "Python"), (100_000, "Python"), (100_000, "casuist")):
        if process == "casuist":
            tune_process()
        with TemporaryDirectory() as root:
            for part in ("knowledge", "rules", "cases"):
                shutil.copytree(CHECKOUT / part / DOMAIN, Path(root, part, DOMAIN))
            if count:
                add_facts(Path(root, "knowledge", DOMAIN), count)
            start = time.process_time()
            domain = casuist.load(DOMAIN, root)
            loading = time.process_time() - start
            named = domain.understand(SENTENCE).answers
            signs = ["sign_1", "sign_2"] if count else ["snout", "pale_spots"]
            first, *times = time_steps(domain, named)
            times += time_steps(domain, named | {"pests": "unnamed_pest", "signs": signs})
            seconds = (first, np.median(times), max(times))
            size = len(domain.knowledge.graph.edges)
            yield [
                f"{size:,}",
                process,
                f"{loading:.1f} s",
                *(f"{1000 * s:.0f} ms" for s in seconds),
            ]


if __name__ == "__main__":
    with threadpool_limits(1):
        if sys.argv[1:] != ["steps"]:
            print_table(
                ["UMLS valid", "Mean rank", "MRR", "Hits@1", "Hits@10", "Training"],
                evaluate_links(),
            )
        if sys.argv[1:] != ["links"]:
            print_table(
                ["Facts", "Settings of", "Loading", "First step", "Median step", "Slowest later"],
                measure_steps(),
            )
