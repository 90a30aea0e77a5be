"""The dimensions and scores of well-known models, for comparison with the rule."""

from typing import NamedTuple


class PublishedModel(NamedTuple):
    name: str
    size: int  # N: the vocabulary size, or the sequence length
    dim: int  # n: the dimension of a word vector, or the head size


EMBEDDINGS = [
    PublishedModel("word2vec News", 3_000_000, 300),
    PublishedModel("GloVe 6B, 300d", 400_000, 300),
    PublishedModel("GloVe 6B, 50d", 400_000, 50),
    PublishedModel("BERT-base", 30_522, 768),
    PublishedModel("GPT-2", 50_257, 768),
    PublishedModel("ALBERT", 30_000, 128),
    PublishedModel("MiniLM-L6", 30_522, 384),
]

TRANSFORMERS = [
    PublishedModel("ViT-B/16", 197, 64),
    PublishedModel("BERT-base, T5", 512, 64),
    PublishedModel("GPT-2", 1024, 64),
    PublishedModel("GPT-3 Small", 2048, 64),
    PublishedModel("GPT-3 175B", 2048, 128),
    PublishedModel("Llama 2 7B", 4096, 128),
    PublishedModel("Llama 3 8B", 8192, 128),
    PublishedModel("Gemma 7B", 8192, 256),
    PublishedModel("SmolLM2", 8192, 64),
    PublishedModel("Mistral 7B v0.2", 32768, 128),
    PublishedModel("Qwen2.5-0.5B", 32768, 64),
    PublishedModel("Llama 3.1 8B, Qwen2.5-7B", 131072, 128),
    PublishedModel("Phi-3-mini-128k", 131072, 96),
    PublishedModel("Llama 3.2 1B, gpt-oss-20b", 131072, 64),
    PublishedModel("DeepSeek-V3", 163840, 192),
]


class PublishedScores(NamedTuple):
    """A published score at several dimensions."""

    name: str
    size: int
    scores: dict[int, float]


ALBERT_SCORES = PublishedScores("ALBERT's mean score", 30_000, {64: 79.0, 128: 80.1, 256: 79.6, 768: 79.8})
WORD2VEC_SCORES = [  # Mikolov et al. 2013, table 2
    PublishedScores("word2vec's analogies, 783M words", 30_000, {50: 23.2, 100: 32.2, 300: 45.9, 600: 50.4}),
    PublishedScores("word2vec's analogies, 24M words", 30_000, {50: 13.4, 100: 19.4, 300: 23.2, 600: 24.0}),
]
