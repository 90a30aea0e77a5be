"""Download a gensim-data file with pooch, and verify its checksum."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.ingest.gensim_data import (
    RELEASE_FILES,
    get_data_directory,
    get_release_url,
    get_stored_path,
    store_release_file,
)

TIMEOUT_SECONDS = 30
POLL_SECONDS = 0.1
CHUNK_BYTES = 2**16


def download_release_file(name: str, progress: ProgressReporter) -> Path:
    """Return the path of the gzip file of `name`, a key of RELEASE_FILES.

    A stored file with the expected checksum needs no network; any other is replaced by a verified download.
    Raises EmbedlabError if `name` is unknown or the transfer fails, and OSError if the file cannot be written.
    """
    if name not in RELEASE_FILES:
        raise EmbedlabError(f"There is no download named “{name}”. Choose from: {', '.join(RELEASE_FILES)}.")
    path = get_stored_path(name)
    if _verify_checksum(name, path, progress):  # before locking, since the directory may be read-only
        return path
    with _lock_download(name, progress):
        if _verify_checksum(name, path, progress):
            return path
        # The name is fixed, so this attempt overwrites the file of a killed one.
        partial_path = get_data_directory() / f".{name}.embedlab.partial"
        try:
            _transfer_file(name, partial_path, progress)
            if not _verify_checksum(name, partial_path, progress):
                raise _create_download_error(name, f"Checksum mismatch: expected MD5 {RELEASE_FILES[name].md5}.")
            store_release_file(name, partial_path)
        finally:
            partial_path.unlink(missing_ok=True)
    return path


def _verify_checksum(name: str, path: Path, progress: ProgressReporter) -> bool:
    import pooch

    if not path.is_file():
        return False
    progress(ProgressUpdate(f"Verifying {name}", 0))
    return pooch.file_hash(str(path), "md5") == RELEASE_FILES[name].md5


@contextmanager
def _lock_download(name: str, progress: ProgressReporter) -> Iterator[None]:
    lock = FileLock(get_data_directory() / f".{name}.embedlab.lock")
    while not lock.is_locked:
        with suppress(Timeout):
            lock.acquire(timeout=POLL_SECONDS)
        if not lock.is_locked:
            progress(ProgressUpdate(f"Waiting for another download of {name}", 0))
    try:
        yield
    finally:
        lock.release()


def _transfer_file(name: str, output_path: Path, progress: ProgressReporter) -> None:
    """Run the transfer in a thread, so that `progress` can cancel while the server is unresponsive."""
    import requests

    result: Future[None] = Future()

    def run_downloader() -> None:
        try:
            _stream_url(get_release_url(name), file)
            result.set_result(None)
        except Exception as error:
            result.set_exception(error)

    def report_progress() -> None:
        progress(ProgressUpdate(f"Downloading {name}", min(1, file.tell() / RELEASE_FILES[name].byte_count)))

    with output_path.open("wb") as file:  # once it is closed, the thread ends at its next write or timeout
        report_progress()
        threading.Thread(target=run_downloader, daemon=True).start()
        while wait([result], POLL_SECONDS).not_done:
            report_progress()
        try:
            result.result()
        except requests.RequestException as error:
            raise _create_download_error(name, _describe_failure(error)) from None
        report_progress()


def _stream_url(url: str, file: IO[bytes]) -> None:
    import pooch

    with ExitStack() as responses:  # pooch leaves the connection open after an error
        hooks = {"response": lambda response, **_: responses.enter_context(response)}
        pooch.HTTPDownloader(chunk_size=CHUNK_BYTES, timeout=TIMEOUT_SECONDS, hooks=hooks)(url, file, None)


def _describe_failure(error: Exception) -> str:
    import requests
    from urllib3.exceptions import MaxRetryError, ReadTimeoutError

    if isinstance(error, requests.HTTPError) and error.response is not None:
        if error.response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
            return "The server's rate limit was reached (HTTP 429)."
        return f"The server responded with HTTP {error.response.status_code}."
    if isinstance(error, requests.exceptions.SSLError):
        return "The TLS connection failed: check this machine's certificates and proxy."
    if isinstance(error.__context__, MaxRetryError):
        return "The server cannot be reached: this machine seems to be offline."
    if isinstance(error.__context__, ReadTimeoutError):
        return f"The server sent no data within the timeout of {TIMEOUT_SECONDS} seconds."
    return "The connection was closed before the transfer completed."


def _create_download_error(name: str, reason: str) -> EmbedlabError:
    path = get_stored_path(name)
    subject = f"The stored copy of {name} is corrupt, and it" if path.exists() else name
    return EmbedlabError(
        f"{subject} could not be downloaded. {reason} Try again later, or save {get_release_url(name)} as {path}."
    )
