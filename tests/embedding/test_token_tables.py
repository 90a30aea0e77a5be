"""Token embedding tables, imported from generated model directories."""

import json

import numpy as np
import pytest
from safetensors.numpy import save_file

import embedlab

BYTE_LEVEL = ["!", "king", "Ġking", "ĠKing", "ĠcafÃ©", "ing", "Ċ", "Ã", "ĠParis"]
TABLE = np.random.default_rng(0).normal(size=(len(BYTE_LEVEL) + 1, 4)).astype(np.float32)


@pytest.fixture
def model_directory(tmp_path):
    added = [{"id": len(BYTE_LEVEL), "content": "<|endoftext|>"}]
    vocabulary = {token: row for row, token in enumerate(BYTE_LEVEL)}
    (tmp_path / "tokenizer.json").write_text(json.dumps({"model": {"vocab": vocabulary}, "added_tokens": added}))
    save_file({"wpe.weight": TABLE * 2, "wte.weight": TABLE}, tmp_path / "model.safetensors")
    return tmp_path


def test_model_directory_is_imported_in_token_order(model_directory):
    for source in (model_directory, model_directory / "model.safetensors"):
        model = embedlab.import_vectors(source)
        assert model.words == [*BYTE_LEVEL, "<|endoftext|>"]
        np.testing.assert_array_equal(model.vectors, TABLE)
    assert embedlab.import_vectors(model_directory, limit=3).words == BYTE_LEVEL[:3]


def test_lookup_prefers_the_whole_word_and_reaches_every_subword(model_directory):
    model = embedlab.import_vectors(model_directory)
    expected = {"king": "Ġking", "Ġking": "Ġking", "##king": "king", "King": "ĠKing", "café": "ĠcafÃ©", "ing": "ing"}
    assert {query: model.words[model.embedding.require_row(query)] for query in expected} == expected
    assert model.embedding.get_caseless_row("paris") == BYTE_LEVEL.index("ĠParis")
    assert [model.embedding.get_row(spelling) for spelling in model.embedding.spellings] == list(range(len(TABLE)))
    np.testing.assert_array_equal(model["king"], TABLE[1])


@pytest.mark.parametrize(("byte_tokens", "cafe"), [(["Ġ", "Ġ</w>", "Ã</w>"], "cafÃ©</w>"), ([], "café</w>")])
def test_word_end_marks_are_respelt_and_searchable(tmp_path, byte_tokens, cafe):
    tokens = [*byte_tokens, "king", "tion", "king</w>", cafe, "queen</w>", "<|endoftext|>"]
    (tmp_path / "vocab.json").write_text(json.dumps({token: row for row, token in enumerate(tokens)}))
    save_file({"text_model.embeddings.token_embedding.weight": TABLE[: len(tokens)]}, tmp_path / "model.safetensors")
    model = embedlab.import_vectors(tmp_path)
    embedding = model.embedding
    assert model.words == tokens
    assert embedding.spellings == [*byte_tokens, "king##", "tion##", "king", "café", "queen", "<|endoftext|>"]
    expected = {"King": "king</w>", "king</w>": "king</w>", "king##": "king", "café": cafe, "tion": "tion"}
    assert {query: tokens[embedding.require_row(query)] for query in expected} == expected
    assert embedding.list_variants(embedding.require_row("king")) == ["king##"]
    assert tokens[embedding.get_caseless_row("KING")] == tokens[embedding.ranked_rows[0]] == "king</w>"


def test_sharded_bfloat16_model_with_wordpiece_vocabulary(tmp_path):
    (tmp_path / "vocab.txt").write_text("[PAD]\nwalk\n##ing\n")
    name, halves = "bert.embeddings.word_embeddings.weight", bytes.fromhex("0000 0000 803f 00c0 003f 4040")
    header = json.dumps({name: {"dtype": "BF16", "shape": [3, 2], "data_offsets": [0, 12]}}).encode()
    (tmp_path / "part-2.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + halves)
    shards = {"bert.embeddings.position_embeddings.weight": "absent.safetensors", name: "part-2.safetensors"}
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    model = embedlab.import_vectors(tmp_path)
    assert model.vectors.tolist() == [[0, 0], [1, -2], [0.5, 3]]
    assert model["ing"].tolist() == model["##ing"].tolist() == [0.5, 3]


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda weights: weights.rename(weights.with_name("pytorch_model.bin")), "pickles"),
        (lambda weights: weights.write_bytes(weights.read_bytes()[:-9]), "truncated"),
        (lambda weights: save_file({"wte.weight": TABLE[:4]}, weights), "10 tokens, but wte.weight has 4 rows"),
        (lambda weights: save_file({"conv.weight": TABLE}, weights), "none of its weights"),
        (lambda weights: weights.with_name("tokenizer.json").write_text("[]"), "does not list the tokens"),
    ],
)
def test_invalid_model_directory_is_rejected(model_directory, corrupt, message):
    corrupt(model_directory / "model.safetensors")
    with pytest.raises(embedlab.EmbedlabError, match=message):
        embedlab.import_vectors(model_directory)
