import re

from playwright.sync_api import expect
from steps import click_button, get_headline, wait_until_idle


def test_every_lesson_fits_viewport_and_puzzle_is_revealed(page):
    page.goto("/learn")
    for number in range(1, 10):
        if number > 1:
            click_button(page, "Next")
            page.wait_for_url(re.compile(f"lesson={number}"))
        expect(get_headline(page)).to_be_visible()
        wait_until_idle(page)
        expect(page.get_by_role("button", name="Show the answer").last).to_be_in_viewport(ratio=1)
        expect(page.get_by_test_id("stAlert")).to_have_count(0)

    click_button(page, "Run the sweep")
    click_button(page, "Reveal it")
    expect(get_headline(page)).to_have_text(
        re.compile(r"It was 8. The sweep said (8|12), the class 48, and the rule 64")
    )
    expect(page.locator(".legend")).to_be_visible()
