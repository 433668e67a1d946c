"""Runs all health checks, and defines those of the workspace."""

import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from casuist.deployment.doctor import environment, software
from casuist.deployment.doctor.probes import run_probe
from casuist.deployment.doctor.results import HealthCheckResult
from casuist.diagnostics import CasuistError
from casuist.i18n import _
from casuist.workspace.directories import DomainFolders, WorkspaceRoot

_MIN_FREE_BYTES = 200_000_000


def run_health_checks(
    workspace: str | os.PathLike[str] | WorkspaceRoot | None = None,
) -> Iterator[HealthCheckResult]:
    """Yield each result as it is available. A check that raises does not stop the others."""
    checks: dict[str, Callable[[], Iterator[HealthCheckResult]]] = {
        "casuist": software.check_system,
        "bundle": software.check_bundle,
        "libraries": software.check_libraries,
        "plug-ins": software.check_plugins,
        "terminal": environment.check_terminal,
        "cache": environment.check_caches,
        "workspace": lambda: _check_workspace(WorkspaceRoot.find(workspace)),
    }
    for subject, run_check in checks.items():
        try:
            yield from run_check()
        except CasuistError as error:
            yield _convert_error(subject, error)
        except (OSError, ImportError) as error:
            yield HealthCheckResult(subject, "error", str(error))


def _check_workspace(workspace: WorkspaceRoot) -> Iterator[HealthCheckResult]:
    text = _("Workspace: {folder}", folder=workspace.root)
    if not environment.is_writable(workspace.root):
        hint = _(
            "nothing can be recorded in it: copy it to a folder of your own, and give that with -w"
        )
        yield HealthCheckResult("workspace", "warning", text, hint)
    elif not workspace.root.exists():
        hint = _("it will be made when something is first recorded")
        yield HealthCheckResult("workspace", "note", text, hint)
    elif (free_bytes := shutil.disk_usage(workspace.root).free) < _MIN_FREE_BYTES:
        hint = _("its disk has only {size} MB free; delete some files", size=free_bytes // 10**6)
        yield HealthCheckResult("workspace", "warning", text, hint)
    else:
        yield HealthCheckResult("workspace", "ok", text)
    domains = workspace.domains()
    yield from _check_logbook(workspace)
    with ThreadPoolExecutor(2) as pool:
        yield from pool.map(lambda paths: _check_domain(workspace, paths), domains.values())


def _check_logbook(workspace: WorkspaceRoot) -> Iterator[HealthCheckResult]:
    logbook = workspace.logbook
    if not logbook.path.exists():
        message = _("Nothing has been recorded in {file} yet.", file=logbook.path)
        yield HealthCheckResult("logbook", "ok", message)
        return
    try:
        logbook.verify()
        missing_domains = [
            name for name in logbook.list_domains() if name not in workspace.domains()
        ]
    except CasuistError as error:
        yield _convert_error("logbook", error)
        return
    size = f"{logbook.path.stat().st_size / 1e6:.1f}"
    text = _("The logbook {file} is sound: {size} MB.", file=logbook.path, size=size)
    if os.access(logbook.path, os.W_OK):
        yield HealthCheckResult("logbook", "ok", text)
    else:
        hint = _("it is read-only: allow writing, to record more")
        yield HealthCheckResult("logbook", "warning", text, hint)
    for name in missing_domains:
        text = _(
            "{name}: its records are kept, and will count once that domain is here.", name=name
        )
        yield HealthCheckResult(f"domain:{name}", "note", text, "casuist domain install FILE")


def _check_domain(workspace: WorkspaceRoot, paths: DomainFolders) -> HealthCheckResult:
    name, result = paths.name, run_probe("domain", paths.name, str(workspace.root))
    subject = f"domain:{name}"
    if result.failure:
        text = _("The domain {name} does not load: {reason}", name=name, reason=result.failure)
        if not result.is_input_error:
            return HealthCheckResult(subject, "error", text, _("fix the errors above first"))
        hint = _("casuist check {name} shows every fault", name=name)
        return HealthCheckResult(subject, "error", text, hint)
    text = _("Domain {name}: {rules} rules, {cases} cases", name=name, **result.data)
    if count := result.data["disputes"]:
        hint = _(
            "settle the cases in dispute ({count}): casuist cases list {name} --disputed",
            count=count,
            name=name,
        )
        return HealthCheckResult(subject, "warning", text, hint)
    return HealthCheckResult(subject, "ok", text)


def _convert_error(subject: str, error: CasuistError) -> HealthCheckResult:
    first = error.problems[0]
    prefix = f"{first.place}: " if first.place else ""
    return HealthCheckResult(subject, "error", prefix + first.message, first.hint)
