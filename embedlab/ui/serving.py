"""Helpers for the dashboard's custom HTTP routes."""

from collections.abc import Callable, Iterable
from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from embedlab.base.errors import EmbedlabError
from embedlab.ui.state import get_workspace
from embedlab.workspace.records import ModelRecord

UNCOMPRESSED = {"Content-Encoding": "identity", "Cache-Control": "private"}  # gzip is slower than a LAN


def create_route(path: str, handler: Callable[[Request], Response]) -> Route:
    """Return a route that calls `handler` for `path`, and responds to a user error or a missing file with 404."""

    def handle_request(request: Request) -> Response:
        try:
            return handler(request)
        except EmbedlabError as error:
            raise HTTPException(404, str(error)) from None
        except FileNotFoundError:
            raise HTTPException(404, "That has been removed.") from None

    return Route(path, handle_request)


def get_requested_model(request: Request) -> ModelRecord:
    """Return the record whose id is the path parameter `model` of `request`, in the requester's workspace."""
    return get_workspace().models.get(request.path_params["model"])


def create_download_response(chunks: Iterable[bytes], file_name: str) -> Response:
    """Return a response that streams `chunks` as an attachment named `file_name`."""
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file_name, safe='')}"}
    return StreamingResponse(chunks, media_type="application/octet-stream", headers=UNCOMPRESSED | headers)
