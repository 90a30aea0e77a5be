"""The fields that override how files are read, drawn from their `InputOption`s."""

import re
from collections.abc import Sequence
from typing import Any

import streamlit as st

from embedlab.kinds.options import InputOption

_DETECTED = "Detected"


def draw_reading_fields(options: Sequence[InputOption], form_key: str) -> None:
    """Draw a field for each of `options` that has a label."""
    for option in _select_labelled(options):
        key, help_text = f"{option.name}-{form_key}", f"{option.help[:1].upper()}{option.help[1:]}."
        if choices := _get_choices(option):
            st.selectbox(option.label, [_DETECTED, *choices], key=key, accept_new_options=option.is_open_ended)
        elif option.type is bool:
            st.checkbox(option.label, key=key)
        else:
            st.text_input(option.label, key=key, placeholder=_DETECTED, help=help_text)


def get_reading_options(options: Sequence[InputOption], form_key: str) -> dict[str, Any]:
    """Return the options that are set in the fields of `draw_reading_fields`."""
    values = ((option, st.session_state.get(f"{option.name}-{form_key}")) for option in _select_labelled(options))
    return {each.name: _get_choices(each).get(value, value) for each, value in values if value and value != _DETECTED}


def replace_flags(options: Sequence[InputOption], message: str) -> str:
    """Return `message` with each command-line flag replaced by its field, such as “Header row: No”."""
    for option in _select_labelled(options):
        flag = option.name.replace("_", "-")
        labels = {f"--{flag} {value}": f": {label}" for label, value in option.choices.items()}
        labels |= {f"--no-{flag}": ": No", f"--{flag}": ": Yes" * option.is_negatable}
        for text, suffix in labels.items():
            message = re.sub(rf"{text}\b", f"“{option.label}{suffix}”", message)
    return message


def _select_labelled(options: Sequence[InputOption]) -> list[InputOption]:
    return [option for option in options if option.label]


def _get_choices(option: InputOption) -> dict[str, Any]:
    return {"Yes": True, "No": False} if option.is_negatable else dict(option.choices)
