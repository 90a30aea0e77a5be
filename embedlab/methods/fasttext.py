"""fastText (Bojanowski et al. 2017).

It is skip-gram, in which a word's vector is the mean of its own row and the rows of its character n-grams:

    v("where") = mean(z["where"], z["<wh"], z["whe"], z["her"], z["ere"], z["re>"], ...)

The n-grams are hashed into a table of buckets. An out-of-vocabulary word still has n-grams, and therefore a vector.
"""

from collections.abc import Mapping
from typing import Any

from embedlab.base.settings import Setting
from embedlab.methods.skipgram import train_passages
from embedlab.methods.word2vec.settings import NEGATIVE, SHORT_EPOCHS, declare_settings
from embedlab.methods.word2vec.training import create_word2vec_method

_NGRAM_HELP = "A bound on the length of the character n-grams (substrings) that a word is split into."


def _is_cjk(facts: Mapping[str, Any]) -> bool:
    return facts["language"] in ("zh", "ja", "ko")


EXTRA_SETTINGS = [
    NEGATIVE,
    Setting("shortest", "Shortest n-gram", int, lambda facts: 1 if _is_cjk(facts) else 4, 1, 20, _NGRAM_HELP),
    Setting("longest", "Longest n-gram", int, lambda facts: 2 if _is_cjk(facts) else 6, 1, 20, _NGRAM_HELP),
    Setting(
        "buckets",
        "N-gram buckets",
        int,
        lambda facts: min(2_000_000, max(5000, 10 * facts["words"])),
        1,
        20_000_000,
        "Character n-grams are hashed into this many vectors. More buckets mean fewer collisions, but more memory.",
    ),
]


METHOD = create_word2vec_method(
    "fastText",
    "Skip-gram with character n-grams. Use it for rich morphology, for typos, and for out-of-vocabulary words.",
    train_passages,
    declare_settings(0.05, SHORT_EPOCHS, EXTRA_SETTINGS),
)
