"""What to sweep: the methods, the primary metric, the settings, and the user's own test sets."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from embedlab.base.errors import EmbedlabError
from embedlab.base.options import parse_dims
from embedlab.dimension.verdict import TOLERANCE
from embedlab.evaluation import get_metric
from embedlab.kinds import get_kind
from embedlab.methods import get_method
from embedlab.methods.contract import DIM
from embedlab.studies import get_study_type
from embedlab.studies.sweep.study import SCORE_TOLERANCE, SEEDS, Sweep
from embedlab.training.scoring import list_metric_keys, select_default_key, store_test_set
from embedlab.training.train import resolve_training_settings
from embedlab.ui import activity
from embedlab.ui.actions import draw_action_button
from embedlab.ui.method_picker import draw_multi_method_picker
from embedlab.ui.settings_form import draw_setting_field, draw_setting_fields
from embedlab.ui.state import get_workspace
from embedlab.ui.text import draw_error, escape_markdown
from embedlab.ui.uploading import draw_file_uploader
from embedlab.ui.view.widgets import (
    draw_choice,
    draw_number,
    draw_optional_number,
    draw_text,
    has_been_open,
    hide_widgets,
)
from embedlab.workspace.records import CorpusRecord

_AUTOMATIC = "automatic"  # the probe, unless it gives no verdict
_HIDDEN_SETTINGS = ("dim", "threads", "centre")
_TEST_SETS = {"pairs": "Word pairs: two words and a rating a line", "analogies": "Analogies: four words a line"}


class SweepForm(NamedTuple):
    sweeps: list[Sweep]  # one for each selected method; none if there is an error
    predictor_options: dict[str, Any]
    error: str | None  # about the first invalid field


def draw_sweep_form(corpus: CorpusRecord) -> SweepForm:
    """Draw every field, with the error of an invalid one below it."""
    workspace, errors = get_workspace(), list[str]()

    @contextmanager
    def report_error() -> Iterator[None]:
        try:
            yield
        except EmbedlabError as error:
            errors.append(str(error))
            draw_error(str(error))

    methods, keys = draw_multi_method_picker(), list_metric_keys(workspace, corpus)
    if get_metric(select_default_key(workspace, corpus)).predicts_label:
        keys.insert(0, _AUTOMATIC)
    score = draw_choice(st.selectbox, "score", "Decided by", keys, format_func=_format_metric, width=200)
    options: dict[str, Any] = {"score": None if score == _AUTOMATIC else score}
    sweeps, predictor_options = [], {}
    popover = st.popover("Settings", key="sweep-settings", on_change="rerun")
    with popover, st.container(width=460), hide_widgets(not popover.open):
        titles = [get_method(name).title for name in methods]
        general_tab, *tabs, test_set_tab = st.tabs(["Sweep", *titles, "Your own tests"])
        with general_tab:
            options["seeds"] = draw_optional_number(
                "seeds", SEEDS.label, (1, int(SEEDS.max_value)), placeholder="automatic", help=SEEDS.help
            )
            limits, style = (
                (0.0, 100 * SCORE_TOLERANCE.max_value),
                {"step": 0.5, "format": "%g", "help": SCORE_TOLERANCE.help},
            )
            options["tolerance"] = (
                draw_number(st.number_input, "tolerance", "Tolerance, %", 100 * TOLERANCE, limits, **style) / 100
            )
            with report_error():
                dims = parse_dims(draw_text("dims", "Dimensions", placeholder="automatic, or such as 50, 100, 300"))
                options["dims"] = [DIM.validate_value(dim) for dim in dims]
            for name, setting in get_study_type(get_kind(corpus.kind).predictor).form_settings.items():
                with report_error():
                    predictor_options[name] = draw_setting_field(setting, setting.default, f"predictor.{name}")
        for name, tab in zip(methods, tabs, strict=True):
            with tab, report_error():
                settings = [setting for setting in get_method(name).settings if setting.name not in _HIDDEN_SETTINGS]
                overrides = draw_setting_fields(settings, partial(resolve_training_settings, corpus, name), {}, name)
                sweeps.append(Sweep.plan(workspace, corpus, name, **options, **overrides))
        if has_been_open(popover, "test-sets"):  # an upload may end after the popover has closed
            with test_set_tab:
                _draw_test_sets(corpus)
    return SweepForm([] if errors else sweeps, predictor_options, next(iter(errors), None))


def _format_metric(key: str) -> str:
    return "Automatic" if key == _AUTOMATIC else get_metric(key).title


def _draw_test_sets(corpus: CorpusRecord) -> None:
    if not get_workspace().corpora.is_own(corpus):
        st.write("This corpus is the host's. Your own tests go with a corpus of your own.")
        return

    def save_keys(keys: list[str]) -> None:
        get_workspace().update_record(get_workspace().corpora, corpus, own_scores=list(dict.fromkeys(keys)))

    def add_test_set(option: str, widget: str) -> None:
        if file := st.session_state[widget]:
            key = store_test_set(get_workspace(), option, file.name, file.getvalue())
            save_keys([*(other for other in corpus.own_scores if get_metric(other).title != file.name), key])

    for option, label in _TEST_SETS.items():
        widget = f"own-{option}-{corpus.id}-{corpus.own_scores}"
        draw_file_uploader(
            label, key=widget, max_mb=20, on_change=activity.wrap_callback(partial(add_test_set, option, widget))
        )
    for key in corpus.own_scores:
        others = [other for other in corpus.own_scores if other != key]
        label = f"Remove {escape_markdown(get_metric(key).title)}"
        draw_action_button(label, f"remove-test-set-{corpus.id}-{key}", partial(save_keys, others), size="small")
