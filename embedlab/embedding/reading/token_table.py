"""A language model's token embedding table, read from its safetensors weights and its tokeniser's files."""

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ignore_progress
from embedlab.embedding.reading.raw_vectors import RawVectors, count_rows_to_read, prefix_errors
from embedlab.embedding.reading.source import decode_text, open_source
from embedlab.embedding.reading.word_list import list_words_by_id, read_json

Fetch = Callable[[str], Path | None]  # maps a file name to its local path, or to None if the model lacks it

WEIGHTS_FILE, _SHARD_INDEX_FILE = "model.safetensors", "model.safetensors.index.json"
VOCABULARY_FILES = ("tokenizer.json", "vocab.json", "vocab.txt")
_TABLE_NAME = re.compile(
    r"(.+\.)?(word_embeddings|wte|shared|embed_tokens|embed_in|tok_embeddings|token_embedding|tokens_embed"
    r"|word_embedding|embeddings?)\.weight|embeddings"
)
_NON_TOKEN_NAME = re.compile("position|token_type|patch|vision|audio|relative")


def read_token_table(model: str, fetch: Fetch, limit: int | None) -> RawVectors:
    """Return the first `limit` tokens and vectors of `model`, whose files `fetch` provides."""
    with prefix_errors(model):
        return _read_table(fetch, limit)


def _read_table(fetch: Fetch, limit: int | None) -> RawVectors:
    tokens = _read_tokens(fetch)  # first, because it is the small download
    path = _fetch_weights(fetch)
    try:
        with safe_open(path, "numpy") as weights:
            names = weights.keys()
            name = _select_table_name(name for name in names if len(weights.get_slice(name).get_shape()) == 2)
            table = weights.get_slice(name)
            row_count, dim = table.get_shape()
            read_count = count_rows_to_read(min(row_count, len(tokens)), dim, limit)
            if table.get_dtype() not in ("F16", "BF16", "F32", "F64"):
                raise EmbedlabError(f"its table is quantised ({table.get_dtype()}). Use the full model.")
            is_bfloat16 = table.get_dtype() == "BF16"
            vectors = _read_bfloat16(path, name, read_count, dim) if is_bfloat16 else table[:read_count]
    except SafetensorError as error:
        raise EmbedlabError(f"its weights are corrupt or truncated ({error}).") from None
    if not 0.9 < row_count / len(tokens) < 1.1:
        raise EmbedlabError(f"its tokeniser has {len(tokens):,} tokens, but {name} has {row_count:,} rows.")
    notes = [f"The table is {name}."]
    if row_count > len(tokens):
        notes.append(f"Its last {row_count - len(tokens):,} rows belong to no token, and were dropped.")
    elif row_count < len(tokens):
        notes.append(f"The last {len(tokens) - row_count:,} tokens have no row in it, and were dropped.")
    return RawVectors("token table", tokens[:read_count], vectors, min(row_count, len(tokens)), notes)


def _read_tokens(fetch: Fetch) -> list[str]:
    for name in VOCABULARY_FILES:
        if path := fetch(name):
            with open_source(name, path, ignore_progress, None) as source, source.report_errors():
                if name == "vocab.txt":
                    tokens = [decode_text(line.rstrip(b"\r\n")) for _, line in source.iter_lines()]
                else:
                    content = read_json(source)
                    tokens = list_words_by_id(_get_token_ids(content) if name == "tokenizer.json" else content)
            if tokens:
                return tokens
    raise EmbedlabError(f"it has no vocabulary ({', '.join(VOCABULARY_FILES)}).")


def _get_token_ids(tokeniser: Any) -> dict[str, int]:
    try:
        ids = tokeniser["model"]["vocab"]
        if isinstance(ids, list):  # a unigram model lists each token with its score
            ids = {token: row for row, (token, _) in enumerate(ids)}
        return ids | {added["content"]: added["id"] for added in tokeniser.get("added_tokens") or []}
    except KeyError, TypeError, ValueError:
        raise EmbedlabError("it does not list the tokens.") from None


def _fetch_weights(fetch: Fetch) -> Path:
    """Return the path of the weights. For a sharded model, fetch only the shard with the token table."""
    path = fetch(WEIGHTS_FILE)
    if path is None and (index := fetch(_SHARD_INDEX_FILE)):
        with open_source(_SHARD_INDEX_FILE, index, ignore_progress, None) as source, source.report_errors():
            content = read_json(source)
        shards = content.get("weight_map", {}) if isinstance(content, dict) else {}
        path = fetch(Path(shards[_select_table_name(shards)]).name)
    if path is None:
        raise EmbedlabError(f"it has no {WEIGHTS_FILE}. PyTorch's .bin weights are pickles, which are never opened.")
    return path


def _select_table_name(names: Iterable[str]) -> str:
    tables = [name for name in names if _TABLE_NAME.fullmatch(name) and not _NON_TOKEN_NAME.search(name)]
    if not tables:
        raise EmbedlabError("none of its weights is a table of token vectors.")
    return min(tables, key=lambda name: ("decoder" in name, len(name)))


def _read_bfloat16(path: Path, name: str, row_count: int, dim: int) -> Array:
    """Read the tensor `name` as float32, whose upper half a bfloat16 is. NumPy lacks that type.

    safetensors has already validated the header.
    """
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        halves = np.fromfile(file, "<u2", row_count * dim, offset=header[name]["data_offsets"][0])
    return (halves.astype("<u4") << 16).view("<f4").reshape(row_count, dim)
