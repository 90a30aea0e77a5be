"""The random sampling in word2vec: subsampling of frequent words, dynamic windows and the table of negatives."""

from typing import NamedTuple

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.compiled import compile_inline, compile_kernel
from embedlab.methods.word2vec.simd import LANES, load_scalar, prefetch
from embedlab.methods.word2vec.tables import LocalCopies

_RANDOM_RANGE = 2**31
TABLE_PADDING = 8  # a tile's words, so that a sample never wraps around
_TOKEN_PADDING = 128  # more than the widest window and two minibatches


class Batch(NamedTuple):
    """The inputs of a training kernel."""

    tokens: Array  # the word ids that subsampling kept
    starts: Array  # of the passages in `tokens`
    unigram_table: Array  # shuffled word ids, in proportion to count^¾; a power of two of them, and padding
    inputs: Array  # the flattened input vectors
    outputs: Array  # the flattened output vectors
    copies: LocalCopies
    row_size: int  # dim, rounded up to a multiple of LANES
    column_count: int  # dim, rounded up to a multiple of the CPU's own vector size
    window: int
    negative_count: int
    tile_count: int  # tiles for each pair of inputs, in negative sampling
    positive_count: int  # output rows of such a tile that are not negatives
    minibatch_size: int  # inputs that are scored before any of them is updated; an even number


@compile_inline
def locate_row(batch: Batch, word: int) -> int:
    """Return the offset of `word` in the flattened tables, for this thread. A lookup table would miss the cache."""
    return word * batch.row_size + (batch.copies.local_offset if word < batch.copies.word_count else 0)


def compute_keep_probabilities(counts: Array, sample: float) -> Array:
    """Return each word's probability of surviving subsampling at threshold `sample`. 0 keeps every token."""
    if sample == 0:
        return np.ones(len(counts))
    ratio = counts / counts.sum() / sample
    return np.minimum(1, (np.sqrt(ratio) + 1) / ratio)


def compute_keep_thresholds(counts: Array, sample: float) -> Array:
    return (compute_keep_probabilities(counts, sample) * _RANDOM_RANGE).astype(np.uint32)


def compute_noise_distribution(counts: Array, power: float = 0.75) -> Array:
    """Return the unigram distribution of `counts`, raised to `power`, from which negatives are sampled."""
    return counts**power / (counts**power).sum()


def build_unigram_table(counts: Array, rng: np.random.Generator) -> Array:
    """Return a shuffled table of word ids that follows the noise distribution of `counts`."""
    size = max(2**16, 1 << (32 * len(counts)).bit_length())
    cumulative = np.cumsum(compute_noise_distribution(counts))
    slot_counts = np.diff(np.round(cumulative / cumulative[-1] * size).astype(np.int64), prepend=0)
    shuffled = rng.permutation(np.repeat(np.arange(len(counts), dtype=np.int32), slot_counts))
    return np.concatenate([shuffled, shuffled[:TABLE_PADDING]])


@compile_inline
def sample_integer(state: np.uint64) -> tuple[np.uint64, int]:
    """Return the next state of Knuth's linear congruential generator, and a random integer below 2³¹."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, np.int64(state >> np.uint64(33))  # type: ignore[return-value]


@compile_kernel
def subsample(
    ids: Array, starts: Array, passages: Array, keep_thresholds: Array, state: np.uint64
) -> tuple[Array, Array]:
    """Return the kept tokens of `passages`, and the offsets of those passages that keep at least two.

    A token is kept if a random integer is below its word's threshold. Tiles and prefetching read beyond a passage, so
    the tokens are padded on both sides.
    """
    kept = np.zeros((starts[passages + 1] - starts[passages]).sum() + 2 * _TOKEN_PADDING, np.int32)
    offsets, count = np.full(len(passages) + 1, _TOKEN_PADDING), 0
    for index, passage in enumerate(passages):
        prefetch(ids, starts[passages[min(index + 2, len(passages) - 1)]], 4 * LANES)
        end = offsets[count]
        for position in range(starts[passage], starts[passage + 1]):
            kept[np.uint64(end)] = word = load_scalar(ids, position)
            state, value = sample_integer(state)
            end += value < load_scalar(keep_thresholds, word)
        offsets[count + 1] = end
        count += end - offsets[count] > 1
    return kept, offsets[: count + 1]


@compile_inline
def sample_radius(batch: Batch, state: np.uint64) -> tuple[np.uint64, int]:
    """Return the next state and a window's radius. It is random, so near words are sampled more often than far ones."""
    state, value = sample_integer(state)
    return state, 1 + (value * batch.window >> 31)
