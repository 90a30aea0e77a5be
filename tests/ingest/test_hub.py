"""Imports from the Hugging Face Hub, against a local server."""

import errno
import time
from unittest.mock import Mock

import numpy as np
import pytest
from file_server import cancel_after_first_bytes, serve_files
from huggingface_hub import constants, errors, file_download, hf_hub_download
from safetensors.numpy import save

import embedlab
from embedlab.base.errors import DISK_FULL_MESSAGE, Cancelled, explain_error
from embedlab.base.progress import ignore_progress
from embedlab.cli import main
from embedlab.ingest import hub
from embedlab.ingest.hub_names import parse_model_name
from embedlab.ingest.vectors import ImportOptions, create_hub_request, run_import

MODEL, WORDS = "someone/tiny", ["walk", "##ing"]
VOCABULARY_PATH, WEIGHTS_PATH = f"/{MODEL}/resolve/main/vocab.txt", f"/{MODEL}/resolve/main/model.safetensors"
WEIGHTS = save({"word_embeddings.weight": np.eye(2, dtype="f2"), "padding": np.zeros(hub.CHUNK_BYTES, "f4")})


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with serve_files({VOCABULARY_PATH: b"walk\n##ing\n", WEIGHTS_PATH: WEIGHTS}) as server:
        settings = {
            "ENDPOINT": server.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_DISABLE_TELEMETRY": True,
            "HF_HUB_DISABLE_XET": False,
            "HF_HUB_ETAG_TIMEOUT": constants.DEFAULT_ETAG_TIMEOUT,
            "HF_HUB_DOWNLOAD_TIMEOUT": constants.DEFAULT_DOWNLOAD_TIMEOUT,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        yield server


@pytest.fixture
def xet_transfer(server, monkeypatch):
    """Advertise every file as stored in Xet, and make the Xet transfer fail."""
    server.extra_headers = {"X-Xet-Hash": "b" * 64, "X-Xet-Refresh-Route": f"{server.url}/xet-token"}
    monkeypatch.setattr(file_download, "xet_get", transfer := Mock(side_effect=RuntimeError("Xet transfer")))
    return transfer


def test_import_reports_progress_and_then_needs_no_network(server, capfd):
    updates = []
    assert embedlab.import_vectors(MODEL, progress=updates.append).words == WORDS
    assert any(update.stage.startswith("Downloading") and update.fraction == 1 for update in updates)
    assert capfd.readouterr() == ("", "")
    server.requests.clear()
    assert embedlab.import_vectors(MODEL).words == WORDS
    assert server.requests == []
    server.stop_serving()
    assert embedlab.import_vectors(MODEL).words == WORDS


def test_model_cached_by_another_program_needs_no_request(server):
    for filename in ("vocab.txt", "model.safetensors"):
        hf_hub_download(MODEL, filename)
    server.requests.clear()
    assert embedlab.import_vectors(MODEL).words == WORDS
    assert server.requests == []


@pytest.mark.parametrize("commit", ["a" * 40, "c" * 40])
@pytest.mark.parametrize(
    ("path", "message"), [(WEIGHTS_PATH, "no model.safetensors"), (VOCABULARY_PATH, "no vocabulary")]
)
def test_file_cached_as_missing_is_requested_again(server, commit, path, message):
    content = server.files.pop(path)
    with pytest.raises(errors.RemoteEntryNotFoundError):
        hf_hub_download(MODEL, path.rpartition("/")[2])
    with pytest.raises(embedlab.EmbedlabError, match=message):
        embedlab.import_vectors(MODEL)
    server.files[path], server.commit = content, commit
    assert embedlab.import_vectors(MODEL).words == WORDS


def test_stale_vocabulary_is_not_combined_with_new_weights(server):
    hf_hub_download(MODEL, "vocab.txt")
    server.files[VOCABULARY_PATH], server.commit = b"run\n##s\n", "c" * 40
    assert embedlab.import_vectors(MODEL).words == ["run", "##s"]


def test_cached_file_is_returned_offline(server):
    path = hub.fetch_file(MODEL, ignore_progress, "vocab.txt")
    server.stop_serving()
    assert hub.fetch_file(MODEL, ignore_progress, "vocab.txt") == path


@pytest.mark.parametrize("setting", ["HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"])
def test_oversized_timeout_is_capped_and_restored(monkeypatch, setting):
    monkeypatch.setattr(constants, setting, 1_500_000_000)
    assert embedlab.import_vectors(MODEL).words == WORDS
    assert getattr(constants, setting) == 1_500_000_000


def test_xet_file_is_transferred_over_http_with_monotonic_progress(xet_transfer):
    updates = []
    assert hub.fetch_file(MODEL, updates.append, "model.safetensors").read_bytes() == WEIGHTS
    fractions = [update.fraction for update in updates]
    assert fractions == sorted(set(fractions))
    assert 0 < fractions[1] < fractions[-1] == 1
    xet_transfer.assert_not_called()
    with pytest.raises(RuntimeError, match="Xet transfer"):  # other callers still use Xet
        hf_hub_download(MODEL, "vocab.txt")


def test_cancelled_xet_file_leaves_no_partial_file(xet_transfer, tmp_path):
    with pytest.raises(Cancelled):
        hub.fetch_file(MODEL, cancel_after_first_bytes, "model.safetensors")
    assert list((tmp_path / "hub").glob("models--*/blobs/*")) == []
    assert embedlab.import_vectors(MODEL).words == WORDS


def test_connection_failure_is_reported_as_offline(server, caplog):
    server.stop_serving()
    with pytest.raises(embedlab.EmbedlabError, match="seems to be offline"):
        embedlab.import_vectors(MODEL)
    assert caplog.text == ""


def test_offline_mode_is_named(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(embedlab.EmbedlabError, match="HF_HUB_OFFLINE is set"):
        embedlab.import_vectors(MODEL)


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"error_status": 429}, r"rate limit .*HTTP 429"),
        ({"error_status": 503}, "HTTP 503"),
        ({"error_status": 403, "extra_headers": {"X-Error-Code": "GatedRepo"}}, "it is gated"),
        ({"fault": "truncate"}, "closed before the transfer completed"),
        ({"fault": "stall_headers"}, "within the timeout"),
        ({"extra_headers": {"X-Linked-Size": "99"}}, "download failed: Consistency check"),
        ({"commit": ""}, "download failed"),
    ],
)
def test_failure_names_its_cause(server, monkeypatch, attributes, message):
    vars(server).update(attributes)
    monkeypatch.setattr(time, "sleep", lambda _: None)  # the library's delay between retries
    if "timeout" in message:
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.1)
    with pytest.raises(embedlab.EmbedlabError, match=message):
        embedlab.import_vectors(MODEL)


