"""How the selected files would be read."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.documents import FileReport
from embedlab.ingest.previews import create_preview_request
from embedlab.jobs.job import Job, JobState
from embedlab.kinds.contract import CorpusKind
from embedlab.ui import activity
from embedlab.ui.reading_fields import replace_flags
from embedlab.ui.state import get_scheduler, get_workspace
from embedlab.ui.text import draw_error
from embedlab.workspace.files import compute_digest

MAX_LISTED_COLUMNS = 12


def draw_file_preview(kind: CorpusKind, files: Sequence[UploadedFile], options: dict[str, Any]) -> None:
    """Draw what a job finds at the start of `files`, and start that job if they or `options` are new."""
    try:
        job = _ensure_preview_job(kind, files, options)
    except EmbedlabError as error:
        draw_error(str(error))
        return
    if job.is_active:
        st.caption("Looking at the first lines…")
    elif job.error:
        draw_error(replace_flags(kind.options, job.error))
    elif previews := job.result.get("files"):
        html = "".join(_format_preview(kind, FileReport(**each["report"]), each["examples"]) for each in previews)
        st.html(f'<div class="token-preview file-preview">{html}</div>')
    elif job.state == JobState.DONE:
        st.caption("There is no preview of a file this large. Its report appears once it has been read.")


def _ensure_preview_job(kind: CorpusKind, files: Sequence[UploadedFile], options: dict[str, Any]) -> Job:
    """Return the job for `files` and `options`. A finished one moves to the session, since it holds the user's text."""
    jobs, scheduler = st.session_state.setdefault("preview_jobs", {}), get_scheduler()
    key = compute_digest([kind.name, [file.file_id for file in files], options])
    if key not in jobs:
        request = create_preview_request(get_workspace(), kind.name, [(file.name, file) for file in files], options)
        jobs[key] = scheduler.submit(request, automatic=True)
    if jobs[key].is_active:
        jobs[key] = scheduler.get(jobs[key].id) or replace(jobs[key], state=JobState.CANCELLED)
        if not jobs[key].is_active:
            scheduler.delete_job(jobs[key].id)
    return activity.follow_job(jobs[key])


def _format_preview(kind: CorpusKind, report: FileReport, examples: list[str]) -> str:
    language = f"language {report.language}" if kind.has_text and report.language else ""
    details = ", ".join(filter(None, [report.description, language]))
    lines = [f"<b>{escape(report.name[-60:])}</b>{escape(f': {details}' if details else '')}"]
    if columns := report.columns:
        names = (
            f"<b>{escape(name[:40])}</b> (the text)" if name == report.text_column else escape(name[:40])
            for name in columns[:MAX_LISTED_COLUMNS]
        )
        lines.append(f"Columns: {', '.join(names)}{', …' * (len(columns) > MAX_LISTED_COLUMNS)}")
    if report.is_lost and not examples and report.problem:
        lines.append(f"<mark>Left out: {escape(replace_flags(kind.options, report.problem))}.</mark>")
    elif notes := "; ".join(filter(None, [report.left_out, report.writing, *report.notes])):
        lines.append(escape(replace_flags(kind.options, f"{notes[:1].upper()}{notes[1:]}.")))
    chips = "".join(f"<span>{escape(example[:60])}</span>" for example in examples)
    return f'<p>{"<br>".join(lines)}</p><div dir="auto">{chips}</div>'
