"""Job records on disk. Finished jobs have their own directory, so that polling the active ones stays cheap.

Records are not synced, since progress rewrites them ten times a second. One that a power loss damaged is discarded.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from embedlab.base.errors import CorruptFileError, is_disk_full
from embedlab.jobs.job import Job
from embedlab.workspace.files import read_typed_json, remove_file, write_atomically, write_json
from embedlab.workspace.marker import require_writable

_RESERVE_BYTES = 2**19
_JOB_ID = re.compile(r"[^/\\]+-[0-9a-f]{16}")
_DISCARDABLE_JOB_ID = re.compile(r"(host|[0-9a-f]{16})-[0-9a-f]{16}")  # the owners that a dashboard creates


class JobStore:
    def __init__(self, directory: Path) -> None:
        self._active_directory, self._finished_directory = directory, directory / "ended"
        self._reserve_path = directory / "reserve"
        if not self._finished_directory.exists():
            require_writable(directory.parent)
            self._finished_directory.mkdir(parents=True, exist_ok=True)

    def load_job(self, job_id: str) -> Job | None:
        """Return the job `job_id`, or None if its record is missing or damaged."""
        if not _JOB_ID.fullmatch(job_id):
            return None
        for path in (directory / f"{job_id}.json" for directory in (self._active_directory, self._finished_directory)):
            try:
                return read_typed_json(path, Job)
            except CorruptFileError:
                if _DISCARDABLE_JOB_ID.fullmatch(job_id) and not path.is_symlink():
                    remove_file(path)
            except FileNotFoundError, IsADirectoryError:
                continue
        return None

    def list_jobs(self, prefix: str = "", *, include_finished: bool = False) -> list[Job]:
        """Return the active jobs whose ids start with `prefix`, and optionally the finished ones, oldest first."""
        directories = [self._active_directory] + [self._finished_directory] * include_finished
        names = [name for directory in directories for name in os.listdir(directory)]  # noqa: PTH208
        ids = {name.removesuffix(".json") for name in names if name.startswith(prefix) and name.endswith(".json")}
        jobs = (job for job in map(self.load_job, ids) if job and (include_finished or job.is_active))
        return sorted(jobs, key=lambda job: job.created)

    def save_job(self, job: Job) -> None:
        """Write the record of `job`. If the job has finished and the disk is full, the reserve file is released."""
        path = (self._active_directory if job.is_active else self._finished_directory) / f"{job.id}.json"
        try:
            write_json(path, vars(job), sync=False)
        except OSError as error:
            if job.is_active or not is_disk_full(error):
                raise
            with suppress(FileNotFoundError):
                if self._reserve_path.lstat().st_size == _RESERVE_BYTES:  # a file of another size is not embedlab's
                    remove_file(self._reserve_path)
            write_json(path, vars(job), sync=False)
        if not job.is_active:
            remove_file(self._active_directory / path.name)

    def reserve_disk_space(self) -> None:
        """Create the reserve file, whose space allows a job's failure to be recorded when the disk is full."""
        if not os.path.lexists(self._reserve_path):
            with suppress(OSError), write_atomically(self._reserve_path) as file:
                file.write(os.urandom(_RESERVE_BYTES))

    def delete_job(self, job_id: str) -> None:
        for directory in (self._active_directory, self._finished_directory):
            with suppress(OSError):
                remove_file(directory / f"{job_id}.json")
        with suppress(OSError):  # not retried: the caller may hold this lock, which on Windows is deleted on release
            (self._active_directory / f"{job_id}.lock").unlink()
