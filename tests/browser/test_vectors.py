"""Import vectors into an empty workspace, use them on each page, and export them."""

import csv
import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from steps import (
    click_button,
    get_headline,
    get_map_labels,
    get_neighbour_cells,
    navigate_to,
    open_dropdown,
    search_word,
    select_option,
    wait_for_map,
    wait_until_idle,
)

import embedlab
from embedlab.queries import maps

WORDS = ["Paris", "=1+1", "new york", *(f"w{number}" for number in range(150))]


def upload_and_import(page, name, text):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})
    expect(page.get_by_test_id("stMain").get_by_text(name)).to_be_visible()
    click_button(page, "Import")


def test_map_is_coloured_by_metadata(page, workspace):
    frame = pd.DataFrame({"text": [f"w{row}" for row in range(400)], "topic": ["sport", "art"] * 200, "source": "web"})
    frame["embedding"] = (np.random.default_rng(0).normal(size=(400, 8)) + np.arange(400)[:, None] % 2 * 3).tolist()
    frame["year"], frame["url"] = [*range(1601, 2000), None], frame["text"] + ".html"

    model = embedlab.import_vectors(frame)
    maps.run_map(workspace, lambda _: None, model.record.id, maps.MapConfig().to_pca().slug)
    page.goto("/explore?projection=pca")
    wait_for_map(page)
    open_dropdown(page.get_by_role("combobox", name="Colour"))
    expect(page.get_by_role("option").filter(has_text="“")).to_have_text(["Colour by “topic”", "Colour by “year”"])
    page.keyboard.press("Escape")
    texts = "document.querySelector('.word-map').wordMap.overlay.topLayer.flatMap((mark) => mark.text ?? []).join()"
    for column, legend in {"topic": "art,sport", "year": "year 1601,1999,none"}.items():
        select_option(page, "Colour", f"Colour by “{column}”")
        page.wait_for_function(f"{texts}.includes('{legend}')")


def test_imported_vectors_are_explored_and_exported(page):
    vectors = np.random.default_rng(0).normal(size=(len(WORDS), 16)).astype(np.float32)
    vectors[1:3] = vectors[0] + vectors[1:3] * [[0.05], [0.2]]
    vectors[3] = 0
    text = "".join(f"{word} {' '.join(map(str, vector))}\n" for word, vector in zip(WORDS, vectors, strict=True))

    page.goto("/explore")
    page.get_by_role("link", name="Import vectors").click()
    upload_and_import(page, "ragged.txt", text + "short 0.5\n")
    expect(page.get_by_test_id("stMain").get_by_role("alert")).to_contain_text("row 154 has 1 number instead of 16")
    expect(get_headline(page)).to_have_text("Importing ragged.txt failed.")
    page.reload()
    upload_and_import(page, "cities.txt", text)
    expect(get_headline(page)).to_have_text("cities is ready to explore.")
    expect(page.get_by_text("1 row has all zeros")).to_be_visible()

    navigate_to(page, "Explore")
    search_word(page, "paris")
    expect(get_headline(page)).to_contain_text("“Paris” is used most like =1+1, new york")
    expect(get_neighbour_cells(page).nth(1)).to_have_text("new york")
    wait_for_map(page)
    assert "new york" in {label["word"] for label in get_map_labels(page)}

    with page.expect_download() as table:
        page.get_by_role("link", name="CSV", exact=True).click()
    rows = list(csv.reader(io.StringIO(table.value.path().read_text("utf-8-sig"))))
    assert [row[0] for row in rows[1:3]] == ["'=1+1", "new york"]

    click_button(page, "Download vectors")
    with page.expect_download() as export:
        page.get_by_role("link", name="Parquet").click()
    exported = pd.read_parquet(export.value.path())
    assert list(exported["word"]) == WORDS
    np.testing.assert_array_equal(np.stack(exported["vector"]), vectors)

    page.keyboard.press("Escape")
    search_word(page, "w0")
    expect(get_headline(page)).to_have_text("“w0” has no neighbours.")
    navigate_to(page, "Dimension")
    wait_until_idle(page)
    expect(get_headline(page)).to_contain_text("of its 16 dimensions keep")
