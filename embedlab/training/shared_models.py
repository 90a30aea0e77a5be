"""Train and store a model of a shared corpus once, however many visitors request it."""

import time
from collections.abc import Callable
from dataclasses import replace

from embedlab.base.errors import CorruptFileError, NotFoundError
from embedlab.base.progress import ProgressReporter
from embedlab.jobs.locks import lock_computation
from embedlab.workspace.files import compute_digest, generate_id
from embedlab.workspace.records import ModelRecord
from embedlab.workspace.workspace import Workspace


def link_shared_model(
    workspace: Workspace, inputs: object, name: str, progress: ProgressReporter, create_model: Callable[[str], object]
) -> ModelRecord:
    """Return a new record called `name` that shares the files of the common model for `inputs`.

    If that model is missing, `create_model` is called with the id under which it must save it in `workspace.common`.
    """
    key = compute_digest(inputs)
    with lock_computation(workspace, key, progress):
        try:
            workspace.common.get(key)
        except NotFoundError, CorruptFileError:
            create_model(key)
        # A recent creation time keeps clean-up from removing it before the new record refers to it.
        shared = workspace.common.save_record(workspace.common.get(key), created=time.time())
    record = replace(shared, id=generate_id(), name=name, common=key)
    with workspace.models.create_item(record.id):
        return workspace.publish_item(workspace.models, record)
