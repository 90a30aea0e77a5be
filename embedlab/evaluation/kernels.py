"""The compiled inner loops of the metrics, which import them at first use because loading numba is slow."""

import numpy as np

from embedlab.base.arrays import Array
from embedlab.base.compiled import compile_kernel


@compile_kernel
def compute_reciprocal_ranks(unit: Array, contexts: Array, candidates: Array) -> Array:
    """Return the reciprocal rank of each question's first candidate, by cosine with the sum of its context.

    `contexts` and `candidates` hold rows of `unit`. A negative entry of `contexts` is padding.
    """
    result, context_sum = np.empty(len(contexts)), np.empty(unit.shape[1], np.float32)
    cosines = np.empty(candidates.shape[1], np.float32)
    for question in range(len(contexts)):
        context_sum[:] = 0
        for word in contexts[question]:
            if word >= 0:
                for d in range(len(context_sum)):
                    context_sum[d] += unit[word, d]
        for k, word in enumerate(candidates[question]):
            cosine = np.float32(0)
            for d in range(len(context_sum)):
                cosine += context_sum[d] * unit[word, d]
            cosines[k] = cosine
        higher_count, tie_count = 0, 0
        for cosine in cosines:
            higher_count += cosine > cosines[0]
            tie_count += cosine == cosines[0]
        # Ties get the mean of their reciprocal ranks, so identical vectors score exactly chance.
        total = 0.0
        for rank in range(higher_count + 1, higher_count + tie_count + 1):
            total += 1 / rank
        result[question] = total / tie_count
    return result


@compile_kernel
def mark_wrong_analogies(
    is_correct: Array, cosines: Array, rows: Array, indices: Array, questions: Array, thresholds: Array
) -> None:
    """Clear `is_correct` where a candidate that is none of the question's four words reaches its threshold.

    `rows` are the candidates, and `cosines[indices[q, k]]` their cosines with word k of question q.
    """
    for q in range(len(is_correct)):
        if not is_correct[q]:
            continue
        a, b, c = cosines[indices[q, 0]], cosines[indices[q, 1]], cosines[indices[q, 2]]
        threshold, is_reached = thresholds[q], np.int32(0)
        for j in range(len(rows)):
            is_reached |= np.int32(b[j] - a[j] + c[j] >= threshold)
        for j in range(len(rows) if is_reached else 0):
            if b[j] - a[j] + c[j] >= threshold and not (questions[q] == rows[j]).any():
                is_correct[q] = False
                break
