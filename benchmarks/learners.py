"""Learned components beside their papers' recipes, plain baselines and other libraries.

    python -m benchmarks.learners [searches] [quebec] [epochs] [scbi] [synthetic] [recall] [speed]

`speed` needs CASUIST_LEARNER_PEERS: the Python of an environment with
peers/requirements-learners.txt.
"""

import os
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import casuist
from benchmarks import learner_tasks as tasks
from benchmarks.harness import DATA, measure_best_time, print_table, run_peer
from casuist.knowledge_base.learning import learn_knowledge
from casuist.learners import art
from casuist.learners.butterfly_optimizer import ButterflySearch
from casuist.learners.components import Bp, GaBp
from casuist.learners.genetic import GeneticSearch
from casuist.learners.perceptron import Perceptron
from casuist.models.cluster_search import ClusterSearch
from casuist.retrieval.index import Index
from casuist.retrieval.tuning.parameters import FixedParameters, resolve_parameters
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Column, Facts

PAPER = "preset: paper"
FUNCTIONS = {
    "sphere": lambda x: (x**2).sum(axis=1),
    "Rastrigin": lambda x: (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1),
}


def compare_optimizers() -> None:
    """Ten dimensions in [-10, 10], 6,030 tries, the median of 7 runs."""
    variants = {
        "genetic": GeneticSearch(30, 200),
        "BOA, published": ButterflySearch(30, 200, False, True),
        "IBOA, published": ButterflySearch(30, 200, True, True),
        "BOA": ButterflySearch(30, 200, False),
        "IBOA": ButterflySearch(30, 200),
    }

    def measure_row(name: str, shift: float) -> list[str]:
        def evaluate_points(points):
            return FUNCTIONS[name](points - shift)

        randoms = [np.random.default_rng(seed) for seed in range(7)]
        runs = [[evaluate_points(r.uniform(-10, 10, (6030, 10))).min() for r in randoms]]
        runs += [
            [s(evaluate_points, 10, (-10, 10), r).errors[-1] for r in randoms]
            for s in variants.values()
        ]
        return [f"{name}, least at {shift}", *(f"{np.median(run):.3g}" for run in runs)]

    print_table(
        ["", "random", *variants], (measure_row(n, shift) for n in FUNCTIONS for shift in (0, 5))
    )


def predict_held_out(component: str, extra_keys: str, inputs, targets, splits: Iterable):
    """Yield for each split the targets, a domain's estimates, and whether it beats the mean."""
    with tempfile.TemporaryDirectory() as directory:
        tasks.write_domain(Path(directory), component, inputs, targets, extra_keys)
        knowledge = casuist.load("task", directory).knowledge
    rows = knowledge.cases.facts.columns["row"].data
    for train, test in splits:
        (model,) = learn_knowledge(
            replace(knowledge, cases=knowledge.cases.take(np.isin(rows, train)))
        ).models
        yield (
            targets[test],
            model.compute_scores(inputs[test])["value"],
            model.trained.skill.beats_mean,
        )


def summarize_r_squared(
    component: str, extra_keys: str, inputs, targets, splits: Iterable
) -> list[str]:
    runs = list(predict_held_out(component, extra_keys, inputs, targets, splits))
    scores = [tasks.compute_r_squared(truth, estimates) for truth, estimates, _claim in runs]
    claims = sum(claim for *_rest, claim in runs)
    return [
        f"{np.median(scores):.3f} ({min(scores):.2f}, {max(scores):.2f})",
        f"{claims}/{len(runs)}",
    ]


def evaluate_quebec() -> None:
    inputs, score, harvest = tasks.load_quebec(DATA)
    splits = list(tasks.generate_splits(len(score)))
    variants = [("ridge", ""), ("bp", PAPER), ("ga-bp", PAPER), ("bp", ""), ("ga-bp", "")]
    print_table(
        ["Quebec", "rule score: median R2 (range)", "claims skill", "yield", "claims skill"],
        (
            [
                " ".join(variant),
                *(
                    c
                    for y in (score, harvest)
                    for c in summarize_r_squared(*variant, inputs, y, splits)
                ),
            ]
            for variant in variants
        ),
    )


def count_epochs() -> None:
    """How long the paper's descent takes to reach its goal, from each kind of start."""
    inputs, score, _harvest = tasks.load_quebec(DATA)
    network, table = Perceptron(9, 20), np.column_stack([inputs, score])

    def count(kind: type[Bp], train) -> int:
        component, part = kind(**kind.presets["paper"]), table[train]
        scaled = (part - part.min(axis=0)) / np.ptp(part, axis=0)
        rows, targets = 2 * scaled[:, :-1] - 1, scaled[:, -1]
        start = component.initialize_weights(
            network, rows, targets, np.random.default_rng(int(train[0]))
        )
        return network.minimize_loss(start, rows, targets, np.zeros(221), 10_000, 1e-5)[1]

    trains = [train for train, _test in tasks.generate_splits(len(score))]
    print_table(
        ["Quebec rule score", "median epochs"],
        ([kind.__name__, np.median([count(kind, t) for t in trains])] for kind in (Bp, GaBp)),
    )


