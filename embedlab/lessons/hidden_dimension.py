"""A synthetic corpus whose true dimension is hidden, and the sweep that estimates it. `puzzle` numbers start at 1."""

import tempfile
from pathlib import Path

import numpy as np

from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.corpus.build import build_corpus
from embedlab.corpus.documents import create_text_source
from embedlab.corpus.preparation import Preparation
from embedlab.dimension.curve import ScoredModel
from embedlab.dimension.grid import GRID_DIMS
from embedlab.evaluation.held_out import hold_out_text
from embedlab.evaluation.planted import generate_planted_text
from embedlab.methods import get_method

TRUE_DIMS = [4, 6, 8, 12, 16, 24, 32]
SWEEP_DIMS = [dim for dim in GRID_DIMS if dim <= 128]
VOCABULARY_SIZE = 2000
METHOD_NAME = "ppmi-svd"  # its vectors are nested, so one factorisation gives every dimension
METRIC_KEY = "held-out"


def get_true_dim(puzzle: int) -> int:
    """Return the dimension that generates the text of `puzzle`. Each block of seven puzzles permutes TRUE_DIMS."""
    block, index = divmod(puzzle - 1, len(TRUE_DIMS))
    return int(np.random.default_rng(block).permutation(TRUE_DIMS)[index])


def generate_puzzle_text(puzzle: int, sentence_count: int = 40_000) -> str:
    return generate_planted_text(get_true_dim(puzzle), VOCABULARY_SIZE, sentence_count, seed=puzzle)


def sweep_puzzle(puzzle: int, progress: ProgressReporter) -> list[ScoredModel]:
    """Return the held-out score on the text of `puzzle` at each of SWEEP_DIMS."""
    progress(ProgressUpdate("Generating the text", 0))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        corpus = build_corpus(
            create_text_source([generate_puzzle_text(puzzle)]), Preparation(), Path(directory), progress
        )
        held_out = hold_out_text(corpus.text, 5)
    method, view = get_method(METHOD_NAME), held_out.training
    settings = method.resolve_settings(
        {}, token_count=len(view.ids), vocabulary_size=len(view.words), dim=SWEEP_DIMS[-1]
    )
    vectors = method.train(view, settings, progress).vectors
    return [ScoredModel(dim, 0, 0, {METRIC_KEY: held_out.score(vectors[:, :dim])}) for dim in SWEEP_DIMS]
