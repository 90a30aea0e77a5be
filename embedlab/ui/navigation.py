"""The pages, and links between them."""

import streamlit as st

from embedlab.base.paths import SITE_DIRECTORY
from embedlab.ui.state import get_selected_corpus, get_selected_model
from embedlab.ui.text import draw_headline
from embedlab.workspace.records import CorpusRecord

ICONS = {
    "home": "home",
    "corpus": "library_books",
    "train": "model_training",
    "explore": "explore",
    "dimension": "straighten",
    "compare": "compare_arrows",
    "attention": "grid_on",
    "learn": "school",
    "class": "groups",
}


class StopPage(Exception):
    """Stops the page's script. Unlike st.stop(), it lets the shell continue."""


def create_page(name: str) -> st.Page:
    script = SITE_DIRECTORY / "pages" / f"{name}.py"
    return st.Page(script, title=name.capitalize(), icon=f":material/{ICONS[name]}:", default=name == "home")


def draw_next_steps(**labels: str) -> None:
    with st.container(horizontal=True, gap="medium", width="content"):
        for name, label in labels.items():
            st.page_link(create_page(name), label=f":primary[**{label}**]", icon=f":material/{ICONS[name]}:")


def require_corpus() -> CorpusRecord:
    if corpus := get_selected_corpus():
        return corpus
    model = get_selected_model()
    draw_headline(
        f"This needs some text to work on, and {model.name} has none."
        if model
        else "This page needs some text to work on."
    )
    draw_next_steps(corpus="Pick a sample, or add your own text")
    raise StopPage
