"""Each format of a saved map is compared with a screenshot."""

import io

import numpy as np
import pytest
from PIL import Image, ImageFilter
from playwright.sync_api import expect
from steps import click_button, download_map, get_neighbour_cells, search_word
from views import drag_on_map, draw_lasso, read_view, zoom_map

import embedlab

HIDE_CONTROLS = ".toolbar, .tooltip { visibility: hidden; }"
MARGIN = 24  # pixels, for the rounded corners
MAX_DIFFERENCE = 0.05  # of the picture's own contrast with its background


@pytest.fixture
def screen(screen):
    return screen | {"device_scale_factor": 3}  # as in the PNG; at 1, points are drawn at whole pixels


def take_screenshot(page):
    return page.locator(".word-map [role=img]").screenshot(style=HIDE_CONTROLS)


def compute_difference(expected, actual):
    """Return the mean difference of two PNG files, relative to the content. A slight blur forgives anti-aliasing."""
    images = (Image.open(io.BytesIO(data)).convert("RGB") for data in (expected, actual))
    first, second = (np.asarray(image.filter(ImageFilter.GaussianBlur(2)), np.float32) for image in images)
    height, width = np.minimum(first.shape, second.shape)[:2] - MARGIN
    second = second[MARGIN:height, MARGIN:width]
    # A screenshot begins at the whole CSS pixel before the element, which is up to three device pixels.
    crops = [first[MARGIN + dy : height + dy, MARGIN + dx : width + dx] for dy in range(4) for dx in range(4)]
    return min(np.abs(crop - second).mean() for crop in crops) / np.abs(first - np.median(first, axis=(0, 1))).mean()


def open_saved_page(page, path):
    """Open the saved HTML file `path` with its map at the size that it has on `page`."""
    box, saved = page.locator(".word-map").bounding_box(), page.context.new_page()
    saved.goto(path.as_uri())
    style = "position: fixed; top: {y}px; left: {x}px; width: {width}px; height: {height}px".format(**box)
    saved.add_style_tag(content=f".word-map {{ {style} }} h1, .word-panel {{ visibility: hidden; }}")
    saved.locator(".word-map[data-idle=true]").wait_for()
    saved.wait_for_timeout(300)  # until the resize has been drawn
    return saved


@pytest.mark.parametrize(
    ("query", "theme", "has_lasso"),
    [("", "light", False), ("3d=true&colour=frequency", "dark", False), ("", "light", True)],
)
def test_saved_map_matches_the_screen(page, workspace, tmp_path, query, theme, has_lasso):
    embedlab.train("lee-news")
    page.emulate_media(color_scheme=theme)
    page.goto(f"/explore?word=police&{query}")
    read_view(page, workspace)
    initial = take_screenshot(page)
    zoom_map(page)
    drag_on_map(page, [(0.5, 0.5), (0.6, 0.4)])
    if has_lasso:
        draw_lasso(page)
    read_view(page, workspace)
    screen = take_screenshot(page)
    assert compute_difference(screen, initial) > 5 * MAX_DIFFERENCE

    pictures = {"PNG": download_map(page, "PNG").path().read_bytes()}
    for name in ("SVG", "HTML"):
        download_map(page, name).save_as(tmp_path / f"map.{name.lower()}")
    with page.context.new_page() as viewer:
        viewer.goto((tmp_path / "map.svg").as_uri())
        size = viewer.evaluate(
            "({ width: document.rootElement.width.baseVal.value, height: document.rootElement.height.baseVal.value })"
        )
        viewer.wait_for_function("document.fonts.status === 'loaded'")
        pictures["SVG"] = viewer.screenshot(clip={"x": 0, "y": 0, **size})
    with open_saved_page(page, tmp_path / "map.html") as saved:
        pictures["HTML"] = take_screenshot(saved)
    for name, data in {**pictures, "screen": screen}.items():
        (tmp_path / f"{name}.png").write_bytes(data)
    differences = {name: compute_difference(screen, data) for name, data in pictures.items()}
    assert max(differences.values()) < MAX_DIFFERENCE, differences


def test_saved_page_of_a_selection_lists_the_neighbours_of_the_screen(page, workspace, tmp_path):
    embedlab.train("lee-news")
    page.goto("/explore")
    read_view(page, workspace)
    drag_on_map(page, [(0.3, 0.3), (0.6, 0.3), (0.6, 0.7), (0.3, 0.7)], "Shift")
    click_button(page, "Map these alone")
    expect(page.get_by_role("button", name="Back to all words")).to_be_visible()
    read_view(page, workspace)
    words = page.locator(".word-map").evaluate("(root) => root.wordMap.points.words")
    download_map(page, "HTML").save_as(tmp_path / "map.html")
    with page.context.new_page() as saved:
        saved.goto((tmp_path / "map.html").as_uri())
        neighbours = set()
        for word in words[:: len(words) // 5]:
            for each in (page, saved):
                search_word(each, word)
                expect(each.locator(".word-panel th").first).to_have_text(f"Near {word}")
            assert saved.locator(".word-panel table").inner_text() == page.locator(".word-panel table").inner_text()
            neighbours |= set(get_neighbour_cells(saved).all_inner_texts())
    assert neighbours - set(words)
