"""The query tabs of the Explore page."""

import numpy as np
import pytest
from helpers import generate_grouped_text
from playwright.sync_api import expect
from steps import (
    assert_boxes_disjoint,
    click_button,
    fill_field,
    get_column_cells,
    get_field,
    get_headline,
    open_section,
)

import embedlab

TABS = ["Neighbours", "Why", "Arithmetic", "Odd one out", "Heat map", "Axes"]
MARKUP = [
    "<b>bold</b>",
    "<a/href=//x.test>a</a>",
    "![i](//x.test/i.png)",
    "**stars**",
    ":red[red]",
    "<img/src=//x.test>",
]


def assert_labels_disjoint(page, min_count):
    labels = page.locator(".textpoint text")
    labels.nth(min_count - 1).wait_for()
    assert_boxes_disjoint([label.bounding_box() for label in labels.all()], tolerance=1)


@pytest.fixture
def model(groups):
    return embedlab.train(groups, "ppmi-svd", dim=8, name="m")


def test_neighbours_tab_filters_candidates_and_runs_the_stability_study(model, page):
    page.goto("/explore?ask=Neighbours")
    fill_field(page, "Words", "tol1, town2")
    expect(page.get_by_text("“tol1” is not a word of the corpus")).to_be_visible()
    page.get_by_role("button", name="tool1", exact=True).click()
    expect(page.get_by_test_id("stDataFrame")).to_have_count(2)
    expect(get_column_cells(page, 0)).to_have_text([neighbour.word for neighbour in model.neighbours("tool1")])

    table = page.get_by_test_id("stDataFrame").first.bounding_box()
    page.mouse.click(table["x"] + 50, table["y"] + 50, delay=50)
    expect(get_field(page, "Words")).to_have_value(f"tool1, town2, {model.neighbours('tool1')[0].word}")

    fill_field(page, "Only among", "beast1 tool5 fruit3")
    expect(get_headline(page)).to_contain_text("Of this list, “tool1” is used most like tool5")
    click_button(page, "Test stability")
    page.get_by_role("button", name="Delete runs").wait_for()
    page.reload()
    expect(get_headline(page)).to_have_text("Of this list, “tool1” stays near tool5 when the model is retrained.")
    scores = model.stability("tool1", among="beast1 tool5 fruit3").values()
    expect(get_column_cells(page, 4)).to_have_text([score.span for score in scores])
    click_button(page, "Delete runs")
    expect(page.get_by_role("button", name="Test stability")).to_be_visible()


def test_map_word_and_field_values_are_restored_from_the_url(model, page):
    page.goto("/explore?word=beast7")
    expect(get_headline(page)).to_contain_text("“beast7”")
    open_section(page, "Why")
    expect(get_headline(page)).to_contain_text("“beast7” and “beast")
    open_section(page, "Arithmetic")
    fill_field(page, "Add and subtract words", "tool1－tool2＋town3")
    answer = f"tool1 − tool2 + town3 ≈ {model.arithmetic('tool1 - tool2 + town3')[0].word}"
    expect(get_headline(page)).to_have_text(answer)
    assert_labels_disjoint(page, 4)
    open_section(page, "Axes")
    assert_labels_disjoint(page, 6)
    open_section(page, "Arithmetic")
    expect(get_headline(page)).to_have_text(answer)
    page.wait_for_url(lambda url: "sum=tool1" in url)
    page.reload()
    expect(get_headline(page)).to_have_text(answer)


def test_markup_in_words_is_escaped_in_every_tab(page):
    random = np.random.default_rng(0)
    text = "\n".join(" ".join(random.choice(MARKUP, 12)) for _ in range(100))
    embedlab.train(embedlab.add(texts=[text, generate_grouped_text(400)], name="c", tokenised=True), "ppmi-svd", dim=8)
    word_list = ", ".join([*MARKUP, "tool1"])
    fields = {
        "Neighbours": {"Words": f"{MARKUP[0]}, {MARKUP[2]}x"},
        "Why": {"Other word": MARKUP[1], "Word": MARKUP[0]},
        "Arithmetic": {"Add and subtract words": f"{MARKUP[0]} - tool1 + town1"},
        "Odd one out": {"Three words or more": f"tool1, tool2, {MARKUP[0]}"},
        "Heat map": {"Words": word_list},
        "Axes": {"Left": MARKUP[0], "Right": "tool2", "Top": MARKUP[1], "Words to place": word_list},
    }
    page.goto("/explore")
    get_headline(page).wait_for()
    for tab, values in fields.items():
        open_section(page, tab)
        for label, value in values.items():
            fill_field(page, label, value)
        container = get_headline(page) if tab == "Neighbours" else page.get_by_role("figure")
        expect(container).to_contain_text(MARKUP[0])
        if tab == "Why":
            expect(page.locator("mark")).to_contain_text(MARKUP[:2])
        expect(page.get_by_role("tabpanel").locator("a, img, b")).to_have_count(0)


def test_imported_vectors_support_every_query_that_needs_no_corpus(page, tmp_path):
    vectors = np.random.default_rng(0).normal(size=(40, 6))
    vectors[5] = 0
    (tmp_path / "v.txt").write_text("".join(f"W{n} {' '.join(map(str, row))}\n" for n, row in enumerate(vectors)))
    embedlab.import_vectors(tmp_path / "v.txt")
    page.goto("/explore")
    get_headline(page).wait_for()
    phrases = ["used most like", "no text", "≈", "odd one out", "most similar", "leans"]
    for tab, phrase in zip(TABS, phrases, strict=True):
        open_section(page, tab)
        expect(get_headline(page)).to_contain_text(phrase)
        expect(page.get_by_text("imported vectors come without it")).to_have_count(int(tab in TABS[:2]))
    fill_field(page, "Left", "w5")
    expect(page.get_by_text("is all zeros")).to_be_visible()
