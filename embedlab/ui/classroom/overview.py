"""The host's Class page: the link, all owners' jobs, and which items are shared."""

import streamlit as st

from embedlab.jobs.job import JobState
from embedlab.reports.numbers import format_count
from embedlab.ui.activity import draw_cancel_button
from embedlab.ui.classroom.links import format_class_link
from embedlab.ui.credentials import load_credentials
from embedlab.ui.manage import draw_share_button
from embedlab.ui.state import get_scheduler, get_workspace
from embedlab.ui.text import draw_headline, escape_markdown


def draw_class_page() -> None:
    get_workspace().require_host("This page")
    visitors, quota = get_workspace().list_visitors(), get_workspace().quota
    draw_headline(f"The passcode is {load_credentials(get_workspace().root).passcode}")
    st.code(format_class_link(), None)
    used_mb = sum(visitor.count_used_bytes() for visitor in visitors) / 1e6
    st.write(
        f"{format_count(len(visitors), 'visitor')} so far, with {used_mb:,.0f} MB. They see the samples and what "
        f"you share, and cannot change them. Each may upload {quota.upload_mb:,} MB at a time, "
        f"keep {quota.disk_mb:,} MB, and have {format_count(quota.jobs, 'active job')}."
    )
    st.subheader("Jobs", anchor=False)
    _draw_jobs()
    st.subheader("Your corpora and models", anchor=False)
    _draw_items()


def _draw_items() -> None:
    items = [(store.noun, record) for store in get_workspace().stores for record in store.all()]
    for noun, record in items:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            status = ":green-badge[Shared]" if get_workspace().is_shared(record) else ":gray-badge[Private]"
            st.markdown(f"{status} **{escape_markdown(record.name)}** ({noun})", width="stretch")
            draw_share_button(record)
    st.caption("Sharing a model shows its vocabulary, but not its corpus." if items else "You have none yet.")


@st.fragment(run_every=1)
def _draw_jobs() -> None:
    jobs = [job for job in get_scheduler().list_visible_jobs() if job.parent is None]
    for job in jobs:
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            owner_label = "Yours" if job.owner == get_workspace().owner else f"Visitor {job.owner[:4]}"
            waiting = " (waiting)" * (job.state == JobState.QUEUED and not job.heartbeat)
            st.progress(min(1.0, job.fraction), f"**{owner_label}:** {escape_markdown(job.title)}{waiting}")
            draw_cancel_button(job, "class")
    if not jobs:
        st.caption("Nothing is running.")
