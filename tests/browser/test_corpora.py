from playwright.sync_api import expect
from steps import click_button, get_column_cells, get_headline, navigate_to, select_option, wait_until_idle

import embedlab


def test_upload_directory_then_prepare_and_train_on_subset(page, tmp_path):
    directory = tmp_path / "shelf"
    directory.mkdir()
    speech = "\n".join(f"孔明{verb}：我们{verb}了。孔明。{verb}。" for verb in "曰笑问见道自乃因忙")
    (directory / "sanguo.txt").write_bytes(f"{speech}\n诸葛孔明。\n".encode("gbk") * 30)
    (directory / "emma.txt").write_text("Lizzy met <b>Elizabeth</b> in 1815. She stayed.\n" * 30)
    (directory / "cover.png").write_bytes(b"picture")
    page.goto("/corpus")
    page.get_by_text("A whole folder").click()
    page.locator("input[webkitdirectory]").set_input_files(directory)
    expect(page.get_by_test_id("stFileChip").first).to_be_visible()
    wait_until_idle(page)
    click_button(page, "Read the files")
    expect(get_headline(page)).to_contain_text("shelf has")
    expect(page.get_by_text("shelf/cover.png was left out: it is an image.")).to_be_visible()

    page.get_by_role("radio", name="Aliases").click()
    page.get_by_label("Names to count as").fill("Lizzy = Elizabeth")
    page.get_by_label("Names to count as").press("Control+Enter")
    expect(page.locator(".token-preview ins").first).to_have_text("elizabeth")
    expect(page.locator(".token-preview p").first).to_contain_text("<b>Elizabeth</b>")
    expect(page.get_by_text("Splitting also removes the full name 诸葛孔明.")).to_be_visible()
    click_button(page, "Split them")
    expect(page.get_by_text("The dictionary splits the full name 诸葛孔明 into")).to_be_visible()
    expect(page.get_by_role("button", name="Split them")).to_have_count(0)
    page.get_by_text("Files (3)").click()
    expect(get_column_cells(page, 1).first).to_have_text("Left out: it is an image")
    expect(page.get_by_test_id("stToast")).to_have_count(0)

    navigate_to(page, "Train")
    for picker, option in (("Train on", "by file"), ("Which file", "emma.txt")):
        select_option(page, picker, option)
        page.keyboard.press("Escape")
        wait_until_idle(page)
    expect(page.get_by_text("1 document, 270 tokens.")).to_be_visible()
    click_button(page, "Train")
    expect(get_headline(page)).to_contain_text("shelf-emma-skipgram")
    model = embedlab.load(get_headline(page).inner_text().split()[0])
    assert "Lizzy" in model
    assert "lizzy" not in model.words
    assert "孔明" not in model
