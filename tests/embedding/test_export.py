"""Every export loads in gensim or pandas, and imports back unchanged."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from helpers import GENSIM_UNCLOSED_FILE
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import embedlab
from embedlab.cli import main
from embedlab.embedding.export import ALL_FORMATS, FORMATS

EDGE_CASES = ["=1+1", "'=1+1", '"=1+1"', "-ing", "@me", "new york", "web 2.0", "\x85", "\xa0", '"', "null", "7", "word"]


def import_parquet(tmp_path, words, vectors):
    pd.DataFrame({"word": words, "vector": list(vectors)}).to_parquet(tmp_path / "source.parquet")
    return embedlab.import_vectors(tmp_path / "source.parquet")


def load_with_other_library(name, files):
    if name in ("word2vec", "word2vec-binary", "glove"):
        return KeyedVectors.load_word2vec_format(files[0], binary="binary" in name, no_header=name == "glove")
    if name == "parquet":
        table = pd.read_parquet(files[0])
        words, vectors = table["word"], np.stack(table["vector"])
    elif name == "csv":
        table = pd.read_csv(files[0], index_col="word", keep_default_na=False)
        words, vectors = table.index, table.to_numpy()
    else:
        words = pd.read_csv(files[1], sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)["word"]
        vectors = pd.read_csv(files[0], sep="\t", header=None).to_numpy()
    reference = KeyedVectors(vectors.shape[1])
    reference.add_vectors(list(words), vectors)
    return reference


@pytest.mark.parametrize("compression", ["", ".gz"])
@pytest.mark.parametrize("name", [*FORMATS, "KeyedVectors"])
@pytest.mark.filterwarnings(GENSIM_UNCLOSED_FILE)
def test_export_has_the_same_neighbours_in_other_libraries(tmp_path, name, compression):
    model = embedlab.import_vectors(datapath("euclidean_vectors.bin"))
    if name in FORMATS:
        suffix = FORMATS[name].suffix + ("" if name == "parquet" else compression)
        reference = load_with_other_library(name, model.export(tmp_path / f"out{suffix}"))
    else:
        reference = model.keyed_vectors()
    np.testing.assert_array_equal(reference.vectors, model.vectors)
    expected = [(word, pytest.approx(cosine, abs=1e-5)) for word, cosine in reference.most_similar("police")]
    assert [neighbour[:2] for neighbour in model.neighbours("police")] == expected


@st.composite
def vocabularies(draw):
    word = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\u2008\ufeff"), min_size=1, max_size=6)
    words = draw(st.lists(word | st.sampled_from(EDGE_CASES), min_size=1, max_size=6, unique=True))
    vectors = draw(arrays(np.float32, (len(words), draw(st.integers(1, 4))), elements=st.floats(-99, 99, width=32)))
    vectors[0, 0] += not (abs(vectors) > 1e-9).any()
    return words, vectors


@pytest.mark.parametrize("name", ALL_FORMATS)
@given(vocabularies())
@example((EDGE_CASES, np.random.default_rng(0).normal(size=(len(EDGE_CASES), 3))))
def test_export_round_trips(tmp_path, name, vocabulary):
    model = import_parquet(tmp_path, *vocabulary)
    reimported = embedlab.import_vectors(model.export(tmp_path / f"out{ALL_FORMATS[name].suffix}")[0])
    assert reimported.words == model.words
    np.testing.assert_array_equal(reimported.vectors, model.vectors)
    for stored_model in (model, reimported):
        embedlab.Workspace().remove(stored_model.name)


@pytest.mark.parametrize("name", ["csv", "projector"])
def test_formula_cells_are_escaped(tmp_path, name):
    model = import_parquet(tmp_path, [word for word in EDGE_CASES if word != '"'], np.eye(len(EDGE_CASES) - 1))
    with model.export(tmp_path / "out", name)[-1].open(encoding="utf-8-sig", newline="") as file:
        cells = [row[0] for row in csv.reader(file, delimiter="," if name == "csv" else "\t")]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell[0] in "=+-@"]


def test_command_line_imports_and_warns_about_escaped_spaces(tmp_path, capsys):
    (tmp_path / "in.txt").write_text("new york 1.0 2.0\nParis 2.0 1.0\nthird 1.0 1.0\n")
    main(["import", str(tmp_path / "in.txt"), "--name", "cities", "--limit", "2", "--json"])
    result = json.loads(capsys.readouterr().out)
    assert (result["name"], result["dim"], result["words"]) == ("cities", 2, 2)
    main(["export", "cities", str(tmp_path / "out.txt")])
    assert "Words with spaces: 1." in capsys.readouterr().err
    assert KeyedVectors.load_word2vec_format(tmp_path / "out.txt").index_to_key == ["new\u2008york", "Paris"]
