"""How long `casuist check` takes on 1,000 rules: python -m benchmarks.check"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from benchmarks.harness import measure_best_time, print_table
from casuist.authoring.checking.check import check

VOCABULARY = """
attributes:
  a: {type: number, range: [0, 100]}
  b: {type: number, range: [0, 100]}
  kind: {type: category, values: [k0, k1, k2, k3, k4, k5, k6, k7, k8, k9]}
decisions:
  action: {values: [o0, o1, o2, o3, o4, o5, o6]}
"""
CELLS = list(product(range(0, 100, 10), range(0, 100, 10), range(10)))


def generate_table(hit: str, width: int) -> str:
    rows = [
        f"  [{a}..{a + width}) | [{b}..{b + width}) | k{kind} | o{n % 7}"
        for n, (a, b, kind) in enumerate(CELLS)
    ]
    header = f"table: t\nhit: {hit}\ninputs: [a, b, kind]\noutputs: [recommend action]\nrows: |"
    return "\n".join([header, "  a | b | kind | action", *rows])


def generate_rules(width: int) -> str:
    return "\n".join(
        f"rule r{n} when {a} <= a < {a + width} and {b} <= b < {b + width} and kind = k{kind}"
        f" then recommend o{n % 7}"
        for n, (a, b, kind) in enumerate(CELLS)
    )


def measure_checks() -> Iterator[list[object]]:
    for title, file, text in (
        ("a unique table", "t.yaml", generate_table("unique", 10)),
        ("a first-hit table whose rows overlap", "t.yaml", generate_table("first", 25)),
        ("rules", "r.rules", generate_rules(10)),
        ("rules with thousands of conflicts", "r.rules", generate_rules(25)),
    ):
        with tempfile.TemporaryDirectory() as directory:
            for path, content in (
                ("knowledge/d/domain.yaml", VOCABULARY),
                (f"rules/d/{file}", text),
            ):
                Path(directory, path).parent.mkdir(parents=True)
                Path(directory, path).write_text(content, encoding="utf-8")
            report = check("d", directory)
            command = [sys.executable, "-m", "casuist", "check", "d", "-w", directory]
            process_seconds = measure_best_time(
                lambda c=command: subprocess.run(c, stdout=subprocess.DEVNULL)
            )
            recheck_seconds = measure_best_time(lambda f=directory: check("d", f))
            yield [
                title,
                report.rules,
                len(report.findings),
                f"{process_seconds:.2f}",
                f"{recheck_seconds:.2f}",
            ]


if __name__ == "__main__":
    print_table(
        ["Domain", "Rules", "Findings", "Whole process (s)", "Each save (s)"], measure_checks()
    )
