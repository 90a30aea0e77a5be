"""A view survives its URL, and no URL breaks the decoder."""

from dataclasses import fields
from typing import get_args
from urllib.parse import parse_qs, urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from embedlab.ui.navigation import ICONS
from embedlab.ui.view.query import decode_view, encode_view
from embedlab.ui.view.schema import VIEW_TYPES, ExploreView

TEXTS = st.text(min_size=1, max_size=8)
VALUES = {
    str: TEXTS,
    bool: st.booleans(),
    int: st.integers(-(10**9), 10**9),
    float: st.floats(-1e9, 1e9),
    list[str]: st.lists(TEXTS, max_size=3),
    dict[str, list[str]]: st.dictionaries(TEXTS.map("method.{}".format), st.lists(TEXTS, min_size=1), min_size=1),
}


@pytest.mark.parametrize("view_type", VIEW_TYPES.values())
@given(st.data())
def test_view_survives_its_url(view_type, data):
    values = {each.name: st.none() | VALUES[get_args(each.type)[0]] for each in fields(view_type)}
    view = data.draw(st.builds(view_type, **values))
    query = parse_qs(urlencode(encode_view(view), doseq=True), keep_blank_values=True)
    assert decode_view(view_type, query) == (view, [])


@pytest.mark.parametrize("text", ["", "abc", "nan", "inf", "1e999", "9" * 400])
def test_invalid_value_is_reported_and_leaves_the_other_keys(text):
    query = {"word": ["war"], "perplexity": [text], "min_dist": [text], "3d": [text], "unknown": [text]}
    assert decode_view(ExploreView, query) == (ExploreView(word="war"), ["3d", "min_dist", "perplexity"])


def test_switching_items_clears_only_their_keys():
    view = ExploreView(corpus="a", model="a1", word="war", camera="1_1_2", projection="pca")
    assert view.switch_items("a", "a2") == ExploreView(corpus="a", model="a2", word="war", projection="pca")
    assert view.switch_items(None, "imported") == ExploreView(model="imported", projection="pca")


def test_every_page_has_a_view_type():
    assert list(VIEW_TYPES) == list(ICONS)
