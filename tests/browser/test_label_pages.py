import numpy as np
from helpers import generate_labelled_texts
from playwright.sync_api import expect
from steps import click_button, get_headline, select_option, wait_until_idle

import embedlab


def test_an_unpredictable_label_is_the_primary_metric_only_when_selected(page):
    texts, _ = generate_labelled_texts()
    embedlab.add(texts=texts, labels=np.random.default_rng(0).uniform(1, 5, len(texts)).round(1), name="ratings")
    page.goto("/dimension?dims=1,4,16")
    wait_until_idle(page)
    click_button(page, "Measure")
    page.get_by_role("button", name="and open it").wait_for()
    explanation = page.get_by_text("The label cannot be predicted above chance, so the held-out score decides")
    expect(explanation).to_be_visible()
    expect(page.locator(".ytitle").first).to_have_text("Held-out score")

    select_option(page, "Decided by", "Regression R²")
    expect(get_headline(page)).to_contain_text("The label cannot be predicted")
    page.reload()
    expect(get_headline(page)).to_contain_text("The label cannot be predicted")
    expect(page.locator(".ytitle").first).to_have_text("Regression R²")
    expect(page.get_by_text("The label is continuous")).to_be_attached()
