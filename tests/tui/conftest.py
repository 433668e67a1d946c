"""A small domain with every type of question, and a simulated user of the TUI."""

import asyncio
import io
import os
import re
import sys
from contextlib import asynccontextmanager
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

import pytest
from rich.cells import cell_len
from textual._compositor import Compositor
from textual._context import visible_screen_stack
from textual.events import Key

import casuist
from casuist import frontend
from casuist_tui.app import CasuistApp

VOCABULARY = """
title: {en: Pump care, zh: 水泵养护}
description: {en: What to do about a pump., zh: 判断水泵如何处置。}
notice: {en: Not a work order., zh: 本建议不是工单。}
attributes:
  leak:
    type: yes/no
    label: {en: Leak, zh: 泄漏}
    question: {en: "Does it leak?", zh: 是否泄漏？}
    weight: 0
  heat:
    type: number
    label: {en: Heat, zh: 温度}
    question: {en: "How hot is the bearing?", zh: 轴承温度是多少？}
    help: {en: Read it at the housing., zh: 在轴承座上测量。}
    unit: degC
    cost: 2
    range: [-40, 200]
    weight: 2
    measure: {kind: linear, reach: 50}
  noise:
    type: ordinal
    label: {en: Noise, zh: 噪声}
    values:
      low: {en: quiet, zh: 低}
      high: {en: loud, zh: 高}
    weight: 1
    measure: ordinal
  signs: {type: set, values: [rust, smoke, smell], weight: 0}
  make:
    type: taxonomy
    values: {rotary: , piston: , gear: {parent: rotary}}
    weight: 0
  fitted: {type: date, weight: 0}
  remark: {type: text, label: {en: Remark, zh: 备注}, weight: 0}
tables:
  readings:
    attributes:
      shake: {type: number, unit: mm/s}
      axis: {type: category, values: [along, across]}
decisions:
  action:
    label: {en: Action, zh: 处置}
    values:
      run: {en: keep running, zh: 继续运行}
      grease: {en: grease it, zh: 加注润滑脂}
      stop: {en: stop it, zh: 停机}
retrieval: {neighbours: 2, threshold: 0.5}
"""
RULES = """
rule leaking "A leaking pump is stopped" "泄漏的水泵须停机" critical urgent
  source "Manual, 4.2"
  when leak is yes
  then require stop and warn "Close the valve" "请关闭阀门"

rule hot "A hot pump does not just run on" "过热的水泵不得照常运行" critical
  source "Manual, 5.1" unverified
  when heat > 70
  then forbid run
"""
CASES = """
case_id,leak,heat,noise,action
cool-1,no,30,low,run
cool-2,no,40,low,run
warm-1,no,80,high,grease
warm-2,no,90,high,grease
"""
SNAPSHOTS = Path(__file__).parent / "snapshots"


@pytest.fixture(autouse=True)
def bundle(tmp_path_factory, tmp_path, monkeypatch):
    """Replace the bundled domains with an empty directory, so screens list only the test's."""
    directory = tmp_path_factory.mktemp("bundle")
    package = ModuleType("casuist_domains")
    package.__spec__ = ModuleSpec(package.__name__, None, is_package=True)
    package.__spec__.submodule_search_locations = [str(directory)]
    monkeypatch.setitem(sys.modules, package.__name__, package)
    monkeypatch.setenv("CASUIST_AUTHOR", "tester")
    monkeypatch.chdir(tmp_path)
    return directory


@pytest.fixture(autouse=True)
def skip_intermediate_frames(monkeypatch):
    """Skip the frames that a headless app discards. `User.wait_for_idle` renders the final one."""
    monkeypatch.setattr(Compositor, "render_update", lambda self, **_: self._dirty_regions.clear())


@pytest.fixture
def make_pumps(make_domain):
    def make_pump_domain(vocabulary="", rules="", cases=CASES):
        return make_domain(VOCABULARY + vocabulary, RULES + rules, cases, name="pumps")

    return make_pump_domain


@pytest.fixture
def pumps(make_pumps):
    return make_pumps()


