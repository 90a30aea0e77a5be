"""Jobs on a page: progress, remaining time, Cancel, and their outcomes."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from embedlab.base.errors import EmbedlabError
from embedlab.jobs.job import Job, JobRequest, JobState
from embedlab.reports.numbers import format_compact_number, format_duration
from embedlab.ui.actions import draw_action_button, draw_submit_button
from embedlab.ui.job_tracker import get_tracker
from embedlab.ui.state import get_scheduler, get_selected_corpus, get_selected_model, select_item
from embedlab.ui.text import draw_error, escape_markdown, show_toast
from embedlab.ui.view.history import get_view
from embedlab.workspace.files import compute_digest

REFRESH_SECONDS = 0.4
SLOW_REFRESH_SECONDS = 1  # each refresh makes the browser render the page, which takes CPU time from the job


def start_job(request: JobRequest, *, explore: bool = False) -> None:
    """Submit `request`. Call this from a callback or rerun afterwards, so that the sidebar shows the job."""
    get_tracker().start_job(request, explore=explore)


def ensure_job(request: JobRequest) -> Job:
    """Submit `request` without a click, unless it is running or has just failed or been cancelled."""
    return follow_job(get_scheduler().ensure_job(request))


def follow_job(job: Job) -> Job:
    """Return `job`, and have the page rerun when it ends."""
    if job.is_active and job.id not in _get_followed_ids():
        _get_followed_ids().add(job.id)
        st.rerun()
    return job


def find_active_job(request: JobRequest) -> Job | None:
    key = request.key
    return next((job for job in reversed(get_scheduler().list_active_jobs()) if job.key == key), None)


def draw_start_button(label: str, requests: list[JobRequest], *, explore: bool = False, primary: bool = True) -> None:
    """Draw a button that starts `requests`. It is bound to the selected corpus and to the models that they name."""
    corpus, model_ids = get_selected_corpus(), [request.params.get("model") for request in requests]
    key = compute_digest([label, corpus and corpus.id, model_ids])
    style: dict[str, Any] = {"type": "primary" if primary else "secondary", "icon": ":material/play_arrow:"}
    draw_submit_button(label, key, lambda: requests, requests, explore=explore, **style)


def wrap_callback(action: Callable[[], object]) -> Callable[[], None]:
    """Return a callback that runs `action` and shows its EmbedlabError above the page."""

    def callback() -> None:
        try:
            action()
        except EmbedlabError as error:
            get_tracker().error = str(error)

    return callback


def list_active_jobs(*kinds: str) -> list[Job]:
    return [
        job for job in get_scheduler().list_active_jobs() if job.parent is None and (job.kind in kinds or not kinds)
    ]


def handle_finished_jobs(interrupt: bool) -> None:
    """Handle the jobs that have ended. A corpus or model that this tab made is selected only if `interrupt`."""
    tracker = get_tracker()
    for job_id in list(tracker.followed_ids):
        job = get_scheduler().get(job_id)
        if job and job.is_active:
            continue
        if job and job.needs_notice:
            show_toast(job.error or describe_outcome(job))
        elif job and job.state == JobState.CANCELLED and not job.automatic:
            tracker.cancelled_id = job.id
        elif job and job.result.keys() & {"corpus", "model"}:
            if job.id in tracker.own_ids and (interrupt or get_view().model is None):
                page_name = "explore" if tracker.explore_id == job.id else None
                select_item(corpus=job.result.get("corpus"), model=job.result.get("model"), page_name=page_name)
            else:
                st.toast(f"Finished: {escape_markdown(job.title)}", icon=":material/check:")
        tracker.followed_ids.discard(job_id)  # last, so that the next run repeats an interrupted step


def get_unsuccessful_job(*kinds: str) -> Job | None:
    """Return the last job of `kinds` that failed or was cancelled, unless a model was made or selected since."""
    model, cancelled_id = get_selected_model(), get_tracker().cancelled_id
    jobs = [
        job for job in get_scheduler().list_jobs() if job.kind in kinds and (job.needs_notice or job.id == cancelled_id)
    ]
    if not jobs or (model and model.created > max(jobs[-1].heartbeat, jobs[-1].cancelled_at, jobs[-1].created)):
        return None
    return jobs[-1] if st.session_state.setdefault(f"model-after-{jobs[-1].id}", model) == model else None


def describe_outcome(job: Job) -> str:
    """Return one sentence about a job that failed or was cancelled."""
    if job.state == JobState.FAILED:
        return f"{job.title} failed."
    return f"{job.title} was cancelled{' by the host' if job.is_cancelled_by_host else ''}."


def draw_cancel_button(job: Job, location: str, label: str = "Cancel", **options: Any) -> None:
    """`location` tells apart the buttons that one page has for one job."""
    draw_action_button(label, f"cancel-{location}-{job.id}", partial(get_scheduler().cancel, job.id), **options)


def draw_sidebar_jobs() -> None:
    ids = [job.id for job in list_active_jobs()]
    _get_followed_ids().update(ids)
    if _get_followed_ids():
        st.session_state["is_full_run"] = True
        _poll_jobs(ids, set(_get_followed_ids()))


@st.fragment(run_every=REFRESH_SECONDS)
def _poll_jobs(ids: list[str], followed: set[str]) -> None:
    """Draw the progress of `ids`, and rerun the page when one of `followed` ends."""
    jobs = {job.id: job for job in list_active_jobs()}
    # A rerun before the page is drawn would swallow the click that this run is for, so that waits for the next tick.
    if not st.session_state.pop("is_full_run", False) and not followed <= jobs.keys():
        st.rerun()
    for job in (jobs[job_id] for job_id in ids if job_id in jobs):
        with st.container(horizontal=True, vertical_alignment="center", gap="xxsmall", wrap=False):
            st.progress(min(1.0, job.fraction), f":small[{escape_markdown(job.title)}]")
            if job.kind != "map":
                draw_cancel_button(job, "sidebar", "", icon=":material/close:", type="tertiary", help="Cancel")


def draw_progress_row(job: Job) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.progress(min(1.0, job.fraction), _format_status(job))
        draw_cancel_button(job, "page")


@st.fragment(run_every=SLOW_REFRESH_SECONDS)
def draw_live_progress(job_id: str) -> None:
    job = get_scheduler().get(job_id)
    if job and job.state == JobState.WAITING and not job.fraction:  # until a child job ends, show that child's progress
        parts = (child for child in get_scheduler().list_active_jobs() if child.parent == job.id and child.stage)
        if child := max(parts, key=lambda child: child.fraction, default=None):
            job = replace(child, id=job.id, stage=f"{child.title}: {child.stage.lower()}")
    if job:
        draw_progress_row(job)


def list_failed_jobs() -> list[Job]:
    return [job for job in get_scheduler().list_jobs() if job.needs_notice]


def draw_failures(failed_jobs: list[Job]) -> None:
    """Draw `failed_jobs` until they are dismissed, so that one that failed while the tab was closed is seen."""
    tracker = get_tracker()
    if tracker.error:
        draw_error(tracker.error)
        show_toast(tracker.error)
        tracker.error = None
    for job in filter(lambda job: get_scheduler().get(job.id), failed_jobs):  # a damage notice deletes its jobs
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            draw_error(f"{describe_outcome(job)} {job.error}")
            draw_action_button("Dismiss", f"dismiss-{job.id}", partial(get_scheduler().delete_job, job.id))


def _format_status(job: Job) -> str:
    if job.state in (JobState.CANCELLING, JobState.CANCELLED):
        return "Cancelling"
    if not job.stage:
        return "Waiting to start"
    parts = [f"{job.stage} {job.fraction:.0%}" if job.fraction else job.stage]
    if job.words_per_second:
        parts.append(f"{format_compact_number(job.words_per_second)} words a second")
    if job.remaining_seconds is not None:
        parts.append(f"{format_duration(math.ceil(job.remaining_seconds))} left")
    return " · ".join(parts)


def _get_followed_ids() -> set[str]:
    return get_tracker().followed_ids
