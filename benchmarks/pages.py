"""Time a warm launch, every page change and some widgets against a minimal Streamlit app, then the main workflow.

python benchmarks/pages.py [CORPUS...]

A click is timed inside Chromium, until the frame that shows its last change.
"""

import argparse
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from browser_tools import VIEWPORT, launch_chromium, start_streamlit
from common import WORKER_WARM_UP_SECONDS, measure_seconds, open_temporary_workspace
from dashboard import start_dashboard
from helpers import wait_until
from playwright.sync_api import expect
from steps import click_button, get_headline, navigate_to, wait_for_map, wait_until_idle

from embedlab.jobs.scheduler import JobScheduler

ROUND_COUNT = 3
CLICK_TARGETS = {  # the labels to click at each path; those of "/" are the navigation links
    "/": ["Corpus", "Train", "Explore", "Dimension", "Compare", "Attention", "Learn", "Home"],
    "/train": ["CBOW", "PPMI-SVD"],
    "/explore": ["Neighbours", "Why", "Directions", "Axes", "Word groups", "Odd one out", "Map"],
    "/dimension": ["The rule", "Measure"],
    "/attention": ["The analogy", "Fitted heads", "Longer sequences", "Many heads or one", "Calculator"],
    "/learn": list("234567891"),
    "/learn?lesson=4": ["Step"],
}
TIMER_SCRIPT = """() => {
    const isBusy = () => document.querySelector(
        '[data-messages-pending], [data-test-script-state=running], [data-stale=true]');
    const isOutsideCanvas = ({ target }) => !(target.closest ? target : target.parentElement)?.closest('canvas');
    window.elapsed = new Promise((resolve) => addEventListener('pointerup', ({ timeStamp }) => {
        let lastChange = performance.now();
        const observer = new MutationObserver((mutations) =>
            mutations.some(isOutsideCanvas) && requestAnimationFrame(() => { lastChange = performance.now(); }));
        observer.observe(document.body, { childList: true, characterData: true, subtree: true });
        const poll = () => {
            if (isBusy() || performance.now() < lastChange + 400) return setTimeout(poll, 100);
            observer.disconnect();
            resolve(lastChange - timeStamp);
        };
        poll();
    }, { once: true, capture: true }));
}"""


@contextmanager
def open_app(browser, home, is_baseline=False):
    """Start a server and open it. Yield the page, its URL, and the seconds until it first showed content."""
    with browser.new_page(viewport=VIEWPORT) as page:
        page.set_default_timeout(1_800_000)
        start_time = time.perf_counter()
        with start_streamlit("bare_app.py", home) if is_baseline else start_dashboard(home) as server:
            page.goto(server.url)
            page.get_by_text("Switched").wait_for() if is_baseline else wait_for_map(page)
            yield page, server.url, time.perf_counter() - start_time


def measure_launch(browser, home, is_baseline):
    with open_app(browser, home, is_baseline) as (_, _, seconds):
        return seconds


def measure_click(page, target):
    page.evaluate(TIMER_SCRIPT)
    target.click()
    return page.evaluate("elapsed")


def measure_clicks(page, test_id, labels):
    """Click `labels` in turn inside `test_id`. Return the median milliseconds of each, without the first round."""
    container = page.get_by_test_id(test_id)
    targets = [container.get_by_text(label, exact=True).locator("visible=true").first for label in labels]
    rounds = [[measure_click(page, target) for target in targets] for _ in range(ROUND_COUNT + 1)]
    return dict(zip(labels, map(median, zip(*rounds[1:], strict=True)), strict=True))


def measure_workflow(page, path):
    """Return the seconds of each step from uploading the file `path` on the Corpus page to the sweep's first curve."""

    def upload_file():
        page.locator("input[type=file]").first.set_input_files(path)
        click_button(page, "Read the files")
        expect(get_headline(page)).to_contain_text(Path(path).name.partition(".")[0] + " has", timeout=600_000)

    def click_and_wait(button_name, expected_text):
        click_button(page, button_name)
        page.get_by_text(expected_text).first.wait_for()

    wait_until_idle(page)
    timings = {"upload": measure_seconds(upload_file)}
    navigate_to(page, "Train")
    timings["train"] = measure_seconds(click_and_wait, "Train", "is ready to explore")
    timings["first map"] = measure_seconds(navigate_to, page, "Explore") + measure_seconds(wait_for_map, page)
    timings["UMAP, after that"] = measure_seconds(wait_for_map, page, "umap")
    navigate_to(page, "Dimension")
    return timings | {"first curve": measure_seconds(click_and_wait, "Measure", "The vectors take")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", help="files with which to time the main workflow")
    arguments = parser.parse_args()
    with open_temporary_workspace() as workspace, launch_chromium() as browser:
        scheduler, open_page = JobScheduler(workspace), partial(open_app, browser, workspace.root)
        with open_page() as (page, _, _):  # the first launch trains the demo model
            wait_for_map(page, "umap")
            wait_until(lambda: not scheduler.list_visible_jobs())
        launches = [measure_launch(browser, workspace.root, is_baseline) for is_baseline in [True, False] * ROUND_COUNT]
        baseline, seconds = median(launches[::2]), median(launches[1::2])
        print(f"A warm launch: {seconds:.2f} s against {baseline:.2f} s, {seconds / baseline:.1f} times", flush=True)

        with open_page() as (page, url, _):
            time.sleep(WORKER_WARM_UP_SECONDS)
            with open_page(is_baseline=True) as (bare_page, _, _):
                baseline = median(measure_clicks(bare_page, "stMain", ["Switch"])["Switch"] for _ in range(ROUND_COUNT))
            print(f"A bare rerun: {baseline:.0f} ms")
            ratios = []
            for path, labels in CLICK_TARGETS.items():
                page.goto(url + path)
                timings = measure_clicks(page, "stSidebarNav" if path == "/" else "stMain", labels)
                print(path, *(f"{label} {ms:.0f} ms ({ms / baseline:.1f})" for label, ms in timings.items()), sep="; ")
                ratios += [ms / baseline for ms in timings.values()]
            print(f"The median click: {median(ratios):.1f} times. The worst: {max(ratios):.1f} times.", flush=True)
            for path in arguments.corpora:
                page.goto(f"{url}/corpus")
                timings = measure_workflow(page, path)
                print(path, *(f"{step} {seconds:.1f} s" for step, seconds in timings.items()), sep="; ", flush=True)
                for job in scheduler.list_visible_jobs():
                    scheduler.cancel(job.id)
                wait_until(lambda: not scheduler.list_visible_jobs())


if __name__ == "__main__":
    main()
