"""The settings of the methods on the word2vec kernel, and how their defaults scale with the corpus."""

from collections.abc import Mapping, Sequence
from typing import Any

from embedlab.base.settings import Setting, Settings
from embedlab.methods.contract import CENTRE, DIM, SEED, WINDOW, declare_epochs, declare_learning_rate, declare_threads
from embedlab.methods.cost import CorpusSize, Cost, estimate_speedup

TOKENS_PER_SECOND = 7.5e6  # on one thread, at the reference settings
_PATH_WORK, _NGRAM_WORK = 2.5, 1.3  # of a path in the Huffman tree, and of composing a word from its n-grams


def estimate_token_work(settings: Mapping[str, Any], averages_context: bool = False) -> float:
    """Return the work per token, relative to skip-gram's at dimension 96, window 5 and 5 negatives.

    The constant term is for fetching the token's own rows. `averages_context` is true for CBOW.
    """
    target_work = (settings["negative"] + 3) / 8 if "negative" in settings else _PATH_WORK
    work = 0.3 + 0.3 * target_work if averages_context else 0.45 + 0.55 * target_work * (settings["window"] + 1) / 6
    return (settings["dim"] + 32) / 128 * (work + _NGRAM_WORK * ("buckets" in settings))


def _compute_default_sample(facts: Mapping[str, Any]) -> float:
    """Return the subsampling threshold. 0.0001 suits large corpora, but would discard most of a small one."""
    return float(f"{min(0.01, max(1e-4, 20 / facts['tokens'])):.1g}")


EPOCHS, SHORT_EPOCHS = declare_epochs(16, 5), declare_epochs(6, 3)  # the second for fastText and hierarchical softmax
NEGATIVE = Setting("negative", "Negatives", int, 5, 1, 100, "The number of random words sampled per positive pair.")
_SAMPLE_HELP = "Randomly drop tokens of words whose relative frequency exceeds this threshold. 0 keeps all."
SAMPLE = Setting("sample", "Subsampling", float, _compute_default_sample, 0, 1, _SAMPLE_HELP)


def estimate_work(token_count: int, settings: Mapping[str, Any], averages_context: bool = False) -> float:
    """Return the work of a run, in tokens at the reference settings. Subsampling drops about half of the tokens."""
    token_work = estimate_token_work(settings, averages_context)
    return token_count * settings["epochs"] * token_work * (1 if settings["sample"] else 2)


def declare_settings(
    rate: float, epochs: Setting = EPOCHS, own_settings: Sequence[Setting] = (NEGATIVE,)
) -> list[Setting]:
    """Return the settings that every method on the word2vec kernel has, with `own_settings` among them."""
    threads = declare_threads(lambda facts: estimate_work(facts["tokens"], facts) / TOKENS_PER_SECOND, max_seconds=8)
    return [DIM, epochs, WINDOW, *own_settings, SAMPLE, declare_learning_rate(rate), SEED, threads, CENTRE]


def estimate_cost(size: CorpusSize, settings: Settings, averages_context: bool) -> Cost:
    seconds = (
        estimate_work(size.token_count, settings, averages_context) / TOKENS_PER_SECOND / estimate_speedup(settings)
    )
    ngram_bytes = 8 * settings["buckets"] * settings["dim"] + 800 * size.vocabulary_size if "buckets" in settings else 0
    return Cost(seconds, 5 * size.count_table_bytes(settings["dim"]) + ngram_bytes)
