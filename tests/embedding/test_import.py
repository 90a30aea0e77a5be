"""Files written by gensim, pandas and NumPy are imported with the same words and vectors."""

import bz2
import csv
import gzip
import json
import lzma
import zipfile
from compression import zstd

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from helpers import GENSIM_UNCLOSED_FILE

import embedlab
from embedlab.queries import maps as word_map

WORDS = ["the", "Paris", "paris", "null", "nan", "NA", '"', "a,b", "国王", "2024", "#", "a\x85b", "\x85", "\xa0"]
VECTORS = np.random.default_rng(0).normal(size=(len(WORDS), 5)).astype(np.float32)


def create_frame():
    return pd.DataFrame(VECTORS, index=WORDS)


def write_with_gensim(path, **options):
    reference = KeyedVectors(VECTORS.shape[1])
    reference.add_vectors(WORDS, VECTORS)
    reference.save_word2vec_format(str(path), **options)


def create_list_frame():
    return pd.DataFrame({"id": range(len(WORDS)), "text": WORDS, "embedding": VECTORS.tolist()})


WRITERS = {
    "text": write_with_gensim,
    "binary": lambda path: write_with_gensim(path, binary=True),
    "glove": lambda path: write_with_gensim(path, write_header=False),
    "csv": lambda path: create_frame().to_csv(path),
    "csv without a header": lambda path: create_frame().to_csv(path, header=False),
    "csv with an index": lambda path: create_frame().reset_index(names="word").to_csv(path),
    "csv with counts": lambda path: (
        create_frame().add_prefix("d").assign(count=7, year=1999).to_csv(path, index_label="w")
    ),
    "csv with decimal commas": lambda path: create_frame().to_csv(path, sep=";", decimal=",", lineterminator="\r\n"),
    "csv under a title": lambda path: path.write_bytes(b"My vectors,,,,,\n\n" + create_frame().to_csv().encode()),
    "csv of lists": lambda path: create_list_frame().to_csv(path, index=False),
    "tsv": lambda path: create_frame().to_csv(path, sep="\t"),
    "tsv in UTF-16": lambda path: create_frame().to_csv(path, sep="\t", encoding="utf-16"),
    "parquet": lambda path: create_frame().rename(columns=str).to_parquet(path),
    "parquet of lists": lambda path: create_list_frame().to_parquet(path),
}


def assert_model_equal(model, words=WORDS, vectors=VECTORS):
    assert model.words == words
    np.testing.assert_array_equal(model.vectors, vectors)


@pytest.mark.parametrize(
    "compress", [bytes, gzip.compress, bz2.compress, lzma.compress, zstd.compress], ids=["", "gz", "bz2", "xz", "zst"]
)
@pytest.mark.parametrize("format_name", WRITERS)
def test_format_is_detected_from_content(tmp_path, format_name, compress):
    path = tmp_path / "vectors"
    WRITERS[format_name](path)
    path.write_bytes(compress(path.read_bytes()))
    assert_model_equal(embedlab.import_vectors(path))
    assert_model_equal(embedlab.import_vectors(path, limit=3), WORDS[:3], VECTORS[:3])


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("lee_fasttext.vec", {}),
        ("crime-and-punishment.vec", {}),
        ("pang_lee_polarity_fasttext.vec", {"encoding": "latin-1"}),
        ("test_glove.txt", {"no_header": True}),
        ("high_precision.kv.txt", {}),
        ("euclidean_vectors.bin", {"binary": True}),
    ],
)
@pytest.mark.filterwarnings(GENSIM_UNCLOSED_FILE)
def test_real_files_match_gensim(file, options):
    reference = KeyedVectors.load_word2vec_format(datapath(file), **options)
    assert_model_equal(
        embedlab.import_vectors(datapath(file), encoding=options.get("encoding")),
        reference.index_to_key,
        reference.vectors,
    )


WORD_LISTS = {
    "words.txt": "\n".join(WORDS) + "\n",
    "vocab.txt": "".join(f"{word} 12\r\n" for word in WORDS),
    "metadata.tsv": "kind\tword\n" + "".join(f"noun\t{word}\n" for word in WORDS),
    "padded.txt": "".join(f"{word}  \n" + "\n" * (word == "#") for word in WORDS),
    "quoted.tsv": pd.DataFrame({"word": WORDS, "n": 1}).to_csv(index=False, sep="\t", quoting=csv.QUOTE_ALL),
    "words.csv": pd.DataFrame({"word": WORDS}).to_csv(index=False),
    "words.json": json.dumps(WORDS),
    "ids.json": json.dumps({word: row for row, word in reversed(list(enumerate(WORDS)))}),
}


@pytest.mark.parametrize("word_list", WORD_LISTS)
@pytest.mark.parametrize("file", ["c.npy", "fortran.npy", "vectors.tsv", "vectors.txt"])
def test_matrix_is_paired_with_its_word_list(tmp_path, file, word_list):
    if file.endswith(".npy"):
        np.save(tmp_path / file, np.asfortranarray(VECTORS, ">f8") if file == "fortran.npy" else VECTORS)
    else:
        np.savetxt(tmp_path / file, VECTORS, delimiter="\t" if file.endswith(".tsv") else " ")
    (tmp_path / word_list).write_bytes(WORD_LISTS[word_list].encode())
    assert_model_equal(embedlab.import_vectors(tmp_path / file, words=tmp_path / word_list))
    assert_model_equal(
        embedlab.import_vectors(tmp_path / word_list, words=tmp_path / file, limit=4), WORDS[:4], VECTORS[:4]
    )
    assert_model_equal(embedlab.import_vectors(tmp_path / file), list(map(str, range(len(WORDS)))))


