"""The `casuist` entry point: global options and error reporting."""

import argparse
import atexit
import gc
import io
import locale
import os
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import typer

from casuist.cli.dataclass_cache import install_dataclass_cache
from casuist.diagnostics import CasuistError, CasuistWarning, Problem
from casuist.i18n import Language, _, set_language
from casuist.jit.progress import set_compilation_listener
from casuist.plugins import list_plugins

EXIT_INVALID_INPUT = 2
HOME = "home"
"""The command that runs when none is named."""
_OBJECTS_PER_COLLECTION = 50_000


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:
        tune_process()
    common, rest = _parse_global_options(sys.argv[1:] if arguments is None else arguments)
    _configure_output(common.lang)
    if arguments is None and os.name == "nt":
        from casuist.cli.wildcards import expand_wildcards

        rest = expand_wildcards(rest)
    settings: dict[str, Any] = {"obj": common.workspace}
    if not rest and HOME in list_plugins("commands") and sys.stdout.isatty():
        # Typer would import pydantic for the help option alone, and so delay the first screen.
        rest, settings["help_option_names"] = [HOME], []
    rest = rest or ["--help"]
    try:
        with _print_warnings():
            _build_application(rest[0])(rest, prog_name="casuist", **settings)
    except CasuistError as error:
        from casuist.cli.printing import print_problems

        print_problems(error.problems)
        sys.exit(EXIT_INVALID_INPUT)
    except ImportError as error:
        hint = _("run casuist doctor, or install Casuist again")
        sys.exit(_("A library is missing or broken: {error}", error=error) + f" ({hint})")


def set_up_output(arguments: Sequence[str]) -> None:
    """Prepare the streams and the language for messages that precede `main`."""
    _configure_output(_parse_global_options(arguments)[0].lang)


def _configure_output(language: Language | None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # GBK cannot encode every character.
    set_language(language or _detect_language())
    set_compilation_listener(_print_progress if sys.stderr.isatty() else None)


def _print_progress(message: str) -> None:
    from casuist.cli.printing import print_text

    print_text(message, "dim", errors=True)


@contextmanager
def _print_warnings() -> Iterator[None]:
    """Print each distinct `CasuistWarning` once, as a located diagnostic."""
    printed: set[Problem] = set()
    show_other_warning = warnings.showwarning

    def show_warning(message: Warning | str, *details: Any) -> None:
        if not isinstance(message, CasuistWarning):
            show_other_warning(message, *details)
        elif message.problem not in printed:
            from casuist.cli.printing import print_problems

            printed.add(message.problem)
            print_problems([message.problem])

    with warnings.catch_warnings(action="always", category=CasuistWarning):
        warnings.showwarning = show_warning  # type: ignore[assignment]
        yield


def tune_process() -> None:
    """Apply process-wide settings, which only the executable may change, not the library."""
    # Imports allocate many objects and no garbage: at the default of 700, collection takes a fifth
    # of a short command, and it is useless at exit. A higher threshold would cause visible pauses
    # in a consultation.
    gc.set_threshold(_OBJECTS_PER_COLLECTION, 5, 2)
    atexit.register(gc.freeze)
    install_dataclass_cache()
    # Pydantic would search every installed distribution for plug-ins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # No matrix here is large enough to gain from BLAS's threads, which spin while they wait.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Polars' threads then reuse each other's memory, and do not hand it back between batches.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "narenas:1,dirty_decay_ms:10000")


def _parse_global_options(arguments: Sequence[str]) -> tuple[argparse.Namespace, list[str]]:
    """Extract `-w` and `--lang` first, so they work in any position and help is translated."""
    parser = argparse.ArgumentParser("casuist", add_help=False, allow_abbrev=False)
    parser.add_argument("-w", "--workspace", type=Path)
    parser.add_argument("--lang", choices=["en", "zh"], type=str.lower)
    # argparse alone would parse the formula in `--priority -wind` as `-w ind`.
    global_arguments: list[str] = []
    rest, tokens = [], iter(arguments)
    for token in tokens:
        name, equals, _value = token.partition("=")
        if name in ("-w", "--workspace", "--lang"):
            global_arguments += [token, *islice(tokens, 0 if equals else 1)]
        else:
            rest += [token, *tokens] if token == "--" else [token]
    return parser.parse_args(global_arguments), rest


def _detect_language() -> Language:
    names = (os.environ.get(name) for name in ("CASUIST_LANG", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), None) or locale.setlocale(locale.LC_CTYPE)
    # Windows calls it "Chinese (Simplified)_China".
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


def _build_application(first_word: str) -> typer.Typer:
    """Import only the command `first_word`. Entry point `cases.list` is `casuist cases list`."""
    common = _("Every command also takes -w DIR (the workspace) and --lang en|zh.")
    help_text = _("Explained advice from past decisions and the rules that bind them.")
    application = _create_group(help_text, common)
    application.callback()(_handle_root)
    commands = list_plugins("commands")
    matching = [name for name in commands if name.split(".")[0] == first_word]
    groups: dict[str, list[str]] = defaultdict(list)
    for name in matching or commands:
        groups[name.split(".")[0]].append(name)
    for group_name, names in groups.items():
        parent = application
        if names != [group_name]:
            parent = _create_group(", ".join(name.split(".")[1] for name in names), common)
            application.add_typer(parent, name=group_name)
        for name in names:
            parent.command(name.split(".")[-1], epilog=common)(commands[name].load())
    return application


def _create_group(help_text: str, epilog: str) -> typer.Typer:
    return typer.Typer(
        help=help_text,
        epilog=epilog,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )


def _show_version(requested: bool) -> None:
    if requested:
        from importlib.metadata import version

        typer.echo(f"casuist {version('casuist')}")
        raise typer.Exit


def _handle_root(
    version: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True),
) -> None:
    """Do nothing; with a callback, Typer keeps a single command as a subcommand."""
