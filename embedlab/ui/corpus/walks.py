"""The settings of the random walks that generate a corpus's passages."""

import streamlit as st

from embedlab.ingest.graphs import create_walks_request
from embedlab.kinds import get_kind
from embedlab.ui import activity
from embedlab.ui.settings_form import draw_setting_field
from embedlab.workspace.records import CorpusRecord


def draw_walks_panel(record: CorpusRecord) -> None:
    kind = get_kind(record.kind)
    st.subheader("Walks", anchor=False)
    st.write(
        f"Random walks stand in for sentences, and {kind.nouns.token}s for words. These have {record.tokens:,} steps."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        settings = {}
        for setting in kind.walk_settings:
            with st.container(width=140):
                settings[setting.name] = draw_setting_field(
                    setting, record.walks[setting.name], f"walks.{setting.name}"
                )
        if settings != record.walks:
            activity.draw_start_button("Walk again, as a new corpus", [create_walks_request(record, settings)])
    for job in activity.list_active_jobs("walks"):
        activity.draw_live_progress(job.id)
