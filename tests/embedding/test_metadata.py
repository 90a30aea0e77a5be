"""A table's other columns stay aligned with its vectors, through storage, PCA and export."""

import csv

import numpy as np
import pandas as pd
import pytest

import embedlab
from embedlab.cli import main

LONG_TEXT = 'A "long", text; 1 2 3\nin two lines. ' * 5000 + "End"
VECTORS = np.random.default_rng(0).normal(size=(5, 3)).astype(np.float32)
VECTORS[1, 0] = np.nan
FRAME = pd.DataFrame(
    {
        "word": ["cat", "lost", "dog", "cat", "car"],
        "kind": ["animal", "none", "=1+1", "again", None],
        "code": ["007", "1", "2", "3", "4"],
        "year": [1990, 1991, 1992, 1993, 1994],
        "score": [0.5, 1.5, None, 3.5, -4.25],
        "is_new": [True, False, False, True, True],
        "note": [LONG_TEXT, "b", "c", "d", "é"],
    }
)
EXPECTED = FRAME.iloc[[0, 2, 4]].set_index("word")
WIDE = pd.concat([FRAME, pd.DataFrame(VECTORS).add_prefix("dim_")], axis=1)
WITH_LISTS = FRAME.assign(embedding=VECTORS.tolist())
WRITERS = {
    "csv": lambda path: WIDE.to_csv(path),
    "csv of lists": lambda path: WITH_LISTS.to_csv(path, index=False),
    "csv with decimal commas": lambda path: WIDE.to_csv(path, sep=";", decimal=","),
    "parquet": lambda path: WIDE.to_parquet(path),
    "parquet with a struct": lambda path: (
        WITH_LISTS[["word", "embedding"]].assign(metadata=FRAME.iloc[:, 1:].to_dict("records")).to_parquet(path)
    ),
    "json": lambda path: WITH_LISTS.to_json(path, orient="records", lines=True, double_precision=15),
}


def assert_metadata_kept(model):
    pd.testing.assert_frame_equal(embedlab.load(model.name).metadata, EXPECTED)
    np.testing.assert_array_equal(model.vectors, VECTORS[[0, 2, 4]])


@pytest.mark.parametrize("format_name", WRITERS)
def test_columns_of_a_file_are_kept_for_the_kept_rows(tmp_path, format_name):
    WRITERS[format_name](tmp_path / "v")
    assert_metadata_kept(embedlab.import_vectors(tmp_path / "v"))


@pytest.mark.parametrize("source", [WIDE, WITH_LISTS.set_index("word"), WITH_LISTS.to_dict("records")])
def test_columns_in_memory_are_kept(source):
    assert_metadata_kept(embedlab.import_vectors(source))


def test_columns_of_a_word_list_are_kept(tmp_path):
    np.save(tmp_path / "v.npy", VECTORS)
    FRAME.to_csv(tmp_path / "rows.csv", index=False)
    assert_metadata_kept(embedlab.import_vectors(tmp_path / "v.npy", words=tmp_path / "rows.csv"))
    np.savetxt(tmp_path / "v.tsv", VECTORS, delimiter="\t")
    FRAME.iloc[:, :4].to_csv(tmp_path / "v.metadata.tsv", sep="\t", index=False, quoting=csv.QUOTE_NONE)
    model = embedlab.import_vectors(tmp_path / "v.tsv", word_column="code", limit=3)
    assert model.metadata[["word", "year"]].to_dict("index") == {
        "007": {"word": "cat", "year": 1990},
        "2": {"word": "dog", "year": 1992},
    }


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_export_round_trips_metadata(tmp_path, suffix):
    [path] = embedlab.import_vectors(WIDE).export(tmp_path / f"out{suffix}")
    assert_metadata_kept(embedlab.import_vectors(path))
    exported = pd.read_csv(path) if suffix == ".csv" else pd.read_parquet(path)
    assert (exported["year"].tolist(), exported["note"][0]) == ([1990, 1992, 1994], LONG_TEXT)


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_metadata_is_never_exported_as_words_or_vectors(tmp_path, suffix):
    frame = pd.DataFrame({"id": ["a", "b"], "word": ["x", 1], "d2": [1.5, 2.5], "ids": [[1, 2], [3, 4]], "n1": [1, 2]})
    model = embedlab.import_vectors(frame.assign(embedding=[[0.5, 1], [2, 3]]), word_column="id")
    reimported = embedlab.import_vectors(model.export(tmp_path / f"out{suffix}")[0])
    assert (reimported.words, reimported.vectors.tolist()) == (["a", "b"], [[0.5, 1], [2, 3]])
    assert reimported.metadata.to_numpy().tolist() == [["x", 1.5, "[1, 2]", 1], ["1", 2.5, "[3, 4]", 2]]


def test_shrink_keeps_metadata():
    pd.testing.assert_frame_equal(embedlab.shrink(embedlab.import_vectors(WIDE), 2).metadata, EXPECTED)


def test_npy_export_loads_in_numpy_and_imports_back(tmp_path):
    model = embedlab.import_vectors(WIDE)
    main(["export", model.name, str(tmp_path / "out.npy")])
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), model.vectors)
    assert pd.read_csv(tmp_path / "out.words.tsv", sep="\t")["word"].tolist() == model.words
    reimported = embedlab.import_vectors(tmp_path / "out.npy")
    assert (reimported.words, reimported.metadata.shape) == (model.words, (3, 0))


def test_long_text_names_a_row_in_full(tmp_path):
    WRITERS["json"](tmp_path / "v")
    main(["import", str(tmp_path / "v"), "--word-column", "note"])
    assert embedlab.load("v").words[0] == LONG_TEXT.replace("\n", "␊")
    with pytest.raises(embedlab.EmbedlabError, match=r"no such column\. Choose from: word, kind"):
        embedlab.import_vectors(tmp_path / "v", word_column="title")


def test_column_of_classes_does_not_name_the_rows(tmp_path):
    pd.DataFrame(np.eye(4) / 2).assign(label=list("abab")).to_csv(tmp_path / "v", index=False)
    model = embedlab.import_vectors(tmp_path / "v")
    assert model.metadata["label"].to_dict() == {"0": "a", "1": "b", "2": "a", "3": "b"}
