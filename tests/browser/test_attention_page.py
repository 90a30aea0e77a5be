import json
import re

from playwright.sync_api import expect
from steps import click_button, fill_field, get_headline, open_section


def test_calculator_follows_length_and_reads_uploaded_config(page):
    page.goto("/attention")
    expect(get_headline(page)).to_contain_text("512 tokens, the rule asks for heads of size 52")
    fill_field(page, "Sequence length N", 4096)
    expect(get_headline(page)).to_contain_text("size 70")

    click_button(page, "Add a model")
    config = {"_name_or_path": "*mine*", "n_embd": 96, "n_head": 4, "n_positions": 1024}
    upload = {"name": "config.json", "mimeType": "application/json", "buffer": json.dumps(config).encode()}
    page.locator("input[type=file]").set_input_files(upload)
    expect(page.get_by_text("*mine* has heads of size 24 for 1,024 tokens. The rule asks for 58.")).to_be_attached()


def test_small_fits_need_no_job_and_large_fits_run_as_jobs(page):
    page.goto("/attention?show=Fit+a+pattern")
    expect(get_headline(page)).to_contain_text("Size 32 is enough")
    page.get_by_text("Scale by").click()
    expect(get_headline(page)).to_have_text(re.compile(r"puts (9\d|100)% of its attention on the target.$"))

    open_section(page, "Many heads or one")
    expect(get_headline(page)).to_contain_text("Split 256 dimensions into 4 to")

    page.goto("/attention?show=Longer+sequences&up_to=128")
    click_button(page, "Fit up to 128")
    page.get_by_text("95% intervals").wait_for()
    scaled, unscaled = map(float, re.findall(r"([\d.]+) ln N", get_headline(page).inner_text()))
    assert scaled > 3 * unscaled > 0
