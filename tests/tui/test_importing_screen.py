"""Importing past decisions and creating a domain, by keys, in Chinese at 80x24."""

import re
import shutil
from pathlib import Path

import pytest

import casuist
from tests.chinese_text import assert_chinese

DESIGNS = """泄漏,温度,噪声,处置,油位
否,35,低,继续运行,3
否,85,高,加注润滑脂,1
否,50,低,,2
否,88,高,继续运行,3
"""
STANDS = "林班,小班,郁闭度,树种,备注,措施\n" + "".join(
    f"{n // 4 + 1},{n % 4 + 1},{0.4 + n * 7 % 12 / 20:.2f},{'杉木' if n % 3 else '马尾松'},甲,"
    f"{'疏伐' if n * 7 % 12 > 5 else '不抚育'}\n"
    for n in range(12)
)


@pytest.fixture(autouse=True)
def chinese():
    casuist.set_language("zh")


async def choose_table(user, key, path):
    await user.press_keys(key)
    await user.enter_text(path)
    await user.press_keys("f9")


async def test_past_decisions_extend_a_bundled_domain_in_a_local_copy(pumps, start, bundle):
    for part in ("knowledge", "rules", "cases"):
        shutil.move(part, bundle)
    original = (bundle / "knowledge/pumps/domain.yaml").read_bytes()
    Path("设计.csv").write_bytes(DESIGNS.encode("gbk"))
    async with start() as user:
        await choose_table(user, "2", "设计.csv")
        await user.press_keys("down", "enter")
        assert_chinese(user.screen, ["设计.csv", "English"])
        await user.press_keys("f9")
        assert "新增案例 3 个" in user.screen
        assert re.search(r"没有结论.*4", user.screen)  # The line that was left out.
        # The file's path may be wrapped at any character.
        wrapped_path = r"[\s│]*".join(map(re.escape, str(Path("设计.csv").absolute())))
        assert_chinese(re.sub(wrapped_path, "设计.csv", user.screen), ["设计.csv", "English"])
        await user.press_keys("escape")
        assert "本机副本" in user.screen
    domain = casuist.load("pumps", Path())
    assert len(domain.cases) == 4 + 3
    assert "油位" in domain.vocabulary.attributes
    assert (bundle / "knowledge/pumps/domain.yaml").read_bytes() == original


async def test_a_domain_is_created_with_an_outcome_a_key_and_a_column_left_out(start):
    Path("小班.csv").write_bytes(STANDS.encode("gbk"))
    async with start() as user:
        await choose_table(user, "5", "小班.csv")
        await user.press_keys("down", "down", "enter")
        assert "杉木、马尾松" in user.screen
        assert_chinese(user.screen, ["小班.csv", "English"])
        await user.enter_text("措施")
        await user.press_keys("down", "enter", "enter", "down", "enter", "tab", "enter")
        await user.press_keys("down", "enter", "end", "up", "enter", "tab", "enter")
        assert "类型 数值：郁闭度" in user.screen
        await user.press_keys("down", "enter")
        await user.enter_text("郁闭度", "代码")
        assert "类型 类别：郁闭度、树种" in user.screen
        assert_chinese(user.screen, ["小班.csv", "English"])
        await user.press_keys("f9")
        assert "记录标识（不参与比较）：林班、小班" in user.screen
        assert_chinese(user.screen, ["小班.csv", "English"])
        await user.press_keys("escape")
        assert "> 小班" in user.screen
    domain = casuist.load("小班", Path())
    assert list(domain.knowledge.file.record.key) == ["林班", "小班"]
    assert [a.name for a in domain.knowledge.retrievers["措施"].attributes] == ["郁闭度", "树种"]
    assert len(domain.cases) == 12
