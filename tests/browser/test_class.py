import pytest
from dashboard import CLASSROOM_OPTIONS
from helpers import generate_grouped_text, wait_until
from playwright.sync_api import expect
from steps import (
    click_button,
    fill_field,
    get_button,
    get_headline,
    get_neighbour_cells,
    navigate_to,
    search_word,
    wait_for_map,
    wait_until_idle,
)

import embedlab
from embedlab.jobs.scheduler import JobScheduler


@pytest.fixture
def options():
    return CLASSROOM_OPTIONS


def test_visitors_are_isolated_and_host_can_cancel_their_jobs(page, chromium, server, workspace, groups):
    for record in (groups, embedlab.train(groups, name="hosts").record):
        workspace.set_shared(record, True)
    passcode, host_key = server.read_passcodes()
    page.goto("/corpus")
    for attempt in ("wrong", passcode):
        page.get_by_label("Type the passcode").fill(attempt)
        click_button(page, "Join")
    expect(page.get_by_text("This corpus is the host's.")).to_be_visible()
    expect(page.get_by_text("50MB per file").first).to_be_visible()
    diary = {"name": "diary.txt", "mimeType": "text/plain", "buffer": generate_grouped_text(seed=1).encode()}
    page.locator("input[type=file]").first.set_input_files(diary)
    click_button(page, "Read the files")
    expect(get_headline(page)).to_contain_text("diary has 60 words")
    navigate_to(page, "Train")
    page.get_by_role("button", name="Train").last.dblclick()
    expect(get_headline(page)).to_have_text("diary-skipgram-35 is ready to explore.")
    navigate_to(page, "Explore")
    page.reload()
    wait_for_map(page)
    search_word(page, "tool1")
    expect(get_neighbour_cells(page).first).to_contain_text("tool")
    link = page.url
    assert "diary-skipgram-35" in link and "passcode" not in link
    (visitor,) = workspace.list_visitors()
    assert len(visitor.models.list_own()) == 1

    other_page = chromium.new_context(base_url=server.url).new_page()
    other_page.goto(f"{link}&passcode={passcode}")
    wait_for_map(other_page)
    expect(other_page.get_by_test_id("stSidebar").get_by_label("Model", exact=True)).to_have_value("hosts")
    expect(other_page.get_by_test_id("stSidebarNav")).not_to_contain_text("Class")

    navigate_to(page, "Train")
    page.get_by_text("More settings").click()
    fill_field(page, "Epochs", 10_000)
    fill_field(page, "Window", 100)
    click_button(page, "Train")
    wait_until(lambda: any(job.kind == "train" for job in JobScheduler(visitor).list_active_jobs()))
    other_page.goto(f"/class?passcode={host_key}")
    expect(get_headline(other_page)).to_contain_text("The passcode is")
    row = other_page.get_by_test_id("stHorizontalBlock").filter(has_text="Training diary")
    row.get_by_role("button", name="Cancel").click()
    for _ in range(2):
        expect(get_headline(page)).to_have_text("Training diary-skipgram-35 was cancelled by the host.")
        expect(page.get_by_test_id("stMain").get_by_role("alert")).to_contain_text("cancelled by the host")
        page.reload()
    click_button(page, "Dismiss")
    expect(get_headline(page)).to_have_text("diary-skipgram-35 is ready to explore.")
    other_page.context.close()


def test_the_host_shares_an_item_with_one_click(page, server, workspace, groups):
    model = embedlab.train(groups, name="hosts").record
    passcode, host_key = server.read_passcodes()
    page.goto(f"/train?passcode={host_key}")
    button = get_button(page, "Share with the class")
    button.scroll_into_view_if_needed()
    button.dblclick(delay=200)
    expect(get_button(page, "Stop sharing")).to_be_visible()
    wait_until_idle(page)
    assert workspace.is_shared(model)
    assert not workspace.is_shared(groups)

    navigate_to(page, "Class")
    click_button(page, "Share with the class")
    expect(page.get_by_role("button", name="Stop sharing")).to_have_count(2)
    page.get_by_role("button", name="Stop sharing").first.click()
    expect(page.get_by_role("button", name="Stop sharing")).to_have_count(1)
    assert not workspace.is_shared(model)
    assert workspace.is_shared(groups)

    page.context.clear_cookies()
    page.goto(f"/corpus?passcode={passcode}")
    expect(page.get_by_text("This corpus is the host's.")).to_be_visible()
    expect(page.get_by_role("button", name="shar")).to_have_count(0)
