"""Store uploaded files until a worker reads them."""

import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from embedlab.base.errors import EmbedlabError
from embedlab.jobs.scheduler import JobScheduler
from embedlab.workspace.files import generate_id, is_id, is_temporary_name, read_json, write_json
from embedlab.workspace.syncing import sync_file, sync_name
from embedlab.workspace.workspace import Workspace

UploadId = str  # its id, which a job holds as the parameter "upload"
_NAMES_FILE = "names.json"
_ABANDONED_SECONDS = 600  # a newer upload may still be arriving


def save_upload(workspace: Workspace, files: Iterable[tuple[str, IO[bytes]]]) -> UploadId:
    """Save the named `files` and return the upload's id. They are numbered, so a user's file name is never a path."""
    files = list(files)
    size = sum(stream.seek(0, os.SEEK_END) for _, stream in files)
    if workspace.is_visitor and size > (max_mb := workspace.quota.upload_mb) * 2**20:
        raise EmbedlabError(f"An upload may be up to {max_mb:,} MB in all, and this one is {size / 2**20:,.1f} MB.")
    workspace.check_disk_quota(size)
    directory = workspace.root / "uploads" / generate_id()
    directory.mkdir(parents=True)
    try:
        for index, (_, stream) in enumerate(files):
            stream.seek(0)
            with (directory / str(index)).open("wb") as copy:
                shutil.copyfileobj(stream, copy)
                sync_file(copy)  # its job may outlive a power loss, and would read a truncated file
        write_json(directory / _NAMES_FILE, [name for name, _ in files])
        sync_name(directory)
    except OSError:
        shutil.rmtree(directory)
        raise
    return directory.name


@contextmanager
def open_upload(workspace: Workspace, upload: UploadId) -> Iterator[list[tuple[str, Path]]]:
    """Yield the original name and the path of each file of `upload`, and delete the files afterwards."""
    directory = workspace.root / "uploads" / upload
    try:
        yield [(name, directory / str(index)) for index, name in enumerate(read_json(directory / _NAMES_FILE))]
    finally:
        delete_upload(workspace, upload)


def delete_upload(workspace: Workspace, upload: UploadId | None) -> None:
    if upload:
        _remove_upload(workspace.root / "uploads" / upload)


def delete_abandoned_uploads(scheduler: JobScheduler) -> None:
    """Delete the uploads of jobs that were cancelled or killed before they could delete their own."""
    active_uploads = {job.params.get("upload") for job in scheduler.list_visible_jobs()}
    for workspace in (scheduler.workspace, *scheduler.workspace.list_visitors()):
        for directory in workspace.root.glob("uploads/*"):
            with suppress(FileNotFoundError):
                age_seconds = time.time() - directory.stat().st_mtime
                if directory.name not in active_uploads and age_seconds > _ABANDONED_SECONDS:
                    _remove_upload(directory)


def _remove_upload(directory: Path) -> None:
    """Delete the files that `save_upload` writes, and then `directory` if it is empty."""
    if not is_id(directory.name) or directory.is_symlink():
        return
    with suppress(OSError):
        for path in list(directory.iterdir()):
            if path.name.isdecimal() or path.name == _NAMES_FILE or is_temporary_name(path.name):
                path.unlink(missing_ok=True)
        directory.rmdir()
