"""Downloads of gensim-data's files, against a local server."""

import errno
import gzip
import hashlib
import random
import runpy
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pooch
import pytest
from file_server import TIMEOUT_SECONDS, cancel_after_first_bytes, serve_files

import embedlab
from embedlab.base.errors import DISK_FULL_MESSAGE, Cancelled, explain_error
from embedlab.base.progress import ignore_progress
from embedlab.ingest import downloads, gensim_data
from embedlab.ingest.downloads import download_release_file
from embedlab.ingest.gensim_data import GLOVE, RELEASE_FILES, ReleaseFile

NAME = "glove-twitter-25"
URL_PATH = f"/{NAME}/{NAME}.gz"
CONTENT = random.Random(0).randbytes(4 * downloads.CHUNK_BYTES)
STORED_FILES = {f"{NAME}/{NAME}.gz", f"{NAME}/__init__.py"}


@pytest.fixture(autouse=True)
def data_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("GENSIM_DATA_DIR", str(tmp_path / "gensim"))
    monkeypatch.setitem(sys.modules, "gensim", None)  # importing it raises ImportError
    return tmp_path / "gensim"


@pytest.fixture
def server(monkeypatch):
    with serve_files({}) as server:
        monkeypatch.setattr(gensim_data, "RELEASES_URL", server.url)
        publish_file(server, monkeypatch, NAME, CONTENT)
        yield server


def publish_file(server, monkeypatch, name, content):
    server.files[f"/{name}/{name}.gz"] = content
    monkeypatch.setitem(RELEASE_FILES, name, ReleaseFile(len(content), hashlib.md5(content).hexdigest()))


def list_files(directory):
    paths = (path for path in directory.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.relative_to(directory).as_posix() for path in paths}


