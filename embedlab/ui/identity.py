"""Identify the owner of the current page or request. Outside a classroom it is always the host."""

from contextvars import ContextVar
from functools import cache, lru_cache

import streamlit as st

from embedlab.base.errors import EmbedlabError
from embedlab.jobs.scheduler import JobScheduler
from embedlab.ui.credentials import is_classroom, load_credentials
from embedlab.workspace.workspace import HOST, Workspace

REQUESTER = ContextVar[str | None]("requester", default=None)  # set by ClassroomMiddleware, for custom routes


def get_current_owner() -> str:
    """Return "host" or the visitor's id. Raise EmbedlabError if the session has no valid cookie."""
    if not is_classroom():
        return HOST
    credentials = load_credentials(get_host_workspace().root)
    if owner_id := REQUESTER.get() or credentials.identify_owner(st.context.cookies.get(credentials.cookie_name, "")):
        return owner_id
    raise EmbedlabError("Reload the page, and enter the passcode.")


@cache
def get_host_workspace() -> Workspace:
    return Workspace()


@lru_cache(maxsize=512)
def get_owner_workspace(owner_id: str) -> Workspace:
    return get_host_workspace().open_owner_workspace(owner_id)


@lru_cache(maxsize=512)
def get_owner_scheduler(owner_id: str) -> JobScheduler:
    return JobScheduler(get_owner_workspace(owner_id))
