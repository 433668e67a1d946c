"""The worked examples of forest-tending and tree-growth give the figures on their pages."""

import re
import shlex
import shutil

import polars as pl
import pytest


@pytest.fixture
def run_example(run, checkout, tmp_path):
    """Return a function that runs the example of a page, and checks its table of statuses."""

    def run_commands(name, input_files):
        page = (checkout / "docs" / f"{name}.md").read_text("utf-8")
        section = page.split("## A worked example")[1].split("\n## ")[0]
        for part in ("knowledge", "rules", "cases"):
            shutil.copytree(checkout / part / name, tmp_path / part / name)
        for path in input_files:
            shutil.copy(path, tmp_path)
        blocks = dict(re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL))
        if "yaml" in blocks:
            (tmp_path / "plots.yaml").write_text(blocks["yaml"], encoding="utf-8")
        for command in blocks["console"].splitlines():
            result = run(*shlex.split(command)[1:])
            assert result.status == 0, result.err
        advice = pl.read_csv(tmp_path / "advice.csv", infer_schema=False)
        rows = re.findall(r"\| `(\w+)` \| (\d+) \| (\d+) % \|", section)
        assert len(rows) == 5
        for status, count, share in rows:
            has_status = advice["status"] == status
            assert (has_status.sum(), round(100 * has_status.mean())) == (int(count), int(share))
        return section, advice

    return run_commands


def test_forest_example(run_example, data):
    text, advice = run_example("forest-tending", [data / "forest" / "china-nfi-plots.csv"])
    is_warned = advice["note"].str.contains("Severe damage").fill_null(False)
    assert is_warned.equals(advice["disaster_level"] == "3")
    assert f"The {is_warned.sum()} plots with severe damage" in text
    provisional = advice.filter(status="provisional")
    asks_damage = provisional["needs"].str.contains("damaged_share")
    assert asks_damage.equals(provisional["disaster_type"] != "0")
    assert provisional.filter(~asks_damage)["age_group"].unique().to_list() == ["1"]


def test_tree_growth_example(run_example, data):
    site = data / "tree-growth" / "scbi"
    files = [site / "quru_drop.rwl", site / "climate-cru-1901-2016.csv"]
    text, advice = run_example("tree-growth", files)
    assert advice["action"].unique().to_list() == ["cannot_tell"]
    assert f"All {advice.height} years get `cannot_tell`" in text
    assert advice["needs"].null_count() == advice.height
