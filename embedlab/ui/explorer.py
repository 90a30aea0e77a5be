"""The word map with its search box and neighbour table, its headline, its controls and its caption."""

import math
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from embedlab.base.errors import EmbedlabError, NotFoundError
from embedlab.base.formatting import format_list
from embedlab.embedding.subwords import CONTINUATION_MARK
from embedlab.kinds import get_kind
from embedlab.kinds.contract import CorpusKind
from embedlab.maps.projections import MIN_NONLINEAR_WORDS
from embedlab.maps.recall import RECALL_K
from embedlab.queries import maps
from embedlab.queries.maps import PROJECTION_TITLES, MapConfig, WordMap
from embedlab.studies.stability import StabilityStudy, explain_unavailable, load_replicas
from embedlab.ui import activity
from embedlab.ui.fragments import create_fragment
from embedlab.ui.job_tracker import get_tracker
from embedlab.ui.state import format_corpus_title, get_selected_corpus, get_workspace
from embedlab.ui.study_control import is_running
from embedlab.ui.text import draw_error, draw_headline, escape_markdown, show_toast
from embedlab.ui.view.history import get_view, update_view
from embedlab.ui.view.schema import MapView
from embedlab.ui.word_map import get_proposed_text, mount_component
from embedlab.ui.word_map.controls import draw_colour_picker, draw_projection_controls
from embedlab.ui.word_map.lookup import look_up_word
from embedlab.ui.word_map.routes import format_map_url
from embedlab.workspace.records import ModelRecord


@create_fragment
def draw_explorer(model: ModelRecord, height: int = 480, *, is_preview: bool = False) -> None:
    """Draw the map of `model`, `height` pixels tall. With `is_preview`, omit the headline and the controls."""
    headline_area, map_area = st.container(), st.container()
    controls = st.container(horizontal=True, vertical_alignment="center")
    view, workspace = get_view(MapView), get_workspace()
    selection = view.only or ""
    try:
        maps.load_mapped_rows(workspace, model, selection)
    except NotFoundError:
        selection = ""
    with controls:
        colour = "region" if is_preview else draw_colour_picker(model)
        requested = MapConfig(selection=selection) if is_preview else draw_projection_controls(selection)
        if selection:
            show_all = partial(update_view, only=None, camera=None, lasso=None)
            st.button("Back to all words", icon=":material/undo:", on_click=show_all)
    config = next((each for each in maps.list_fallbacks(requested) if maps.is_map_ready(workspace, model, each)), None)
    if config is None:
        with headline_area:
            _draw_placeholder(model, requested, height, is_preview)
        return
    word_map = maps.load_map(workspace, model, config)
    result = look_up_word(workspace, model, word_map, view.word or "", _get_stability_status(model))
    if not is_preview:
        with headline_area:
            draw_headline(_format_headline(result))
    with map_area:
        _draw_map(model, word_map, result, colour, height)
    st.caption(_format_caption(model, word_map, _request_map(model, word_map.config, requested)))


def _draw_placeholder(model: ModelRecord, requested: MapConfig, height: int, is_preview: bool) -> None:
    """Start the jobs for `requested` and for a PCA map, and draw the space that either will fill."""
    if not is_preview:
        draw_headline(f"Mapping {model.name}.")
    requests = [maps.create_map_request(get_workspace(), model, config) for config in (requested.to_pca(), requested)]
    jobs = [activity.ensure_job(request) for request in requests if request]
    if requests[0] is None:  # its job has just ended
        st.rerun()
    if jobs[0].error:
        draw_error(f"The map could not be computed. {jobs[0].error}")
    else:
        st.skeleton(height)


def _draw_map(model: ModelRecord, word_map: WordMap, result: dict[str, Any], colour: str, height: int) -> None:
    view, tracker, workspace = get_view(MapView), get_tracker(), get_workspace()

    def to_changes(proposal: dict[str, Any]) -> dict[str, Any]:
        changes = get_proposed_text(proposal, "word", "camera", "lasso")
        try:
            if indices := proposal.get("indices"):
                changes["only"] = maps.save_selection(workspace, model, word_map.rows[np.unique(indices)])
        except EmbedlabError as error:
            show_toast(str(error))
            return {}
        if proposal.get("startsStability"):
            tracker.start_job(StabilityStudy(model.id).create_request(workspace))
        return changes

    data: dict[str, Any] = {
        "url": format_map_url(model, word_map.config),
        "projection": word_map.config.projection,
        "result": result,
    }
    data |= {"camera": view.camera or "", "lasso": view.lasso or "", "colour": colour, "height": height}
    mount_component("word-map", data, to_changes)


def _get_stability_status(model: ModelRecord) -> str:
    if is_running(StabilityStudy(model.id)):
        return "running"
    return "" if load_replicas(get_workspace(), model) or explain_unavailable(get_workspace(), model) else "available"


def _request_map(model: ModelRecord, displayed: MapConfig, requested: MapConfig) -> str:
    """Start the job for `requested` unless it is `displayed`, and return its status as Markdown."""
    if requested == displayed:
        return ""
    title = PROJECTION_TITLES[requested.projection]
    if (request := maps.create_map_request(get_workspace(), model, requested)) is None:
        return f"{title} needs at least {MIN_NONLINEAR_WORDS} words and 3 dimensions."
    may_compile = requested.projection == "umap" and displayed.projection == "pca"
    hint = " (up to a minute on a new install)" if may_compile else ""
    return f":orange[**Computing {title}**{hint}.]" if activity.ensure_job(request).is_active else ""


def _format_headline(result: dict[str, Any]) -> str:
    word, neighbours = result["word"][:40], [neighbour["word"][:40] for neighbour in result["neighbours"][:3]]
    if not neighbours:
        return f"“{word}” has no neighbours." if result["isKnown"] else f"This model does not know “{word}”."
    return (
        f"“{word}” is {'used most like' if _get_current_kind().has_text else 'nearest to'} {format_list(neighbours)}."
    )


def _get_current_kind() -> CorpusKind:
    return get_kind(corpus.kind) if (corpus := get_selected_corpus()) else get_kind()


def _format_caption(model: ModelRecord, word_map: WordMap, job_status: str) -> str:
    embedding, config, count, corpus = word_map.embedding, word_map.config, len(word_map.rows), get_selected_corpus()
    noun = "token" if embedding.has_subwords else _get_current_kind().nouns.token
    name = format_corpus_title(corpus) if corpus else model.name
    fitted = f"first {config.fit_count:,}" if embedding.counts is None else f"{config.fit_count:,} most frequent"
    coverage = f"all {count:,} {noun}s" if count == model.words else f"{count:,} of {model.words:,} {noun}s"
    fit_note = f", fitted to the {fitted}" if count > config.fit_count and config.projection != "pca" else ""
    sentences = [
        f"**{escape_markdown(name)}**: {PROJECTION_TITLES[config.projection]} of {coverage}{fit_note}.",
        job_status,
    ]
    if not math.isnan(word_map.recall):
        scope = "" if count <= config.fit_count else " among those" if fit_note else f" among the {fitted}"
        sentences.append(
            f"This map's neighbour recall{scope} is **{word_map.recall:.0%}**: that fraction of a {noun}'s {RECALL_K} "
            f"true neighbours are among its {RECALL_K} nearest points, so trust the lines over the distances."
        )
    if not config.selection and count < len(embedding.ranked_rows):
        sentences.append("A search also finds and plots the others.")
    if embedding.has_subwords:
        sentences.append(f"{escape_markdown(CONTINUATION_MARK)} marks where a subword token joins the rest of a word.")
    return " ".join(filter(None, sentences))
