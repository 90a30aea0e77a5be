"""The main workflow in a browser: upload a corpus, train, explore, and measure the dimension."""

import re

import psutil
import pytest
from helpers import generate_grouped_text, get_group, wait_until
from playwright.sync_api import expect
from steps import (
    click_button,
    fill_field,
    get_field,
    get_headline,
    get_map_labels,
    get_neighbour_cells,
    navigate_to,
    search_word,
    wait_for_map,
)

import embedlab
from embedlab.jobs.scheduler import JobScheduler


def upload_files(page, **files):
    payloads = [{"name": f"{name}.txt", "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    page.locator("input[type=file]").first.set_input_files(payloads)
    click_button(page, "Read the files")


def test_upload_train_reload_and_query_neighbours(page, workspace):
    page.goto("/corpus")
    upload_files(page, groups=generate_grouped_text(line_count=6000).encode())
    expect(get_headline(page)).to_have_text("groups has 60 words to learn, so the rule suggests 35 dimensions.")

    navigate_to(page, "Train")
    expect(get_field(page, "Dimension")).to_have_value("35")
    page.get_by_text("More settings").click()
    fill_field(page, "Subsampling", 0)
    fill_field(page, "Epochs", 800)
    click_button(page, "Train")

    scheduler = JobScheduler(workspace)
    job = wait_until(
        lambda: next((job for job in scheduler.list_jobs() if len(job.loss) > 2 and job.remaining_seconds), None)
    )
    # Suspending the worker keeps the job in progress on a machine of any speed.
    worker = psutil.Process(int(job.worker.split("@")[0]))
    with scheduler.edit_job(job.id):  # ensures that the worker does not hold the lock while it is suspended
        worker.suspend()
    try:
        page.reload()
        expect(page.get_by_text(re.compile(r"Training \d+% · .* words a second · .* left"))).to_be_visible()
        expect(page.get_by_text("Loss for one example")).to_be_visible()
    finally:
        worker.resume()
    expect(get_headline(page)).to_have_text("groups-skipgram-35 is ready to explore.")

    navigate_to(page, "Explore")
    search_word(page, "Tool3")
    expected = embedlab.load("groups-skipgram-35").neighbours("tool3")
    assert {get_group(neighbour.word) for neighbour in expected} == {"tool"}
    expect(get_neighbour_cells(page)).to_have_text([neighbour.word for neighbour in expected])
    wait_for_map(page, "umap")
    page.wait_for_url("**word=Tool3**")
    page.reload()
    expect(get_headline(page)).to_contain_text("“tool3” is used most like")


@pytest.mark.parametrize("first_launch", [True])
def test_a_first_launch_shows_a_map(page):
    page.goto("/")
    wait_for_map(page)
    expect(get_neighbour_cells(page).filter(has_text="teachers")).to_have_count(1)
    wait_for_map(page, "umap")


def test_invalid_files_are_reported_and_pasted_chinese_is_read(page):
    page.goto("/corpus")
    upload_files(page, empty=b"", picture=b"\x89PNG\r\n\x1a\n" + bytes(100))
    expect(page.get_by_role("alert")).to_contain_text(
        re.compile("empty.txt: it has no words.*picture.txt: it is not plain text")
    )
    click_button(page, "Dismiss")

    page.get_by_role("tab", name="Paste").click()
    page.get_by_label("Your text").fill("国王喜欢音乐，王后喜欢音乐，国王喜欢跳舞。")
    click_button(page, "Read the text")
    expect(get_headline(page)).to_contain_text("has 5 words to learn, so the rule suggests 14")
    fill_field(page, "Minimum count", 2)
    expect(get_headline(page)).to_contain_text("has 3 words to learn, so the rule suggests 10")

    navigate_to(page, "Train")
    click_button(page, "Train")
    expect(get_headline(page)).to_contain_text("ready to explore")
    navigate_to(page, "Explore")
    wait_for_map(page, "pca")
    expect(page.get_by_text("UMAP needs at least 20 words")).to_be_visible()
    assert {label["word"] for label in get_map_labels(page)} == {"国王", "喜欢", "音乐"}


def test_cancel_rename_and_delete(page, workspace, groups):
    embedlab.train(groups, name="first")
    page.goto("/train")
    page.get_by_text("More settings").click()
    for label, value in (("Subsampling", 0), ("Negatives", 100), ("Epochs", 10_000)):
        fill_field(page, label, value)
    click_button(page, "Train")
    expect(page.get_by_text("words a second ·")).to_be_visible()
    page.get_by_test_id("stMain").get_by_role("button", name="Cancel").click()
    expect(get_headline(page)).to_have_text("Training groups-skipgram-35 was cancelled.")

    name = "![x](http://localhost:1/x) <b>www.a.invalid</b> :smile: **$1$** -> _"
    click_button(page, "Rename")
    fill_field(page, "New name", name)
    expect(get_headline(page)).to_contain_text("smile")
    assert get_headline(page).inner_text().replace("\u2060", "") == f"{name} is ready to explore."
    assert not get_headline(page).locator("a, img, b, strong").count()

    click_button(page, "Delete")
    click_button(page, "Delete this model")
    expect(get_headline(page)).to_have_text("Train word vectors on groups.")
    assert not workspace.models.all()


def test_sweep_and_attention_pages_show_their_results(page):
    page.goto("/dimension")
    expect(get_headline(page)).to_have_text("This page needs some text to work on.")
    navigate_to(page, "Corpus")
    page.get_by_role("tab", name="Samples").click()
    click_button(page, "Australian news")
    expect(get_headline(page)).to_contain_text("1,829 words")

    navigate_to(page, "Dimension")
    click_button(page, "Measure")
    page.get_by_role("button", name="and open it").wait_for()
    expect(get_headline(page)).to_have_text(re.compile(r"Use \d+: .* The rule says 63\."))
    assert get_headline(page).inner_text().replace("\u2060", "") == str(embedlab.sweep("lee-news"))
    expect(page.get_by_text("8.33 ln N = 62.6")).to_be_visible()
    click_button(page, "and open it")
    page.wait_for_url("**/explore?**")
    wait_for_map(page)
    assert f"model=lee-news-skipgram-{embedlab.sweep('lee-news').recommended}" in page.url

    page.goto("/attention?length=4096")
    expect(get_headline(page)).to_contain_text("4,096 tokens, the rule asks for heads of size 70")
    expect(page.get_by_text("BERT-base, T5")).to_be_visible()


def test_invalid_dim_is_reported_and_history_restores_the_model_selector(page):
    embedlab.train("kingdom-zh")
    embedlab.train("kingdom")
    page.goto("/train")
    fill_field(page, "Dimension", 99_999)
    expect(page.get_by_role("alert")).to_contain_text("from 1 to 2,048")
    expect(page.get_by_test_id("stMain").get_by_role("button", name="Train")).to_have_count(0)

    navigate_to(page, "Explore")
    selector = page.get_by_test_id("stSidebar").get_by_role("combobox").first
    selector.click()
    page.get_by_role("option", name="kingdom-zh").click()
    expect(get_headline(page)).to_contain_text("国王")
    page.go_back()
    expect(get_headline(page)).to_contain_text("“king”")
    expect(selector).to_have_value("kingdom")
