"""casuist home, casuist consult and casuist serve"""

import os
import sys
from typing import Annotated

import typer

import casuist
from casuist import frontend
from casuist.frontend import DomainName, described
from casuist_tui.language import _


@described(_("Open the home screen, with every domain."))
def home(context: typer.Context) -> None:
    workspace = casuist.Workspace.find(context.obj)
    if _can_use_full_screen():
        _run_application(workspace)
        return
    for name in workspace.domains():
        typer.echo(f"casuist consult {name}")


@described(_("Get advice by answering questions."))
def consult(
    context: typer.Context,
    name: DomainName,
    plain: Annotated[
        bool, typer.Option("--plain", help=_("Ask at a bare prompt, without the full screen."))
    ] = False,
) -> None:
    workspace = casuist.Workspace.find(context.obj)
    if _can_use_full_screen() and not plain:
        _run_application(workspace, workspace.find_domain(name).name)
        return
    from casuist_tui.plain import PlainSession

    PlainSession(casuist.load(name, workspace)).run()


@described(_("Open the application in this computer's browser."))
def serve(
    context: typer.Context,
    port: Annotated[
        int,
        typer.Option(
            metavar="N", min=0, max=65535, show_default=False, help=_("By default, a free port.")
        ),
    ] = 0,
) -> None:
    import webbrowser

    try:
        from casuist_tui.browser.server import serve_application
    except ModuleNotFoundError:
        message = _("opening Casuist in a browser needs the serve extra")
        raise frontend.create_error(message, hint='pip install ".[serve]"') from None

    def open_browser(url: str) -> None:
        typer.echo(_("Casuist is open at this address, on this computer only:") + f"\n{url}")
        typer.echo(_("Keep this window open while you work. Ctrl+C stops Casuist."))
        if sys.stdout.isatty():
            webbrowser.open(url)

    if _is_language_set():
        os.environ["CASUIST_LANG"] = frontend.current_language()
    _restore_language()
    serve_application(casuist.Workspace.find(context.obj).root.absolute(), port, open_browser)


def _can_use_full_screen() -> bool:
    if "web_driver" in os.environ.get("TEXTUAL_DRIVER", ""):  # `serve` started this process.
        return True
    return sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def _is_language_set() -> bool:
    """Read `sys.argv`, because `--lang` is removed before a command gets its arguments."""
    return "CASUIST_LANG" in os.environ or any(word.startswith("--lang") for word in sys.argv)


def _restore_language() -> None:
    from casuist_tui.preferences import Preferences

    if (language := Preferences().get("language")) and not _is_language_set():
        casuist.set_language("zh" if language == "zh" else "en")


def _run_application(workspace: "casuist.Workspace", domain: str | None = None) -> None:
    from casuist_tui.app import CasuistApp
    from casuist_tui.preferences import Preferences

    _restore_language()
    application = CasuistApp(workspace, domain, Preferences())
    application.run()
    raise typer.Exit(application.return_code or 0)
