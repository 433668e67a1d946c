"""The web server. Each browser tab gets its own process of the application."""

import asyncio
import os
import socket
import sys
from collections.abc import Callable
from pathlib import Path
from weakref import WeakSet

import jinja2
from aiohttp import web
from textual_serve.server import Server

from casuist import frontend
from casuist_tui.browser.access import LOOPBACK_ADDRESS, AccessControl, add_security_headers
from casuist_tui.language import _

# textual-serve starts the command through a shell, so the paths are passed as variables.
_COMMAND = (
    '"%CASUIST_SERVE_PYTHON%" -P -m casuist home -w "%CASUIST_SERVE_WORKSPACE%/."'
    if sys.platform == "win32"
    else '"$CASUIST_SERVE_PYTHON" -P -m casuist home -w "$CASUIST_SERVE_WORKSPACE"'
)
_DIRECTORY = Path(__file__).parent


def serve_application(workspace: Path, port: int, on_ready: Callable[[str], object]) -> None:
    """Serve until interrupted. `on_ready` gets the URL, in a thread. Port 0 picks a free one."""
    try:
        listener = socket.create_server((LOOPBACK_ADDRESS, port))
    except OSError as error:
        message = _("port {port} cannot be used: {reason}", port=port, reason=error.strerror)
        raise frontend.create_error(message, hint=_("leave out --port to use a free one")) from None
    os.environ.update(CASUIST_SERVE_PYTHON=sys.executable, CASUIST_SERVE_WORKSPACE=str(workspace))
    access = AccessControl(listener.getsockname()[1])
    application = _create_application(access)

    async def announce_url(_application: web.Application) -> None:
        asyncio.get_running_loop().run_in_executor(None, on_ready, access.url)

    application.on_startup.append(announce_url)
    # The access log would record the token.
    web.run_app(application, sock=listener, print=None, access_log=None)


def _create_application(access: AccessControl) -> web.Application:
    """Route only the library's terminal script and socket; its page would fetch a web font."""
    server = Server(_COMMAND)
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(_DIRECTORY), autoescape=True)

    async def show_page(request: web.Request) -> web.Response:
        page = environment.get_template("page.html").render(
            _=_, language=frontend.current_language(), host=request.host, token=access.token
        )
        return web.Response(text=page, content_type="text/html")

    async def send_script(_request: web.Request) -> web.Response:
        return web.Response(
            body=(_DIRECTORY / "page.js").read_bytes(), content_type="text/javascript"
        )

    websockets: WeakSet[web.WebSocketResponse] = WeakSet()

    async def track_websocket(_request: web.Request, response: web.StreamResponse) -> None:
        if isinstance(response, web.WebSocketResponse):
            websockets.add(response)

    async def close_websockets(_application: web.Application) -> None:
        """Closing a tab's socket makes its process save its drafts and quit."""
        await asyncio.gather(*(websocket.close() for websocket in list(websockets)))

    application = web.Application(middlewares=[access.check_request])
    application.router.add_get("/", show_page)
    application.router.add_get("/page.js", send_script)
    # The library's script appends its own query to this URL.
    application.router.add_get("/ws/{token}", server.handle_websocket)
    application.router.add_static("/static", server.statics_path)
    application.on_response_prepare.extend([add_security_headers, track_websocket])
    application.on_shutdown.append(close_websockets)
    return application
