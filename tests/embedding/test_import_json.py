"""JSON from pandas, embedding services and vector databases is imported with the right names and values."""

import base64
import gzip
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import embedlab
from embedlab.embedding.reading import json_values, raw_vectors

EXAMPLES = Path(__file__).parents[1] / "inputs/vectors"
WORDS, KINDS = ["cat", "vector", "new york", "国王"], ["animal", "other", "other", "other"]
VECTORS = (np.random.default_rng(0).integers(-99, 99, (4, 3)) / 64).astype(np.float32)
LISTS = VECTORS.tolist()
ROWS = list(zip(WORDS, LISTS, KINDS, strict=True))
NUMBERS = ["0", "1", "2", "3"]
RECORDS = [{"text": word, "embedding": vector, "kind": kind} for word, vector, kind in ROWS]


def import_text(tmp_path, text, **options):
    (tmp_path / "v").write_text(text, "utf-8")
    return embedlab.import_vectors(tmp_path / "v", **options)


def format_lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def create_reply(vectors):
    data = [{"object": "embedding", "index": index, "embedding": vector} for index, vector in enumerate(vectors)]
    return {"object": "list", "data": data[::-1], "model": "m", "usage": {"total_tokens": 4}}


def create_batch_line(custom_id, vectors):
    response = {"status_code": 200, "request_id": "r", "body": create_reply(vectors)}
    return {"id": f"batch_req_{custom_id}", "custom_id": custom_id, "response": response, "error": None}


def encode_base64(vector):
    return base64.b64encode(np.array(vector, "<f4").tobytes()).decode()


WITH_KINDS = {
    "records": RECORDS,
    "envelope": {"count": 4, "items": RECORDS},
    "lists in strings": [record | {"embedding": str(record["embedding"])} for record in RECORDS],
    "numbers in strings": [record | {"embedding": list(map(str, record["embedding"]))} for record in RECORDS],
    "pinecone": {
        "vectors": [{"id": word, "values": vector, "metadata": {"kind": kind}} for word, vector, kind in ROWS]
    },
    "pinecone fetch": {
        "vectors": {word: {"id": word, "values": vector, "metadata": {"kind": kind}} for word, vector, kind in ROWS},
        "namespace": "",
    },
    "qdrant": {
        "result": {
            "points": [
                {"id": row, "payload": {"text": word, "kind": kind}, "vector": {"dense": vector}}
                for row, (word, vector, kind) in enumerate(ROWS)
            ]
        },
        "status": "ok",
    },
    "chroma": {
        "ids": list("abcd"),
        "embeddings": LISTS,
        "documents": WORDS,
        "metadatas": [{"kind": kind} for kind in KINDS],
        "uris": None,
    },
    "elasticsearch": {"hits": {"hits": [{"_id": row, "_source": record} for row, record in enumerate(RECORDS)]}},
    "mapping to records": {word: {"vector": vector, "kind": kind} for word, vector, kind in ROWS},
}
WITH_WORDS = {
    "mapping": dict(zip(WORDS, LISTS, strict=True)),
    "mapping in an envelope": {"dim": 3, "vectors": dict(zip(WORDS, LISTS, strict=True))},
    "pairs": list(zip(WORDS, LISTS, strict=True)),
    "flat rows": [[word, *vector] for word, vector, _ in ROWS],
    "parallel lists": {"id": "request", "embeddings": LISTS, "texts": WORDS, "meta": {"version": 1}},
    "by type": {"embeddings": {"float": LISTS}, "texts": WORDS},
    "parallel base64": {"embeddings": list(map(encode_base64, LISTS)), "texts": WORDS},
    "columns": {"word": WORDS, **dict(zip("xyz", VECTORS.T.tolist(), strict=True))},
}
WITHOUT_WORDS = {
    "matrix": LISTS,
    "reply": create_reply(LISTS),
    "base64 reply": create_reply(map(encode_base64, LISTS)),
    "matrix in an envelope": {"model": "m", "embeddings": LISTS, "total_duration": 7},
    "objects in an envelope": {"embeddings": [{"values": vector} for vector in LISTS]},
}
LINES = {
    "records": (RECORDS, WORDS),
    "arrays": (LISTS, NUMBERS),
    "mappings": ([{word: vector} for word, vector in zip("abcd", LISTS, strict=True)], list("abcd")),
    "replies": ([create_reply(LISTS[:3]), create_reply(LISTS[3:])], NUMBERS),
    "batch": ([create_batch_line(word, [vector]) for word, vector, _ in ROWS], WORDS),
    "batch in base64": ([create_batch_line(word, [encode_base64(vector)]) for word, vector, _ in ROWS], WORDS),
    "batch of lists": ([create_batch_line("a", LISTS[:2]), create_batch_line("b", LISTS[2:])], NUMBERS),
    "parallel lists": ([{"texts": WORDS[at : at + 2], "embeddings": LISTS[at : at + 2]} for at in (0, 2)], WORDS),
}


@pytest.mark.parametrize("name", ["records.jsonl", "mapping.json"])
def test_example_has_four_words(name):
    model = embedlab.import_vectors(EXAMPLES / name)
    assert (model.name, model.words) == (Path(name).stem, ["cat", "dog", "car", "bus"])
    np.testing.assert_allclose(model.vectors, [[0.1, 0.2, 0.3], [0.1, 0.25, 0.3], [0.9, -0.1, 0], [0.8, -0.2, 0.1]])


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("layout", WITH_KINDS | WITH_WORDS | WITHOUT_WORDS)
def test_layout_is_recognised(tmp_path, layout, indent):
    model = import_text(tmp_path, json.dumps((WITH_KINDS | WITH_WORDS | WITHOUT_WORDS)[layout], indent=indent))
    assert (model.words, model.vectors.tolist()) == (NUMBERS if layout in WITHOUT_WORDS else WORDS, LISTS)
    if layout in WITH_KINDS:
        assert model.metadata["kind"].tolist() == KINDS
    else:
        assert model.metadata.columns.empty


