"""The baseline for clicks.py: a word map in a plain Streamlit page, which caches everything that it can."""

import sys

import numpy as np
import plotly.graph_objects as go
import streamlit as st


@st.cache_resource
def load_map(path):
    with np.load(path) as file:
        words = file["words"].tolist()
        return words, {word: row for row, word in enumerate(words)}, file["unit_vectors"], file["points"]


def handle_click():
    for point in st.session_state["map"].selection.points[:1]:
        if point["curve_number"] == 0:
            st.session_state["word"] = words[point["point_index"]]


words, row_by_word, unit_vectors, points = load_map(f"{sys.argv[1]}/{st.query_params['size']}.npz")
query_row = row_by_word.get(st.text_input("Search for a word", key="word"), 0)
rows = np.argsort(-unit_vectors @ unit_vectors[query_row])[:11]
figure = go.Figure(go.Scattergl(x=points[:, 0], y=points[:, 1], text=words, mode="markers", marker_size=3))
figure.add_scatter(x=points[rows, 0], y=points[rows, 1], text=[words[row] for row in rows], mode="markers+text")
st.plotly_chart(figure, key="map", on_select=handle_click, selection_mode="points")
st.dataframe({"word": [words[row] for row in rows[1:]]})
