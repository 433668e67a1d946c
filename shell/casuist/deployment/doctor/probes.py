"""Probes that run in a subprocess, because a library can crash on an unsupported processor."""

import json
import signal
import subprocess
import sys
import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from casuist.diagnostics import CasuistError
from casuist.i18n import _, current_language, set_language

_TIMEOUT_SECONDS = 300
_ILLEGAL_INSTRUCTION = (-signal.SIGILL, 0xC000001D)
_OLD_CPU_MESSAGES = ("CPU features", "machine doesn't support")
"""Fragments of the error messages of Polars and NumPy."""
_MISSING_DLL_MESSAGES = ("DLL load failed", "Could not find module")
"""Fragments of the error messages of Python's importer and of ctypes on Windows."""


@dataclass(frozen=True)
class ProbeResult:
    data: dict[str, Any] = field(default_factory=dict)
    failure: str = ""
    is_input_error: bool = False
    """Whether Casuist ran correctly and found an error in the user's files."""
    needs_newer_processor: bool = False
    lacks_dll: bool = False


def run_probe(name: str, *arguments: str) -> ProbeResult:
    """Run the entry `name` of `_PROBES` in a subprocess."""
    isolation = "-I" if sys.flags.isolated else "-P"
    command = [sys.executable, isolation, "-m", __name__, current_language(), name, *arguments]
    try:
        process = subprocess.run(command, capture_output=True, timeout=_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        return ProbeResult(
            failure=_("it did not finish in {count} seconds", count=_TIMEOUT_SECONDS)
        )
    if process.returncode == 0 and process.stdout.strip():
        return ProbeResult(**json.loads(process.stdout.splitlines()[-1]))
    return ProbeResult(
        failure=_("it crashed with the status {status}", status=process.returncode),
        needs_newer_processor=process.returncode in _ILLEGAL_INSTRUCTION,
    )


def _probe_library(module: str) -> dict[str, Any]:
    warnings.filterwarnings("error", "Missing required CPU features")
    if module == "experta":  # It imports only with the rule engine's patches.
        from casuist.rules.interpreter.rete import find_matches

        find_matches(((0,), (0,)), (((1,),), ((1,),)))
    elif module == "polars":
        try:
            import_module("polars._plr")
        except ImportError:
            import_module("_polars_runtime_32._polars_runtime")  # Polars hides this error.
            raise
    else:
        import_module(module)
    return {}


def _probe_processor() -> dict[str, Any]:
    from llvmlite import binding

    has_avx2 = binding.get_host_cpu_features().get("avx2")
    return {"name": binding.get_host_cpu_name(), "avx2": has_avx2}


def _probe_kernels() -> dict[str, Any]:
    from casuist.learners import art_kernel

    return {"folder": vars(art_kernel)["train_templates"].stats.cache_path}


def _probe_domain(name: str, root: str) -> dict[str, Any]:
    from casuist.authoring.rule_files import rule_count
    from casuist.domain.facade import load

    domain = load(name, root)
    rules, disputes = rule_count(domain), len(domain.cases.disputes())
    return {"cases": len(domain.cases), "rules": rules, "disputes": disputes}


_PROBES: dict[str, Callable[..., dict[str, Any]]] = {
    "library": _probe_library,
    "processor": _probe_processor,
    "kernels": _probe_kernels,
    "domain": _probe_domain,
}


def _run_in_process(name: str, *arguments: str) -> ProbeResult:
    try:
        return ProbeResult(_PROBES[name](*arguments))
    except CasuistError as error:
        return ProbeResult(failure=str(error.problems[0]), is_input_error=True)
    except Exception as error:
        # Numba, NumPy and llvmlite give the cause last, or only in a chained exception.
        details = " ".join("".join(traceback.format_exception(error, limit=0)).split())
        message = " ".join(str(error).split())
        summary = message if len(message) <= 240 else f"{message[:80]} ... {message[-150:]}"
        return ProbeResult(
            failure=f"{type(error).__name__}: {summary}",
            needs_newer_processor=any(text in details for text in _OLD_CPU_MESSAGES),
            lacks_dll=any(text in details for text in _MISSING_DLL_MESSAGES),
        )


if __name__ == "__main__":
    set_language("zh" if sys.argv[1] == "zh" else "en")
    print(f"\n{json.dumps(vars(_run_in_process(*sys.argv[2:])))}")
