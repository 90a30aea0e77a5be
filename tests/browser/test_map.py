import csv
import io
import re
from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import wait_until
from playwright.sync_api import expect
from queued import submit_endless_job
from steps import (
    assert_boxes_disjoint,
    click_button,
    download_map,
    get_box_centre,
    get_headline,
    get_map_labels,
    get_neighbour_cells,
    navigate_to,
    search_word,
    select_option,
    wait_for_map,
    wait_until_idle,
)
from streamlit.proto.BackMsg_pb2 import BackMsg

import embedlab
from embedlab.jobs.scheduler import JobScheduler

MARKUP = ["<img/src=x/onerror=alert(1)>", "</script><b>x</b>", "**bold**", "![a](http://a.invalid/b)", "=1+1", "&amp;"]


@pytest.fixture
def screen(screen):
    return screen | {"reduced_motion": "no-preference"}  # so that points move between projections


@pytest.fixture
def news(workspace):
    return embedlab.train("lee-news", name="news")


def get_camera_state(page):
    return page.locator(".word-map").evaluate("({ wordMap: { camera: c } }) => [c.x, c.y, c.zoom, c.yaw, c.pitch]")


def get_labelled_words(page):
    return {label["word"] for label in get_map_labels(page)} - {None}


def test_click_zoom_and_search_keep_the_camera_and_update_the_url(page, news):
    page.goto("/explore")
    wait_for_map(page, "umap")
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    labels = get_map_labels(page)
    assert len(labels) > 40
    assert any(label["word"] is None for label in labels)
    assert_boxes_disjoint(labels)

    initial_words = get_labelled_words(page)
    page.mouse.move(600, 350)
    page.mouse.wheel(0, -300)
    page.wait_for_function("document.querySelector('.word-map').wordMap.camera.zoom > 2")
    page.wait_for_url("**camera=*")
    wait_until_idle(page)
    zoomed_state, label = get_camera_state(page), get_map_labels(page)[30]
    assert len(get_labelled_words(page) - initial_words) > 20
    page.mouse.move(*get_box_centre(label))
    expect(page.locator(".word-map .tooltip b")).to_have_text(label["word"])
    page.mouse.click(*get_box_centre(label))
    expected = [neighbour.word for neighbour in news.neighbours(label["word"])]
    expect(get_neighbour_cells(page)).to_have_text(expected)
    expect(get_headline(page)).to_contain_text(f"“{label['word']}”")
    assert get_camera_state(page) == zoomed_state

    get_neighbour_cells(page).nth(1).click()
    expect(get_headline(page)).to_contain_text(f"“{expected[1]}”")
    page.wait_for_url(lambda url: parse_qs(urlsplit(url).query).get("word") == [expected[1]])  # "it's" is escaped
    page.go_back()
    expect(get_neighbour_cells(page)).to_have_text(expected)
    search_word(page, "goverment")
    expect(page.get_by_role("status").filter(has_text="is not a word of the corpus")).to_be_visible()
    page.get_by_role("button", name="government", exact=True).click()
    expect(get_headline(page)).to_contain_text("“government” is used most like")
    assert not [url for url in urls if url.endswith(("/first", "/rest"))]

    view = get_camera_state(page)
    navigate_to(page, "Train")
    navigate_to(page, "Explore")
    wait_for_map(page, "umap")
    assert (get_camera_state(page), view[2]) == (view, zoomed_state[2])
    page.wait_for_url("**word=government*")
    page.reload()
    expect(get_neighbour_cells(page).first).to_have_text(news.neighbours("government")[0].word)
    search_word(page, "pizza")
    expect(get_headline(page)).to_have_text("This model does not know “pizza”.")


def test_lasso_selection_can_be_downloaded_and_projected(page, news):
    page.goto("/explore")
    wait_for_map(page, "umap")
    box = page.locator(".word-map").bounding_box()
    left, top = box["x"] + 200, box["y"] + 120
    click_button(page, "Lasso")
    page.mouse.move(left, top)
    page.mouse.down()
    for x, y in ((left + 200, top), (left + 200, top + 200), (left, top + 200)):
        page.mouse.move(x, y, steps=4)
    page.mouse.up()
    with page.expect_download() as download:
        page.locator(".word-panel").get_by_role("button", name="Download").click()
    selected = download.value.path().read_text().split()
    script = "({ wordMap: { scene: { screen } } }) => [[...screen.xs], [...screen.ys]]"
    x, y = np.array(page.locator(".word-map").evaluate(script)) - [[199], [119]]  # the canvas lies inside a border
    expected = np.array(news.words)[(x > 0) & (x < 200) & (y > 0) & (y < 200)]
    assert len(set(selected) ^ set(expected)) <= 2 < len(selected) / 20

    click_button(page, "Map these alone")
    expect(page.get_by_text(f"UMAP of {len(selected):,} of 1,829 words")).to_be_visible()
    page.reload()
    wait_for_map(page, "umap")
    assert get_labelled_words(page) <= set(selected)
    click_button(page, "Back to all words")
    expect(page.locator(".word-map")).to_have_attribute("data-points", "1829")


