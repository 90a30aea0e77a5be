"""Synthetic topical text, in which two words can be swapped to plant a known semantic change."""

import numpy as np

TOPICS = ["fruit", "tool", "beast", "town", "cloth", "ship", "song", "stone"]


def generate_topical_lines(line_count=3000, seed=0, format_word=lambda topic, rank: f"{topic}{rank}"):
    """Return lines of 12 tokens, 80% of them from the line's topic. Ranks within a topic follow Zipf's law."""
    rng, weights, shape = np.random.default_rng(seed), 1 / np.arange(2, 27), (line_count, 12)
    topics = np.where(rng.random(shape) < 0.8, rng.integers(8, size=(line_count, 1)), rng.integers(8, size=shape))
    ranks = rng.choice(25, shape, p=weights / weights.sum())
    return [
        [format_word(TOPICS[topic], rank) for topic, rank in zip(*line, strict=True)]
        for line in zip(topics, ranks, strict=True)
    ]


def join_lines(lines, swap=()):
    """Return `lines` as text, with the two words of `swap` exchanged."""
    replacements = dict(zip(swap, reversed(swap), strict=True))
    return "\n".join(" ".join(replacements.get(word, word) for word in line) for line in lines)


def generate_topical_text(line_count=3000, seed=0, swap=()):
    return join_lines(generate_topical_lines(line_count, seed), swap)


def generate_topical_documents(document_count=24, line_count=500, seed=0):
    """Return each document's lines.

    Documents are exchangeable, but the lines of one are not independent: each document assigns the words of ranks 1
    and 2 to its own permutation of the topics.
    """
    rng, documents = np.random.default_rng(seed), []
    for index in range(document_count):
        topic_maps = {rank: dict(zip(TOPICS, rng.permutation(TOPICS), strict=True)) for rank in (1, 2)}
        renamed = {f"{old}{rank}": f"{new}{rank}" for rank, topics in topic_maps.items() for old, new in topics.items()}
        lines = generate_topical_lines(line_count, [seed, index])
        documents.append([[renamed.get(word, word) for word in line] for line in lines])
    return documents
