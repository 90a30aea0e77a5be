"""A setting is declared once; its form field, command-line flag and validation all come from that."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from embedlab.base.errors import EmbedlabError

Settings = dict[str, Any]


@dataclass(frozen=True)
class Setting:
    name: str
    label: str
    type: type[int] | type[float] | type[bool]
    default: float | Callable[[Mapping[str, Any]], float]  # a function sees the facts and the settings before it
    min_value: float
    max_value: float
    help: str

    def validate_value(self, value: Any) -> Any:
        is_number = isinstance(value, Real if self.type is float else Integral)
        if (
            not is_number
            or isinstance(value, bool) != (self.type is bool)
            or not self.min_value <= value <= self.max_value
        ):
            raise EmbedlabError(f"{self.name} must be {self._format_range()}, not {value!r}.")
        return self.type(value)

    def _format_range(self) -> str:
        if self.type is bool:
            return "true or false"
        return f"a {'whole ' if self.type is int else ''}number from {self.min_value:,} to {self.max_value:,}"


def resolve_settings(declared: Sequence[Setting], overrides: Mapping[str, Any], facts: Mapping[str, Any]) -> Settings:
    """Return every declared setting: the checked value from `overrides`, or the default where that is None."""
    names = [setting.name for setting in declared]
    for name, value in overrides.items():
        if value is not None and name not in names:
            raise EmbedlabError(f"This method has no setting {name!r}. It has: {', '.join(names)}.")
    settings: Settings = {}
    for setting in declared:
        value = overrides.get(setting.name)
        if value is None:
            value = setting.default({**facts, **settings}) if callable(setting.default) else setting.default
        settings[setting.name] = setting.validate_value(value)
    return settings
