"""Every feature through each interface, on small, usual and ten times usual inputs.

python -m benchmarks.features [WORD]...

Words pick features by their titles. A command is a whole process. Python and the TUI have one
process for all sizes, from the smallest up, after a run that is not timed; their memory is its
peak so far. Each run has a fresh workspace, and no cases kept from another. Linux only.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.features.catalogue import FEATURES, Feature
from benchmarks.harness import CASUIST, CHECKOUT, Usage, measure_process, print_table

MAX_GROWTH = 15


def measure_feature(feature: Feature, root: Path) -> Iterator[list[object]]:
    sizes = (feature.usual // 10, feature.usual, feature.usual * 10)
    originals = [root / f"input-{size}" for size in sizes]
    for size, directory in zip(sizes, originals, strict=True):
        directory.mkdir()
        with chdir(directory):
            feature.prepare(size)
    for interface, entry_point in (
        ("command", feature.command),
        ("Python", feature.python),
        ("TUI", feature.keys),
    ):
        if entry_point:
            usages = _measure_with_retries(feature, interface, originals, root)
            growth = _compute_growth(usages)
            flagged = f"{growth:.1f}x" + (" TOO STEEP" if growth > MAX_GROWTH else "")
            yield [feature.title, interface, f"{feature.usual:,} {feature.unit}", *usages, flagged]
    for directory in originals:
        shutil.rmtree(directory)


def _measure_with_retries(
    feature: Feature, interface: str, inputs: Sequence[Path], root: Path
) -> list[Usage]:
    """One run or, where that looks too steep, the quickest of three at each size."""

    def run() -> list[Usage]:
        shutil.rmtree(root / "cache/casuist/arrays", ignore_errors=True)
        with TemporaryDirectory(dir=root) as scratch:
            return _measure_sizes(feature, interface, inputs, Path(scratch))

    if _compute_growth(first := run()) <= MAX_GROWTH:
        return first
    return [min(runs, key=lambda u: u.seconds) for runs in zip(first, run(), run(), strict=True)]


def _compute_growth(usages: Sequence[Usage]) -> float:
    return usages[2].seconds / usages[1].seconds


def _measure_sizes(
    feature: Feature, interface: str, inputs: Sequence[Path], root: Path
) -> list[Usage]:
    # The usual size warms up, since the smallest may need neither the tree nor its loading.
    sources = inputs if interface == "command" else [inputs[1], *inputs]
    directories = [shutil.copytree(source, root / str(n)) for n, source in enumerate(sources)]
    if interface == "command":
        return [_measure_command(feature.command, directory) for directory in directories]
    worker = [sys.executable, "-m", "benchmarks.features.worker", feature.title, interface]
    lines = subprocess.check_output([*worker, *directories], cwd=CHECKOUT, text=True).splitlines()
    return [Usage(*map(float, line.split())) for line in lines[1:]]


def _measure_command(words: str, directory: Path) -> Usage:
    with chdir(directory):
        return measure_process([*CASUIST, *words.split(), "-w", "."], repeats=1)


def main(words: Sequence[str]) -> None:
    selected = [
        candidate for candidate in FEATURES if not words or any(w in candidate.title for w in words)
    ]
    with TemporaryDirectory() as name:
        os.environ.update(XDG_CACHE_HOME=f"{name}/cache", CASUIST_LANG="en")
        rows = (row for feature in selected for row in measure_feature(feature, Path(name)))
        sizes = ["A tenth", "Usual", "Ten times"]
        print_table(["Feature", "Interface", "Usual size", *sizes, "Growth"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
