"""Check the word2vec kernels against numpy, and against the numeric gradient of their loss."""

import heapq
import os
import platform
import subprocess
import sys
from itertools import product

import numba
import numpy as np
import pytest
from helpers import build_test_corpus
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, log_expit

from embedlab.embedding.ngrams import NgramTable
from embedlab.methods import cbow, get_method, skipgram, skipgram_hs
from embedlab.methods.word2vec.contexts import allocate_contexts, average_contexts, locate_windows, update_contexts
from embedlab.methods.word2vec.huffman import build_paths
from embedlab.methods.word2vec.minibatch import MAX_INPUTS
from embedlab.methods.word2vec.negatives import MAX_NEGATIVE_WEIGHT, plan_tiles
from embedlab.methods.word2vec.objective import CLIP_SCORE, compute_errors_and_losses
from embedlab.methods.word2vec.sampling import build_unigram_table
from embedlab.methods.word2vec.simd import load, splat, store
from embedlab.methods.word2vec.spans import build_spans
from embedlab.methods.word2vec.tile import _get_register_type, _group_rows, apply_updates, compute_scores
from embedlab.methods.word2vec.training import Trainer

KERNELS = dict.fromkeys(["skipgram", "fasttext"], skipgram.train_passages) | {"skipgram-hs": skipgram_hs.train_passages}
KERNELS |= dict.fromkeys(["cbow", "cbow-hs"], cbow.train_passages)
ROW = st.integers(0, 3)  # so few that rows collide


@numba.njit
def run_tile(inputs, input_rows, outputs, output_rows, row_size, deltas, scores):
    store(scores, 0, compute_scores(inputs, input_rows, outputs, output_rows, row_size))
    apply_updates(inputs, input_rows, outputs, output_rows, row_size, deltas, 0)


@numba.njit
def run_objective(scores, weight, errors, losses):
    for offset in range(0, len(scores), 16):
        error, loss = compute_errors_and_losses(load(scores, offset), splat(np.float32(weight)))
        store(errors, offset, error)
        store(losses, offset, loss)


@given(st.tuples(ROW, ROW), st.tuples(*[ROW] * 8), st.sampled_from([16, 112]))
def test_tile_matches_numpy_with_colliding_rows(rows, targets, row_size):
    rng = np.random.default_rng(0)
    inputs, outputs = rng.standard_normal((2, 4, row_size), np.float32)
    deltas, scores = rng.standard_normal((2, 8), np.float32) / 50, np.empty((2, 8), np.float32)
    v, expected_inputs, expected_outputs = inputs[list(rows)], inputs.copy(), outputs.copy()
    expected_scores = v @ outputs[list(targets)].T
    for group in _group_rows(targets, len(rows)):  # each group sees the inputs as the one before it left them
        v = expected_inputs[list(rows)]
        for k, target in group:
            np.add.at(expected_inputs, list(rows), np.outer(deltas[:, k], expected_outputs[target]))
            expected_outputs[target] += deltas[:, k] @ v

    input_rows, output_rows = (tuple(row * row_size for row in indices) for indices in (rows, targets))
    run_tile(inputs.ravel(), input_rows, outputs.ravel(), output_rows, row_size, deltas.ravel(), scores.ravel())

    np.testing.assert_allclose(scores[:, : len(targets)], expected_scores, atol=1e-4)
    np.testing.assert_allclose(inputs, expected_inputs, atol=1e-5)
    np.testing.assert_allclose(outputs, expected_outputs, atol=1e-5)


@pytest.mark.parametrize("label", [0, 1])
def test_polynomial_approximations_match_scipy(label):
    scores = np.linspace(-30, 30, 1600, dtype=np.float32)
    errors, losses = np.empty((2, 1600), np.float32)
    run_objective(scores, 2 * label - 1, errors, losses)
    margin = scores * (2 * label - 1)
    is_unclipped = margin > -CLIP_SCORE
    np.testing.assert_allclose(losses, -log_expit(margin), atol=2e-3)
    np.testing.assert_allclose(errors[is_unclipped], (label - expit(scores))[is_unclipped], atol=1e-3)
    assert (np.abs(errors * scores)[~is_unclipped] <= CLIP_SCORE * 1.001).all()


def create_trainer(method, text, **overrides):
    """Return a trainer with random weights, and the tables of its input, output and any n-gram rows."""
    view = build_test_corpus(text).text
    overrides |= {"sample": 0} | ({"buckets": 1000, "shortest": 3, "longest": 6} if method == "fasttext" else {})
    if method.endswith("-hs"):
        overrides.pop("negative", None)
    settings = get_method(method).resolve_settings(
        overrides, token_count=len(view.ids), vocabulary_size=len(view.words), dim=8
    )
    trainer = Trainer(KERNELS[method], view, settings, averages_context="cbow" in method)
    tables = [trainer.tables.inputs, trainer.tables.outputs]
    tables += [trainer.get_ngram_vectors()] if trainer.subwords else []
    for table in tables:
        table[:] = trainer.rng.normal(0, 0.8 / settings["dim"] ** 0.25, table.shape)
    return trainer, tables


