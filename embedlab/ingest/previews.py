"""Show how uploaded files would be read, before they are. It runs in a worker, since a parser may crash or be slow."""

import io
from collections.abc import Sequence
from dataclasses import asdict
from typing import IO

from embedlab.base.progress import ProgressReporter
from embedlab.corpus.reading.formats import explain_exclusion
from embedlab.ingest.uploads import UploadId, open_upload, save_upload
from embedlab.jobs.job import JobQueue, JobRequest, JobResult
from embedlab.kinds import get_kind
from embedlab.kinds.contract import Options
from embedlab.workspace.workspace import Workspace

MAX_FILES = 3
MAX_WHOLE_BYTES, HEAD_BYTES = 20 * 2**20, 4 * 2**20  # of a larger file, only the head is previewed


def create_preview_request(
    workspace: Workspace, kind: str, files: Sequence[tuple[str, IO[bytes]]], options: Options
) -> JobRequest:
    """Save the first of `files`, with as many different suffixes as possible, and return their preview's request."""
    first_by_suffix = {name.rpartition(".")[2]: index for index, (name, _) in reversed(list(enumerate(files)))}
    indices = dict.fromkeys([*sorted(first_by_suffix.values()), *range(len(files))])
    selected = sorted((files[index] for index in indices), key=lambda file: bool(explain_exclusion(file[0])))[
        :MAX_FILES
    ]
    heads = [(name, _take_head(stream)) for name, stream in selected]
    truncated = [name for (name, head), (_, stream) in zip(heads, selected, strict=True) if head is not stream]
    params = {"upload": save_upload(workspace, heads), "kind": kind, "reading": dict(options), "truncated": truncated}
    return JobRequest("preview", params, "Previewing the files", JobQueue.QUICK, priority=1)


def run_preview(
    workspace: Workspace,
    progress: ProgressReporter,
    upload: UploadId,
    kind: str,
    reading: Options,
    truncated: list[str],
) -> JobResult:
    """Return the report and the first tokens of each file of `upload`, read with the options `reading`."""
    with open_upload(workspace, upload) as files:
        previews = get_kind(kind).preview_files(files, reading, MAX_FILES)
    return {
        "files": [
            {"report": asdict(report), "examples": examples}
            for report, examples in previews
            if not (report.left_out and report.name in truncated)  # the cut may be what it failed on
        ]
    }


def _take_head(stream: IO[bytes]) -> IO[bytes]:
    if stream.seek(0, io.SEEK_END) <= MAX_WHOLE_BYTES:
        return stream
    stream.seek(0)
    return io.BytesIO(stream.read(HEAD_BYTES) + stream.readline(HEAD_BYTES))
