"""The slow checks for field offices. They need Linux, and `bundles` needs pip's network and root.

python -m benchmarks.field [bundles] [limits] [interruptions] [outputs]

`bundles` installs as the user nobody with CASUIST_PYTHON (default /usr/bin/python3), and also
runs on an emulated processor without AVX if qemu-x86_64 is installed.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterable, Iterator
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import casuist
from benchmarks.harness import CHECKOUT, print_table
from casuist.deployment.bundles.targets import Target

CASUIST = [sys.executable, "-m", "casuist"]
DOMAIN = "forest-tending"
SAMPLES = CHECKOUT / "cases" / DOMAIN / "samples.csv"
Rows = Iterator[tuple[str, bool, str]]
"""The title of each check, whether it passed, and the observed output."""


def run_command(*command: object, **options: object) -> subprocess.CompletedProcess[str]:
    options = {"encoding": "utf-8", "errors": "replace", "input": "", **options}
    return subprocess.run(list(map(str, command)), capture_output=True, **options)


def run_or_exit(*command: object, **options: object) -> str:
    if (completed := run_command(*command, **options)).returncode:
        sys.exit(completed.stdout + completed.stderr)
    return completed.stdout


def create_workspace(directory: Path) -> Path:
    for part in ("knowledge", "rules", "cases"):
        shutil.copytree(CHECKOUT / part / DOMAIN, directory / part / DOMAIN)
    return directory


def check_bundles(directory: Path) -> Rows:
    office, home = create_workspace(directory / "office"), directory / "张 三"
    casuist.load(DOMAIN, office).cases.withdraw("sample-001")
    python = os.environ.get("CASUIST_PYTHON", "/usr/bin/python3")
    version = run_or_exit(python, "-V").split()[1]
    bundle, launcher = directory / "U 盘", home / "Casuist" / "casuist"
    run_or_exit(
        *CASUIST, "bundle", "-w", office, "-o", bundle, "--python", version, "--extra", "gis"
    )
    home.mkdir()
    shutil.copy(SAMPLES, home / "小班 清查.csv")
    shutil.chown(home, "nobody")
    nobody = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]

    def run_offline(*command: object, env: Iterable[str] = (), **options: object):
        clean = ["env", "-i", f"HOME={home}", "PATH=/usr/bin:/bin", "LANG=C.UTF-8", *env]
        return run_command("unshare", "-n", *nobody, *clean, *command, cwd=home, **options)

    def check_command(title: str, expected: str, *command: object, **options: object):
        start, completed = time.perf_counter(), run_offline(*command, **options)
        output = completed.stdout + completed.stderr
        passed = completed.returncode == 0 and expected in output and "Traceback" not in output
        return title, passed, f"{time.perf_counter() - start:.1f} s" if passed else output[-400:]

    routes = run_offline("cat", "/proc/net/route").stdout.splitlines()[1:]
    yield "the namespace has no route", not routes, f"{len(routes)} routes"
    yield check_command(
        "install, with no network or privilege", "ready", python, bundle / "install.py"
    )
    run_or_exit("chown", "-R", "root", launcher.parent)
    run_or_exit("chmod", "-R", "a+rX", launcher.parent)
    answers = {"input": "1\n" * 8 + "\n" * 80}
    yield check_command(
        "consultation", "Enter finishes", launcher, "consult", DOMAIN, "--plain", **answers
    )
    decide = ("decide", DOMAIN, "小班 清查.csv", "-o")
    yield check_command("batch", "800", launcher, *decide, "结 果.xlsx")
    yield check_command("merge", "in force: 799", launcher, "merge", office)
    yield check_command("doctor; read-only install", f"kept in {home}/.cache", launcher, "doctor")
    yield check_command(
        "no home to write to", "800", launcher, *decide, "a.csv", env=["HOME=/nonexistent"]
    )
    (installed_python,) = launcher.parent.glob("program/*/bin/python")
    ask = (installed_python, "-m", "casuist", "ask", DOMAIN, "郁闭度=0.9", "--lang", "zh")
    yield check_command("GBK console", "郁闭度", *ask, env=["PYTHONIOENCODING=gbk"], encoding="gbk")
    ascii_only = ["LC_ALL=C", "PYTHONCOERCECLOCALE=0", "PYTHONUTF8=0"]
    yield check_command("ASCII locale", "800", *ask[:3], *decide, "结 果.csv", env=ascii_only)
    if qemu := shutil.which("qemu-x86_64"):
        old = (qemu, "-cpu", "Nehalem", installed_python)
        probe = run_offline(*old, "-W", "error::RuntimeWarning", "-c", "import polars")
        yield "no AVX: the script's probe sees it", probe.returncode != 0, str(probe.returncode)
        run_or_exit(
            installed_python,
            "-m",
            "pip",
            "install",
            "--no-index",
            *bundle.glob("wheels/*_compat-*"),
        )
        yield check_command(
            "no AVX: batch, with the spare runtime", "800", *old, *ask[1:3], *decide, "b.xlsx"
        )
        yield check_command(
            "no AVX: xlsx input", "800", *old, *ask[1:3], *decide[:2], "b.xlsx", "-o", "c.csv"
        )
    # Made by the installed copy, which has no source at hand.
    for version in ("3.11", "3.13"):
        options = ("--platform", "macos", "--python", version, "--extra", "gis,ais")
        casuist_command = (installed_python, "-I", "-m", "casuist")
        run_or_exit(*casuist_command, "bundle", "-w", office, "-o", directory / version, *options)
        yield check_resolution(directory / version / "wheels", Target.from_names("macos", version))


def check_resolution(wheels: Path, target: Target) -> tuple[str, bool, str]:
    """Check that pip resolves `wheels` offline under the environment markers of `target`."""
    code = (
        "import runpy, pip._vendor.packaging.markers as markers;"
        f"markers.default_environment = lambda: {target.markers};"
        "runpy.run_module('pip', run_name='__main__')"
    )
    options = [f"--platform={tag}" for tag in target.platform.tags]
    options += [f"--python-version={target.python}", "--only-binary=:all:"]
    options += ["--no-index", f"--find-links={wheels}", f"--dest={wheels.parent / 'taken'}"]
    requirements = ("casuist[gis,ais]", "pip")
    completed = run_command(sys.executable, "-c", code, "download", *options, *requirements)
    bundled, resolved = (
        {w.name for w in wheels.with_name(n).glob("*.whl")} for n in ("wheels", "taken")
    )
    return (
        f"{target} resolves",
        bundled == resolved,
        f"{len(bundled)} wheels" if resolved else completed.stderr[-300:],
    )


def generate_oversized(directory: Path) -> Iterator[tuple[str, str, bytes | int | None]]:
    """Yield a title, a file name, and the content or size of each input that exceeds a limit."""
    head = b"canopy_closure,age_group\n"
    yield "rule file of 21 MB", "rules/d/a.rules", 21_000_000
    yield "YAML 100,000 deep", "rules/d/a.yaml", b"[" * 100_000
    doubling = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    yield "YAML aliases, 2^60", "rules/d/a.yaml", f"a0: &a0 x\n{doubling}".encode()
    yield "YAML of 3 million values", "rules/d/a.yaml", b"[" + b"1," * 3_000_000 + b"]"
    rules = (f"rule r{n} when canopy_closure > {n} then forbid x\n" for n in range(350_000))
    yield "350,000 rules", "rules/d/a.rules", "".join(rules).encode()
    yield "100,000 brackets", "rules/d/a.rules", b"let a = " + b"(" * 100_000 + b"1"
    yield "100,000 terms", "rules/d/a.rules", b"let a = 1" + b" + canopy_closure" * 100_000
    chain = "".join(f"let a{n + 1} = a{n} + 1\n" for n in range(10_000))
    yield "chain of 10,000 formulas", "rules/d/a.rules", f"let a0 = 1\n{chain}".encode()
    yield "case base of 1.1 GB", "cases/d/a.csv", 1_100_000_000
    same = pl.select(pl.repeat(1, 1_000_000, dtype=pl.Int8).alias("canopy_closure"))
    pl.concat([same.lazy()] * 210).sink_parquet(directory / "cases/d/a.parquet")
    yield "Parquet case base of 210 million cells", "cases/d/a.parquet", None
    yield "row of 2 GB", "a.csv", 2_000_000_000
    yield "second row of 50 MB", "a.csv", head + b"1" * 50_000_000 + b"\n"
    yield "unclosed quote, 300 MB", "a.csv", head + b'"' + b"0.5,young\n" * 30_000_000
    yield "500,000 columns", "a.csv", head[:-1] + b",c" * 500_000 + b"\n1,young\n"
    yield "JSON of 101 MB", "a.json", 101_000_000
    yield "JSON 100,000 deep", "a.json", b"[" * 100_000
    yield "JSON Lines 100,000 deep", "a.jsonl", b'{"a":' * 100_000 + b"1" + b"}" * 100_000
    yield "DBF of 1.1 GB", "a.dbf", 1_100_000_000
    yield "workbook of 201 MB", "a.xlsx", 201_000_000
    write_large_archive(directory / "a.xlsx", "xl/worksheets/sheet1.xml", 700)
    yield "workbook that unpacks to 700 MB", "a.xlsx", None
    same.head(2).write_excel(directory / "small.xlsx")
    with (
        zipfile.ZipFile(directory / "small.xlsx") as old,
        zipfile.ZipFile(directory / "a.xlsx", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'<c r="A3"', b'<c r="XFD1048576"'))
    yield "sheet with a cell at XFD1048576, not declared", "a.xlsx", None
    for name in ("a.xlsx", "a.casuist"):
        with zipfile.ZipFile(directory / name, "w") as archive:
            for number in range(100_000):
                archive.writestr(str(number), "")
        yield f"{name[2:]} of 100,000 files", name, None
    write_large_archive(directory / "a.casuist", "cases/d/a.csv", 1_100)
    yield "package that unpacks to 1.1 GB", "a.casuist", None


def write_large_archive(path: Path, name: str, megabytes: int) -> None:
    manifest = {"format": 1, "name": "d", "version": "1", "casuist": "0", "cases": 0, "files": {}}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("package.json", json.dumps(manifest | {"packed": "2026-01-01T00:00Z"}))
        with archive.open(name, "w") as part:
            part.writelines(repeat(b" " * 10**6, megabytes))


def check_limits(directory: Path) -> Rows:
    for part in ("knowledge", "rules", "cases"):
        (directory / part / "d").mkdir(parents=True)
    vocabulary = (
        "attributes: {canopy_closure: {type: number}}\ndecisions: {action: {values: [x, y]}}"
    )
    (directory / "knowledge/d/domain.yaml").write_text(vocabulary)
    for title, name, content in generate_oversized(directory):
        if content is not None:
            with (directory / name).open("wb") as file:
                file.truncate(content) if isinstance(content, int) else file.write(content)
        command = ("ask", "d") if "/" in name else ("decide", "d", name, "-o", "out.csv")
        command = ("domain", "install", name) if name.endswith(".casuist") else command
        start = sum(os.times()[2:4])
        completed = run_command("prlimit", "--data=1000000000", *CASUIST, *command, cwd=directory)
        seconds, output = (
            sum(os.times()[2:4]) - start,
            completed.stderr.split("error: ")[-1].split("\n")[0],
        )
        yield (
            title,
            completed.returncode == 2 and seconds < 10,
            f"{seconds:.1f} s of CPU: {output[:90]}",
        )
        (directory / name).unlink()


def snapshot_workspace(directory: Path) -> object:
    """Return the user-visible state of a workspace, excluding what differs between runs."""
    workspace = casuist.Workspace(directory)
    workspace.domains()
    files = (path.relative_to(directory) for path in directory.rglob("*") if path.is_file())
    shown = sorted(path for path in files if not any(part[0] == "." for part in path.parts))
    workspace.logbook.verify()
    return len(workspace.logbook.read_events()), [
        (path, zipfile.is_zipfile(directory / path) or (directory / path).read_bytes())
        for path in shown
        if not path.name.startswith("logbook")
    ]


def check_interruptions(directory: Path) -> Rows:
    """Interrupt each command just after each observed change to the file system."""
    start, other = create_workspace(directory / "start"), create_workspace(directory / "other")
    cases = pl.read_csv(SAMPLES, infer_schema=False).drop("case_id", "case_mark")
    pl.concat([cases] * 10).write_csv(rows := directory / "rows.csv")
    cases.head(200).write_csv(few := directory / "few.csv")
    casuist.load(DOMAIN, other).cases.import_table(rows, learn=False)
    run_or_exit(
        *CASUIST, "domain", "pack", DOMAIN, "-w", other, "-o", package := directory / "d.casuist"
    )
    for name in ("out.csv", "out.xlsx", "out.parquet", "out.casuist"):
        (start / name).write_text("old")
    commands = [
        ("decide", DOMAIN, rows, "-o", "out.csv"),
        ("decide", DOMAIN, rows, "-o", "out.xlsx"),
        ("cases", "export", DOMAIN, "-o", "out.parquet"),
        ("cases", "import", DOMAIN, rows),
        ("merge", other),
        ("new", "made", "--from", few, "--outcome", "treatment"),
        ("learn", DOMAIN),
        ("domain", "pack", DOMAIN, "-o", "out.casuist"),
        ("domain", "install", package, "--force"),
    ]
    work = directory / "work"
    for command in commands:
        run_or_exit(*CASUIST, *command, cwd=shutil.copytree(start, work))
        good, faults, stops = (snapshot_workspace(start), snapshot_workspace(work)), [], 0
        for signal_number in (signal.SIGINT, signal.SIGKILL):
            for changes in (0, 1, 2, 4, 8, 16):
                shutil.rmtree(work)
                output = interrupt_command(
                    command, shutil.copytree(start, work), changes, signal_number
                )
                if output is None:
                    break
                stops += 1
                if "Traceback" in output or snapshot_workspace(work) not in good:
                    faults.append(f"{signal_number.name} after {changes}: {output[-200:]!r}")
                elif changes == 1 and snapshot_workspace(work) == good[0]:
                    run_or_exit(*CASUIST, *command, cwd=work)
                    faults += ["the next run differs"] * (snapshot_workspace(work) != good[1])
        shutil.rmtree(work)
        title = " ".join(getattr(word, "name", word) for word in command)
        yield title, not faults, "; ".join(faults) or f"{stops} stops"


def interrupt_command(
    command: Iterable[object], directory: Path, changes: int, signal_number: int
) -> str | None:
    """Send `signal_number` after `changes` file changes; return stderr, or None if already
    finished.
    """

    def list_entries() -> list[object]:
        return [
            (top, sorted(directories + files)) for top, directories, files in os.walk(directory)
        ]

    observed = list_entries()
    with subprocess.Popen(
        [*CASUIST, *map(str, command)],
        cwd=directory,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        maps = Path(f"/proc/{process.pid}/maps")
        # Until Python itself has started, Ctrl-C is not Casuist's to handle.
        while process.poll() is None and b"pydantic" not in maps.read_bytes():
            time.sleep(0.002)
        while changes and process.poll() is None:
            changes, observed = changes - ((now := list_entries()) != observed), now
            time.sleep(0.0002)
        if process.poll() is not None:
            return None
        process.send_signal(signal_number)
        return process.communicate()[1].decode()


def check_outputs(directory: Path) -> Rows:
    """Check an output that is the input, and one that is locked, as by Excel."""
    shutil.copy(SAMPLES, table := create_workspace(directory) / "in.csv")
    case_file = directory / "cases" / DOMAIN / SAMPLES.name
    series = "year,a,b\n" + "".join(f"{1950 + n},1.{n},2.{n}\n" for n in range(50))
    (rings := directory / "rings.csv").write_text(series)
    record = casuist.load(DOMAIN, directory).consult().finish()
    for command, source in [
        (("decide", DOMAIN, table, "-o"), table),
        (("diff", DOMAIN, DOMAIN, "--table", table, "-o"), table),
        (("map", DOMAIN, table, "-o"), table),
        (("cases", "export", DOMAIN, "-o"), case_file),
        (("rings", "series", rings, "-o"), rings),
        (("extract", "words", table, "-o"), table),
        (("decide", DOMAIN, table, "-o", "o.csv", "--report"), ".html"),
        (("evaluate", DOMAIN, "--report"), ".html"),
        (("log", "show", DOMAIN, record.id, "-o"), ".html"),
        (("domain", "pack", DOMAIN, "-o"), ".casuist"),
        (("bundle", "-o"), ".zip"),
    ]:
        locked = directory / f"locked{getattr(source, 'suffix', source)}"
        locked.touch(0o444)
        for target in (source, locked) if isinstance(source, Path) else (locked,):
            before = target.read_bytes()
            # Root may write to any file, unless it gives up that right.
            unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
            completed = run_command(*unprivileged, *CASUIST, *command, target, cwd=directory)
            passed = completed.returncode == 2 and target.read_bytes() == before
            title = " ".join(getattr(word, "name", word) for word in (*command, target))
            yield title, passed, completed.stderr.split("error: ")[-1].split("\n")[0]


def print_checks(title: str, rows: Rows) -> bool:
    """Print each of `rows` as it arrives, and return whether all passed."""
    results = []

    def record_results() -> Iterator[tuple[str, str, str]]:
        for check, passed, observed in rows:
            results.append(passed)
            yield check, "yes" if passed else "NO", observed

    print_table([title.capitalize(), "Held", "Seen"], record_results())
    return all(results)


def main() -> None:
    parts = {
        "bundles": check_bundles,
        "limits": check_limits,
        "interruptions": check_interruptions,
        "outputs": check_outputs,
    }
    results = []
    for name in sys.argv[1:] or parts:
        with TemporaryDirectory() as scratch:
            Path(scratch).chmod(0o755)
            results.append(print_checks(name, parts[name](Path(scratch))))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
