import json
import subprocess
import sys

import casuist
from samples.colreg import generate_encounters

PLAIN = """
import json, sys, casuist
from casuist.toolkits.navigation import simulating
simulating.JIT_THRESHOLD_SECONDS = float("inf")
domain = casuist.load("colreg", sys.argv[1])
print(json.dumps([domain.ask(query).as_json() for query in json.load(sys.stdin)]))
assert "numba" not in sys.modules
"""


def test_one_situation_needs_no_numba_and_gets_the_advice_that_it_would_give(checkout):
    import numba  # noqa: F401  # Once it is loaded, every simulation is compiled.

    queries = [situation.to_query() for situation in generate_encounters(12, seed=7)]
    plain = subprocess.run(
        [sys.executable, "-c", PLAIN, checkout],
        input=json.dumps(queries),
        capture_output=True,
        text=True,
        check=True,
    )
    domain = casuist.load("colreg", checkout)
    compiled = [domain.ask(query).as_json() for query in queries]
    assert json.loads(plain.stdout) == json.loads(json.dumps(compiled))
    assert len({advice["decision"] for advice in compiled}) > 1