def evaluate_scbi() -> None:
    def measure_row(component: str, extra_keys: str) -> list[object]:
        results = []
        for inputs, index in tasks.load_scbi(DATA):
            with tempfile.TemporaryDirectory() as directory:
                tasks.write_domain(
                    Path(directory), component, inputs, index, f"blocks: row, {extra_keys}"
                )
                results += casuist.load("task", directory).evaluate().models
        ours, mean = np.array([(result.model.rmse, result.mean.rmse) for result in results]).T
        claims = sum(result.beats_mean for result in results)
        name = f"{component} {extra_keys}"
        return [name, f"{ours.mean():.4f}", f"{mean.mean():.4f}", (ours < mean).sum(), claims]

    networks = ("rbf", "boa-rbf", "iboa-rbf")
    variants = [
        ("ridge", ""),
        *((name, extra_keys) for extra_keys in (PAPER, "") for name in networks),
    ]
    print_table(
        ["SCBI", "mean RMSE", "the mean's", "species below the mean's", "claims skill"],
        (measure_row(*variant) for variant in [*variants, ("iboa-rbf", "settings: {keep: 6}")]),
    )


def evaluate_synthetic() -> None:
    inputs, smooth = tasks.generate_friedman(2400, seed=0)
    noise = np.random.default_rng(1).normal(size=len(smooth))
    splits = [(np.arange(100) + 100 * n, np.arange(2000, 2400)) for n in range(20)]
    print_table(
        ["100 cases", "smooth: median R2 (range)", "claims skill", "noise", "claims skill"],
        (
            [
                name,
                *(
                    c
                    for y in (smooth, noise)
                    for c in summarize_r_squared(name, "", inputs, y, splits)
                ),
            ]
            for name in ("ridge", "rbf", "boa-rbf", "iboa-rbf", "ga-bp")
        ),
    )


def measure_recall() -> None:
    """How often the nearest of 1,000 random cases is in the query's cluster."""
    kinds = [Kind.ANGLE, *[Kind.NUMBER] * 4]
    attributes = [Attribute(name=f"x{n}", kind=kind) for n, kind in enumerate(kinds)]
    cases, queries = (
        Facts(1000, {a.name: Column(column) for a, column in zip(attributes, table, strict=True)})
        for table in np.random.default_rng(0).uniform(0, 360, (2, 5, 1000))
    )
    similarity = resolve_parameters(attributes, cases, FixedParameters(), None)[0]
    exact = Index(similarity, cases).nearest(queries, 1)

    def measure_row(size: int) -> list[object]:
        search = ClusterSearch(similarity, cases, Column(np.zeros(1000)), {"cluster_size": size})
        matches, (network,) = search.nearest(queries, 1), search.networks.values()
        hits = matches.similarity[matches.starts[:-1]] == exact.similarity[exact.starts[:-1]]
        unmatched = (search.assign_clusters(queries) < 0).mean()
        return [
            size,
            network.vigilance,
            len(network.templates),
            f"{unmatched:.0%}",
            f"{hits.mean():.0%}",
        ]

    header = ["target cluster size", "vigilance", "clusters", "no cluster", "recall"]
    print_table(header, map(measure_row, (10, 50, 200)))


def run_array_peer(script: str, **arrays) -> dict[str, list[float]]:
    with tempfile.TemporaryDirectory() as directory:
        np.savez(job := Path(directory) / "job.npz", **arrays)
        return run_peer(script, job, OPENBLAS_NUM_THREADS="1")


def print_comparison(header: list[str], ours: dict, theirs: dict) -> None:
    fastest = min(seconds for seconds, _result in ours.values())
    rows = (
        [name, f"{seconds:.4f}", f"{seconds / fastest:.1f}", f"{result:.3g}"]
        for name, (seconds, result) in (ours | theirs).items()
    )
    print_table([header[0], "seconds", "times ours", header[1]], rows)


def measure_speed() -> None:
    os.environ["CASUIST_PEERS"] = os.environ.get("CASUIST_LEARNER_PEERS") or sys.exit(__doc__)
    codes = np.random.default_rng(0).integers(6, size=(4000, 5))
    ours = {
        name: (
            measure_best_time(lambda c=compiled: art.learn_templates(codes, 0.6, compiled=c), 5),
            len(art.learn_templates(codes, 0.6, compiled=compiled)[1]),
        )
        for name, compiled in (("Casuist", True), ("Casuist, before Numba is loaded", False))
    }
    theirs = run_array_peer("art_artlib", codes=codes, intervals=6, vigilance=0.6)
    print_comparison(["ART1, 4,000 x 30 bits", "clusters"], ours, theirs)

    inputs, score, _harvest = tasks.load_quebec(DATA)
    rows = (2 * (inputs - inputs.min(axis=0)) / np.ptp(inputs, axis=0) - 1)[:100]
    network, targets = Perceptron(9, 20), score[:100]

    def run_search() -> float:
        def compute_errors(population):
            return ((network.compute_outputs(population, rows) - targets) ** 2).mean(axis=1)

        return GeneticSearch(100, 200)(
            compute_errors, 221, (-1, 1), np.random.default_rng(0)
        ).errors[-1]

    print_comparison(
        ["221 weights, 100 x 200", "least error"],
        {"Casuist": (measure_best_time(run_search), run_search())},
        run_array_peer("genetic", rows=rows, targets=targets),
    )


if __name__ == "__main__":
    parts = {
        "searches": compare_optimizers,
        "quebec": evaluate_quebec,
        "epochs": count_epochs,
        "scbi": evaluate_scbi,
        "synthetic": evaluate_synthetic,
        "recall": measure_recall,
        "speed": measure_speed,
    }
    with threadpool_limits(1, "blas"):
        for name in sys.argv[1:] or parts:
            parts[name]()
