"""The HTTP routes that the map fetches from, so that a lookup does not wait for a rerun of the page."""

import json
from functools import lru_cache
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from embedlab.queries.maps import MapConfig, WordMap, load_map
from embedlab.ui.serving import UNCOMPRESSED, create_download_response, create_route, get_requested_model
from embedlab.ui.state import get_workspace
from embedlab.ui.word_map import layers
from embedlab.ui.word_map.assets import format_font_face
from embedlab.ui.word_map.lookup import format_neighbours_csv, look_up_word
from embedlab.ui.word_map.standalone import render_standalone_page
from embedlab.workspace.records import ModelRecord

_MAP_PATH = "/api/models/{model}/map/{slug}"
_FIRST_BATCH_SIZE = 10_000  # points that are drawn while the rest are loading


def format_map_url(model: ModelRecord, config: MapConfig) -> str:
    return _MAP_PATH.format(model=model.id, slug=config.slug)


def _load_map(request: Request) -> WordMap:
    return load_map(get_workspace(), get_requested_model(request), MapConfig.parse(request.path_params["slug"]))


def _send_json(value: Any) -> Response:
    return Response(json.dumps(value, separators=(",", ":")), media_type="application/json", headers=UNCOMPRESSED)


@lru_cache(maxsize=8)
def _encode_points(word_map: WordMap, start: int, stop: int | None) -> str:
    return json.dumps(layers.serialise_points(word_map, slice(start, stop)), separators=(",", ":"))


def _send_points(request: Request, start: int, stop: int | None) -> Response:
    content = _encode_points(_load_map(request), start, stop)
    return Response(content, media_type="application/json", headers=UNCOMPRESSED)


def _get_param(request: Request, name: str) -> str:
    return request.query_params.get(name, "")


def _look_up_word(request: Request) -> dict[str, Any]:
    query, stability_status = _get_param(request, "word"), _get_param(request, "stability")
    return look_up_word(get_workspace(), get_requested_model(request), _load_map(request), query, stability_status)


def _compute_colouring(request: Request, word: str) -> dict[str, Any] | None:
    colour = _get_param(request, "colour")
    return layers.compute_colouring(get_workspace(), get_requested_model(request), _load_map(request), colour, word)


def _send_page(request: Request) -> Response:
    name, result = get_requested_model(request).name, _look_up_word(request)
    colouring = _compute_colouring(request, result["word"])
    page = render_standalone_page(_load_map(request), name, result, colouring, request.query_params)
    return create_download_response([page], f"{name}-map.html")


def _send_points_csv(request: Request) -> Response:
    return create_download_response(
        layers.format_points_csv(_load_map(request)), f"{get_requested_model(request).name}-map.csv"
    )


def _send_neighbours_csv(request: Request) -> Response:
    embedding = get_workspace().load_embedding(get_requested_model(request))
    return create_download_response(format_neighbours_csv(embedding, _get_param(request, "word")), "neighbours.csv")


MAP_ROUTES = [
    create_route("/api/map-font.css", lambda _: Response(format_font_face(), media_type="text/css")),
    create_route(f"{_MAP_PATH}/first", lambda request: _send_points(request, 0, _FIRST_BATCH_SIZE)),
    create_route(f"{_MAP_PATH}/rest", lambda request: _send_points(request, _FIRST_BATCH_SIZE, None)),
    create_route(f"{_MAP_PATH}/answer", lambda request: _send_json(_look_up_word(request))),
    create_route(
        f"{_MAP_PATH}/colours", lambda request: _send_json(_compute_colouring(request, _get_param(request, "word")))
    ),
    create_route(f"{_MAP_PATH}/page.html", _send_page),
    create_route(f"{_MAP_PATH}/points.csv", _send_points_csv),
    create_route("/api/models/{model}/neighbours.csv", _send_neighbours_csv),
]
