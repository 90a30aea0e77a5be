"""Fetch a model's files from the Hugging Face Hub, through the Hub's local cache."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

from tqdm import tqdm

from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.base.thread_locks import set_tqdm_thread_lock
from embedlab.embedding.reading.token_table import Fetch

MAX_TIMEOUT_SECONDS = 2_000_000  # epoll and poll take milliseconds as a 32-bit integer
CHUNK_BYTES = 2**16
_SETTINGS_LOCK = threading.Lock()


def read_model[T](model: str, read: Callable[[Fetch], T], progress: ProgressReporter) -> T:
    """Return `read(fetch)`, where `fetch` maps a file name of `model` to its local path, or to None.

    The cached files are tried first, with no network. If `read` raises EmbedlabError on them, it runs again on the
    Hub's current files, so a file that was missing earlier is requested again.
    """
    with suppress(EmbedlabError):
        return read(partial(_get_cached_file, model))
    return read(partial(fetch_file, model, progress))


def fetch_file(model: str, progress: ProgressReporter, filename: str) -> Path | None:
    """Return the local path of `filename` on the main branch of `model`, or None if the Hub has no such file.

    Offline, a cached copy is returned. Raises EmbedlabError, with a message for the caller to prefix with `model`, if
    the request or transfer fails, and OSError if the cache cannot be written.
    """
    import httpx2
    from huggingface_hub import constants, errors, get_hf_file_metadata, hf_hub_download, hf_hub_url

    class ProgressBar(tqdm):
        def __init__(self, *_: Any, total: int | None = None, initial: int = 0, **__: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(ProgressUpdate(f"Downloading {filename}", self.n / self.total if self.total else 0))

    set_tqdm_thread_lock()
    progress(ProgressUpdate("Contacting Hugging Face", 0))
    try:
        with _override_settings():
            # This request fails at once, whereas hf_hub_download retries for 20 seconds or more.
            get_hf_file_metadata(hf_hub_url(model, filename), timeout=constants.HF_HUB_ETAG_TIMEOUT)
            return Path(hf_hub_download(model, filename, tqdm_class=ProgressBar))
    except errors.RemoteEntryNotFoundError:
        return None
    except (httpx2.ConnectError, httpx2.ConnectTimeout, errors.OfflineModeIsEnabled) as error:
        if path := _get_cached_file(model, filename):
            return path
        raise EmbedlabError(_describe_failure(error)) from None
    except (httpx2.HTTPError, OSError, ValueError) as error:
        if isinstance(error, OSError) and error.errno:  # a local error, such as a full disk
            raise
        raise EmbedlabError(_describe_failure(error)) from None


def _get_cached_file(model: str, filename: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(model, filename)
    return Path(path) if isinstance(path, str) else None


@contextmanager
def _override_settings() -> Iterator[None]:
    """Set the options that hf_hub_download has no argument for, and restore them for the library's other callers."""
    from huggingface_hub import constants

    with _SETTINGS_LOCK:
        overrides = {
            # Xet reports progress from a native thread that discards exceptions, so it cannot be cancelled.
            "HF_HUB_DISABLE_XET": True,
            # Cancellation is checked once per chunk, and the default is 10 MB.
            "DOWNLOAD_CHUNK_SIZE": CHUNK_BYTES,
            "HF_HUB_ETAG_TIMEOUT": min(constants.HF_HUB_ETAG_TIMEOUT, MAX_TIMEOUT_SECONDS),
            "HF_HUB_DOWNLOAD_TIMEOUT": min(constants.HF_HUB_DOWNLOAD_TIMEOUT, MAX_TIMEOUT_SECONDS),
        }
        originals = {name: getattr(constants, name) for name in overrides}
        vars(constants).update(overrides)
        try:
            yield
        finally:
            vars(constants).update(originals)


def _describe_failure(error: BaseException) -> str:
    import httpx2
    from huggingface_hub import errors

    match error:
        case errors.LocalEntryNotFoundError(__cause__=BaseException() as cause):
            return _describe_failure(cause)
        case errors.GatedRepoError():
            return "it is gated. Accept its terms on Hugging Face, and run `hf auth login`."
        case errors.RepositoryNotFoundError():
            return "Hugging Face has no public model of that name."
        case errors.HfHubHTTPError() if error.response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
            return "Hugging Face's rate limit was reached (HTTP 429). Try again later."
        case errors.HfHubHTTPError():
            return f"Hugging Face responded with HTTP {error.response.status_code}."
        case errors.OfflineModeIsEnabled():
            return "it is not in the local cache, and HF_HUB_OFFLINE is set."
        case httpx2.ConnectError() | httpx2.ConnectTimeout():
            return "Hugging Face cannot be reached: this machine seems to be offline."
        case httpx2.TimeoutException():
            return "Hugging Face sent no data within the timeout. Try again later."
        case httpx2.NetworkError() | httpx2.RemoteProtocolError():
            return "the connection to Hugging Face was closed before the transfer completed. Try again."
        case _:
            return f"the download failed: {error}"