def test_zip_may_hold_one_file_or_a_pair(tmp_path):
    np.savez(tmp_path / "pair.npz", words=WORDS, vectors=VECTORS)
    assert_model_equal(embedlab.import_vectors(tmp_path / "pair.npz"))
    write_with_gensim(tmp_path / "wiki.vec")
    with zipfile.ZipFile(tmp_path / "wiki.vec.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(tmp_path / "wiki.vec", "wiki.vec")
        archive.writestr("__MACOSX/._wiki.vec", b"\0\5")
    model = embedlab.import_vectors(tmp_path / "wiki.vec.zip")
    assert_model_equal(model)
    assert model.name == "wiki"


@pytest.mark.parametrize("header", ["", "6 2\n"])
def test_words_with_spaces_are_preserved(tmp_path, header):
    words = ["new york", "a", ". . .", "apollo 11", "at name@domain.com", "b"]
    (tmp_path / "v").write_text(header + "".join(f"{word} {row}.5 -1.0 \n" for row, word in enumerate(words)))
    assert_model_equal(embedlab.import_vectors(tmp_path / "v"), words, [[row + 0.5, -1] for row in range(6)])


@pytest.mark.parametrize("format_name", ["text", "binary", "glove", "csv"])
@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_limit_stops_reading(tmp_path, format_name, compress):
    WRITERS[format_name](path := tmp_path / "vectors")
    path.write_bytes(compress(path.read_bytes()[:-30] + np.random.default_rng(0).bytes(3_000_000))[:-1000])
    model = embedlab.import_vectors(path, limit=5)
    assert_model_equal(model, WORDS[:5], VECTORS[:5])
    assert model.record.notes[0].startswith("Only the first 5")
    with pytest.raises(embedlab.EmbedlabError):
        embedlab.import_vectors(path)


def test_anomalous_rows_are_counted_and_excluded(tmp_path):
    rows = ["a 1 0", "pad 0 0", "b nan 1", "a 5 5", "c -1 0.5", " 1 1", "d 1 0", "e 1 -inf", "b -1 0"]
    (tmp_path / "v").write_text("\n".join(rows))
    model = embedlab.import_vectors(tmp_path / "v")
    assert_model_equal(model, ["a", "pad", "c", "d", "b"], [[1, 0], [0, 0], [-1, 0.5], [1, 0], [-1, 0]])
    expected_counts = {
        "not_finite": 2,
        "no_word": 1,
        "duplicate_word": 1,
        "zero": 1,
        "duplicate_vector": 1,
        "broken_word": 0,
    }
    assert embedlab.load("v").record.odd_rows == expected_counts
    assert "row 3 “b”, row 8 “e”" in model.record.notes[0]
    assert [neighbour.word for neighbour in model.neighbours("a")] == ["d", "c", "b"]
    with pytest.raises(embedlab.EmbedlabError, match="all zeros"):
        model.neighbours("pad")


def test_truncated_character_is_escaped_but_wrong_encoding_is_rejected(tmp_path):
    words = ["国王", "王后", "男人", "女人", "孩子"]
    text = "".join(f"{word} {row} 1\n" for row, word in enumerate(words))
    (tmp_path / "v").write_bytes(text.encode().replace("子".encode(), "子".encode()[:1]))
    assert embedlab.import_vectors(tmp_path / "v").words == [*words[:4], "孩\\xe5"]
    (tmp_path / "v").write_bytes(text.encode("gbk"))
    with pytest.raises(embedlab.EmbedlabError, match=r"row 1 is not UTF-8.*--encoding"):
        embedlab.import_vectors(tmp_path / "v")
    assert embedlab.import_vectors(tmp_path / "v", encoding="gbk").words == words


@pytest.mark.parametrize(
    ("query", "expected"),
    [("Paris", "Paris"), ("paris", "paris"), ("PARIS", "paris"), (" nasa ", "NASA"), ("new york", "New_York")],
)
def test_lookup_prefers_the_exact_case(tmp_path, query, expected):
    words = ["Paris", "NASA", "paris", "Nasa", "New_York"]
    (tmp_path / "v").write_text("".join(f"{word} {row} 1\n" for row, word in enumerate(words)))
    assert embedlab.import_vectors(tmp_path / "v")[query][0] == words.index(expected)


@pytest.mark.parametrize("zero_row", [0, 29])
def test_map_excludes_zero_rows_and_projects_rows_beyond_its_limit(tmp_path, workspace, monkeypatch, zero_row):
    vectors = np.random.default_rng(0).normal(size=(30, 4))
    vectors[zero_row], vectors[25] = 0, vectors[7] * 2
    pd.DataFrame(vectors, index=[f"w{row}" for row in range(30)]).to_csv(tmp_path / "v.csv")
    model = embedlab.import_vectors(tmp_path / "v.csv")
    monkeypatch.setattr(word_map, "MAX_POINTS", 20)
    word_map.run_map(workspace, lambda _: None, model.record.id, (config := word_map.MapConfig().to_pca()).slug)
    layout = word_map.load_map(workspace, model.record, config)
    rows = layout.rows.tolist()
    assert rows == [row for row in range(30) if row != zero_row][:20]
    np.testing.assert_allclose(layout.locate_rows([25])[0], layout.points[rows.index(7)], atol=0.03)
