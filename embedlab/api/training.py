"""Train a model."""

from collections.abc import Mapping
from typing import Any

from embedlab.api.callbacks import ProgressCallback, adapt_progress
from embedlab.api.corpora import normalise_where, resolve_corpus
from embedlab.api.model import Model, run_model_job
from embedlab.api.parameters import validate_arguments
from embedlab.api.workspaces import AnyWorkspace, resolve_model_record, resolve_workspace
from embedlab.methods import DEFAULT_METHOD
from embedlab.training.train import create_train_request
from embedlab.training.warm_start import can_continue
from embedlab.workspace.records import CorpusRecord


@validate_arguments
def train(
    corpus: str | CorpusRecord,
    method: str | None = None,
    *,
    start: str | Model | None = None,
    name: str | None = None,
    where: Mapping[str, Any] | None = None,
    workspace: AnyWorkspace = None,
    progress: ProgressCallback = None,
    **settings: Any,
) -> Model:
    """Train a model and store it.

    Args:
        corpus: A stored corpus, its name, or the name of a sample.
        method: The method's name. The default is that of `start`, or else "skipgram".
        start: A skip-gram or CBOW model to initialise from, which is not changed. `method` is then the same or "nnlm".
        name: The model's name. The default is CORPUS-METHOD-DIM.
        where: Selects documents by their metadata, such as {"file": "emma.txt"} or {"year": "1850..1899"}.
        workspace: By default that of `start`, else EMBEDLAB_HOME.
        progress: Called with the stage and the fraction done.
        **settings: The method's settings, such as `dim`, `window` or `seed`. The defaults are scaled to the corpus.

    Returns:
        The stored model.

    Raises:
        EmbedlabError: An argument is invalid, the model would not fit in memory, or training diverges.
    """
    workspace, progress = resolve_workspace(workspace, start), adapt_progress(progress)
    start_model = None if start is None else resolve_model_record(workspace, start)
    method = method or (start_model.method if start_model and can_continue(start_model) else DEFAULT_METHOD)
    record = resolve_corpus(workspace, corpus, progress)
    request = create_train_request(workspace, record, method, settings, name, normalise_where(where), start_model)
    return run_model_job(workspace, request, progress)
