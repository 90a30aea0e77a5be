"""Train a model on a stored corpus."""

import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.base.settings import Settings
from embedlab.corpus.preparation import Preparation
from embedlab.corpus.subsets import SubsetFilter
from embedlab.corpus.view import CorpusView
from embedlab.dimension.rule import suggest_dim
from embedlab.embedding.embedding import Embedding
from embedlab.ingest.subsets import plan_subset, store_subset
from embedlab.jobs.job import JobRequest, JobResult
from embedlab.kinds import get_kind
from embedlab.methods import METHODS, get_method
from embedlab.methods.contract import TrainingResult, WarmStart
from embedlab.training import warm_start
from embedlab.training.budget import check_memory
from embedlab.training.shared_models import link_shared_model
from embedlab.workspace.cache import get_cache_entry
from embedlab.workspace.files import generate_id
from embedlab.workspace.item_store import ItemStore
from embedlab.workspace.records import CorpusRecord, ModelRecord
from embedlab.workspace.workspace import Workspace


def resolve_training_settings(
    corpus: CorpusRecord, method: str, overrides: Mapping[str, Any], start: ModelRecord | None = None
) -> Settings:
    """Return every setting of `method`: the validated `overrides`, and defaults for `corpus` and `start`."""
    overrides = {name: value for name, value in overrides.items() if value is not None}
    inherited = warm_start.inherit_settings(start, corpus, method, overrides.get("dim")) if start else {}
    values = get_kind(corpus.kind).get_method_defaults(corpus, method) | inherited | overrides
    size, dim = corpus.vocabulary, suggest_dim(corpus.vocabulary)
    return get_method(method).resolve_settings(
        values, token_count=corpus.tokens, vocabulary_size=size, dim=dim, language=corpus.language
    )


def can_train_again(workspace: Workspace, model: ModelRecord) -> bool:
    """Return True if the corpus and settings of `model` are enough to reproduce it."""
    return model.method in METHODS and not model.started_from and workspace.find_training_corpus(model) is not None


def create_train_request(
    workspace: Workspace,
    corpus: CorpusRecord,
    method: str,
    overrides: Mapping[str, Any],
    name: str | None = None,
    where: SubsetFilter | None = None,
    start: ModelRecord | None = None,
) -> JobRequest:
    """Return the job that trains `method` on the subset `where` of `corpus`, optionally from the model `start`.

    Raise EmbedlabError if `overrides` or `name` is invalid, or the model would exceed the memory or the quota.
    """
    subset = plan_subset(workspace, corpus, where or {})
    settings = resolve_training_settings(subset, method, overrides, start)
    check_memory(subset, method, settings)
    workspace.check_disk_quota(4 * settings["dim"] * (2 * subset.vocabulary + settings.get("buckets", 0)))
    if name is not None:
        name = workspace.check_name(name)
    elif start and get_method(method).can_continue:
        name = f"{start.name[:50]}+{subset.name[:40]}"
    else:
        name = f"{subset.name[:70]}-{method}-{settings['dim']}"
    params = {"corpus": corpus.id, "min_count": subset.min_count, "method": method, "settings": settings, "name": name}
    return JobRequest("train", {**params, "where": where or {}, "start": start and start.id}, f"Training {name}")


def time_training(
    method: str, view: CorpusView, settings: Settings, progress: ProgressReporter, start: WarmStart | None = None
) -> tuple[TrainingResult, float]:
    """Train `method` on `view`, and return the result and the seconds that it took, excluding compilation."""
    progress(ProgressUpdate("Getting ready", 0))
    get_method(method).warm_up()
    start_time = time.perf_counter()
    return get_method(method).train(view, settings, progress, start), time.perf_counter() - start_time


def load_training_view(workspace: Workspace, corpus: CorpusRecord, min_count: int, settings: Settings) -> CorpusView:
    """Return the text of `corpus` without the words below `min_count`, with its count cache for `settings`."""
    view = workspace.load_corpus(corpus).text.drop_rare_words(min_count)
    return attach_count_cache(workspace, corpus, view, settings, {"min_count": min_count})


