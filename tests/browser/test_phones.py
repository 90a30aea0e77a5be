"""Every page and tab fits a phone, and a projector."""

from urllib.parse import urlsplit

import pytest
from helpers import wait_until
from steps import TIMEOUT_MS, click_button, get_headline
from views import list_layout_problems, read_view

import embedlab

SECTIONS = {
    "/?": [""],
    "/corpus?": [""],
    "/train?": ["", "tab=Import vectors"],
    "/explore?ask=": ["Map", "Neighbours", "Why", "Arithmetic", "Axes", "Heat map", "Odd one out"],
    "/dimension?": [
        "seeds=1&curves=true&prediction=true",
        "tab=The rule",
        "tab=Does the rule hold?",
        "tab=Is this model too wide?",
    ],
    "/compare?compare=": ["Two models", "Two parts of the corpus", "Dimension slider", "Race of methods&race_dim=16"],
    "/attention?show=": ["Calculator", "The analogy", "Fit a pattern", "Longer sequences", "Many heads or one"],
    "/learn?lesson=": [
        *"123456789",
        "4&step=300",
        "5&way=Hierarchical",
        "5&way=Negative sampling",
        "8&view=The evidence",
    ],
}
PATHS = [prefix + section for prefix, sections in SECTIONS.items() for section in sections]


def open_path(page, workspace, path):
    """Show `path`. Within a page this imitates Forward, since loading Streamlit takes longer than the checks."""
    if urlsplit(page.url).path != urlsplit(path).path:
        page.goto(path)
        read_view(page, workspace)
        return
    previous_text = read_view(page, workspace)["text"]
    page.evaluate("(path) => History.prototype.pushState.call(history, null, '', path)", path)
    page.evaluate("dispatchEvent(new PopStateEvent('popstate'))")
    wait_until(lambda: read_view(page, workspace)["text"] != previous_text, TIMEOUT_MS / 1000)


@pytest.mark.gensim
def test_no_page_scrolls_sideways_or_clips_a_label(page, workspace):
    embedlab.train("lee-news")
    embedlab.sweep("lee-news", seeds=1)
    embedlab.race("lee-news", dim=16)
    problems = {}
    for path in PATHS:
        page.set_viewport_size({"width": 390, "height": 844})
        open_path(page, workspace, path)
        problems[f"{path} at 390"] = list_layout_problems(page)
        assert page.get_by_test_id("stMain").get_by_role("tab").count() <= 4
        page.set_viewport_size({"width": 1280, "height": 720})  # the figures are laid out again without a reload
        read_view(page, workspace)
        problems[f"{path} at 1280"] = list_layout_problems(page)
    assert not {path: messages for path, messages in problems.items() if messages}


def test_lesson_title_and_next_are_on_a_phones_first_screen(page):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto("/learn?lesson=5")
    read_view(page)
    for element in (
        page.get_by_text("Making softmax cheap"),
        page.get_by_role("button", name="Next"),
        get_headline(page),
    ):
        box = element.bounding_box()
        assert box["x"] + box["width"] <= 390 and box["y"] < 240
    click_button(page, "Next")
    page.wait_for_url("**lesson=6*")
