"""Builds the Windows bundle and runs an office's main jobs in it. `.ci/windows` sets up Wine.

python -m benchmarks.windows bundle|jobs WORK_DIRECTORY

`jobs` must run in its own mount and network namespaces.
"""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

import aiohttp
import polars as pl

import casuist
from benchmarks.field import CASUIST, DOMAIN, SAMPLES, Rows, print_checks, run_command, run_or_exit

MAX_BUNDLE_BYTES = 250_000_000
TIMEOUT_SECONDS = 600
OFFICE_DOMAIN = "林场抚育"
BUNDLE_PATH = "U 盘 (E)/Casuist 新版"
JOBS_PATH = "工作 文件"
FOREIGN_VARIABLES = {"PYTHONHOME": r"C:\ArcGIS", "PYTHONPATH": r"C:\ArcGIS", "PYTHONINSPECT": "1"}
"""Another program's settings, which the bundle must ignore."""


def check_bundle(work: Path) -> Rows:
    shutil.rmtree(office := work / "office", ignore_errors=True)
    run_or_exit(*CASUIST, "new", OFFICE_DOMAIN, "--like", DOMAIN, "-w", office)
    casuist.load(OFFICE_DOMAIN, office).cases.withdraw("sample-001")
    options = ("--platform", "windows", "--extra", "gis,ais", "--with-logbook")
    run_or_exit(*CASUIST, "bundle", "-w", office, "-o", archive := work / "casuist.zip", *options)
    size = archive.stat().st_size
    yield "size, with gis and ais", size <= MAX_BUNDLE_BYTES, f"{size / 1e6:.0f} MB"


class Laptop:
    """The Wine prefix, with the bundle on a read-only drive and no workspace yet."""

    def __init__(self, work: Path) -> None:
        drive = work / "prefix" / "drive_c"
        self.bundle, self.directory = drive / BUNDLE_PATH, drive / JOBS_PATH
        for path in (self.bundle, self.directory, *drive.glob("users/*/AppData/Local/casuist")):
            shutil.rmtree(path, ignore_errors=True)
        self.directory.mkdir()
        with zipfile.ZipFile(work / "casuist.zip") as archive:
            archive.extractall(self.bundle)
        run_or_exit("mount", "--bind", "--read-only", self.bundle, self.bundle)
        run_or_exit("ip", "link", "set", "lo", "up")
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "CASUIST"))}
        self.environment = inherited | FOREIGN_VARIABLES

    def build_command(self, launcher: str, *arguments: object) -> list[str]:
        path = "C:\\" + f"{BUNDLE_PATH}/{launcher}".replace("/", "\\")
        return ["wine", path, *map(str, arguments)]

    def check_job(
        self, title: str, expected: str, *arguments: object, status: int = 0, answers: str = ""
    ) -> tuple[str, bool, str]:
        """Run `casuist.bat`, and search its output, in code page 936, for the regex `expected`."""
        start = time.perf_counter()
        process = run_command(
            *self.build_command("casuist.bat", *arguments),
            cwd=self.directory,
            env=self.environment,
            encoding="gbk",
            input=answers,
            timeout=TIMEOUT_SECONDS,
        )
        output = process.stdout + process.stderr
        if process.returncode == status and re.search(expected, output, re.DOTALL):
            return title, "Traceback" not in output, f"{time.perf_counter() - start:.0f} s"
        return title, False, f"status {process.returncode}: {output[-1500:]}"


def check_jobs(work: Path) -> Rows:
    laptop = Laptop(work)
    check_job, directory = laptop.check_job, laptop.directory
    yield check_job("first launch installs the domain", OFFICE_DOMAIN, "domain", "list")
    answers = "1\n" * 8 + "\n" * 80
    yield check_job("consultation", "建议", "consult", OFFICE_DOMAIN, "--plain", answers=answers)

    cases = pl.read_csv(SAMPLES).drop("case_id", "case_mark")
    cases.write_excel(directory / "小班 清查.xlsx")
    decide = ("decide", OFFICE_DOMAIN, "小班 清查.xlsx", "-o", "结 果.xlsx")
    yield check_job("xlsx batch with its report", "800", *decide, "--report", "报 告.xlsx")
    report = pl.read_excel(directory / "报 告.xlsx", sheet_id=0, raise_if_empty=False)
    yield "the report opens", bool(report), f"{len(report)} sheets"

    # Enough distinct rows for the search to be compiled.
    jitter = pl.int_range(pl.len()) / 1e7
    many = pl.concat([cases] * 50).with_columns(pl.col("canopy_closure") - jitter)
    many.write_csv(directory / "many.csv")
    decide_many = ("decide", OFFICE_DOMAIN, "many.csv", "-o")
    yield check_job("40,000 rows, compiling the search", "40,?000", *decide_many, "first.csv")
    yield check_job("the same, from the cached code", "40,?000", *decide_many, "second.csv")
    linux_output = directory / "linux.csv"
    linux = (*CASUIST, *decide_many, linux_output, "-w", work / "office", "--lang", "zh")
    run_or_exit(*linux, cwd=directory)
    for name in ("first.csv", "second.csv"):
        is_equal = pl.read_csv(directory / name).equals(pl.read_csv(linux_output))
        yield f"{name} equals the result on Linux", is_equal, ""

    many.slice(900, 5).write_excel(directory / "已 完成.xlsx")
    yield check_job("import, by a wildcard", "5", "cases", "import", OFFICE_DOMAIN, "已*.xlsx")
    other = shutil.copytree(work / "office", directory / "另一台 电脑")
    casuist.load(OFFICE_DOMAIN, other).cases.withdraw("sample-002")
    yield check_job("merge", "新增 1 条.*有效案例 5 个", "merge", other.name)
    yield check_job("a device name", "Windows 不允许", "new", "con", "--like", DOMAIN, status=2)
    (directory / "目录.csv").mkdir()
    yield check_job("a directory as the output", "是文件夹", *decide[:4], "目录.csv", status=2)
    yield check_job("doctor", "gbk.*pyogrio|pyogrio.*gbk", "doctor")
    yield check_serve(laptop)


def check_serve(laptop: Laptop) -> tuple[str, bool, str]:
    """Start the browser launcher as a double click does, and read the home screen through it."""

    async def read_home_screen(url: str) -> list[int]:
        parts, screen = urlsplit(url), b""
        async with aiohttp.ClientSession(f"http://{parts.netloc}") as session:
            statuses = [(await session.get(path)).status for path in (f"/?{parts.query}", "/")]
            async with session.ws_connect(f"/ws/{parts.query.removeprefix('token=')}") as socket:
                await socket.send_str(json.dumps(["resize", {"width": 100, "height": 30}]))
                while OFFICE_DOMAIN.encode() not in screen:
                    message = await socket.receive(TIMEOUT_SECONDS / 5)
                    if message.type == aiohttp.WSMsgType.BINARY:
                        screen += message.data
                    elif message.type != aiohttp.WSMsgType.TEXT:
                        return []
        return statuses

    server = subprocess.Popen(
        laptop.build_command("casuist-browser.bat"),
        cwd=laptop.bundle,
        env=laptop.environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    try:
        url = next(line for line in server.stdout if line.startswith(b"http")).decode().strip()
        statuses = asyncio.run(read_home_screen(url))
    finally:
        run_command("wineserver", "-k")
    return "serve shows the home screen, and needs its token", statuses == [200, 403], str(statuses)


def main() -> None:
    step, work = sys.argv[1:]
    rows = {"bundle": check_bundle, "jobs": check_jobs}[step](Path(work))
    sys.exit(not print_checks(step, rows))


if __name__ == "__main__":
    main()
