"""The number of multiplications per training example in each architecture (Mikolov et al. 2013)."""

import math


def compute_costs(
    context_size: int, dim: int, hidden_size: int, vocabulary_size: int, hierarchical: bool
) -> dict[str, dict[str, float]]:
    """Return each architecture's cost terms, named as in the paper, with the full or the `hierarchical` softmax.

    Skip-gram predicts `context_size` words, and the other architectures read that many.
    """
    outputs, v = (math.log2(vocabulary_size), "log₂V") if hierarchical else (vocabulary_size, "V")
    projection = context_size * dim
    return {
        "NNLM": {"N·D": projection, "N·D·H": projection * hidden_size, f"H·{v}": hidden_size * outputs},
        "RNNLM": {"H·H": hidden_size * hidden_size, f"H·{v}": hidden_size * outputs},
        "CBOW": {"N·D": projection, f"D·{v}": dim * outputs},
        "Skip-gram": {"N·D": projection, f"N·D·{v}": projection * outputs},
    }
