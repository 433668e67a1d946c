import re
import shlex

import pytest


@pytest.mark.parametrize("page", ["tutorial.md", "tutorial.zh.md"])
def test_following_the_tutorial_gives_what_it_shows(checkout, run, tmp_path, page):
    text, commands = (checkout / "docs" / page).read_text("utf-8"), 0
    for before, kind, block in re.findall(r"(.*?)```(\w+)\n(.*?)```", text, re.DOTALL):
        if kind != "console":
            path = tmp_path / re.findall(r"`(\S+\.(?:yaml|rules|csv))`", before)[-1]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block, encoding="utf-8")
            continue
        for step in block.split("$ casuist ")[1:]:
            command, *shown = step.splitlines()
            result = run(*shlex.split(command))
            assert result.status != 2, result.err
            assert [line for line in shown if line not in result.out] == [], result.out
            commands += 1
    assert commands == 8
