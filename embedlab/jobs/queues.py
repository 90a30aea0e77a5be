"""The huey queues: in SQLite, or in Redis for several machines. A message is a job's id, in JSON.

huey and redis are imported on first use, since most commands import this module and never open a queue.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock

from embedlab.base.errors import EmbedlabError
from embedlab.jobs.hosts import acquire_host_lock
from embedlab.jobs.job import JobQueue
from embedlab.workspace.files import generate_id, read_json, remove_file, write_json
from embedlab.workspace.marker import require_writable

REDIS_URL_VARIABLE = "EMBEDLAB_REDIS_URL"


class QueueUnavailable(EmbedlabError):
    """Redis cannot be reached. A later attempt may succeed."""


def send_message(root: Path, queue: str, job_id: str, priority: float) -> None:
    """Add `job_id` to `queue` in the workspace at `root`. A higher `priority` is received first."""
    with _open_queue(root, queue) as task:
        task(job_id, priority=priority)


def receive_message(root: Path, queue: str) -> str | None:
    """Remove and return the next job id in `queue`, or None if it is empty. Redis blocks for up to a second."""
    # huey's own consumer is not used, since it logs a traceback for each failed poll.
    with _open_queue(root, queue) as task:
        message = task.huey.dequeue()
    return message.args[0] if message else None


def is_queue_empty(root: Path, queue: str) -> bool:
    """Return True if `queue` holds no message."""
    with _open_queue(root, queue) as task:
        return not task.huey.pending_count()


def check_queue(root: Path) -> None:
    """Raise EmbedlabError if Redis cannot be used, or if another host is using the SQLite queue."""
    is_queue_empty(root, JobQueue.LONG)


@contextmanager
def _open_queue(root: Path, queue: str) -> Iterator[Any]:
    import redis

    from embedlab.jobs.redis_errors import describe_redis_error

    try:
        yield _create_task(root, queue, os.environ.get(REDIS_URL_VARIABLE))
    except (redis.ConnectionError, redis.TimeoutError) as error:
        raise QueueUnavailable(describe_redis_error(error)) from None
    except redis.RedisError as error:
        raise EmbedlabError(describe_redis_error(error)) from None


@cache
def _create_task(root: Path, queue: str, url: str | None) -> Any:
    from huey.serializer import JSONSerializer

    require_writable(root)
    options = {"results": False, "serializer": JSONSerializer()}
    with FileLock(root / "queue.lock"):
        huey = _create_redis_huey(root, queue, url, options) if url else _create_sqlite_huey(root, queue, options)

    @huey.task()
    def run_job(job_id: str) -> None:
        """Never executed. Stored messages refer to this function's module and name."""

    return run_job


def _create_redis_huey(root: Path, queue: str, url: str, options: dict[str, Any]) -> Any:
    from huey import PriorityRedisHuey

    from embedlab.jobs.redis_errors import validate_redis_url

    validate_redis_url(url)
    if not (name_path := root / "queue.json").exists():  # each machine may mount the workspace at another path
        write_json(name_path, generate_id())
    return PriorityRedisHuey(f"embedlab{read_json(name_path)}{queue}", url=url, **options)


def _create_sqlite_huey(root: Path, queue: str, options: dict[str, Any]) -> Any:
    from huey import SqliteHuey

    acquire_host_lock(root)
    database = root / "queue.sqlite"
    if _is_corrupt(database):  # it holds only job ids, so nothing is lost
        for suffix in ("-wal", "-shm", "-journal", ""):
            remove_file(root / f"queue.sqlite{suffix}")
    return SqliteHuey(str(queue), filename=str(database), **options)


def _is_corrupt(database: Path) -> bool:
    """huey leaves its connection open when it fails, and Windows cannot delete an open file."""
    with closing(sqlite3.connect(database)) as connection:
        try:
            return connection.execute("pragma quick_check").fetchall() != [("ok",)]
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            return True
