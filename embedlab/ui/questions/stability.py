"""The controls that start, follow and delete the runs of the stability study."""

from functools import partial

import streamlit as st

from embedlab.reports.numbers import format_duration
from embedlab.studies import stability
from embedlab.studies.stability import RUN_COUNT, StabilityStudy
from embedlab.ui.actions import draw_action_button
from embedlab.ui.state import get_workspace
from embedlab.ui.study_control import draw_live_view, draw_study_control
from embedlab.ui.text import escape_markdown
from embedlab.workspace.records import ModelRecord


def draw_stability_controls(model: ModelRecord) -> None:
    run_count = len(stability.list_finished_runs(get_workspace(), model))
    reason, run_size = stability.explain_unavailable(get_workspace(), model), stability.compute_replica_size(model)
    remaining = 0 if reason else RUN_COUNT - run_count

    def rerun_on_new_run() -> None:
        if len(stability.list_finished_runs(get_workspace(), model)) != run_count:
            st.rerun()

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        label = f"Finish the {RUN_COUNT} runs" if run_count else "Test stability"
        if draw_study_control(StabilityStudy(model.id), label, is_complete=not remaining):
            draw_live_view(rerun_on_new_run, is_live=True, interval_seconds=2)
        elif remaining:
            st.caption(
                f"Which of these neighbours are noise? This retrains {remaining} times on resampled passages (a "
                f"bootstrap), and then answers for every word. The model took {format_duration(model.seconds)} "
                f"to train once. The runs take {_format_size(remaining * run_size)}."
            )
        elif reason and not run_count:
            st.caption(escape_markdown(reason))
        else:
            st.caption(
                f"**Stays**: in how many of {run_count} retrainings, on resampled passages with new seeds, the "
                "neighbour is at the top again. **Range**: its minimum and maximum cosine in them. That often lies "
                "below the model's own, as it would on new text. Firm means three runs in four. With rare words, even "
                "that may be chance."
            )
            if get_workspace().models.is_exclusive(model):
                label = f"Delete runs ({_format_size(run_count * run_size)})"
                action = partial(stability.delete_replicas, get_workspace(), model)
                draw_action_button(label, f"delete-runs-{model.id}", action, icon=":material/delete:", size="small")


def _format_size(byte_count: int) -> str:
    return f"{byte_count / 1e6:,.0f} MB" if byte_count >= 1e6 else "under 1 MB"
