"""Form fields that are derived from declared settings."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from embedlab.base.settings import Setting, Settings
from embedlab.ui.view.widgets import draw_number, draw_switch


def draw_setting_field(setting: Setting, default: Any, name: str) -> Any:
    """Draw the widget for `setting`, bound to the view's key `name`, and return its validated value."""
    if setting.type is bool:
        return draw_switch(name, setting.label, default, st.checkbox, help=setting.help)
    style = {"format": "%g", "step": default / 2 or 0.01} if setting.type is float else {}
    # With limits, the widget would silently keep its last valid value, and Train would use that.
    value = draw_number(st.number_input, name, setting.label, setting.type(default), None, help=setting.help, **style)
    return setting.validate_value(value)


def draw_setting_fields(
    settings: Sequence[Setting],
    fill_defaults: Callable[[Mapping[str, Any]], Settings],
    overrides: Settings,
    prefix: str,
) -> Settings:
    """Draw `settings` as the keys PREFIX.NAME, and return them with `overrides`. Defaults follow earlier fields."""
    values = dict(overrides)
    with st.grid(2, min_column_width=120, vertical_alignment="bottom"):
        for setting in settings:
            default = fill_defaults(values)[setting.name]
            values[setting.name] = draw_setting_field(setting, default, f"{prefix}.{setting.name}")
    return values
