"""Corrupt and unsafe files are rejected with their name and row, and nothing is stored."""

import gzip
import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st

import embedlab
from embedlab.embedding.reading import numbers

VALID = "a 0.1 0.2 0.3\nb 0.4 0.5 0.6\n"
TABLE = "word,x,y\na,0.1,0.2\nb,0.3,0.4\n"
FLOATS = np.float32([0.1, 0.2, 0.3]).tobytes()


def encode_npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


RAGGED_PARQUET = pd.DataFrame({"word": list("abc"), "vector": [[1.0, 2], [3.0], [4.0, 5]]}).to_parquet()
INVALID_FILES = [
    (VALID + "c 0.7 0.8\n", "row 3 has 2 numbers instead of 3"),
    (VALID + "c 0.7 0.8 0.9 1.0\n", "row 3 has 4 numbers instead of 3"),
    (VALID + "c 0 0.8 0.9 1.0\n", "row 3 has 4 numbers instead of 3"),
    ("c 0.7 0.8\n" + VALID, "row 1 has 2 numbers instead of 3"),
    (VALID + "new york 0.8 0.9\n", "row 3 has “york” where a number should be"),
    (VALID + "c 0.7  0.9\n", "row 3 has nothing where"),
    (VALID + "c 0.7 1,234 0.9\n", "row 3 has “1,234”"),
    (VALID + "c 0.7 0.8 3e30\n", "row 3 is corrupt"),
    ("c 0.71234 0.81234 0.91234\n" * 30 + "d 0.71234 0.81234 0.91", "row 31 is truncated"),
    (VALID + VALID.replace("\n", "", 1), "row 3 has 6 numbers instead of 3"),
    ("3 3\n" + VALID + "c 0.7 oops 0.9\n", "row 3 (line 4) has “oops”"),
    ("2 4\n" + VALID, "row 1 (line 2) has 3 numbers instead of 4"),
    ("2 2\n" + VALID, "row 1 (line 2) has 3 numbers instead of 2"),
    ("5 3\n" + VALID, "truncated at row 3 of the 5"),
    ("1 3\n" + VALID, "there is a row 2"),
    ("9000000 300\n" + VALID, "limit of 2,000,000,000 numbers"),
    ("2 99999\n" + VALID, "limit is 1 to 16,384"),
    (TABLE + "c,0.5\n", "row 3 (line 4) has 2 cells instead of 3"),
    (TABLE + "c,0.5,0.6,0.7\n", "row 3 (line 4) has 4 cells instead of 3"),
    ("word,x,y,z\na,0.1,0.2\nb,0.3,0.4\n", "row 1 (line 2) has 3 cells instead of 4"),
    ("a,0.1,oops\nb,0.3,0.4\nc,0.5,0.6\n", "row 1 has “oops”"),
    (TABLE + '"c,0.5,0.6\nd,0.7,0.8\n', "row at line 4 are unbalanced"),
    (b"3 3\na " + FLOATS + b"\nb " + FLOATS[:7], "truncated at row 2 of the 3"),
    (b"4 3\na " + FLOATS + b"\nb " + FLOATS + b"\nc " + FLOATS[2:] + b"\ndog " + FLOATS, "row 3 is corrupt"),
    (b"2 3\na " + FLOATS + b"new york " + FLOATS, "row"),
    (gzip.compress((VALID * 9000).encode())[:-20], "truncated near row"),
    (encode_npy(np.ones((4, 3)))[:-30], "truncated at row 3 of the 4"),
    (encode_npy(np.ones(4)), "shape (4,)"),
    (encode_npy(np.array([{}])), "pickled objects"),
    (RAGGED_PARQUET, "row 2 has 1 number instead of 2"),
    (RAGGED_PARQUET[:-40], "corrupt or truncated"),
    (Path(datapath("lee_fasttext_new.bin")).read_bytes(), "load_facebook_vectors"),
    ("", "it is empty"),
    ("0 3\n", "no usable vectors"),
    ("a 0 0\nb nan 1\n", "no usable vectors"),
    ("It was the best of times,\nit was the worst.\n", "does not hold vectors"),
    ("1," * 30_000, "line 1 has 30,001 cells"),
    ("x" * 2**21, "line 1 exceeds the limit"),
]


@pytest.mark.parametrize(("content", "message"), INVALID_FILES, ids=[message for _, message in INVALID_FILES])
def test_invalid_file_is_rejected(tmp_path, workspace, content, message):
    (tmp_path / "bad").write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(embedlab.EmbedlabError, match=f"^bad: .*{re.escape(message)}"):
        embedlab.import_vectors(tmp_path / "bad")
    assert not list(workspace.models.root.iterdir())


@pytest.mark.parametrize(("words", "message"), [("a\nb\n", "row 3 has no word"), ("a\nb\nc\nd\n", "row 4 has no vec")])
def test_word_list_of_another_length_is_rejected(tmp_path, words, message):
    np.save(tmp_path / "v.npy", np.eye(3))
    (tmp_path / "words.txt").write_text(words)
    with pytest.raises(embedlab.EmbedlabError, match=message):
        embedlab.import_vectors(tmp_path / "v.npy", words=tmp_path / "words.txt")


def test_blank_line_in_word_list_is_rejected_with_a_limit(tmp_path):
    np.savetxt(tmp_path / "v.tsv", np.eye(3), delimiter="\t")
    (tmp_path / "words.txt").write_text("a\n\nb\nc\n")
    with pytest.raises(embedlab.EmbedlabError, match="row 2 is blank"):
        embedlab.import_vectors(tmp_path / "v.tsv", words=tmp_path / "words.txt", limit=2)


def test_suggested_pickle_conversion_works(tmp_path, monkeypatch):
    import gensim

    monkeypatch.chdir(tmp_path)
    reference = gensim.models.KeyedVectors.load_word2vec_format(datapath("toy-model.vec"))
    reference.save("old.kv")
    with pytest.raises(embedlab.EmbedlabError, match="it is a pickle") as error:
        embedlab.import_vectors("old.kv")
    exec(str(error.value).partition("with gensim: ")[2], {"gensim": gensim})
    assert embedlab.import_vectors("vectors.txt").words == reference.index_to_key


@given(st.integers(0, 39), st.sampled_from(["", " 0.5 0.5", " x"]), st.booleans())
def test_ragged_row_is_located_in_any_batch(tmp_path, monkeypatch, row, ending, has_header):
    monkeypatch.setattr(numbers, "_BATCH_BYTES", 50)
    lines = [f"w{index} 0.25 -1.5{ending if index == row else ' 2.5'}\n" for index in range(40)]
    (tmp_path / "v").write_text("40 3\n" * has_header + "".join(lines))
    with pytest.raises(embedlab.EmbedlabError, match=f"^v: row {row + 1} "):
        embedlab.import_vectors(tmp_path / "v")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"limit": 0}, "limit must be"), ({"encoding": "zlib"}, "no encoding"), ({"name": ""}, "A name needs")],
)
def test_invalid_options_are_rejected(options, message):
    with pytest.raises(embedlab.EmbedlabError, match=message):
        embedlab.import_vectors(datapath("toy-model.vec"), **options)
