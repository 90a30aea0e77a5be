"""Write options as command-line flags."""

from collections.abc import Mapping


def format_flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def format_flags(options: Mapping[str, object]) -> list[str]:
    """Return the arguments that set `options`, which are keyed by parameter name. A value of None is omitted."""
    arguments = []
    for name, value in options.items():
        flag = format_flag(f"no_{name}" if value is False else name)
        if isinstance(value, bool):
            arguments.append(flag)
        elif value is not None:
            arguments += [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
    return arguments
