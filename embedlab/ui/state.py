"""The workspace, and the corpus and model that the view selects."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.samples import load_samples
from embedlab.jobs.scheduler import JobScheduler
from embedlab.methods import get_method_title
from embedlab.reports.numbers import format_count
from embedlab.ui.credentials import is_classroom
from embedlab.ui.identity import get_current_owner, get_owner_scheduler, get_owner_workspace
from embedlab.ui.text import escape_markdown, show_toast
from embedlab.ui.view.history import create_link_target, get_view, set_view
from embedlab.ui.view.schema import View
from embedlab.ui.view.widgets import bind_widget
from embedlab.workspace.records import CorpusRecord, ModelRecord, Record
from embedlab.workspace.workspace import Workspace


def get_workspace() -> Workspace:
    return get_owner_workspace(get_current_owner())


def get_scheduler() -> JobScheduler:
    return get_owner_scheduler(get_current_owner())


def is_hosting() -> bool:
    """Return True if this session is the host's, in a classroom."""
    return is_classroom() and not get_workspace().is_visitor


def get_selected_corpus() -> CorpusRecord | None:
    return st.session_state["selection"][0]


def get_selected_model() -> ModelRecord | None:
    return st.session_state["selection"][1]


def reload_selection() -> list[Record | None] | None:
    """Return the selected corpus and model as they are stored now, or None if one is removed or damaged."""
    corpus, model, workspace = get_selected_corpus(), get_selected_model(), get_workspace()
    try:
        return [corpus and workspace.corpora.get(corpus.id), model and workspace.models.get(model.id)]
    except EmbedlabError:
        return None


def format_corpus_title(corpus: CorpusRecord) -> str:
    sample = load_samples().get(corpus.name) if corpus.name == corpus.sample else None
    return sample.title if sample else corpus.name


def select_item(*, corpus: str | None = None, model: str | None = None, page_name: str | None = None) -> None:
    """Select a corpus or a model by id, and open the page `page_name` if that is set. The other item follows."""
    view = _switch_items(get_view(), corpus, model)
    set_view(create_link_target(page_name, view) if page_name else view)


def draw_item_selectors() -> None:
    """Find the view's corpus and model, and name them in the URL, so that a link does not depend on the newest."""
    view, (corpora, models) = get_view(), _list_items()
    corpus_id, model_id = _find_id("corpus", view.corpus, corpora), _find_id("model", view.model, models)
    corpus, model = st.session_state["selection"] = _complete_selection(corpus_id, model_id, corpora, models)
    names = corpus.name if corpus else None, model.name if model else None
    if (view.model and (model and model.id) != model_id) or (view.corpus and (corpus and corpus.id) != corpus_id):
        view = view.switch_items(*names)  # one was removed
    set_view(replace(view, corpus=names[0], model=names[1]), "replace")
    _draw_item_selector("corpus", corpus, corpora)
    _draw_item_selector("model", model, models)
    if model:
        st.caption(f"{escape_markdown(get_method_title(model.method))}, {format_count(model.dim, 'dimension')}")


def _list_items() -> tuple[list[CorpusRecord], list[ModelRecord]]:
    return get_workspace().corpora.all(), get_workspace().models.all()


def _draw_item_selector(field: str, selected: Record | None, records: Sequence[Record]) -> None:
    ids = {record.name: record.id for record in records}

    def propose_item(view: View, name: str | None) -> View:
        return _switch_items(view, **{field: ids[name]}) if name in ids else view

    # The options are not part of the identity, so that a job's new item does not close an open list.
    name = selected and selected.name
    key, index = bind_widget(field, name, propose=propose_item).key, list(ids).index(name) if name in ids else None
    st.selectbox(field.capitalize(), list(ids), index, key=key, placeholder="None")


def _switch_items(view: View, corpus: str | None = None, model: str | None = None) -> View:
    corpus_name, model_name = (
        record.name if record else None for record in _complete_selection(corpus, model, *_list_items())
    )
    return view.switch_items(corpus_name, model_name)


def _complete_selection(
    corpus_id: str | None, model_id: str | None, corpora: list[CorpusRecord], models: list[ModelRecord]
) -> tuple[CorpusRecord | None, ModelRecord | None]:
    """Return the model with its corpus, or else the corpus with its newest model, or else the newest of each."""
    model = next((model for model in models if model.id == model_id), None)
    corpus = next((corpus for corpus in corpora if corpus.id == (model.corpus_id if model else corpus_id)), None)
    if model is None:
        model = next((model for model in models if corpus is None or model.corpus_id == corpus.id), None)
    if corpus is None:
        corpus = next((corpus for corpus in corpora if model is None or corpus.id == model.corpus_id), None)
    return corpus, model


def _find_id(field: str, name: str | None, records: Sequence[Record]) -> str | None:
    """Return the id of the item that has `name`, or that had it earlier in this session."""
    ids = st.session_state.setdefault(f"{field}_ids", {})
    ids |= {record.name: record.id for record in records}
    if name and name not in ids:
        show_toast(f"This link's {field}, “{name[:100]}”, has been renamed or removed.")
    return ids.get(name)