def attach_count_cache(
    workspace: Workspace, corpus: CorpusRecord, view: CorpusView, settings: Settings, selection: Mapping[str, Any]
) -> CorpusView:
    """Return `view` with a directory for its co-occurrence counts. `selection` identifies it among `corpus`'s views."""
    entry = get_cache_entry(workspace, corpus, "counts", [selection, settings.get("window")])
    return replace(view, cache_directory=entry.claim_directory())


def run_train(
    workspace: Workspace,
    progress: ProgressReporter,
    corpus: str,
    where: SubsetFilter,
    min_count: int,
    method: str,
    settings: Settings,
    name: str,
    start: str | None,
) -> JobResult:
    source = store_subset(workspace, workspace.corpora.get(corpus), where, progress)
    create_model = partial(_create_model, workspace, progress, source, min_count, method, settings, name)
    if start or workspace.corpora.is_own(source):
        start_model = workspace.models.get(start) if start else None
        return {"model": create_model(start_model, workspace.models, generate_id()).id}
    inputs = [source.id, min_count, method, settings]
    create_shared_model = partial(create_model, None, workspace.common)
    return {"model": link_shared_model(workspace, inputs, name, progress, create_shared_model).id}


def _create_model(
    workspace: Workspace,
    progress: ProgressReporter,
    source: CorpusRecord,
    min_count: int,
    method: str,
    settings: Settings,
    name: str,
    start_model: ModelRecord | None,
    store: ItemStore[ModelRecord],
    model_id: str,
) -> ModelRecord:
    continued = start_model if get_method(method).can_continue else None
    if continued:
        text = workspace.load_corpus(source).text
        view = warm_start.select_vocabulary(text, min_count, workspace.load_embedding(continued))
    else:
        view = load_training_view(workspace, source, min_count, settings)
    weights = warm_start.load_initial_weights(workspace, start_model, view) if start_model else None
    trained, seconds = time_training(method, view, settings, progress, weights)
    words, counts = view.words, view.counts
    if continued:
        words, counts, trained = warm_start.merge_vocabularies(workspace, continued, view, trained)
    record = ModelRecord(
        id=model_id,
        name=name,
        dim=settings["dim"],
        words=len(words),
        method=method,
        settings=settings,
        preparation=source.preparation,
        corpus_id=source.id,
        min_count=min_count,
        seconds=seconds,
        words_a_second=len(view.ids) * settings.get("epochs", 1) / seconds,
        reproducible=trained.reproducible,
        loss=list(trained.loss),
        started_from=start_model.name if start_model else None,
        measures=dict(trained.measures),
        notes=_format_notes(trained, start_model, source),
    )
    embedding = Embedding(words, trained.vectors, counts, Preparation(**source.preparation))
    progress(ProgressUpdate("Saving", 0, loss=trained.loss))
    return workspace.save_model(record, embedding, trained.arrays, store)


def _format_notes(trained: TrainingResult, start_model: ModelRecord | None, corpus: CorpusRecord) -> list[str]:
    measures, notes = trained.measures, []
    if "perplexity" in measures:
        notes.append(
            f"Its perplexity on held-out text is {measures['perplexity']:,.0f}, where a unigram model (word frequency "
            f"alone) gives {measures['unigram_perplexity']:,.0f}. Lower is better."
        )
    if start_model and "perplexity_from_nothing" in measures:
        gain = 1 - measures["perplexity"] / measures["perplexity_from_nothing"]
        caveat = " That model saw the held-out text, which favours it." if start_model.corpus_id == corpus.id else ""
        notes.append(
            f"From random vectors it reached {measures['perplexity_from_nothing']:,.0f}, so starting from "
            f"{start_model.name} {'gained' if gain >= 0 else 'lost'} {abs(gain):.1%}.{caveat}"
        )
    if start_model and "new_words" in measures:
        notes.append(f"It continues {start_model.name}, which is unchanged. New words: {measures['new_words']:,}.")
    return notes
