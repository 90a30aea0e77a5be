"""CBOW with hierarchical softmax (Mikolov et al. 2013).

The mean h of the context words' vectors predicts each branch on the centre word's path in a Huffman tree:

    loss = -Σ_nodes on the path  ln σ(±⟨h, u_node⟩)        + for one branch, - for the other

As in the original word2vec, and unlike cbow.py, each context word gets the whole of h's gradient.
"""

from embedlab.methods.cbow import train_passages
from embedlab.methods.word2vec.settings import SHORT_EPOCHS, declare_settings
from embedlab.methods.word2vec.training import create_word2vec_method

METHOD = create_word2vec_method(
    "CBOW HS",
    "CBOW as first published, with hierarchical softmax instead of negative sampling. Use it to reproduce older work.",
    train_passages,
    declare_settings(0.05, SHORT_EPOCHS, []),
    averages_context=True,
)