@pytest.fixture
def plain(run, monkeypatch):
    """Runs `consult` with these lines piped in."""

    def consult(*lines, options=("--plain",), domain="pumps"):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        return run("consult", domain, *options)

    return consult


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        visible_screen_stack.set(self.app._background_screens)  # Shown around a dialog.
        strips = self.app.screen._compositor.render_strips()
        return "".join(strip.text.rstrip() + "\n" for strip in strips)

    async def wait_for_idle(self):
        """Wait until no worker or message is pending, including follow-up work."""
        idle_polls = 0
        while idle_polls < 3:
            # `Pilot.pause` posts a message to every widget, so it is not used while a job runs.
            while self._has_running_worker():
                await asyncio.sleep(0.005)
            await self.pilot.pause(0)
            idle_polls = 0 if self._is_busy() else idle_polls + 1
            await asyncio.sleep(0.005)
        if self.app.is_running and self.app.screen_stack:
            assert self.screen  # An error in rendering fails the test.

    def _has_running_worker(self):
        return any(not worker.is_finished for worker in self.app.workers)

    def _is_busy(self):
        """A screen that was just activated has no worker yet, but has queued messages."""
        if self._has_running_worker():
            return True
        if not self.app.is_running or not self.app.screen_stack:
            return False
        screen = self.app.screen
        nodes = [self.app, *screen.walk_children(with_self=True)]
        is_drawn = screen.is_mounted and not (screen._layout_required or screen._callbacks)
        return not is_drawn or any(node.message_queue_size for node in nodes)

    async def wait_until(self, condition, settle=True):
        """Poll `condition`, for events such as a debounce timer or a file change."""
        async with asyncio.timeout(30):
            while not condition():
                await asyncio.sleep(0.05)
        if settle:
            await self.wait_for_idle()

    async def wait_for_text(self, text, settle=True):
        try:
            await self.wait_until(lambda: text in self.screen, settle)
        except TimeoutError:
            pytest.fail(f"{text!r} never appeared in\n{self.screen}")

    def send_keys(self, *keys):
        """Post `keys` at once, as a terminal delivers input that was typed ahead."""
        for key in keys:
            self.app.post_message(Key(key, key if len(key) == 1 else None))

    async def press_keys(self, *keys):
        for key in keys:
            self.send_keys(key)
            await self.wait_for_idle()

    async def type_text(self, text):
        self.send_keys(*text)
        await self.wait_for_idle()

    async def enter_text(self, *answers):
        for text in answers:
            self.send_keys(*text, "enter")
            await self.wait_for_idle()

    async def select_row(self, text):
        """Move the cursor of the focused list to the first row that shows `text`."""
        listing = self.app.focused
        rows = (" ".join(map(str, listing._get_row(index))) for index in range(listing.count))
        index = next((index for index, row in enumerate(rows) if text in row), None)
        assert index is not None, f"no row has {text!r} in\n{self.screen}"
        self.send_keys("home", *["down"] * index)
        await self.wait_for_idle()

    async def click_text(self, text):
        y, line = next(each for each in enumerate(self.screen.split("\n")) if text in each[1])
        await self.pilot.click(offset=(cell_len(line[: line.index(text)]), y))
        await self.wait_for_idle()

    def assert_snapshot(self, name):
        """Compare with a stored screen. CASUIST_SNAPSHOTS=write stores it instead."""
        path = SNAPSHOTS / f"{name}.{frontend.current_language()}.txt"
        screen = re.sub(r"\d{4}-\d\d-\d\d \d\d:\d\d", "YYYY-MM-DD hh:mm", self.screen)
        screen = screen.replace(os.sep, "/")
        assert not re.search(r"\w+Error", screen)  # A failure must never become the stored screen.
        if os.environ.get("CASUIST_SNAPSHOTS") == "write":
            path.write_text(screen, encoding="utf-8")
        assert screen == path.read_text("utf-8")
        # The old console has the glyphs of code page 437, and Chinese ones where it is Chinese.
        narrow = {char for char in screen if cell_len(char) == 1} - set("→“”")
        assert [char for char in narrow if not char.encode("cp437", "ignore")] == []


@pytest.fixture
def start():
    """Opens the application on the current directory, at 80x24."""

    @asynccontextmanager
    async def open_app(domain=None, size=(80, 24)):
        async with CasuistApp(casuist.Workspace(Path()), domain).run_test(size=size) as pilot:
            user = User(pilot)
            await user.wait_until(lambda: not re.search(r"Loading|正在载入", user.screen))
            yield user

    return open_app
