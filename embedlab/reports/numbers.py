"""Numbers formatted for display."""


def format_duration(seconds: float) -> str:
    if seconds < 0.1:
        return "under 0.1 s"
    if seconds < 90:
        return f"{seconds:.1f} s" if seconds < 10 and seconds % 1 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def format_estimate(seconds: float) -> str:
    """Format an estimate of `seconds`, rounded to its precision."""
    if seconds < 1.5:
        return "about a second"
    step = 1 if seconds < 10 else 5 if seconds < 40 else 10
    return f"about {format_duration(round(seconds / step) * step)}"


def format_gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB"


def format_compact_number(number: float) -> str:
    for size, unit in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= size * 0.9995:
            return f"{number / size:.3g}{unit}"
    return f"{number:.0f}"


def format_count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
