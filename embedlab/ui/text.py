"""Text on a page. Nearly every Streamlit element renders Markdown, so users' text goes through `plain`."""

import re
import string

import streamlit as st

_PUNCTUATION = f"[{re.escape(string.punctuation)}]"
# Links, emoji codes and arrows are found after escapes are undone; an invisible joiner breaks them up.
_PATTERN_START = re.compile(r"(?<=www)\.|@|:(?=\S)|[-<>~](?=[->=])", re.IGNORECASE)


def escape_markdown(text: str) -> str:
    """Return Markdown that renders as exactly `text`."""
    return re.sub(_PUNCTUATION, r"\\\g<0>", _PATTERN_START.sub("\u2060\\g<0>\u2060", " ".join(text.split())))


def draw_headline(sentence: str) -> None:
    """Draw the one-sentence answer at the top of a page."""
    st.header(escape_markdown(sentence), anchor=False)


def draw_error(message: str) -> None:
    st.error(escape_markdown(message), icon=":material/error:")


def show_toast(message: str) -> None:
    """Show `message` as a toast, which is visible at any scroll position and above popovers."""
    st.toast(escape_markdown(message), icon=":material/error:", duration="long")
