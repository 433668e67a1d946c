"""artlib's two ART1s on the job that benchmarks/learners.py wrote."""

import json
import sys

import numpy as np
from artlib import ART1
from artlib.optimized.backends.cpp.ART1 import ART1 as CompiledART1  # noqa: N811

from benchmarks.harness import measure_best_time

if __name__ == "__main__":
    job = np.load(sys.argv[1])
    codes, intervals = job["codes"], int(job["intervals"])
    bits = np.eye(intervals, dtype=int)[codes].reshape(len(codes), -1)
    # It divides the match by the number of bits, where ART1 divides by those that are set.
    vigilance = float(job["vigilance"]) / intervals - 1e-9
    results = {}
    for name, kind, repeats in (("artlib", ART1, 2), ("artlib, C++", CompiledART1, 5)):
        network = kind(rho=vigilance, L=1.5)
        results[name] = measure_best_time(lambda n=network: n.fit(bits), repeats), len(network.W)
    print(json.dumps(results))
