"""The main workflow in a browser, on an installation that has no gensim."""

import re

import pytest
from playwright.sync_api import expect
from steps import click_button, fill_field, get_headline, get_neighbour_cells, navigate_to, search_word, wait_for_map

import embedlab
from embedlab.corpus.samples import load_samples

INSTRUCTION = "unavailable without gensim"


@pytest.fixture
def options(without_gensim):
    return []


def test_upload_train_map_and_sweep(page):
    documents = [document.text for _, group in load_samples()["sotu"].read().files for document in group]
    file = {"name": "talks.txt", "mimeType": "text/plain", "buffer": "\n".join(documents[-30:]).encode()}
    page.goto("/corpus")
    page.locator("input[type=file]").first.set_input_files(file)
    click_button(page, "Read the files")
    expect(get_headline(page)).to_contain_text("words to learn")
    page.get_by_role("tab", name="Samples").click()
    expect(page.get_by_role("button", name="Australian news").last).to_be_disabled()
    expect(page.get_by_text(INSTRUCTION)).to_be_visible()

    navigate_to(page, "Train")
    fill_field(page, "Dimension", 24)
    click_button(page, "Train")
    expect(get_headline(page)).to_have_text("talks-skipgram-24 is ready to explore.")
    expect(page.get_by_text(f"Google analogies is {INSTRUCTION}")).to_be_visible()

    navigate_to(page, "Explore")
    search_word(page, "tax")
    expected = embedlab.load("talks-skipgram-24").neighbours("tax")
    expect(get_neighbour_cells(page)).to_have_text([neighbour.word for neighbour in expected])
    wait_for_map(page, "umap")

    navigate_to(page, "Dimension")
    click_button(page, "Measure")
    page.get_by_role("button", name="and open it").wait_for()
    expect(get_headline(page)).to_contain_text(re.compile(r"Use .*\d+.* The rule says \d+\."))
    expect(page.get_by_text("8.33 ln N = ")).to_be_visible()
    expect(page.get_by_text(f"Google analogies is {INSTRUCTION}")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Report (HTML)").click()
    assert str(embedlab.sweep("talks")) in download.value.path().read_text("utf-8")
