"""The actions and locators that the browser tests share."""

import os
from itertools import combinations, permutations

from playwright.sync_api import expect

TIMEOUT_MS = int(os.environ.get("TIMEOUT_MS", 240_000))  # a new installation compiles for minutes
SECTION_TABS = {
    **dict.fromkeys(["Neighbours", "Why"], "Neighbours"),
    **dict.fromkeys(["Arithmetic", "Axes"], "Directions"),
    **dict.fromkeys(["Heat map", "Odd one out"], "Word groups"),
    **dict.fromkeys(["Fit a pattern", "Longer sequences", "Many heads or one"], "Fitted heads"),
}
BOX_AXES = ("x", "width"), ("y", "height")


def navigate_to(page, name):
    page.get_by_test_id("stSidebarNav").get_by_text(name, exact=True).click()
    page.wait_for_url(lambda url: f"/{name.lower()}" in url)
    wait_until_idle(page)


def wait_until_idle(page):
    page.locator(":root:not([data-messages-pending]) [data-test-script-state=notRunning]").wait_for()
    expect(page.locator("[data-stale=true]")).to_have_count(0)


def get_button(page, name):
    return page.get_by_role("button", name=name).last


def click_button(page, name):
    get_button(page, name).click()


def select_file(page, name, text):
    """Upload `text` as the file `name` in the first file field of the open tab."""
    field = page.get_by_test_id("stFileUploader").locator("visible=true").first
    field.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})
    expect(field.get_by_test_id("stFileChip")).to_be_visible()
    page.wait_for_timeout(300)  # until the upload has ended
    wait_until_idle(page)


def get_field(page, label):
    """Return the visible field `label`. A widget that is being replaced can stay in the page for a moment, hidden."""
    return page.get_by_label(label, exact=True).locator("visible=true")


def fill_field(page, label, value):
    field = get_field(page, label)
    field.fill(str(value))
    field.press("Enter")
    page.wait_for_timeout(200)  # until the rerun has begun
    wait_until_idle(page)


def get_headline(page):
    return page.get_by_test_id("stMain").get_by_role("heading", level=2)


def get_column_cells(page, column):
    """Return the cells at the index `column` of the page's first table, from its accessibility markup."""
    return page.get_by_test_id("stDataFrame").first.locator(f"td[aria-colindex='{column + 1}']")


def wait_for_map(page, projection=""):
    page.locator(f".word-map[data-projection{projection and '=' + projection}][data-idle=true]").wait_for()


def search_word(page, word):
    page.get_by_label("Search for a word").fill(word)
    page.get_by_label("Search for a word").press("Enter")


def get_neighbour_cells(page):
    return page.locator(".word-panel tbody td:first-child")


def get_box_centre(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def get_map_labels(page):
    """Return each label's `word` and its box in page coordinates. The `word` of a region's label is None."""
    return page.locator(".word-map").evaluate(
        """(root) => {
            const { x, y } = root.getBoundingClientRect();
            root.wordMap.draw();
            const { labels, regionLabels } = root.wordMap.overlay;
            return [...labels, ...regionLabels].map(({ word, box }) => ({ ...box, word, x: x + box.x, y: y + box.y }));
        }"""
    )


def assert_boxes_disjoint(boxes, tolerance=0):
    """Assert that no two of `boxes` overlap by more than `tolerance` pixels."""
    for pair in combinations(boxes, 2):
        gaps = [b[start] - a[start] - a[size] for a, b in permutations(pair) for start, size in BOX_AXES]
        assert max(gaps) >= -tolerance


def open_dropdown(combobox):
    """Open `combobox`. A scroll event closes its list, and a click scrolls while an expander above is still growing."""
    for _ in range(5):
        combobox.click()
        combobox.evaluate("async () => { for (const _ of Array(6)) await new Promise(requestAnimationFrame); }")
        if combobox.get_attribute("aria-expanded") == "true":
            return
    raise AssertionError(f"{combobox} does not stay open.")


def select_option(page, label, option):
    open_dropdown(page.get_by_role("combobox", name=label))
    page.get_by_role("option", name=option).click()


def download_map(page, name):
    page.locator(".word-map summary").click()
    with page.expect_download() as download:
        page.locator(".word-map details").get_by_text(name).click()
    return download.value


def open_section(page, name):
    """Open the tab or section `name` of the Explore or the Attention page."""
    tab = SECTION_TABS.get(name, name)
    page.get_by_role("tab", name=tab, exact=True).click()
    panel = page.get_by_role("tabpanel", name=tab, exact=True)
    panel.get_by_role("heading").first.wait_for()
    if name in SECTION_TABS and not (section := panel.get_by_role("radio", name=name, exact=True)).is_checked():
        section.click()
        page.wait_for_url(f"**={name.replace(' ', '+')}*")
    wait_until_idle(page)
