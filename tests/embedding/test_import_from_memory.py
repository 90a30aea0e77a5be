"""Arrays and DataFrames are imported with the screening and the limits that apply to a file."""

import re

import numpy as np
import pandas as pd
import pytest

import embedlab
from embedlab.embedding.reading import raw_vectors

WORDS = ["king", "new york", "nan", "国王"]
VECTORS = np.random.default_rng(0).normal(size=(4, 3)).astype(np.float32)
FRAME = pd.DataFrame(VECTORS)


def assert_imported(source, words=None):
    for limit in (None, 2):
        model = embedlab.import_vectors(source, words=words, limit=limit)
        assert model.words == WORDS[:limit]
        assert {type(word) for word in model.words} == {str}
        np.testing.assert_array_equal(model.vectors, VECTORS[:limit], strict=True)
    assert model.record.notes[0] == "Only the first 2 of 4 rows were read."


@pytest.mark.parametrize(
    "source",
    [
        VECTORS,
        np.asfortranarray(VECTORS, ">f8"),
        VECTORS.astype(object),
        np.ma.array(VECTORS),
        VECTORS.tolist(),
        tuple(VECTORS),
        pd.Series(list(VECTORS)),
        FRAME,
        FRAME.assign(word="ignored"),
    ],
)
def test_matrix_is_imported_with_words(source):
    assert_imported(source, WORDS)


@pytest.mark.parametrize("convert", [tuple, np.array, pd.Index, pd.Series, pd.Categorical, np.strings.encode])
def test_words_may_be_any_column(convert):
    assert_imported(VECTORS, convert(WORDS))


@pytest.mark.parametrize(
    "frame",
    [
        FRAME.set_axis(WORDS),
        FRAME.set_axis(WORDS).assign(label="noun", count=7),
        FRAME.assign(lemma=WORDS).set_axis([9, 7, 5, 3]),
        FRAME.assign(lemma=pd.Categorical(WORDS)),
        FRAME.assign(tag="noun", Word=WORDS).set_axis(list("abcd")),
        FRAME.assign(tag="noun", lemma=WORDS),
        FRAME.astype("Float64").set_axis(WORDS),
        FRAME.astype(object).set_axis(WORDS),
        pd.DataFrame({"id": range(4), "text": WORDS, "embedding": VECTORS.tolist()}),
    ],
)
def test_frame_supplies_its_words(frame):
    assert_imported(frame)


@pytest.mark.parametrize("convert", [dict, pd.Series])
def test_mapping_supplies_its_words(convert):
    assert_imported(convert(dict(zip(WORDS, VECTORS, strict=True))))


@pytest.mark.parametrize("source", [VECTORS, VECTORS.tolist(), FRAME, pd.Series(list(VECTORS))])
def test_rows_without_words_are_named_by_number(source):
    model = embedlab.import_vectors(source)
    assert (model.words, model.vectors.tolist()) == (["0", "1", "2", "3"], VECTORS.tolist())
    assert "named by number" in model.record.notes[0]


@pytest.mark.parametrize("dtype_backend", ["numpy_nullable", "pyarrow"])
def test_parquet_export_is_imported_from_pandas(tmp_path, dtype_backend):
    [path] = embedlab.import_vectors(VECTORS, words=WORDS).export(tmp_path / "vectors.parquet")
    assert_imported(pd.read_parquet(path, dtype_backend=dtype_backend))


def test_id_column_passed_as_words_is_not_a_dimension():
    frame = pd.DataFrame({"x": [1, 2], "item": [70, 80], "y": [0.5, 1.5]})
    model = embedlab.import_vectors(frame, words=frame["item"])
    assert (model.words, model.vectors.tolist()) == (["70", "80"], [[1, 0.5], [2, 1.5]])


def test_model_is_a_stored_copy_with_a_default_name():
    vectors = np.eye(2, dtype=np.float32)
    model = embedlab.import_vectors(vectors, words=np.array([10, 20]))
    vectors[:] = 0
    assert (model.name, model.record.format_settings(), model.words) == ("vectors", "array from Python", ["10", "20"])
    assert embedlab.load("vectors").vectors.tolist() == model.vectors.tolist() == [[1, 0], [0, 1]]


