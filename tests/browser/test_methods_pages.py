from playwright.sync_api import expect
from steps import click_button, fill_field, get_column_cells, get_headline, wait_until_idle

import embedlab


def test_method_selected_in_the_popover_is_trained(page, groups):
    page.goto("/train")
    page.get_by_role("button", name="More").filter(has_not_text="settings").first.click()
    click_button(page, "GloVe")
    expect(page.get_by_role("radio", name="GloVe")).to_be_checked()
    expect(page.get_by_text("of memory")).to_be_visible()
    wait_until_idle(page)
    fill_field(page, "Dimension", 12)
    click_button(page, "Train")
    page.get_by_text("groups-glove-12 is ready").wait_for()
    assert embedlab.load("groups-glove-12").record.method == "glove"


def test_race_ranks_the_selected_methods_and_lists_neighbours(page):
    embedlab.train("lee-news")
    page.set_viewport_size({"width": 1280, "height": 1400})  # a table exposes only the rows that are in view
    page.goto("/compare?compare=Race+of+methods&racing=CBOW&racing=LSA")
    click_button(page, "Start the race")
    page.get_by_text("Each method has its default settings").wait_for()
    expect(get_headline(page)).not_to_contain_text("So far")
    expect(get_column_cells(page, 0)).to_have_count(2)
    assert sorted(get_column_cells(page, 0).all_text_contents()) == ["CBOW", "LSA"]
    assert all(text.count(",") == 5 for text in get_column_cells(page, 7).all_text_contents())
    expect(get_headline(page)).to_contain_text("noise")
    expect(get_column_cells(page, 4)).to_have_text(["3", "3"])