def write_file(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def test_every_offered_download_has_a_checksum():
    assert set(RELEASE_FILES) == {*GLOVE, "text8"}
    assert {len(bytes.fromhex(file.md5)) for file in RELEASE_FILES.values()} == {16}


def test_default_directory_is_gensims(monkeypatch, tmp_path):
    monkeypatch.delenv("GENSIM_DATA_DIR")
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert gensim_data.get_stored_path("text8") == tmp_path / "gensim-data/text8/text8.gz"


def test_import_reports_progress_and_then_needs_no_network(server, monkeypatch, capfd, caplog):
    publish_file(server, monkeypatch, NAME, gzip.compress(b"2 2\nking 1 2\nqueen 3 4\n"))
    updates = []
    assert embedlab.import_vectors(NAME, progress=updates.append).words == ["king", "queen"]
    assert any(update.stage.startswith("Downloading") and update.fraction == 1 for update in updates)
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")
    assert server.requests == [("GET", URL_PATH)]
    server.stop_serving()
    assert embedlab.import_vectors(NAME).words == ["king", "queen"]


def test_unknown_name_is_rejected(server):
    with pytest.raises(embedlab.EmbedlabError, match="no download named"):
        download_release_file("text9", ignore_progress)


def test_file_stored_by_gensim_needs_no_request_or_write(server, data_directory):
    path = write_file(data_directory / NAME / f"{NAME}.gz", CONTENT)
    assert download_release_file(NAME, ignore_progress) == path
    assert server.requests == []
    assert set(data_directory.rglob("*")) == {path.parent, path}


@pytest.mark.parametrize(
    ("name", "reader"), [(NAME, "KeyedVectors.load_word2vec_format"), ("text8", "word2vec.Text8Corpus")]
)
def test_download_includes_the_loader_that_gensim_imports(server, monkeypatch, name, reader):
    publish_file(server, monkeypatch, name, CONTENT)
    path = download_release_file(name, ignore_progress)
    monkeypatch.setitem(sys.modules, "gensim", gensim := Mock())
    runpy.run_path(str(path.with_name("__init__.py")))["load_data"]()
    assert gensim.models.mock_calls == [(reader, (str(path),), {})]


@pytest.mark.parametrize("existing_file", [f"{NAME}_tmp/{NAME}.gz", f"{NAME}_tmp", f"{NAME}/__init__.py"])
def test_files_left_by_gensim_are_preserved_and_do_not_block_a_download(server, data_directory, existing_file):
    path = write_file(data_directory / existing_file, b"original")
    assert download_release_file(NAME, ignore_progress).read_bytes() == CONTENT
    assert path.read_bytes() == b"original"


def test_deleted_file_is_downloaded_again(server):
    download_release_file(NAME, ignore_progress).unlink()
    assert download_release_file(NAME, ignore_progress).read_bytes() == CONTENT


def test_corrupt_file_is_replaced_only_by_a_verified_download(server, data_directory):
    path = write_file(data_directory / NAME / f"{NAME}.gz", CONTENT[::-1])
    server.error_status = 503
    with pytest.raises(embedlab.EmbedlabError, match=r"stored copy .* is corrupt.*HTTP 503"):
        download_release_file(NAME, ignore_progress)
    assert path.read_bytes() == CONTENT[::-1]
    server.error_status = None
    assert download_release_file(NAME, ignore_progress).read_bytes() == CONTENT


def test_connection_failure_is_reported_as_offline(server, caplog):
    server.stop_serving()
    with pytest.raises(embedlab.EmbedlabError, match="seems to be offline"):
        embedlab.import_vectors(NAME)
    assert caplog.text == ""


def test_tls_failure_is_not_reported_as_offline(server, monkeypatch):
    monkeypatch.setattr(server.RequestHandlerClass, "handle", lambda handler: handler.wfile.write(b"not TLS\r\n"))
    monkeypatch.setattr(gensim_data, "RELEASES_URL", server.url.replace("http:", "https:"))
    with pytest.raises(embedlab.EmbedlabError, match="TLS connection failed"):
        download_release_file(NAME, ignore_progress)


@pytest.mark.parametrize(
    ("attribute", "value", "message"),
    [
        ("error_status", 429, r"rate limit .*HTTP 429"),
        ("error_status", 403, "HTTP 403"),
        ("error_status", 404, "HTTP 404"),
        ("error_status", 500, "HTTP 500"),
        ("fault", "truncate", "closed before the transfer completed"),
        ("fault", "stall_headers", "within the timeout"),
        ("fault", "stall_body", "within the timeout"),
        ("files", {URL_PATH: CONTENT[:-1]}, "Checksum"),
    ],
)
def test_failure_names_its_cause_and_stores_nothing(server, data_directory, capfd, caplog, attribute, value, message):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(server, attribute, value)
        if "timeout" in message:
            patch.setattr(downloads, "TIMEOUT_SECONDS", 0.1)
        with pytest.raises(embedlab.EmbedlabError, match=message) as error:
            download_release_file(NAME, ignore_progress)
    assert "offline" not in str(error.value)
    assert list_files(data_directory) == set()
    assert not (data_directory / NAME).exists()
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")
    assert download_release_file(NAME, ignore_progress).read_bytes() == CONTENT


@pytest.mark.parametrize("fault", [None, "stall_body"])
def test_cancelled_transfer_stores_nothing(server, data_directory, fault):
    server.fault = fault
    with pytest.raises(Cancelled):
        download_release_file(NAME, cancel_after_first_bytes)
    assert list_files(data_directory) == set()
    server.fault = None
    assert download_release_file(NAME, ignore_progress).read_bytes() == CONTENT


def test_cancel_interrupts_the_wait_for_response_headers(server, data_directory):
    def cancel_when_stalled(_):
        if server.stalled.is_set():
            raise Cancelled

    server.fault = "stall_headers"
    with pytest.raises(Cancelled):
        download_release_file(NAME, cancel_when_stalled)
    assert list_files(data_directory) == set()


def test_full_disk_is_reported_and_stores_nothing(server, data_directory, monkeypatch):
    def fill_disk(_downloader, _url, file, _pooch):
        file.write(CONTENT[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(pooch.HTTPDownloader, "__call__", fill_disk)
    with pytest.raises(OSError) as error:
        download_release_file(NAME, ignore_progress)
    assert explain_error(error.value) == DISK_FULL_MESSAGE
    assert list_files(data_directory) == set()


def test_next_attempt_removes_the_partial_file_of_a_killed_process(server, data_directory):
    server.fault = "stall_body"
    script = (
        "from embedlab.ingest import downloads, gensim_data\n"
        f"gensim_data.RELEASES_URL = {server.url!r}\n"
        f"downloads.{download_release_file.__name__}({NAME!r}, lambda update: None)"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        has_stalled = server.stalled.wait(TIMEOUT_SECONDS)
        process.kill()
    assert has_stalled
    assert list_files(data_directory) == {f".{NAME}.embedlab.partial"}
    server.fault = None
    assert download_release_file(NAME, ignore_progress).read_bytes() == CONTENT
    assert list_files(data_directory) == STORED_FILES


def test_concurrent_downloads_share_one_transfer(server):
    is_waiting = threading.Event()

    def record_waiting(update):
        if update.stage.startswith("Waiting"):
            is_waiting.set()

    server.fault = "stall_body"
    with ThreadPoolExecutor() as executor:
        first = executor.submit(download_release_file, NAME, ignore_progress)
        assert server.stalled.wait(TIMEOUT_SECONDS)
        with pytest.raises(Cancelled):  # a cancelled waiter must not remove the active partial file
            download_release_file(NAME, Mock(side_effect=Cancelled))
        second = executor.submit(download_release_file, NAME, record_waiting)
        assert is_waiting.wait(TIMEOUT_SECONDS)
        server.resumed.set()
    assert first.result().read_bytes() == second.result().read_bytes() == CONTENT
    assert server.requests == [("GET", URL_PATH)]
