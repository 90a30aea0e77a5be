from playwright.sync_api import expect
from steps import click_button, get_headline, navigate_to, search_word, wait_for_map

import embedlab


def test_page_survives_model_removal_and_reports_damaged_model(page, workspace, groups):
    damaged, _, _ = (embedlab.train(groups, name=name).record for name in ("broken", "kept", "removed"))
    (workspace.models.get_directory(damaged) / "vectors.npy").write_bytes(b"cut short")
    page.goto("/explore")
    wait_for_map(page)
    workspace.remove("removed")
    search_word(page, "tool1")
    navigate_to(page, "Train")
    expect(get_headline(page)).to_have_text("kept is ready to explore.")
    page.goto("/explore?model=broken")
    expect(page.get_by_role("alert").filter(has_text="“broken” is damaged")).to_be_visible()
    wait_for_map(page)
    click_button(page, "Remove it")
    expect(page.get_by_text("is damaged")).to_have_count(0)
    assert [path.name for path in workspace.models.root.iterdir()] == [workspace.models.get_by_name("kept").id]
