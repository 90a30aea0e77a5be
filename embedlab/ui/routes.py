"""What the browser fetches beside the pages: maps and downloads."""

from starlette.requests import Request
from starlette.responses import Response

from embedlab.base.errors import NotFoundError
from embedlab.embedding.export import LABELS_SUFFIX, get_format
from embedlab.studies import get_study_type
from embedlab.studies.result import format_report
from embedlab.ui.chart import PLOTLY_ROUTE
from embedlab.ui.serving import create_download_response, create_route, get_requested_model
from embedlab.ui.state import get_workspace
from embedlab.ui.word_map.routes import MAP_ROUTES
from embedlab.workspace.choices import load_choice
from embedlab.workspace.records import CorpusRecord, ModelRecord


def format_vectors_url(model: ModelRecord, format_name: str) -> str:
    return f"/api/models/{model.id}/vectors/{format_name}"


def format_labels_url(model: ModelRecord, format_name: str) -> str:
    return f"{format_vectors_url(model, format_name)}/labels"


def _download_vectors(request: Request) -> Response:
    model, export_format = get_requested_model(request), get_format(request.path_params["format"])
    return create_download_response(
        export_format.write(get_workspace().load_embedding(model)), model.name + export_format.suffix
    )


def _download_labels(request: Request) -> Response:
    model, export_format = get_requested_model(request), get_format(request.path_params["format"])
    if export_format.write_labels is None:
        raise NotFoundError("This format has its words with its vectors.")
    return create_download_response(
        export_format.write_labels(get_workspace().load_embedding(model)), model.name + LABELS_SUFFIX
    )


def _download_report(request: Request) -> Response:
    """Serve the report that `study_control.draw_report_links` saved under a key."""
    item_id, key, format_name = (request.path_params[name] for name in ("item", "key", "format"))
    try:
        item: CorpusRecord | ModelRecord = get_workspace().corpora.get(item_id)
    except NotFoundError:
        item = get_workspace().models.get(item_id)
    if not isinstance(choice := load_choice(get_workspace(), item, key), dict):
        raise NotFoundError(f"There is no report {key!r}.")
    studies = map(get_study_type(choice["study"]).from_params, choice["params"])
    results = [result for study in studies if (result := study.load_partial_result(get_workspace())) is not None]
    if not results:
        raise NotFoundError("These results are no longer cached. Run the study again.")
    return create_download_response(
        [format_report(format_name, results, **choice["view"])], f"{item.name}-{choice['study']}.{format_name}"
    )


ROUTES = [
    PLOTLY_ROUTE,
    *MAP_ROUTES,
    create_route("/api/models/{model}/vectors/{format}", _download_vectors),
    create_route("/api/models/{model}/vectors/{format}/labels", _download_labels),
    create_route("/api/items/{item}/reports/{key}/{format}", _download_report),
]
