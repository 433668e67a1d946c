"""The example of docs/plugins.md, built and installed as a package of its own."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from casuist import plugins


def test_the_guides_component_installs_learns_and_advises(checkout, tmp_path):
    guide = (checkout / "docs" / "plugins.md").read_text("utf-8")
    files = dict(re.findall(r"```\w+\n# (\S+)\n(.*?)```", guide, re.DOTALL))
    table = np.random.default_rng(0).uniform(0, 10, (50, 2)).round(2)
    cases = "\n".join(f"{heat},{load},{heat + load},run" for heat, load in table)
    for name, text in {
        "package/nearest_mean.py": files["nearest_mean.py"],
        "package/pyproject.toml": files["pyproject.toml"],
        "knowledge/pumps/domain.yaml": files["domain.yaml"],
        "cases/pumps/cases.csv": f"heat,load,wear,action\n{cases}",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")

    def python(command):
        return subprocess.run(
            [sys.executable, "-m", *command.split()],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": str(tmp_path / "site")},
            capture_output=True,
            text=True,
        )

    assert "nearest-mean" not in plugins.list_plugins("components")
    offline = "--no-index --no-deps --no-build-isolation --no-cache-dir --disable-pip-version-check"
    installed = python(f"pip install {offline} --target site ./package")
    assert installed.returncode == 0, installed.stderr
    assert "Trained model wearing (nearest-mean)" in python("casuist learn pumps").stdout
    advice = json.loads(python("casuist ask pumps heat=4 load=7 --json").stdout)
    oracle = make_pipeline(StandardScaler(), KNeighborsRegressor(3)).fit(table, table.sum(axis=1))
    assert advice["values"]["wear"] == pytest.approx(oracle.predict([[4, 7]])[0])
