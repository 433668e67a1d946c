"""Learning, statistics, packages and the home screen, by keys, in Chinese at 80x24."""

import re
import shutil
import threading
from pathlib import Path

import pytest

import casuist
from casuist import frontend
from casuist_tui.command_hints import build_message_overrides
from tests.chinese_text import assert_chinese

NEW_RULE = 'rule loud "A loud pump is greased" "噪声高须润滑" when noise = high then forbid run\n'


@pytest.fixture(autouse=True)
def chinese():
    casuist.set_language("zh")


def assert_screen(user, *texts, allowed=()):
    assert [text for text in texts if text not in user.screen] == [], user.screen
    assert_chinese(user.screen, ["English", "logbook.sqlite", "tester", *allowed])


async def test_learning_is_stopped_and_then_evaluated(pumps, start, monkeypatch):
    is_released, learn = threading.Event(), casuist.Domain.learn

    def learn_when_released(domain, progress):
        assert is_released.wait(30)
        learn(domain, progress)

    monkeypatch.setattr(casuist.Domain, "learn", learn_when_released)
    async with start() as user:
        await user.press_keys("3")
        assert_screen(user, "分组依据")
        user.send_keys("f9")
        await user.wait_for_text("F4 停止", settle=False)
        user.send_keys("f4")
        await user.wait_for_text("正在停止", settle=False)
        is_released.set()
        await user.wait_for_text("已中途停止")
        assert not pumps.knowledge.directories.learned_file.exists()
        await user.press_keys("f9")
        assert_screen(user, "“处置”的正确率", "■")
        await user.press_keys("pagedown")
        assert_screen(user)
        await user.press_keys("end")
        assert_screen(user, "最重要的因素")
    assert pumps.knowledge.directories.learned_file.exists()


async def test_a_package_is_previewed_installed_and_restored(pumps, start, tmp_path):
    rule_file = next(pumps.knowledge.directories.rules.glob("*.rules"))
    original = rule_file.read_text("utf-8")
    rule_file.write_text(original + NEW_RULE, "utf-8")
    async with start() as user:
        await user.press_keys("7", "down", "enter")
        await user.enter_text("2.1")
        await user.press_keys("f9")
        assert "首页按 8" in user.screen
        rule_file.write_text(original, "utf-8")
        await user.press_keys("escape", "8")
        await user.enter_text("pumps-2.1.casuist")
        assert "新增的规则：噪声高须润滑" in user.screen
        assert "开始安装" not in user.screen  # It would replace files that were made here.
        await user.press_keys("down", "enter", "f9", "escape")
        assert_screen(user, "水泵养护  2.1 版")
        assert rule_file.read_text("utf-8") == original + NEW_RULE
        await user.press_keys("9")
        assert_screen(user, "水泵养护（2.1 版）", "删除的规则：噪声高须润滑")
        await user.press_keys("f9", "escape")
        assert "2.1" not in user.screen
    assert rule_file.read_text("utf-8") == original


async def test_copies_are_told_apart(pumps, start, bundle):
    casuist.copy("east", "pumps", Path())
    for part in ("knowledge", "rules", "cases"):
        shutil.copytree(f"{part}/pumps", bundle / part / "pumps")
        shutil.copytree(f"{part}/pumps", bundle / part / "west")
    async with start() as user:
        assert re.findall(r"水泵养护  (\w+)", user.screen) == ["east", "本机副本", "内置"]
        await user.press_keys("4")
        assert "水泵养护（east） / " in user.screen


async def test_statistics_export_and_the_older_screens_are_chinese(pumps, start):
    answers = {"leak": "no", "heat": 85, "noise": "high"}
    case = pumps.consult(answers).correct("stop", "冒烟", anyway=True)
    allowed = [case.id, "cool-1", "cool-2", "warm-1", "warm-2", pumps.knowledge.version]
    async with start() as user:
        await user.press_keys("4")
        assert_screen(user, "被改判 1 次", "加注润滑脂")
        await user.press_keys("f2", "enter")
        assert Path("pumps-日志.xlsx").exists()
        await user.press_keys("escape")
        allowed.append(pumps.consultations()[0].version)
        for key in ["f1", "escape", "f2", "f4", "escape", "escape", "tab", "enter"]:
            await user.press_keys(key)
            assert_screen(user, allowed=allowed)


def test_every_override_replaces_a_message_of_the_shell():
    for message, template in build_message_overrides().items():
        assert message in frontend._.chinese
        assert set(re.findall(r"{\w+}", template)) <= {*re.findall(r"{\w+}", message), "{title}"}
    assert frontend._.overrides == {}


async def test_a_logbook_is_merged_after_a_click_on_the_task(pumps, start):
    for part in ("knowledge", "rules", "cases"):
        shutil.copytree(part, f"同事/{part}")
    casuist.load("pumps", "同事").cases.withdraw("cool-1")
    async with start() as user:
        await user.click_text("合并同事的日志")
        await user.enter_text("同事/logbook.sqlite")
        await user.press_keys("f9")
        assert_screen(user, "水泵养护：有效案例 3 个")