def run_kernel(trainer, rate, seed=7):
    return trainer.train_batch(trainer.batch, np.array([0]), rate, np.uint64(seed))


def list_examples(trainer, vectors):
    """Return the (hidden vector, centre word) of every example at window 1."""
    ids, examples = trainer.view.ids, []
    for position, centre in enumerate(ids):
        context = vectors[[ids[j] for j in (position - 1, position + 1) if 0 <= j < len(ids)]]
        examples += [(h, centre) for h in ([context.mean(axis=0)] if trainer.kernel is KERNELS["cbow"] else context)]
    return examples


@pytest.mark.parametrize("negative", [1, 5, 6, 13])
@pytest.mark.parametrize("method", ["skipgram", "cbow", "fasttext"])
def test_loss_matches_negative_sampling_formula(method, negative):
    trainer, (v, u, *ngram_tables) = create_trainer(method, "a b c a d noise b", window=1, negative=negative, dim=21)
    words = trainer.view.words
    for table in ngram_tables:
        ngram_counts = np.array([[sum(max(0, len(word) + 3 - n) for n in range(3, 7))] for word in words])
        ngram_means = np.array([NgramTable(table, 3, 6, None).compute_vector(word) for word in words])
        v = (v + ngram_counts * ngram_means) / (1 + ngram_counts)
    np.testing.assert_allclose(trainer.compose_vectors(), v, atol=1e-6)
    noise_id, examples = words.index("noise"), list_examples(trainer, v)
    expected = -sum(log_expit(h @ u[c]) + negative * log_expit(-h @ u[noise_id]) for h, c in examples)
    trainer.batch.unigram_table[:] = noise_id
    outcomes = {run_kernel(trainer, 0.0, 7919 * seed) for seed in range(50)}  # one for each equally likely span
    assert tuple(np.mean(list(outcomes), axis=0)) == (pytest.approx(expected, rel=3e-3), len(examples))


def list_branches(paths, word):
    """Return the nodes on the path of `word`, and +1 or -1 for the branch taken at each."""
    nodes = paths.nodes[paths.starts[word] : paths.starts[word + 1]]
    return nodes, 2 * (int(paths.codes[word]) >> np.arange(len(nodes)) & 1) - 1


@pytest.mark.parametrize("method", ["skipgram-hs", "cbow-hs"])
def test_loss_matches_hierarchical_softmax_formula(method):
    text = " ".join(word for index, word in enumerate("abcdefghijkl") for _ in range(int(1.7**index)))
    trainer, (v, u) = create_trainer(method, text, window=1, dim=21)
    assert np.diff(trainer.paths.starts).max() > 8
    examples = [(h, *list_branches(trainer.paths, centre)) for h, centre in list_examples(trainer, v)]
    expected = -sum(log_expit(signs * (u[nodes] @ h)).sum() for h, nodes, signs in examples)
    assert run_kernel(trainer, 0.0) == (pytest.approx(expected, rel=3e-3), len(examples))


@given(st.lists(st.integers(1, 10**6), min_size=2, max_size=40))
def test_paths_are_an_optimal_code_and_their_probabilities_sum_to_one(counts):
    counts = np.sort(counts)[::-1]
    paths, heap, optimal_length = build_paths(counts), counts[::-1].tolist(), 0
    while len(heap) > 1:
        heapq.heappush(heap, weight := heapq.heappop(heap) + heapq.heappop(heap))
        optimal_length += weight
    assert np.diff(paths.starts) @ counts == optimal_length
    scores = np.random.default_rng(0).standard_normal(len(counts))
    branches = [list_branches(paths, word) for word in range(len(counts))]
    assert sum(expit(signs * scores[nodes]).prod() for nodes, signs in branches) == pytest.approx(1)


@pytest.mark.parametrize(("dim", "window", "negative"), [(3, 1, 1), (20, 5, 5), (8, 12, 14)])
@pytest.mark.parametrize("method", KERNELS)
def test_small_step_matches_numeric_gradient(method, dim, window, negative):
    text = "a b c a d e b f a c g a b h e d a"
    if method == "cbow-hs":
        text = "a b\nb c\nd a"  # one context word, whose share of the gradient is the whole
    trainer, tables = create_trainer(method, text, dim=dim, window=window, negative=negative)
    rate, epsilon, gradients = 1e-4, 0.05, [np.zeros_like(table) for table in tables]
    for table, gradient in zip(tables, gradients, strict=True):
        rows = np.unique(trainer.subwords.rows) // trainer.tables.row_size if len(table) == 1000 else range(len(table))
        for cell in product(rows, range(dim)):
            value, losses = table[cell], []
            for table[cell] in (value + epsilon, value - epsilon, value):
                losses.append(run_kernel(trainer, 0.0)[0])
            gradient[cell] = (losses[0] - losses[1]) / (2 * epsilon)
    if method == "fasttext":  # a word's row and its one n-gram's row each get the whole gradient of their mean
        gradients[0], gradients[2] = 2 * gradients[0], 2 * gradients[2]
    initial_tables = [table.copy() for table in tables]
    run_kernel(trainer, rate)
    for initial, table, expected in zip(initial_tables, tables, gradients, strict=True):
        assert np.linalg.norm((initial - table) / rate - expected) < 0.03 * np.linalg.norm(expected)
    assert not trainer.tables.weights[:, :, dim:].any()


