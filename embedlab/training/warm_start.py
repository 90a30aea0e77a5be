"""Initialise training from a stored word2vec model: the same method on new text, or NNLM from its input vectors."""

from dataclasses import replace

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.base.settings import Settings
from embedlab.corpus.view import CorpusView
from embedlab.embedding.embedding import Embedding
from embedlab.methods import METHODS, get_method, get_method_title
from embedlab.methods.contract import TrainingResult, WarmStart, undo_centring
from embedlab.workspace.records import CorpusRecord, ModelRecord
from embedlab.workspace.workspace import Workspace

_SPELLING_OPTIONS = ("lowercase", "simplify")  # if these differ, the same word has two spellings


def can_continue(model: ModelRecord) -> bool:
    """Return True if training can start from `model`, which may also be imported or reduced."""
    return model.method in METHODS and get_method(model.method).can_continue


def explain_invalid_start(model: ModelRecord, corpus: CorpusRecord, method: str) -> str | None:
    """Return why `method` cannot start from `model` on `corpus`, or None if it can."""
    if get_method(method).fit_from is None:
        return f"{get_method_title(method)} cannot start from another model. Skip-gram, CBOW and NNLM can."
    if not can_continue(model):
        return f"Only a skip-gram or CBOW model that was trained here can be started from, and {model.name} is not one."
    if get_method(method).can_continue and model.method != method:
        return f"{model.name} is a {get_method_title(model.method)} model, so continue it with that method."
    if differing := [name for name in _SPELLING_OPTIONS if model.preparation[name] != corpus.preparation[name]]:
        return f"{model.name} and {corpus.name} differ in the option {differing[0]}, so their words would not match."
    return None


def inherit_settings(model: ModelRecord, corpus: CorpusRecord, method: str, dim: int | None) -> Settings:
    """Return the defaults for starting from `model`. Raise EmbedlabError if that is impossible, or `dim` differs."""
    if reason := explain_invalid_start(model, corpus, method):
        raise EmbedlabError(reason)
    if dim not in (None, model.dim):
        raise EmbedlabError(f"dim must be {model.dim}, which is that of {model.name}, and not {dim}.")
    if not get_method(method).can_continue:
        return {"dim": model.dim}
    # A low learning rate fits the new words without moving the old ones away from those that the new text lacks.
    return {name: model.settings[name] for name in ("dim", "window", "negative", "centre")} | {"rate": 0.025}


def select_vocabulary(text: CorpusView, min_count: int, previous: Embedding) -> CorpusView:
    """Return `text` without the words below `min_count`, except those that `previous` has."""
    return text.select_words(
        (text.counts >= min_count) | np.array([word in previous.row_by_word for word in text.words])
    )


def load_initial_weights(workspace: Workspace, model: ModelRecord, view: CorpusView) -> WarmStart:
    """Return the weights of `model` for the words of `view`. Raise EmbedlabError if they share no word."""
    previous, (inputs, outputs) = workspace.load_embedding(model), _load_weights(workspace, model)
    rows = np.array([previous.row_by_word.get(word, -1) for word in view.words])
    if not (rows >= 0).any():
        raise EmbedlabError(f"{model.name} has none of this corpus's words, so training cannot start from it.")
    return WarmStart(rows >= 0, inputs[rows], outputs[rows])


def merge_vocabularies(
    workspace: Workspace, model: ModelRecord, view: CorpusView, trained: TrainingResult
) -> tuple[list[str], Array, TrainingResult]:
    """Return the words, counts and weights of `trained`, extended by the words of `model` that `view` lacks.

    Those keep their vectors. The counts are the sums over both corpora, and determine the order.
    """
    previous, (inputs, outputs) = workspace.load_embedding(model), _load_weights(workspace, model)
    words = list(dict.fromkeys([*previous.words, *view.words]))
    indices, new_word_count = {word: index for index, word in enumerate(words)}, len(words) - len(previous.words)
    rows, padding = np.array([indices[word] for word in view.words]), [(0, new_word_count), (0, 0)]
    inputs, outputs = np.pad(inputs, padding), np.pad(outputs, padding)
    inputs[rows], outputs[rows] = undo_centring(trained.vectors, trained.arrays.get("mean")), trained.arrays["outputs"]
    counts = np.pad(np.asarray(previous.counts), padding[0])
    counts[rows] += view.counts
    order = np.argsort(-counts, kind="stable")
    arrays, measures = {"outputs": outputs[order]}, {"new_words": new_word_count}
    merged = replace(trained, vectors=inputs[order], arrays=arrays, measures=measures)
    return (
        [words[index] for index in order],
        counts[order],
        merged.subtract_mean() if "mean" in trained.arrays else merged,
    )


def _load_weights(workspace: Workspace, model: ModelRecord) -> tuple[Array, Array]:
    """Return the input vectors as they were before centring, and the output vectors."""
    mean, outputs = (workspace.load_model_array(model, name) for name in ("mean", "outputs"))
    assert outputs is not None
    return undo_centring(workspace.load_embedding(model).vectors, mean), outputs
