"""The nearest cases by CBRkit. Prints the time, and saves the squared distances found."""

import json
import math
import sys
from collections.abc import Mapping
from pathlib import Path

import cbrkit
import numpy as np

from benchmarks.harness import measure_best_time


def main(directory: Path, k: int) -> None:
    job = json.loads((directory / "records.json").read_text(encoding="utf-8"))
    weights, cases, queries = job["weights"], job["cases"], job["queries"]

    def euclidean(similarities: Mapping[str, float]) -> float:
        return 1 - math.sqrt(sum(w * (1 - similarities[name]) ** 2 for name, w in weights.items()))

    same, close = cbrkit.sim.generic.equality(), cbrkit.sim.numbers.linear(max=1)
    measures = {name: same if isinstance(cases[0][name], str) else close for name in weights}
    similarity = cbrkit.sim.attribute_value(measures, aggregator=euclidean)
    retriever = cbrkit.retrieval.dropout(cbrkit.retrieval.build(similarity), limit=k)
    case_base, distances = dict(enumerate(cases)), {}

    def search() -> None:
        result = cbrkit.retrieval.apply_queries(case_base, dict(enumerate(queries)), retriever)
        for row, own in result.queries.items():
            distances[row] = [(1 - own.similarities[case].value) ** 2 for case in own.ranking]

    seconds = measure_best_time(search)
    np.save(directory / "found.npy", [distances[row] for row in range(len(queries))])
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
