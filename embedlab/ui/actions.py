"""Buttons that change the workspace. Each is bound to the item that it was drawn for, and is idempotent.

One click can reach the server several times: a progress refresh may carry it again, and a double click sends it twice.
The button's widget key therefore holds the item's id and a generation number. An action runs once per generation and
set of inputs. The generation advances at the first draw after the action's jobs have ended, so only a click on a page
that shows the outcome repeats the action.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from embedlab.base.errors import EmbedlabError
from embedlab.jobs.job import JobRequest, JobState
from embedlab.ui.job_tracker import JobTracker, get_tracker
from embedlab.ui.state import get_scheduler
from embedlab.workspace.files import compute_digest

Action = Callable[[], Sequence[JobRequest] | None]  # returns the jobs to start, if any


@dataclass
class _ActionState:
    generation: int = 0
    clear_count: int = 0  # how often its form has been emptied
    job_ids: dict[str, list[str]] = field(default_factory=dict)  # by the inputs of each run in this generation
    lock: threading.Lock = field(default_factory=threading.Lock)  # an interrupted rerun overlaps the next one

    def run_once(self, generation: int, inputs: str, action: Action, tracker: JobTracker, explore: bool) -> None:
        """Run `action` unless this is a repeat.

        `action` must not use Streamlit after its side effect, since an interruption there would leave it unrecorded.
        """
        with self.lock:
            if generation != self.generation or inputs in self.job_ids:
                return
            try:
                requests = action() or []
            except EmbedlabError as error:
                tracker.error = str(error)
                return
            jobs = [tracker.start_job(request, explore=explore) for request in requests]
            self.job_ids[inputs] = [job.id for job in jobs if job]

    def advance_generation(self, form_inputs: str | None = None) -> None:
        """Start the next generation if the action has run in this one and its jobs have ended.

        The form is emptied if `form_inputs`, its present content, is what a successful job has consumed.
        """
        with self.lock:
            jobs = {job_id: get_scheduler().get(job_id) for job_ids in self.job_ids.values() for job_id in job_ids}
            if not self.job_ids or any(job and job.is_active for job in jobs.values()):
                return
            form_jobs = [] if form_inputs is None else [jobs[job_id] for job_id in self.job_ids.get(form_inputs, [])]
            self.clear_count += any(job and job.state == JobState.DONE for job in form_jobs)
            self.generation += 1
            self.job_ids = {}


class FormState(NamedTuple):
    """A group of fields whose content an action consumes."""

    action_key: str
    field_key: str  # part of each field's key: it changes, and so empties them, once their content is stored


def get_form_state(action_key: str) -> FormState:
    """Call this before drawing the fields. Only the form's own job empties it, and not if it was edited since."""
    state = _get_state(action_key)
    state.advance_generation(_hash_fields(_format_field_key(action_key, state)))
    return FormState(action_key, _format_field_key(action_key, state))


def draw_form_button(label: str, form: FormState, action: Action, **options: Any) -> None:
    """Draw the button that submits `form`. A click with other content in its fields is not a repeat."""
    _draw_callback_button(label, form.action_key, action, partial(_hash_fields, form.field_key), st.button, options)


def draw_action_button(
    label: str, key: str, action: Action, *, widget: Callable[..., bool] = st.button, **options: Any
) -> None:
    """Draw a button that runs `action` as a callback, before the page is drawn again.

    Args:
        label: The button's label.
        key: Names the action, and holds the id of each item that it applies to.
        action: It reads any field from `st.session_state`. Its EmbedlabError is shown above the page.
        widget: `st.button`, or `st.form_submit_button` in a form.
        options: Passed to `widget`.
    """
    _get_state(key).advance_generation()
    _draw_callback_button(label, key, action, lambda: "", widget, options)


def draw_submit_button(
    label: str, key: str, action: Action, inputs: object, *, explore: bool = False, **options: Any
) -> None:
    """Draw a button whose `action` closes over the values of fields. A callback would miss their last edit.

    Args:
        label: The button's label.
        key: Names the action, and holds the id of each item that it applies to.
        action: Its EmbedlabError is shown above the page.
        inputs: The values that `action` uses, compared by `repr`. A click with other values is not a repeat.
        explore: Open the job's result on the Explore page.
        options: Passed to `st.button`.
    """
    state, tracker = _get_state(key), get_tracker()
    if not st.session_state.get(_format_widget_key(key, state.generation)):  # a new key would lose this run's click
        state.advance_generation()
    generation = state.generation
    if st.button(label, key=_format_widget_key(key, generation), **options):
        state.run_once(generation, repr(inputs), action, tracker, explore)
        st.rerun()


def _draw_callback_button(
    label: str,
    key: str,
    action: Action,
    get_inputs: Callable[[], str],
    widget: Callable[..., bool],
    options: dict[str, Any],
) -> None:
    state, tracker = _get_state(key), get_tracker()
    generation = state.generation

    def handle_click() -> None:
        state.run_once(generation, get_inputs(), action, tracker, explore=False)

    widget(label, key=_format_widget_key(key, generation), on_click=handle_click, **options)


def _get_state(key: str) -> _ActionState:
    return st.session_state.setdefault("action_states", {}).setdefault(key, _ActionState())


def _hash_fields(field_key: str) -> str:
    """An uploaded file's `repr` holds its upload id, and not its content."""
    return compute_digest({key: repr(st.session_state.get(key)) for key in st.session_state if field_key in str(key)})


def _format_field_key(action_key: str, state: _ActionState) -> str:
    return f"form-{action_key}-{state.clear_count}-field"


def _format_widget_key(key: str, generation: int) -> str:
    return f"action-{key}-{generation}"  # double_click.js selects this prefix
