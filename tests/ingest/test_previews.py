import io

from embedlab.base.progress import ignore_progress
from embedlab.ingest import previews


def preview_files(workspace, files, **options):
    streams = [(name, io.BytesIO(content)) for name, content in files.items()]
    request = previews.create_preview_request(workspace, "text", streams, options)
    result = previews.run_preview(workspace, ignore_progress, **request.params)
    assert not list(workspace.root.glob("uploads/*"))
    return {file["report"]["name"]: file["examples"] for file in result["files"]}


def test_preview_takes_one_file_of_each_suffix_first(workspace):
    files = {"a.png": b"image", **{f"{n}.txt": b"plain text" for n in range(5)}, "z.csv": b"id,text\n9,a table"}
    expected = {"0.txt": ["plain", "text"], "1.txt": ["plain", "text"], "z.csv": ["a", "table"]}
    assert preview_files(workspace, files) == expected


def test_large_file_is_previewed_from_its_head_and_never_called_damaged(workspace, monkeypatch):
    monkeypatch.setattr(previews, "MAX_WHOLE_BYTES", 1000)
    monkeypatch.setattr(previews, "HEAD_BYTES", 100)
    files = {"a.txt": b"one two\n" * 1000, "b.json": b"[\n" + b'"one two",\n' * 1000 + b'"end"]'}
    assert preview_files(workspace, files) == {"a.txt": ["one", "two"] * 7}
