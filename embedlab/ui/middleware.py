"""Access control: same-origin requests only, from this machine's browser or with a classroom's cookie."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from embedlab.ui.classroom.authentication import ClassroomMiddleware
from embedlab.ui.credentials import LOOPBACK_HOSTS, is_classroom
from embedlab.ui.index_page import IndexPageMiddleware


def _restrict_host_header(app: ASGIApp) -> ASGIApp:
    """Prevent DNS rebinding. A classroom needs no such check, since a rebound request has no cookie."""
    return app if is_classroom() else TrustedHostMiddleware(app, LOOPBACK_HOSTS)


class SameOriginMiddleware:
    """Reject cross-origin requests. Streamlit would look up this machine's public address before rejecting one."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler = self.app
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
                response = PlainTextResponse("Requests from other sites are refused.", 403)
                handler = WebSocketClose() if scope["type"] == "websocket" else response
        await handler(scope, receive, send)


MIDDLEWARE = [
    Middleware(_restrict_host_header),
    Middleware(SameOriginMiddleware),
    Middleware(ClassroomMiddleware),
    Middleware(IndexPageMiddleware),
]
