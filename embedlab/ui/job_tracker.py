"""The jobs that one browser tab has started or is following."""

from dataclasses import dataclass, field

import streamlit as st

from embedlab.base.errors import EmbedlabError
from embedlab.ingest.uploads import delete_upload
from embedlab.jobs.job import Job, JobRequest
from embedlab.ui.state import get_scheduler, get_workspace


@dataclass
class JobTracker:
    """A new rerun stops the old one at its next use of `st.session_state`, but not at a use of these fields."""

    followed_ids: set[str] = field(default_factory=set)  # the page reruns when one of these ends
    own_ids: set[str] = field(default_factory=set)  # the page selects the result of one of these
    explore_id: str | None = None  # its result opens on the Explore page
    cancelled_id: str | None = None  # the last followed job that a user started and that was cancelled
    error: str | None = None  # shown once, above the page

    def start_job(self, request: JobRequest, *, explore: bool = False) -> Job | None:
        """Submit `request` and follow its job. Set `error` and return None if it is rejected."""
        for job in get_scheduler().list_jobs():
            if job.needs_notice:  # starting another job dismisses it
                get_scheduler().delete_job(job.id)
        try:
            job = get_scheduler().submit(request)
        except EmbedlabError as error:
            delete_upload(get_workspace(), request.params.get("upload"))
            self.error = str(error)
            return None
        self.own_ids.add(job.id)
        self.followed_ids.add(job.id)
        if explore:
            self.explore_id = job.id
        return job


def get_tracker() -> JobTracker:
    """Return this session's tracker. A new session, as after a reload, adopts its user's active jobs."""
    if "job_tracker" not in st.session_state:
        job_ids = {job.id for job in get_scheduler().list_active_jobs() if job.parent is None}
        st.session_state["job_tracker"] = JobTracker(job_ids, set(job_ids))
    return st.session_state["job_tracker"]