@pytest.mark.parametrize("negative", [1, 5, 7, 100])
@pytest.mark.parametrize("window", [1, 2, 3, 5, 6, 7, 14, 15, 100])
def test_spans_weight_each_distance_as_a_random_radius_does(window, negative):
    tile_count, positive_count = plan_tiles({"window": window, "negative": negative, "rate": 0.025}, False)
    assert (window + 1) * negative <= tile_count * (8 - positive_count) * MAX_NEGATIVE_WEIGHT
    spans, totals = build_spans(window, tile_count, positive_count), np.zeros((2, 256))
    tiles = spans.weights.reshape(-1, 2, 8)
    assert not tiles[:, :, positive_count:].any()
    for position, weights in zip(spans.positions, tiles, strict=True):
        totals[:, 128 + position : 136 + position] += weights / spans.span_count
    distances = np.abs(np.arange(256) - [[128], [129]])
    expected = np.mean([(distances > 0) & (distances <= radius) for radius in range(1, window + 1)], axis=0)
    np.testing.assert_allclose(totals, expected, atol=1e-6)
    np.testing.assert_allclose(spans.context_sizes, np.cumsum(expected[0, 128 : 129 + window]), rtol=1e-6)


@numba.njit
def run_contexts(batch, contexts, words, first, stop, length, radius, changes, samples_negatives):
    windows = locate_windows(batch, contexts, words, first, stop, length, radius)
    average_contexts(batch, contexts, windows)
    for offset in range(len(changes)):
        contexts.hidden[offset] += changes[offset]
    update_contexts(batch, contexts, windows, samples_negatives)


@given(st.integers(2, 30), st.integers(0, 29), st.integers(1, MAX_INPUTS), st.integers(1, 12), st.booleans())
def test_context_means_and_updates_match_numpy(length, first, size, radius, samples_negatives):
    trainer, (inputs, _) = create_trainer("cbow", "a b c d e f", window=12, dim=32)
    rng, first = np.random.default_rng(length), first % length
    words, stop = rng.integers(6, size=200, dtype=np.int32), min(first + size, length)
    changes, initial, expected = rng.standard_normal((MAX_INPUTS, 32), np.float32), inputs.copy(), inputs.copy()
    contexts = allocate_contexts(trainer.batch)
    run_contexts(trainer.batch, contexts, words, first, stop, length, radius, changes.ravel(), samples_negatives)
    for centre, mean, change in zip(range(first, stop), contexts.means.reshape(-1, 32), changes, strict=False):
        context = [words[index] for index in range(length) if 0 < abs(index - centre) <= radius]
        np.testing.assert_allclose(mean, initial[context].mean(axis=0), atol=1e-5)
        np.add.at(expected, context, change / len(context) if samples_negatives else change)
    np.testing.assert_allclose(inputs, expected, atol=1e-4)


@pytest.mark.parametrize("method", KERNELS)
@pytest.mark.parametrize(("window", "length"), [(2, 2), (5, 3), (6, 21), (15, 12), (100, 251)])
def test_mean_loss_matches_formula_at_every_window(method, window, length):
    """Zero output vectors give each target the loss ln 2, and the weights must add up to the number of targets."""
    trainer, (_, outputs, *_) = create_trainer(method, " ".join((["a", "b"] * length)[:length]), window=window)
    outputs[:] = 0
    results = [run_kernel(trainer, 0.0, 7919 * seed) for seed in range(300)]
    loss, example_count = np.mean(results, axis=0)
    pair_count = sum(2 * max(0, length - d) * (window + 1 - d) / window for d in range(1, window + 1))
    assert example_count == pytest.approx(length if "cbow" in method else pair_count, rel=0.03)
    assert loss / example_count == pytest.approx(trainer.target_count * np.log(2), rel=0.01)


def test_unigram_table_follows_three_quarter_power():
    counts = np.array([10_000, 300, 16, 1])
    table = build_unigram_table(counts, np.random.default_rng(0))
    np.testing.assert_allclose(np.bincount(table) / len(table), counts**0.75 / (counts**0.75).sum(), atol=5e-4)


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="NUMBA_CPU_NAME is set to an x86 processor")
def test_kernels_are_correct_with_other_registers(tmp_path):
    """Compile the tiles for the register width that this CPU does not use, and have LLVM split them for SSE."""
    script = f"""
import sys, pytest
from embedlab.methods.word2vec import tile
tile._get_register_type = lambda: tile.ir.VectorType(tile.FLOAT, {24 - _get_register_type().count})
sys.exit(pytest.main(["-q", "-p", "no:cacheprovider", {__file__!r}, "-k", "not other_registers"]))
"""
    variables = {"NUMBA_CPU_NAME": "x86-64-v2", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    process = subprocess.run([sys.executable, "-c", script], env=os.environ | variables, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout
