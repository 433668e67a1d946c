"""mealpy and PyGAD on the job that benchmarks/learners.py wrote: a 9-20-1 network's weights."""

import json
import sys
import warnings

import numpy as np
import pygad
from mealpy import GA, FloatVar

from benchmarks.harness import measure_best_time

GENES = 221


def compute_errors(population):
    first = population[:, :180].reshape(-1, 9) @ ROWS.T + population[:, 200:220].reshape(-1, 1)
    hidden = (1 / (1 + np.exp(-first))).reshape(len(population), 20, -1)
    outputs = (population[:, None, 180:200] @ hidden)[:, 0] + population[:, 220:]
    return ((outputs - TARGETS) ** 2).mean(axis=1)


def run_mealpy():
    problem = {
        "obj_func": lambda genes: compute_errors(genes[None])[0],
        "bounds": FloatVar(lb=[-1.0] * GENES, ub=[1.0] * GENES),
        "minmax": "min",
        "log_to": None,
    }
    search = GA.BaseGA(
        epoch=200, pop_size=100, pc=0.3, pm=0.1, selection="roulette", crossover="arithmetic"
    )
    return search.solve(problem, seed=0).target.fitness


def run_pygad():
    search = pygad.GA(
        num_generations=200,
        sol_per_pop=100,
        num_parents_mating=50,
        num_genes=GENES,
        init_range_low=-1,
        init_range_high=1,
        fitness_func=lambda _search, genes, _index: (
            1 / (compute_errors(np.atleast_2d(genes)) + 1e-12)
        ),
        fitness_batch_size=100,
        parent_selection_type="rws",
        keep_elitism=1,
        crossover_probability=0.3,
        mutation_probability=0.1,
        random_seed=0,
    )
    search.run()
    return compute_errors(search.population).min()


def time_search(search):
    results = []
    return measure_best_time(lambda: results.append(float(search())), 2), results[0]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    job = np.load(sys.argv[1])
    ROWS, TARGETS = job["rows"], job["targets"]
    print(json.dumps({"mealpy": time_search(run_mealpy), "PyGAD": time_search(run_pygad)}))
