import re

import pandas as pd
from helpers import generate_labelled_texts
from playwright.sync_api import expect
from steps import click_button, fill_field, get_column_cells, get_headline, navigate_to, wait_for_map, wait_until_idle

import embedlab


def download_file(page, link_name):
    with page.expect_download() as download:
        page.get_by_role("link", name=link_name).click()
    return download.value


def test_sweep_with_labels_two_methods_custom_pairs_and_report(page, workspace, tmp_path):
    texts, labels = generate_labelled_texts()
    pd.DataFrame({"review": texts, "sentiment": labels}).to_csv(tmp_path / "reviews.csv", sep=";")
    page.goto("/corpus")
    page.locator("input[type=file]").first.set_input_files(tmp_path / "reviews.csv")
    click_button(page, "Read the files")
    expect(get_headline(page)).to_contain_text("reviews has 240 words")

    navigate_to(page, "Dimension")
    page.get_by_text("PPMI-SVD", exact=True).click()
    wait_until_idle(page)
    click_button(page, "Settings")
    fill_field(page, "Dimensions", "1, 4, 16")
    page.get_by_role("tab", name="Your own tests").click()
    pairs = "\n".join(f"tool{n} {other}{n + 1} {other == 'tool':d}" for n in range(30) for other in ("tool", "town"))
    payload = {"name": "<b>mine.txt", "mimeType": "text/plain", "buffer": pairs.encode()}
    page.locator("input[type=file]").first.set_input_files(payload)
    page.locator("[class*=st-key-][class*=remove-test-set]").wait_for()
    page.keyboard.press("Escape")
    click_button(page, "Measure")
    page.get_by_role("button", name="and open it").wait_for()

    expect(get_headline(page)).to_contain_text("scores highest. Use 4")
    legend = page.locator(".legend").first
    for name in ("Skip-gram", "PPMI-SVD", "TF-IDF", "8.33 ln N", "PIP loss"):
        expect(legend).to_contain_text(name)
    page.set_viewport_size({"width": 1280, "height": 2000})  # a table exposes only the rows that are in view
    expect(get_column_cells(page, 0).filter(has_text="<b>mine.txt")).to_have_count(1)
    expect(get_column_cells(page, 1).filter(has_text="too few usable items")).to_have_count(5)

    assert set(pd.read_csv(download_file(page, "CSV").path())["method"]) == {"skipgram", "ppmi-svd"}
    sentence = get_headline(page).inner_text().replace("\u2060", "")
    download_file(page, "Report").save_as(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_role("heading", level=1)).to_have_text(sentence)
    expect(page.locator(".plot .scatterlayer .trace").first).to_be_attached()


def test_model_list_matches_evaluate_and_pca_stores_a_smaller_model(page):
    embedlab.train("lee-news", dim=200, name="wide")
    page.goto("/train")
    expect(page.get_by_test_id("stDataFrame").first.locator("th").nth(5)).to_have_text("Held-out score")
    assert (
        abs(float(get_column_cells(page, 5).first.text_content()) - embedlab.evaluate("wide")["held-out"].value) < 0.001
    )

    navigate_to(page, "Dimension")
    page.get_by_role("tab", name="too wide").click()
    expect(get_headline(page)).to_contain_text("Too wide? Yes")
    fill_field(page, "Narrow it to", 40)
    click_button(page, "Save the smaller model")
    wait_for_map(page)
    assert embedlab.load("wide-pca-40").vectors.shape == (1829, 40)
    navigate_to(page, "Train")
    expect(get_headline(page)).to_have_text("wide-pca-40 is ready to explore.")


def test_rule_tabs_show_sweeps_and_run_the_trial(page):
    embedlab.sweep("lee-news", seeds=1)
    page.goto("/dimension?tab=The+rule")
    expect(page.get_by_text(re.compile(r"Australian news needs \d+"))).to_be_visible()
    expect(page.get_by_text("ALBERT")).to_be_visible()
    page.get_by_role("tab", name="Does the rule hold?").click()
    click_button(page, "Test the rule")
    expect(get_headline(page)).to_have_text(re.compile("ln N. The rule's 8.33 is|too little text"))
