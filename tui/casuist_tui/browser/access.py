"""Admits only requests that carry this launch's token and come from its own page."""

import secrets

from aiohttp import web
from aiohttp.typedefs import Handler

from casuist_tui.language import _

LOOPBACK_ADDRESS = "127.0.0.1"


class AccessControl:
    """The token travels in each URL, because a cookie would also be sent to other local ports."""

    def __init__(self, port: int) -> None:
        self.token = secrets.token_urlsafe(24)
        self.url = f"http://{LOOPBACK_ADDRESS}:{port}/?token={self.token}"
        # Checking the host defeats DNS rebinding. Browsers omit the default port.
        suffix = "" if port == 80 else f":{port}"
        self._hosts = {f"{name}{suffix}" for name in (LOOPBACK_ADDRESS, "localhost")}

    @web.middleware
    async def check_request(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host")
        token = request.match_info.get("token") or request.query.get("token", "")
        is_allowed = (
            host in self._hosts
            and request.headers.get("Origin") in (None, f"http://{host}")
            and secrets.compare_digest(token.encode(errors="replace"), self.token.encode())
        )
        if not is_allowed:
            raise web.HTTPForbidden(text=_("Open the whole address that Casuist printed."))
        return await handler(request)


async def add_security_headers(_request: web.Request, response: web.StreamResponse) -> None:
    """Forbid the page to load from other origins, to be framed, and to leak its URL."""
    response.headers["Content-Security-Policy"] = (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
        "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
    )
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Cache-Control"] = "no-store"
