"""What every study's page has: Run, progress, Cancel, a live view of the partial result, and downloads."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from embedlab.base.errors import EmbedlabError
from embedlab.jobs.job import JobRequest
from embedlab.studies.contract import Study
from embedlab.ui import activity
from embedlab.ui.fragments import create_fragment
from embedlab.ui.state import get_scheduler, get_workspace
from embedlab.ui.text import escape_markdown
from embedlab.workspace.choices import save_choice

Studies = Study[Any] | Sequence[Study[Any]]
MAX_AUTOMATIC_TOKENS = 5_000_000  # a larger corpus takes minutes, so its studies wait for a click


def is_running(studies: Studies) -> bool:
    return any(activity.find_active_job(study.create_request(get_workspace())) for study in _to_list(studies))


def draw_study_control(
    studies: Studies, label: str, *, is_complete: bool = False, automatic: bool = False, primary: bool = True
) -> bool:
    """Draw a progress bar with Cancel while `studies` run, else a button that starts them.

    Args:
        studies: One study, or several that one click starts.
        label: The button's.
        is_complete: The result is complete, so no button is drawn.
        automatic: Start without a click. Such a job is cancelled when the page plans another in its place.
        primary: Draw the button as the page's main action.

    Returns:
        True if a study is running.
    """
    requests = [study.create_request(get_workspace()) for study in _to_list(studies)]
    if requests and not is_complete:
        _replace_automatic_job(requests[0], automatic)
    find_job = activity.ensure_job if automatic and not is_complete else activity.find_active_job
    if job := next((job for job in list(map(find_job, requests)) if job and job.is_active), None):
        activity.draw_live_progress(job.id)
    elif not is_complete:
        activity.draw_start_button(label, requests, primary=primary)
    return job is not None


def draw_live_view(draw: Callable[[], object], is_live: bool, interval_seconds: float = 1) -> None:
    """Call `draw`, which loads and shows a partial result, and again at each interval if `is_live`."""
    if is_live:
        create_fragment(draw, interval_seconds)()
    else:
        draw()


def draw_report_links(studies: Studies, csv_label: str = "Table (CSV)", **view: Any) -> None:
    """Draw the links that download the HTML report and the CSV table of `studies`, with the view options `view`."""
    first, *_ = studies = _to_list(studies)
    item = first.load_inputs(get_workspace())[0]
    params = [study.to_params() for study in studies]
    try:
        key = save_choice(get_workspace(), item, {"study": first.name, "params": params, "view": view})
    except EmbedlabError as error:  # a full quota must not hide the rest of the page
        st.caption(escape_markdown(f"The report is unavailable. {error}"))
        return
    with st.container(horizontal=True):
        for format_name, label in (("html", "Report (HTML)"), ("csv", csv_label)):
            st.link_button(label, f"/api/items/{item.id}/reports/{key}/{format_name}", icon=":material/download:")


def _to_list(studies: Studies) -> list[Study[Any]]:
    return [studies] if isinstance(studies, Study) else list(studies)


def _replace_automatic_job(request: JobRequest, automatic: bool) -> None:
    """Cancel the job that this kind of study last started by itself, so that browsing its settings queues no more."""
    state, key = st.session_state, f"automatic-{request.kind}"
    superseded = state.setdefault("superseded_requests", set())
    if (previous := state.get(key)) and previous != request and (job := activity.find_active_job(previous)):
        get_scheduler().cancel(job.id)
        superseded.add(previous.key)
    state[key] = request if automatic else None
    if automatic and request.key in superseded:  # the user did not cancel it, so it starts again
        superseded.remove(request.key)
        activity.start_job(request)
        st.rerun()
