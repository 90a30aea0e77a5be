"""The width of the window for which figures are laid out. A page sets it; a report or a notebook uses the default."""

from contextvars import ContextVar

DEFAULT_WINDOW_WIDTH = 1280  # pixels; in a wider window the labels are only further apart
WINDOW_WIDTH = ContextVar("window_width", default=DEFAULT_WINDOW_WIDTH)


def is_phone() -> bool:
    """Return True if the window is so narrow that a page's columns are stacked."""
    return WINDOW_WIDTH.get() < 640


def scale_width(width: float, margins: float = 0) -> float:
    """Return the pixels of a plot that has `width` in the default window, beside `margins` for its axes."""
    content_width = _compute_content_width(WINDOW_WIDTH.get())
    fraction = 1 if is_phone() else (width + margins) / _compute_content_width(DEFAULT_WINDOW_WIDTH)
    return max(100, content_width * fraction - margins)


def _compute_content_width(window_width: int) -> int:
    """Subtract the page's padding, and on a wider screen the sidebar, as in ui/shell.css."""
    return window_width - (32 if window_width <= 768 else 80 + 248)
