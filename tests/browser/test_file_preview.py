"""The Corpus page shows how a file would be read, and the user corrects it before reading."""

import pytest
from playwright.sync_api import expect
from steps import click_button, fill_field, get_column_cells, get_headline, select_file, select_option

import embedlab


def test_table_is_previewed_corrected_and_read(page, workspace):
    rows = "".join(f"<i>red</i> fox {n};a long remark about the weather today\n" for n in range(20))
    page.goto("/corpus")
    select_file(page, "notes.txt", f"<u>title</u>;remark\n{rows}")
    preview = page.locator(".file-preview")
    expect(preview).to_contain_text("notes.txt: text")
    click_button(page, "Reading options")
    select_option(page, "Format", "csv")
    expect(preview).to_contain_text("CSV, semicolon-separated")
    expect(preview).to_contain_text("Columns: <u>title</u>, remark (the text)")
    fill_field(page, "Text column", "missing")
    expect(preview).to_contain_text("Left out: it has no column “missing”")
    fill_field(page, "Text column", "<u>title</u>")
    expect(preview.locator("span").first).to_have_text("red")
    assert not preview.locator("u, i").count() and not workspace.corpora.all()
    page.keyboard.press("Escape")
    click_button(page, "Read the files")
    expect(get_headline(page)).to_contain_text("notes has")
    page.get_by_text("Files (1)").click()
    expect(get_column_cells(page, 2).first).to_contain_text("red fox 0 red fox 1")


def test_graph_is_previewed_and_corrected(page, workspace):
    page.goto("/corpus?add=Graph")
    select_file(
        page, "ratings.csv", "from,to,rating\n" + "".join(f"{n},{(n + 1) % 30},{n % 5 + 1}\n" for n in range(30))
    )
    preview = page.locator(".file-preview")
    expect(preview.locator("span").first).to_have_text("0 – 1, 1")
    click_button(page, "Reading options")
    fill_field(page, "Weight column", "none")
    expect(preview.locator("span").first).to_have_text("0 – 1")
    select_option(page, "separate ids", "Yes")
    page.keyboard.press("Escape")
    click_button(page, "Read the graph")
    expect(get_headline(page)).to_contain_text("ratings has 60 nodes")


def test_ambiguous_vectors_are_imported_with_a_reading_option(page, workspace):
    page.goto("/train?tab=Import+vectors")
    select_file(page, "table.csv", "word;a;b\n" + "".join(f"w{n};{n + 1},250;-1,{n}00\n" for n in range(6)))
    page.get_by_text("Options").click()
    select_option(page, "Decimal separator", "Comma")
    click_button(page, "Import")
    expect(get_headline(page)).to_contain_text("table")
    assert embedlab.load("table")["w1"].tolist() == pytest.approx([2.25, -1.1])
