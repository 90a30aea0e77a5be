"""The Measure tab: a sweep's verdict, its figure, and every other score."""

from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from embedlab.dimension.rule import suggest_dim
from embedlab.evaluation import get_metric
from embedlab.kinds import get_kind
from embedlab.studies.contract import Study
from embedlab.studies.predictions import Prediction, plan_prediction
from embedlab.studies.sweep.figure import create_sweep_figure
from embedlab.studies.sweep.ranking import format_overall_sentence, select_best_result
from embedlab.studies.sweep.report import list_dimension_rows, list_metric_rows
from embedlab.studies.sweep.result import SweepResult
from embedlab.studies.sweep.study import Sweep, load_latest_result
from embedlab.training.train import create_train_request
from embedlab.ui import activity
from embedlab.ui.chart import draw_chart
from embedlab.ui.dimension.controls import draw_sweep_form
from embedlab.ui.dimension.rule import draw_rule_chart
from embedlab.ui.state import get_workspace, select_item
from embedlab.ui.study_control import draw_live_view, draw_report_links, draw_study_control, is_running
from embedlab.ui.table import draw_table
from embedlab.ui.text import draw_error, draw_headline, escape_markdown
from embedlab.ui.view.widgets import draw_expander
from embedlab.workspace.records import CorpusRecord

HEIGHT = 390


def draw_sweep_tab(corpus: CorpusRecord) -> None:
    answer, row = st.container(gap="xsmall"), st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        sweeps, predictor_options, error = draw_sweep_form(corpus)
    if error:
        latest = load_latest_result(get_workspace(), corpus)
        draw_error(f"Settings: {error}" + " This is the last finished sweep." * bool(latest))
        sweeps = [latest.study if latest else Sweep.plan(get_workspace(), corpus)]
    predictor = plan_prediction(get_workspace(), corpus, **predictor_options)
    if (prediction := predictor.load_partial_result(get_workspace())) is None:
        activity.ensure_job(predictor.create_request(get_workspace()))
    if is_running(sweeps):
        with row:
            draw_study_control(sweeps, "Measure")
        draw_live_view(lambda: _draw_partial_results(sweeps, predictor, answer), is_live=True)
        return
    results = [sweep.load_partial_result(get_workspace()) for sweep in sweeps]
    best, unfinished = select_best_result(results), [result.study for result in results if not result.is_complete]
    with answer:
        _draw_answer(results, prediction, is_live=False)
    with row:
        label = "Finish measuring" if best.has_curve else "Measure"
        draw_study_control(unfinished, label, is_complete=not unfinished or bool(error))
        if best.recommended:
            _draw_train_button(best, best.recommended, primary=not unfinished)
    # A single point is no sweep: scoring a model may leave one of the grid.
    if any(len(result.steps) > (0 if result.has_curve else 1) for result in results):
        _draw_figure(results, prediction)
    else:
        draw_rule_chart(corpus, height=430)
    if best.has_curve:
        if best.disagreements:
            messages = "  \n".join(map(escape_markdown, best.disagreements))
            st.warning(messages, title="The scores disagree", icon=":material/balance:")
        if caption := get_metric(best.primary_metric).caption:
            st.caption(f"{caption} A band spans the seeds. A point with one seed gets the others’ median range.")
        draw_report_links(sweeps, "Every score (CSV)", **predictor_options)
        _draw_details(results, prediction)


def _draw_partial_results(sweeps: list[Sweep], predictor: Study[Prediction], answer: DeltaGenerator) -> None:
    results = [sweep.load_partial_result(get_workspace()) for sweep in sweeps]
    prediction = predictor.load_partial_result(get_workspace())
    with answer:
        _draw_answer(results, prediction, is_live=True)
    if any(result.steps for result in results):
        _draw_figure(results, prediction)
    else:
        st.skeleton(HEIGHT)


def _draw_answer(results: list[SweepResult], prediction: Prediction | None, is_live: bool) -> None:
    best = select_best_result(results)
    if not best.has_curve:
        predictions = f"The rule says {suggest_dim(best.corpus.vocabulary)}"
        predictions += f", and {prediction.label} says {prediction.dim:.0f}." if prediction and prediction.dim else "."
        draw_headline(
            f"Measuring. {predictions}" if is_live else f"{predictions} Measure to see what this corpus needs."
        )
        held_out = get_kind(best.corpus.kind).nouns.held_out
        st.write(
            f"A sweep trains a model at each of several dimensions, and scores it on {held_out} that it never saw."
        )
        return
    draw_headline(format_overall_sentence(results))
    prefix = "" if all(result.is_complete for result in results) else ":orange[**Provisional.**] "
    suffix = " :orange[**The scores disagree:** see below.]" if best.disagreements and not is_live else ""
    st.write(prefix + escape_markdown(" ".join(best.remarks)) + suffix)


def _draw_train_button(result: SweepResult, dim: int, primary: bool) -> None:
    """Offer to train a model at `dim`, or to open the stored one with the same settings."""
    corpus, sweep = result.corpus, result.study
    request = create_train_request(get_workspace(), corpus, sweep.series.method, sweep.get_training_settings(dim))
    expected = corpus.id, *(request.params[name] for name in ("min_count", "method", "settings"))
    models = (m for m in get_workspace().models.all() if (m.corpus_id, m.min_count, m.method, m.settings) == expected)
    if job := activity.find_active_job(request):
        activity.draw_live_progress(job.id)
    elif (model := next(models, None)) is None:
        activity.draw_start_button(f"Train {dim} and open it", [request], explore=True, primary=primary)
    else:
        open_model = partial(select_item, model=model.id, page_name="explore")
        st.button(f"Open the model of {dim}", key=f"open-{model.id}", icon=":material/explore:", on_click=open_model)


def _draw_figure(results: list[SweepResult], prediction: Prediction | None) -> None:
    metric = get_metric(select_best_result([result for result in results if result.steps]).primary_metric)
    figure = create_sweep_figure(results, metric.key, prediction)
    draw_chart(figure, "dimension-sweep", height=HEIGHT, alt=f"{metric.title} against dimension")


def _draw_details(results: list[SweepResult], prediction: Prediction | None) -> None:
    best = select_best_result(results)
    st.subheader("Every score", anchor=False)
    draw_table(pd.DataFrame(list_metric_rows(best)))
    for warning in best.warnings:
        st.caption(escape_markdown(warning))
    other_metrics = [get_metric(key) for key, steps in best.curves.items() if steps and key != best.primary_metric]
    if other_metrics and (expander := draw_expander("curves", "Their curves")).open:
        with expander, st.grid(3):
            for index, metric in enumerate(other_metrics):
                with st.container(gap=None):
                    st.markdown(f"**{escape_markdown(metric.title)}**")
                    figure = create_sweep_figure(results, metric.key, prediction, small=True)
                    draw_chart(figure, f"score-{index}", height=190, alt=metric.title)
    with st.expander("The numbers, with size and training time"):
        draw_table(pd.DataFrame(list_dimension_rows(results)), placeholder="")
    if prediction and prediction.dim:
        expander = draw_expander("prediction", f"{prediction.label}: a prediction without training")
        if expander.open and (prediction_figure := prediction.create_figure()):
            with expander:
                draw_chart(prediction_figure, "prediction", height=320, alt=prediction.label)
                st.caption(prediction.explanation)
