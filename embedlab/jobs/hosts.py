"""Restrict the SQLite queue to one host at a time, because WAL mode needs shared memory."""

import os
import socket
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote

from filelock import BaseFileLock, FileLock, Timeout

from embedlab.base.errors import EmbedlabError
from embedlab.workspace.files import generate_id, is_id

HOST_NAME_VARIABLE = "EMBEDLAB_SUPERVISOR_HOST"


@cache
def get_host_name() -> str:
    """Return this host's name. It is read once, and workers inherit it, since a laptop's changes with its network."""
    return os.environ.get(HOST_NAME_VARIABLE) or socket.gethostname()


@cache
def acquire_host_lock(root: Path) -> BaseFileLock:
    """Register this process, until it exits, as a user of the SQLite queue of the workspace at `root`.

    The caller must hold `queue.lock`. Only locked files count, so those of a copied workspace are removed.

    Raises:
        EmbedlabError: A running process on another host is registered.
    """
    directory = root / "queue-hosts"
    for path in directory.glob("*@*.lock"):
        if not is_id(path.name.partition("@")[0]) or not path.is_file(follow_symlinks=False):
            continue
        try:
            FileLock(path).acquire(blocking=False).lock.release()
        except Timeout:
            if (host_name := unquote(path.stem.partition("@")[2])) != get_host_name():
                raise EmbedlabError(
                    f"The workspace {root} is in use on the host {host_name}, and its SQLite queue does not work "
                    "across hosts. Stop embedlab there, or use Redis: set EMBEDLAB_REDIS_URL on every host."
                ) from None
        else:
            path.unlink(missing_ok=True)
    lock = FileLock(directory / f"{generate_id()}@{quote(get_host_name(), safe='')}.lock", thread_local=False)
    lock.acquire()
    return lock