def test_full_disk_is_reported(monkeypatch):
    monkeypatch.setattr(file_download, "http_get", Mock(side_effect=OSError(errno.ENOSPC, "No space left on device")))
    with pytest.raises(OSError) as failure:
        embedlab.import_vectors(MODEL)
    assert explain_error(failure.value) == DISK_FULL_MESSAGE


def test_unknown_names_are_rejected():
    with pytest.raises(embedlab.EmbedlabError, match="no public model"):
        embedlab.import_vectors("someone/else")
    with pytest.raises(embedlab.EmbedlabError, match="no file or directory"):
        embedlab.import_vectors("data/vectors.txt")


def test_dashboard_input_is_never_a_local_path(workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (directory := tmp_path / "someone" / "tiny").mkdir(parents=True)
    (directory / "vocab.txt").write_text("private\nwords\n")
    for text in (str(directory), "./someone/tiny", "~/tiny"):
        with pytest.raises(embedlab.EmbedlabError, match="not the name"):
            create_hub_request(workspace, text, ImportOptions())
    result = run_import(workspace, ignore_progress, **create_hub_request(workspace, MODEL, ImportOptions()).params)
    assert workspace.load_embedding(workspace.models.get(result["model"])).words == WORDS


@pytest.mark.parametrize(
    "url",
    [
        "https://huggingface.co/someone/tiny",
        "https://huggingface.co/someone/tiny/",
        "http://www.huggingface.co/someone/tiny/tree/main/",
        "huggingface.co/someone/tiny?library=transformers",
        "HTTPS://HF.CO/someone/tiny#usage",
        " hf.co/someone/tiny/blob/main/config.json#L3 ",
        "https://hf.co/someone/tiny/resolve/main/model.safetensors?download=true",
    ],
)
def test_url_is_accepted_in_dashboard_python_and_command_line(workspace, capsys, url):
    assert create_hub_request(workspace, url, ImportOptions()).params["model"] == MODEL
    assert embedlab.import_vectors(url).words == WORDS
    main(["import", url])
    assert f"from {MODEL}." in capsys.readouterr().out


@pytest.mark.parametrize(
    "text", ["gpt2", "https://huggingface.co/gpt2", "hf.co/gpt2/tree/main", "hf.co/gpt2/raw/main/a"]
)
def test_model_without_owner_is_parsed(text):
    assert parse_model_name(text) == "gpt2"


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("someone/tiny/tree/v2", "revision “v2”"),
        ("someone/tiny/blob/main2/config.json", "revision “main2”"),
        ("someone/tiny/tree/refs%2Fpr%2F3", "revision “refs/pr/3”"),
        ("someone/tiny/commit/0a1b2c3", "revision “0a1b2c3”"),
        ("someone/tiny/tree/main/onnx", "subdirectory “onnx”"),
        ("someone/tiny/blob/main/encoder/model.safetensors", "subdirectory “encoder”"),
        ("datasets/someone/tiny", "“datasets” section"),
        ("datasets/tiny", "“datasets” section"),
        ("spaces/someone/tiny/tree/main", "“spaces” section"),
        ("someone/tiny/discussions/3", "not the name or URL"),
        ("", "not the name or URL"),
    ],
)
def test_url_of_other_content_is_rejected_without_a_request(server, path, message):
    with pytest.raises(embedlab.EmbedlabError, match=message):
        embedlab.import_vectors(f"https://huggingface.co/{path}")
    assert server.requests == []


@pytest.mark.parametrize("url", ["https://example.org/someone/tiny", "https://hf.co.example.org/someone/tiny"])
def test_url_of_another_host_is_rejected(url):
    with pytest.raises(embedlab.EmbedlabError, match="not the name or URL"):
        parse_model_name(url)
