"""An uploaded config.json on the Attention page."""

import json

from playwright.sync_api import expect


def test_config_without_length_uses_the_entered_length(page):
    page.goto("/attention")
    page.get_by_role("button", name="Add a model").click()
    content = json.dumps({"model_type": "bloom", "n_embed": 1024, "num_attention_heads": 16}).encode()
    upload = {"name": "config.json", "mimeType": "application/json", "buffer": content}
    page.locator("input[type=file]").set_input_files(upload)
    description = page.get_by_text("has heads of size 64, and its config.json gives no length")
    expect(description).to_contain_text("For 512 tokens the rule asks for 52.")
    page.keyboard.press("Escape")
    length_field = page.get_by_role("spinbutton", name="Sequence length N")
    length_field.fill("4096")
    length_field.press("Enter")
    expect(description).to_contain_text("For 4,096 tokens the rule asks for 70.")