@pytest.mark.parametrize("layout", LINES)
def test_json_lines_are_recognised(tmp_path, layout):
    values, words = LINES[layout]
    model = import_text(tmp_path, format_lines(values))
    assert (model.words, model.vectors.tolist()) == (words, LISTS)


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(RECORDS),
        pd.DataFrame(VECTORS).add_prefix("d").assign(word=WORDS, kind=KINDS),
        pd.DataFrame(VECTORS, index=WORDS),
        pd.DataFrame({"embedding": LISTS}, index=WORDS),
    ],
    ids=["lists", "dimensions", "index", "index and lists"],
)
def test_pandas_orient_is_recognised(tmp_path, frame, orient):
    if orient == "table":
        frame = frame.rename(columns=str)
    model = import_text(tmp_path, frame.to_json(orient=orient))
    has_words = orient != "records" or "kind" in frame
    assert (model.words, model.vectors.tolist()) == (WORDS if has_words else NUMBERS, LISTS)


def test_reply_is_paired_with_its_inputs_by_index(tmp_path):
    (tmp_path / "inputs.txt").write_text("\n".join(WORDS), "utf-8")
    model = import_text(tmp_path, json.dumps(WITHOUT_WORDS["base64 reply"]), words=tmp_path / "inputs.txt")
    assert (model.words, model.vectors.tolist()) == (WORDS, LISTS)


def test_failed_request_and_duplicate_key_are_reported(tmp_path):
    failed = {"id": "x", "custom_id": "lost", "response": {"status_code": 400, "body": {"error": {}}}, "error": None}
    model = import_text(tmp_path, format_lines([failed, *LINES["batch"][0]]))
    assert (model.words, model.record.odd_rows["not_finite"]) == (WORDS, 1)
    model = import_text(tmp_path, '{"a": [1, 2], "b": [NaN, 1], "a": [3, 4]}')
    assert (model.vectors.tolist(), model.record.odd_rows["duplicate_word"]) == ([[1, 2]], 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_compressed_indented_values_are_decoded(tmp_path, encoding):
    text = "\r\n".join(json.dumps(record, indent=2, ensure_ascii=False) for record in RECORDS)
    (tmp_path / "v.gz").write_bytes(gzip.compress(text.encode(encoding)))
    assert embedlab.import_vectors(tmp_path / "v.gz").words == WORDS


def test_limit_stops_reading_lines(tmp_path):
    assert import_text(tmp_path, format_lines(RECORDS) + "{broken", limit=4).words == WORDS


def test_columns_may_be_chosen(tmp_path):
    text = format_lines(record | {"id": row + 7, "title_vector": [row, 0.5]} for row, record in enumerate(RECORDS))
    model = import_text(tmp_path, text, word_column="id", vector_column="title_vector")
    assert (model.words, model["9"].tolist()) == (["7", "8", "9", "10"], [2, 0.5])
    assert model.metadata["text"].tolist() == WORDS


INVALID_TEXTS = [
    (format_lines(RECORDS) + '{"text": "x", "embe', "not valid JSON at line 5"),
    (json.dumps(RECORDS, indent=1)[:-9], "not valid JSON"),
    (format_lines([*RECORDS, {"text": "x", "embedding": [0.5]}]), "row 5 has 1 number instead of 3"),
    (format_lines([*RECORDS, {"text": "x", "embedding": [0.5, "y", 1]}]), "row 5 has [0.5, 'y', 1] where a list"),
    (json.dumps({"embeddings": LISTS, "texts": WORDS[:3]}), "“texts” has 3 items, but “embeddings” has 4"),
    (pd.DataFrame(VECTORS).to_json(), "outer keys may be rows or columns"),
    ("[" * 200_000, "levels of nesting"),
    ('{"a":' * 100 + "1" + "}" * 100, "levels of nesting"),
    ("[" + "9" * 5000 + "]", "thousands of digits"),
    (json.dumps({"a": [0.5] * 20_000, "b": [0.5] * 20_000}), "limit is 1 to 16,384"),
    (format_lines({"embedding": [0.5, 1], f"field{row}": 1} for row in range(2100)), "limit of 2,000 columns"),
]


@pytest.mark.parametrize(("text", "message"), INVALID_TEXTS, ids=[message for _, message in INVALID_TEXTS])
def test_invalid_json_is_rejected(tmp_path, text, message):
    with pytest.raises(embedlab.EmbedlabError, match=re.escape(message)):
        import_text(tmp_path, text)


def test_size_limit_applies_to_one_value(tmp_path, monkeypatch):
    monkeypatch.setattr(json_values, "MAX_JSON_CHARACTERS", 150)
    assert import_text(tmp_path, format_lines(RECORDS)).words == WORDS
    for indent in (None, 1):
        with pytest.raises(embedlab.EmbedlabError, match="limit of 150 characters"):
            import_text(tmp_path, json.dumps(RECORDS, indent=indent))
    monkeypatch.setattr(raw_vectors, "MAX_TEXT_CHARACTERS", 20)
    with pytest.raises(embedlab.EmbedlabError, match="words and metadata exceed"):
        import_text(tmp_path, format_lines(RECORDS))
