"""A Model's notebook display, and queries that are out of vocabulary."""

import json

import pytest

import embedlab
from embedlab.cli import main


def test_html_shows_the_record_and_neighbours(groups):
    model = embedlab.train(groups, "ppmi-svd", dim=8, name="small")
    html = model._repr_html_()
    assert all(
        text in html for text in ("Model small", "ppmi-svd", str(len(model.words)), model.record.format_settings())
    )
    for word in model.embedding.suggest_query_words():
        assert ", ".join(neighbour.word for neighbour in model.neighbours(word, 5)) in html


def test_html_escapes_names_and_words():
    model = embedlab.import_vectors([[1, 0], [1, 1], [0, 0]], words=["<script>", "a&b", "zero"], name="<img src=x>")
    html = model._repr_html_()
    assert all(text in html for text in ("&lt;script&gt;", "a&amp;b", "&lt;img src=x&gt;"))
    assert not any(text in html for text in ("<script", "<img", "zero"))


def test_html_of_a_model_with_one_word():
    assert "alone" in embedlab.import_vectors([[1.0]], words=["alone"])._repr_html_()


def test_command_line_finds_neighbours_of_an_unseen_fasttext_word(groups, capsys):
    model = embedlab.train(groups, "fasttext", dim=8, buckets=1000, epochs=1, name="m")
    main(["neighbours", "m", "beasts", "--among", "beast1, tool1, tools", "--json"])
    output, errors = capsys.readouterr()
    expected = model.neighbours("beasts", among="beast1 tool1")
    assert json.loads(output) == [neighbour._asdict() for neighbour in expected]
    assert "Skipped: “tools”" in errors
    with pytest.raises(embedlab.EmbedlabError, match="“beasts” is not a word of the corpus"):
        model.stability("beasts", progress=lambda stage, fraction: pytest.fail("Training started."))
