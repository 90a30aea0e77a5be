"""After any control of any page: one history entry, and the same view from Back, Forward, a reload and the link."""

import os
import random
import shutil
from collections import Counter

import numpy as np
import pytest
from views import get_history_index, list_actions, read_view

import embedlab
from embedlab.evaluation.planted import generate_planted_text

SEED, STEP_SCALE = int(os.environ.get("WALK_SEED", 0)), int(os.environ.get("WALK_SCALE", 1))  # for longer runs
STEP_COUNTS = {"": 4, "corpus": 3, "train": 3, "explore": 9, "dimension": 5, "compare": 5, "attention": 4, "learn": 6}
WORDS = ["w1", "w2", "w3", "w5", "w8", "unknown"]
MAX_HISTORY_LENGTH = 50  # in Chromium


@pytest.fixture(scope="module")
def template_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("walk")
    workspace, lines = (
        embedlab.Workspace(directory / "home"),
        generate_planted_text(4, words=320, sentences=4000).splitlines(),
    )
    rows = (f"{' '.join(lines[index : index + 20])},{1900 + index // 400}\n" for index in range(0, len(lines), 20))
    (directory / "years.csv").write_text("text,year\n" + "".join(rows))
    embedlab.add(directory / "years.csv", name="years", workspace=workspace)
    embedlab.import_vectors(
        np.random.default_rng(0).normal(size=(60, 8)),
        words=[f"w{n}" for n in range(60)],
        name="imported",
        workspace=workspace,
    )
    for name, dim in (("small", 6), ("large", 12)):
        embedlab.train("years", dim=dim, epochs=3, name=name, workspace=workspace)
    embedlab.sweep("years", workspace=workspace)
    return workspace.root


@pytest.fixture
def workspace(template_directory, home):
    return embedlab.Workspace(shutil.copytree(template_directory, home))


def open_popover(page, rng):
    """Open a popover of settings in a third of the steps, so that its controls can be chosen."""
    buttons = page.get_by_test_id("stPopoverButton").filter(has_text="Settings").and_(page.locator(":enabled")).all()
    if buttons and rng.random() < 1 / 3:
        buttons[0].click()
        page.locator("[data-testid=stPopoverBody] [class*=st-key-view-]").first.wait_for()
        read_view(page)
        return True
    return False


@pytest.mark.parametrize("path", STEP_COUNTS)
def test_random_walk(page, workspace, path):
    rng, use_counts, change_count = random.Random(f"{SEED}{path}"), Counter(corpus=1, model=1), 0
    page.goto(f"/{path}")
    previous = read_view(page, workspace)
    for step in range(STEP_COUNTS[path] * STEP_SCALE):
        is_popover_open, index = open_popover(page, rng), get_history_index(page)
        actions = list_actions(page, rng, WORDS, is_popover_open)
        name = min(sorted(actions), key=lambda name: use_counts[name] + 1.5 * rng.random())
        use_counts[name] += 0.3 if name in ("tab-bar", "tab", "lesson") else 1
        context = f"step {step}: {name} at {previous['url']}"
        actions[name]()
        if is_popover_open:
            read_view(page, workspace)
            page.keyboard.press("Escape")
        current = read_view(page, workspace)
        if current["url"] == previous["url"]:
            assert (current, get_history_index(page)) == (previous, index), context
            continue
        change_count += 1
        assert get_history_index(page) == min(index + 1, MAX_HISTORY_LENGTH - 1), context
        page.go_back()
        assert read_view(page, workspace) == previous, f"Back after {context}"
        page.go_forward()
        assert read_view(page, workspace) == current, f"Forward after {context}"
        if step % 2:  # the other steps keep their session, in which state could linger
            page.reload()
            assert read_view(page, workspace) == current, f"A reload after {context}"
        else:
            with page.context.new_page() as other_page:
                other_page.goto(page.url)
                assert read_view(other_page, workspace) == current, f"The link after {context}"
        previous = current
    assert change_count >= STEP_COUNTS[path] * STEP_SCALE / 2
