"""The middleware that authenticates every request to a classroom, and rate-limits logins and uploads."""

import time
from collections import OrderedDict
from html import escape
from pathlib import Path
from string import Template
from urllib.parse import parse_qs, quote

from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from embedlab.ui.credentials import is_classroom, load_credentials
from embedlab.ui.identity import REQUESTER, get_host_workspace, get_owner_workspace

MAX_VISITORS, COOKIE_SECONDS = 500, 180 * 86_400
_MAX_FORM_BYTES = 1000


class RateLimiter:
    """A token bucket for each key, which holds up to `capacity` and regains `refill_rate` per second."""

    def __init__(self, capacity: float, refill_rate: float) -> None:
        self._capacity, self._refill_rate = capacity, refill_rate
        self._usage = OrderedDict[str, tuple[float, float]]()  # each key's usage, and when it was measured

    def has_capacity(self, key: str, amount: float = 1) -> bool:
        return self._compute_usage(key) + amount <= self._capacity

    def add_usage(self, key: str, amount: float = 1) -> None:
        self._usage[key] = self._compute_usage(key) + amount, time.monotonic()
        self._usage.move_to_end(key)
        if len(self._usage) > 10_000:
            self._usage.popitem(last=False)

    def _compute_usage(self, key: str) -> float:
        usage, timestamp = self._usage.get(key, (0, 0))
        return max(0, usage - (time.monotonic() - timestamp) * self._refill_rate)


class ClassroomMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._client_failures, self._total_failures = RateLimiter(10, 1 / 3), RateLimiter(100, 3)
        self._uploads = RateLimiter(4, 1 / 60)  # in units of the upload quota. Streamlit holds each upload in memory

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or not is_classroom():
            return await self.app(scope, receive, send)
        credentials = load_credentials(get_host_workspace().root)
        owner = credentials.identify_owner(HTTPConnection(scope).cookies.get(credentials.cookie_name, ""))
        if scope["type"] == "websocket":
            response = None if owner else WebSocketClose()
        else:
            response = await self._intercept_request(Request(scope, receive), owner)  # type: ignore[assignment]
        token = REQUESTER.set(owner if scope["type"] == "http" else None)
        try:
            return await (response or self.app)(scope, receive, send)
        finally:
            REQUESTER.reset(token)

    async def _intercept_request(self, request: Request, owner: str | None) -> Response | None:
        """Return a login or error response, or None if `request` may reach the app."""
        if (passcode := request.query_params.get("passcode")) is not None:
            return self._log_in(request, passcode)
        if owner:
            return self._limit_upload(request, owner) if request.method in ("PUT", "POST") else None
        if request.method == "POST" and 0 < _get_content_length(request) < _MAX_FORM_BYTES:
            form = parse_qs((await request.body()).decode(errors="replace"))
            return self._log_in(request, form.get("passcode", [""])[0])
        return _create_login_response("", 401)

    def _log_in(self, request: Request, passcode: str) -> Response:
        credentials = load_credentials(get_host_workspace().root)
        address = request.client.host if request.client else ""
        # Checked first, or the response would still reveal a correct guess.
        if not (self._client_failures.has_capacity(address) and self._total_failures.has_capacity("")):
            return _create_login_response("There have been too many failed attempts. Wait a few seconds.", 429)
        if (cookie := credentials.issue_cookie(passcode, request.cookies.get(credentials.cookie_name, ""))) is None:
            self._client_failures.add_usage(address)
            self._total_failures.add_usage("")
            return _create_login_response("That is not the passcode.", 401)
        owner = credentials.identify_owner(cookie) or ""
        visitors = [path.name for path in get_host_workspace().root.glob("visitors/*")]
        if len(visitors) >= MAX_VISITORS and owner not in (*visitors, get_host_workspace().owner):
            return _create_login_response("This class is full.", 403)
        get_owner_workspace(owner)
        query = request.url.remove_query_params("passcode").query  # so that a link to a view holds no passcode
        response = RedirectResponse(f"/{quote(request.url.path.lstrip('/'))}{'?' * bool(query)}{query}", 303)
        secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
        name = credentials.cookie_name
        response.set_cookie(name, cookie, COOKIE_SECONDS, secure=secure, httponly=True, samesite="lax")
        return response

    def _limit_upload(self, request: Request, owner: str) -> Response | None:
        if not (workspace := get_owner_workspace(owner)).is_visitor:
            return None
        max_mb = workspace.quota.upload_mb
        fraction = _get_content_length(request) / (max_mb * 2**20 + 10_000)  # allowing for the multipart overhead
        if not 0 <= fraction <= 1:
            return PlainTextResponse(f"An upload may be up to {max_mb:,} MB.", 413)
        if not self._uploads.has_capacity(owner, fraction):
            return PlainTextResponse("That is too many uploads. Wait a minute.", 429)
        self._uploads.add_usage(owner, fraction)
        return None


def _get_content_length(request: Request) -> int:
    """Return the declared length of the request's body, or -1 if it declares none."""
    declared = request.headers.get("content-length", "")
    return int(declared) if declared.isdecimal() and "transfer-encoding" not in request.headers else -1


def _create_login_response(message: str, status: int) -> Response:
    template = Template(Path(__file__).with_name("login.html").read_text("utf-8"))
    return HTMLResponse(template.substitute(message=escape(message)), status, {"Cache-Control": "no-store"})
