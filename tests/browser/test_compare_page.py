import re

import numpy as np
import pandas as pd
from planted_change import generate_topical_lines, join_lines
from playwright.sync_api import expect
from steps import fill_field, get_column_cells, get_field, get_headline, select_option, wait_until_idle

import embedlab

LINK, BOLD, NAME = "<a/href='//example.org'>x</a>", "**![i](//example.org/i.png)**", "<b>new</b> :red[*one*]"


def format_word(topic, rank):
    return {("fruit", 3): LINK, ("ship", 4): BOLD}.get((topic, rank), f"{topic}{rank}")


def expect_headline(page, text):
    """Assert that the headline contains `text`, ignoring the word joiners that escape Markdown."""
    expect(get_headline(page)).to_contain_text(re.compile("\u2060*".join(map(re.escape, text)).replace("/", r"\/")))


def generate_texts():
    first, second = (generate_topical_lines(seed=seed, format_word=format_word) for seed in (1, 2))
    return [join_lines(first), join_lines(second, swap=(LINK, BOLD))]


def get_map_points(page, index=0):
    """Return each word's coordinates on the map at `index`."""
    points = page.locator(".word-map").nth(index).evaluate("(root) => root.wordMap.points")
    return dict(zip(points["words"], zip(*points["axes"], strict=True), strict=True))


def test_model_is_compared_with_another_seed_and_another_model(page):
    old, new = (embedlab.add(texts=[text], name=f"text{i}", tokenised=True) for i, text in enumerate(generate_texts()))
    embedlab.train(old, dim=8, name="old")
    page.goto("/compare")
    expect_headline(page, "Trained again from another seed, this model keeps")

    embedlab.train(new, dim=8, name=NAME)
    page.goto("/compare?model=old")
    expect_headline(page, "two seeds of one do")
    expect(page.locator(".word-map")).to_have_count(2)
    page.wait_for_url(lambda url: "against=" in url)
    fill_field(page, "Word", LINK)
    expect(get_column_cells(page, 0).first).to_contain_text("fruit")
    expect(get_column_cells(page, 1).first).to_contain_text("ship")
    assert get_map_points(page, 0).keys() == get_map_points(page, 1).keys()
    expect(page.locator(".legend")).to_contain_text(NAME)

    select_option(page, "Compare old with", "another seed")
    expect_headline(page, "Trained again")
    page.reload()
    expect_headline(page, "Trained again")
    expect(get_field(page, "Word")).to_have_value(LINK)
    fill_field(page, "Word", "fruitt1")
    page.get_by_role("button", name="fruit1", exact=True).click()
    expect(get_field(page, "Word")).to_have_value("fruit1")


def test_swapped_words_are_listed_and_random_halves_list_none(page):
    embedlab.add(texts=generate_texts(), labels=["old", NAME], name="parts", tokenised=True)
    page.goto("/compare")
    expect_headline(page, LINK)
    expect_headline(page, NAME)
    expect(page.get_by_text("whether these texts differ, not whether their periods or authors do")).to_be_visible()
    expect(page.locator(".scatterlayer text").filter(has_text=LINK)).to_have_count(1)
    expect(page.get_by_test_id("stMain").locator("a[href*=example], img[src*=example]")).to_have_count(0)

    page.locator(".scatterlayer .trace").first.locator(".point").last.click(force=True)
    page.wait_for_url("**word=*")
    expect(get_field(page, "Word")).not_to_have_value("")
    assert get_field(page, "Word").input_value() in (LINK, BOLD)

    select_option(page, "Split by", "at random")
    expect_headline(page, "No word's use differs between one random half and the other")
    page.reload()
    expect_headline(page, "No word's use differs between one random half and the other")
    select_option(page, "Shuffling", "documents")
    expect_headline(page, "Shuffle blocks instead")


def test_two_ranges_of_years_give_the_result_of_the_command(page, tmp_path):
    lines = generate_topical_lines(seed=1, format_word=format_word)
    pd.DataFrame(
        {"text": [join_lines(lines[start::100]) for start in range(100)], "year": [*range(1900, 1910)] * 10}
    ).to_csv(tmp_path / "years.csv", index=False)
    embedlab.add(tmp_path / "years.csv", name="years", tokenised=True)
    page.goto("/compare")
    expect_headline(page, "1904")
    for name, index, key in (("First subset", 1, "ArrowLeft"), ("Second subset", 0, "ArrowRight")):
        url = page.url
        page.get_by_role("slider", name=name).nth(index).press(key)
        page.wait_for_url(lambda new_url, url=url: new_url != url)
    expect_headline(page, embedlab.change("years", "year", "1900..1903", "1906..1909").summary)


def test_slider_shows_the_same_words_on_aligned_maps(page):
    embedlab.add(texts=generate_texts()[:1], name="topics", tokenised=True)
    page.goto("/compare?compare=Dimension+slider&by=PPMI-SVD&at=8&word=tool1")
    expect_headline(page, "In 8 dimensions, “tool1” is nearest tool")
    wait_until_idle(page)
    before = get_map_points(page)
    page.get_by_role("slider").press("ArrowRight")
    expect_headline(page, "In 16 dimensions")
    wait_until_idle(page)
    after = get_map_points(page)
    assert before.keys() == after.keys()
    assert 0 < np.median([np.linalg.norm(np.subtract(after[word], before[word])) for word in before]) < 5
    page.reload()
    expect_headline(page, "In 16 dimensions")


def test_imported_models_are_compared_without_a_corpus(page, tmp_path):
    def import_model(name, prefix, dim):
        rows = np.random.default_rng(dim).standard_normal((40, dim))
        lines = [f"{prefix}{index} {' '.join(map(str, row))}" for index, row in enumerate(rows)]
        (tmp_path / f"{name}.txt").write_text("\n".join(lines), "utf-8")
        embedlab.import_vectors(tmp_path / f"{name}.txt", name=name, format="glove")
        page.goto("/compare?model=first")

    import_model("first", "词", 5)
    expect_headline(page, "first is the only model")
    import_model("foreign", "word", 6)
    expect_headline(page, "These models have no words in common")
    import_model("line", "词", 1)
    expect(page.get_by_text("How much of the difference is chance is not known")).to_be_visible()
    wait_until_idle(page)
    neighbour = get_column_cells(page, 0).first.text_content().removesuffix(" ✓")
    box = page.get_by_test_id("stDataFrame").first.bounding_box()
    page.mouse.click(box["x"] + 30, box["y"] + 50)
    expect(get_field(page, "Word")).to_have_value(neighbour)
    expect(page.get_by_role("tab")).to_have_text(["Two models"])  # the other tabs need a corpus