def test_rows_are_screened_like_those_of_a_file(tmp_path):
    words = ["a", "pad", "b", "a", None, "c", "d"]
    vectors = np.array([[1, 0], [0, 0], [np.nan, 1], [5, 5], [1, 1], [1, 0], [1, 1e300]])
    frame = pd.DataFrame(vectors, columns=["x", "y"]).assign(word=words)
    frame.to_parquet(tmp_path / "vectors.parquet")
    expected = embedlab.import_vectors(tmp_path / "vectors.parquet")
    assert expected.words == ["a", "pad", "c"]
    masked = np.ma.array(np.nan_to_num(vectors), mask=np.isnan(vectors))
    for source, source_words in [(frame, None), (frame.convert_dtypes(), None), (vectors, words), (masked, words)]:
        model = embedlab.import_vectors(source, words=source_words)
        assert (model.words, model.record.odd_rows) == (expected.words, expected.record.odd_rows)
        assert model.record.notes == expected.record.notes


@pytest.mark.parametrize("source", [VECTORS, VECTORS.tolist(), FRAME])
def test_size_limit_applies_to_the_rows_that_are_read(monkeypatch, source):
    monkeypatch.setattr(raw_vectors, "MAX_VALUES", 6)
    with pytest.raises(embedlab.EmbedlabError, match="limit of 6 numbers"):
        embedlab.import_vectors(source, words=WORDS)
    assert embedlab.import_vectors(source, words=WORDS, limit=2).words == WORDS[:2]


INVALID_ARGUMENTS = [
    (VECTORS, WORDS[:3], "4 rows, but words has length 3"),
    (VECTORS, "words.txt", "words must be a list with one word for each row of source, not 'words.txt'"),
    (VECTORS, np.array([WORDS]), "words must be a list"),
    (VECTORS, set(WORDS), "a set has no order"),
    (VECTORS, ["a", 1.5, "c", "d"], "words[1] must be a string or an integer, not 1.5"),
    (VECTORS, [[word] for word in WORDS], "words[0] must be a string"),
    ("vectors.npy", WORDS, "words must be a path when source is a file"),
    (iter(VECTORS), None, "source must be a path, an array, a dict or a DataFrame"),
    (VECTORS[0], WORDS[:3], "shape (3,)"),
    (np.array(1.0), WORDS, "shape ()"),
    (VECTORS[None], WORDS, "shape (1, 4, 3)"),
    ([], [], "shape (0,)"),
    (VECTORS.astype(complex), WORDS, "array of complex128"),
    ([[1, "x"], [2, 3]], WORDS[:2], "not a numeric matrix"),
    ([[1, [2]], [2, 3]], WORDS[:2], "cannot be converted"),
    ([[1, 2], [3], [4, 5]], WORDS[:3], "row 2 has 1 number instead of 2"),
    (np.ones((1, 20_000)), ["a"], "limit is 1 to 16,384"),
    (VECTORS * 0, WORDS, "source: it has no usable vectors"),
    (VECTORS * 1e20, WORDS, "source: row 1 is corrupt"),
    (FRAME[::-1], pd.Series(WORDS), "different orders"),
    (pd.DataFrame({"word": WORDS}), None, "no column has numbers"),
    (FRAME.set_axis(WORDS)[:0], [], "no usable vectors"),
    (pd.DataFrame({"word": WORDS, "x": [1, 2, "oops", 4]}), None, "column 'x' has a value that is not a number"),
    (pd.DataFrame({"word": WORDS[:2], "vector": [None, [1, 2]]}), None, "row 1 has 0 numbers instead of 2"),
]


@pytest.mark.parametrize(("source", "words", "message"), INVALID_ARGUMENTS, ids=[case[2] for case in INVALID_ARGUMENTS])
def test_invalid_arguments_are_rejected(workspace, source, words, message):
    with pytest.raises(embedlab.EmbedlabError, match=re.escape(message)):
        embedlab.import_vectors(source, words=words)
    assert not workspace.models.all()
