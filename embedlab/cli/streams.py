"""The standard streams, which may be closed, full, or limited to ASCII."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_BROKEN_PIPE_STATUS = 141  # what a shell reports for SIGPIPE


@contextmanager
def guard_standard_streams() -> Iterator[None]:
    """Escape what stdout cannot encode. Exit silently on a broken pipe, or with a message if it is full."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # its descriptor is closed
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_WRONLY), "w", encoding="utf-8", closefd=False))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        yield
    except BrokenPipeError:
        sys.exit(_BROKEN_PIPE_STATUS)
    finally:
        write_standard_output("")


def write_standard_output(text: str) -> None:
    """Write `text` and flush, or exit."""
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # the interpreter flushes again as it exits
        is_broken_pipe = isinstance(error, BrokenPipeError)
        sys.exit(_BROKEN_PIPE_STATUS if is_broken_pipe else f"embedlab: Cannot write to stdout: {error.strerror}.")
