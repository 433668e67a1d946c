"""Stored plan settings still open. Never regenerate the sample."""

import shutil
from pathlib import Path

import casuist
from casuist import frontend

HERE = Path(__file__).parent


def test_version_1_gives_the_options_of_a_run(tmp_path):
    shutil.copytree(HERE / "version-1", tmp_path, dirs_exist_ok=True)
    (tmp_path / "plans").mkdir()
    shutil.copy(HERE / "plan-settings-1.yaml", tmp_path / "plans" / "pumps.yaml")
    domain = casuist.load("pumps", tmp_path)
    run = frontend.RunSettings.load(domain).create_run(frontend.TableSource(Path("in.csv")))
    run.validate(domain)
    assert (run.constants, run.budgets) == ({"load": "5"}, ["rows=1"])
    assert (run.unit_costs, run.group_by) == ({"*": "80元/row"}, "unit")