def test_tsne_3d_rotation_and_colour_legends(page, workspace):
    texts = [f"{word} and the {other} of it " * 40 for word in "abcdefghijkl" for other in ("xx", f"{word}y")]
    embedlab.train(embedlab.add(texts=texts, labels=["first"] * 12 + ["last"] * 12, name="c"), dim=8)
    page.goto("/explore")
    page.get_by_text("t-SNE", exact=True).click()
    wait_for_map(page, "tsne")
    page.get_by_text("3D", exact=True).click()
    page.wait_for_function("document.querySelector('.word-map').wordMap.is3d")
    initial_state = get_camera_state(page)
    page.mouse.move(500, 300)
    page.mouse.down()
    page.mouse.move(560, 320, steps=3)
    page.mouse.up()
    assert get_camera_state(page)[3:] != initial_state[3:]
    for option, legend in (("which label", "last"), ("frequency", "40 times"), ("similarity", "cosine with")):
        wait_until_idle(page)
        select_option(page, "Colour", option)
        texts = "document.querySelector('.word-map').wordMap.overlay.topLayer.map((mark) => mark.text).join()"
        page.wait_for_function(f"{texts}.includes('{legend}')")


def test_markup_in_words_is_escaped_on_the_page_and_in_downloads(page, workspace, tmp_path):
    model = embedlab.train(embedlab.add(texts=" ".join(MARKUP * 50), name="c", tokenised=True), dim=4)
    page.goto("/explore")
    search_word(page, MARKUP[0])
    expect(get_headline(page)).to_contain_text("onerror")
    wait_for_map(page)
    assert set(get_neighbour_cells(page).all_inner_texts()) | {MARKUP[0]} == get_labelled_words(page) == set(MARKUP)
    assert not page.get_by_test_id("stMain").locator("img, h2 :is(a, b, strong), td b").count()

    assert download_map(page, "PNG").path().read_bytes().startswith(b"\x89PNG")
    assert {text.text for text in ElementTree.parse(download_map(page, "SVG").path()).iterfind("{*}text")} == set(
        MARKUP
    )
    rows = list(csv.DictReader(io.StringIO(download_map(page, "Coordinates").path().read_text("utf-8-sig"))))
    assert {row["word"] for row in rows} == set(MARKUP) - {"=1+1"} | {"'=1+1"}
    download_map(page, "HTML").save_as(tmp_path / "map.html")
    page.goto((tmp_path / "map.html").as_uri())
    search_word(page, "**bold**")
    expect(get_neighbour_cells(page)).to_have_text([neighbour.word for neighbour in model.neighbours("**bold**")])
    assert get_labelled_words(page) == set(MARKUP)


def test_text_typed_before_the_map_arrives_is_kept(page, groups):
    word = embedlab.train("groups").words[-1]
    held_routes = []
    page.route("**/first", lambda route: held_routes.append(route))
    page.goto("/explore?projection=pca")
    (field := page.get_by_label("Search for a word")).fill(word)
    wait_until(lambda: page.wait_for_timeout(50) or held_routes)
    page.unroute_all()  # which continues the held requests
    wait_for_map(page)
    expect(field).to_have_value(word)
    field.press("Enter")
    expect(page.locator(".word-map")).to_have_attribute("data-word", word)


def test_panel_starts_the_stability_study_and_shows_its_counts(page, groups):
    embedlab.train(groups, dim=8)
    page.goto("/explore")
    click_button(page, "How sure are these?")
    expect(page.locator(".word-panel td:nth-child(4)")).to_have_text([re.compile(r"\d+/20")] * 10)
    expect(page.locator(".word-panel tbody tr").first).to_have_attribute("title", re.compile(r"Cosine 0\.\d+ to "))


def test_a_late_progress_refresh_does_not_revert_the_word_on_a_page_change(page, workspace, groups):
    embedlab.train(groups)
    submit_endless_job(JobScheduler(workspace), groups)
    refreshes, connections, is_holding = [], [], False

    def handle_socket(socket):
        def forward_frame(frame):
            is_refresh = BackMsg.FromString(frame).rerun_script.is_auto_rerun
            if not (is_refresh and is_holding):
                refreshes.extend([frame] * is_refresh)
                connections[-1].send(frame)

        connections.append(socket.connect_to_server())
        socket.on_message(forward_frame)

    page.route_web_socket("**/stream", handle_socket)
    page.goto("/explore?word=tool1")
    wait_for_map(page, "umap")
    refreshes.clear()
    wait_until(lambda: page.wait_for_timeout(100) or refreshes)
    is_holding = True
    search_word(page, "town2")
    page.wait_for_url("**word=town2*")
    connections[-1].send(refreshes[-1])  # it still carries "tool1"
    page.wait_for_timeout(1000)
    navigate_to(page, "Train")
    navigate_to(page, "Explore")
    expect(get_headline(page)).to_contain_text("“town2”")
    page.wait_for_url("**word=town2*")
