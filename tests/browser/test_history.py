"""Back, Forward, links and reloads, in cases that span pages, models or a restart of the server."""

import numpy as np
import pytest
from dashboard import start_dashboard
from helpers import generate_grouped_text, wait_until
from playwright.sync_api import expect
from queued import add_large_corpus
from steps import (
    click_button,
    fill_field,
    get_headline,
    get_neighbour_cells,
    navigate_to,
    search_word,
    select_option,
    wait_for_map,
)
from views import draw_lasso, get_history_index, read_view, zoom_map

import embedlab
from embedlab.jobs.scheduler import JobScheduler


@pytest.fixture
def model(groups):
    return embedlab.train(groups, dim=8, name="groups-model")


def assert_history_retraces(page, workspace, actions):
    """Assert that each of `actions` adds one entry, and that Back and Forward then pass through the same views."""
    views, first_index = [read_view(page, workspace)], get_history_index(page)
    for action in actions:
        action()
        views.append(read_view(page, workspace))
        assert get_history_index(page) == first_index + len(views) - 1
    for expected in views[-2::-1]:
        page.go_back()
        assert read_view(page, workspace) == expected
    for expected in views[1:]:
        page.go_forward()
        assert read_view(page, workspace) == expected
    return views


def test_searches_tabs_pages_and_models_are_one_entry_each(page, workspace, model):
    other = embedlab.add(texts=["国王 王后 男人 女人 " * 300], name="chinese", tokenised=True)
    embedlab.train(other, dim=4, name="chinese-model")
    embedlab.import_vectors(np.eye(4) + 1, words=["king", "queen", "man", "woman"], name="imported")
    page.goto("/?model=groups-model")
    views = assert_history_retraces(
        page,
        workspace,
        [
            lambda: search_word(page, "town2"),
            lambda: navigate_to(page, "Explore"),
            lambda: page.get_by_role("tab", name="Neighbours").click(),
            lambda: page.get_by_role("tab", name="Map").click(),
            lambda: select_option(page, "Model", "chinese-model"),
            lambda: search_word(page, "王后"),
            lambda: select_option(page, "Model", "imported"),
            lambda: navigate_to(page, "Learn"),
        ],
    )
    words = [view["maps"][0][2][0] for view in views if view["maps"]]
    assert words[1:4] == ["town2"] * 3
    assert words[-2] == "王后" and words[-1] in {"king", "queen", "man", "woman"}


def test_rapid_back_presses_leave_every_entry_intact(page, workspace, model):
    page.goto("/explore")
    views = assert_history_retraces(page, workspace, [lambda n=n: search_word(page, f"town{n}") for n in range(5)])
    page.evaluate("async () => { for (const _ of Array(5)) await navigation.back().committed; }")
    assert read_view(page) == views[0]
    assert page.evaluate("navigation.entries().map(({ url }) => url.replace(origin, ''))")[-6:] == [
        v["url"] for v in views
    ]


def test_lasso_and_zoom_are_in_the_history_and_the_link(page, workspace, model):
    page.goto("/explore")
    actions = [lambda: search_word(page, "tool1"), lambda: get_neighbour_cells(page).first.click()]
    *_, view = assert_history_retraces(page, workspace, [*actions, lambda: draw_lasso(page), lambda: zoom_map(page)])
    camera, selection, *_ = view["maps"][0]
    assert camera[2] > 2 and 0 < len(selection) < 60
    with page.context.new_page() as phone:
        phone.set_viewport_size({"width": 390, "height": 800})
        phone.goto(page.url)
        assert read_view(phone)["maps"] == view["maps"]


def test_sweep_settings_survive_a_reload_and_an_invalid_field(page, workspace):
    embedlab.train("communities", dim=4)
    page.goto("/dimension")
    click_button(page, "Settings")
    for label, value in (("Seeds", 1), ("MinGE's λ", 0.5), ("Dimensions", "4, 16")):
        fill_field(page, label, value)
    page.keyboard.press("Escape")
    click_button(page, "Measure")
    page.get_by_role("button", name="and open it").wait_for()
    finished = read_view(page, workspace)
    page.reload()
    assert read_view(page, workspace) == finished
    assert "Provisional" not in str(finished["text"]) and "λ = 0.5" in str(finished["text"])
    navigate_to(page, "Attention")
    navigate_to(page, "Dimension")
    assert read_view(page, workspace) == finished

    page.goto("/dimension?dims=abc")
    expect(get_headline(page)).to_have_text(next(line for line in finished["text"] if "The rule says" in line))
    expect(page.get_by_test_id("stMain").get_by_role("alert").first).to_contain_text("not “abc”")
    click_button(page, "Settings")
    expect(page.get_by_test_id("stPopoverBody").get_by_role("alert")).to_contain_text("not “abc”")


def test_pages_do_not_share_a_key(page):
    page.goto("/learn?lesson=7&n=256")
    expect(get_headline(page)).to_contain_text("In 256 dimensions")
    navigate_to(page, "Attention")
    page.get_by_role("tab", name="Fitted heads").click()
    expect(page.get_by_role("slider", name="Sequence length N")).to_have_attribute("aria-valuetext", "32")


@pytest.mark.parametrize(
    ("path", "headline"),
    [
        ("/explore?ask=Odd+one+out", "is the odd one out"),
        ("/explore?ask=Axes&projection=t-SNE&3d=maybe&camera=a_b&lasso=~", "leans most to"),
        ("/attention?show=Many+heads+or+one&total=1e400&configs=[1]", "Split 256"),
        ("/learn?lesson=99&words=-5", "With 1 word"),
    ],
)
def test_links_to_sections_and_invalid_values_open(page, model, path, headline):
    page.goto(path)
    expect(get_headline(page)).to_contain_text(headline)


def test_model_stays_selected_after_a_restart_during_training(chromium, home, workspace):
    embedlab.train(add_large_corpus(workspace), dim=4, epochs=1, name="old")
    (home / "launched").touch()
    with chromium.new_page() as page:
        with start_dashboard(home) as server:
            page.goto(f"{server.url}/train?skipgram.epochs=500&skipgram.threads=1&skipgram.rate=0.005")
            click_button(page, "Train")
            wait_until(lambda: any(job.words for job in JobScheduler(workspace).list_active_jobs()))
        with start_dashboard(home, port=server.port):
            page.get_by_text("large-skipgram-").filter(has_text="is ready").wait_for(timeout=240_000)
            view = read_view(page, workspace)
            assert "model=large-skipgram-" in view["url"]
            navigate_to(page, "Explore")
            wait_for_map(page)
            assert "model=large-skipgram-" in page.url


def test_delete_applies_when_a_job_ends_under_the_open_prompt(page, workspace):
    corpus = embedlab.add(texts=[generate_grouped_text(line_count=5000)], name="text")
    embedlab.train(corpus, dim=4, epochs=1, name="old")
    page.goto("/train?skipgram.epochs=1000&skipgram.rate=0.002")
    click_button(page, "Train")
    expect(get_headline(page)).to_contain_text("runs in the background")
    click_button(page, "Delete")
    wait_until(lambda: page.wait_for_timeout(10) or len(workspace.models.all()) == 2)
    page.get_by_text("Finished: ").wait_for()
    click_button(page, "Delete this model")
    expect(get_headline(page)).to_contain_text("text-skipgram-")
    assert "old" not in [record.name for record in workspace.models.all()]
