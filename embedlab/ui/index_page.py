"""Streamlit's HTML page, with the scripts and styles that must be in place before the first run."""

import re
from functools import cache
from importlib.resources import files
from pathlib import Path

from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_SCRIPTS, _STYLES = ["view/history.js", "double_click.js", "message_batching.js"], "shell.css"


class IndexPageMiddleware:
    """Serve every path that Streamlit would answer with its own index.html."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_page = scope["type"] == "http" and scope["method"] == "GET" and re.fullmatch(r"/[\w-]*", scope["path"])
        handler = HTMLResponse(_format_page(), headers={"Cache-Control": "no-cache"}) if is_page else self.app
        await handler(scope, receive, send)


@cache
def _format_page() -> str:
    *scripts, styles = ((Path(__file__).parent / name).read_text("utf-8") for name in (*_SCRIPTS, _STYLES))
    page = (files("streamlit") / "static" / "index.html").read_text("utf-8")
    # At the end of the body, the styles override Streamlit's, and the scripts still run before its deferred module.
    return page.replace("</body>", f"<style>{styles}</style><script>{'\n'.join(scripts)}</script></body>")
