"""Runs one feature in each of some workspaces, and prints the seconds and megabytes of each."""

import os
import re
import sys
import time
from pathlib import Path

from benchmarks.features.catalogue import FEATURES


def run_feature(title: str, interface: str, *directories: str) -> None:
    [feature] = (candidate for candidate in FEATURES if candidate.title == title)
    for directory in directories:
        os.chdir(directory)
        if interface == "TUI":
            from benchmarks.features.screens import time_key_sequence

            seconds = time_key_sequence(feature.keys)
        else:
            job, start = feature.python(), time.perf_counter()
            job()
            seconds = time.perf_counter() - start
        # Unlike getrusage, this does not start from the parent's peak.
        kilobytes = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
        print(seconds, int(kilobytes) / 1024)


if __name__ == "__main__":
    run_feature(*sys.argv[1:])
