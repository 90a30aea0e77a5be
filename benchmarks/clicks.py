"""Measure the time from a search or a click on the map to the drawn neighbours, against a plain st.plotly_chart page.

python benchmarks/clicks.py CORPUS

Times are taken inside Chromium, from the key press or button release to the frame after the new word is drawn.
"""

import argparse
import statistics
import time

import numpy as np
from browser_tools import VIEWPORT, launch_chromium, start_streamlit
from common import WORKER_WARM_UP_SECONDS, add_corpus, open_temporary_workspace
from dashboard import start_dashboard

import embedlab
from embedlab.base.progress import ignore_progress
from embedlab.ingest.corpora import set_min_count
from embedlab.queries.maps import MapConfig, load_map, run_map

ROUND_COUNT = 8
DRAWN_WORD_SCRIPTS = {
    "embedlab": "document.querySelector('.word-map[data-projection]')?.dataset.word",
    "baseline": "document.querySelector('.textpoint text')?.textContent",
}
TIMER_SCRIPT = """(eventName) => {
    const getDrawnWord = () => %s, previous = getDrawnWord();
    window.elapsed = new Promise((resolve) => addEventListener(eventName, ({ timeStamp }) => {
        const poll = () => requestAnimationFrame(getDrawnWord() && getDrawnWord() !== previous ? stop : poll);
        const stop = () => resolve(performance.now() - timeStamp);
        setTimeout(resolve, 15000, null);
        poll();
    }, { once: true, capture: true }));
}"""
POSITION_SCRIPTS = {  # each returns the page coordinates of a vocabulary row
    "embedlab": """(row) => { const root = document.querySelector('.word-map'), box = root.getBoundingClientRect();
        const { xs, ys } = root.wordMap.scene.screen; return [box.x + xs[row], box.y + ys[row]]; }""",
    "baseline": """(row) => { const plot = document.querySelector('.js-plotly-plot');
        const box = plot.getBoundingClientRect(), { xaxis: x, yaxis: y } = plot._fullLayout, [points] = plot._fullData;
        return [box.x + x._offset + x.l2p(points.x[row]), box.y + y._offset + y.l2p(points.y[row])]; }""",
}


def prepare_map(workspace: embedlab.Workspace, corpus, size):
    """Train a model of about `size` words, and store its map for both apps. Return its vocabulary."""
    corpus = set_min_count(workspace, corpus, int(workspace.load_corpus(corpus).text.counts[size]))
    model = embedlab.train(corpus, dim=100, epochs=2, name=f"m{size}", workspace=workspace)
    run_map(workspace, ignore_progress, model.record.id, MapConfig().slug)
    points = load_map(workspace, model.record, MapConfig()).points
    np.savez(
        workspace.root / f"{size}.npz", words=model.words, unit_vectors=model.embedding.unit_vectors, points=points
    )
    return model.words


def measure_latencies(browser, app_name, url, words):
    """Return the median milliseconds of each action after the first round, and the largest response in bytes."""
    latencies, response_sizes, timer = {"search": [], "click": []}, [0], TIMER_SCRIPT % DRAWN_WORD_SCRIPTS[app_name]
    with browser.new_page(viewport=VIEWPORT) as page:
        page.goto(url)
        page.wait_for_function(DRAWN_WORD_SCRIPTS[app_name])
        page.on("response", lambda response: response_sizes.append(int(response.headers.get("content-length", 0))))
        for row in range(300, 300 + 37 * ROUND_COUNT, 37):
            page.wait_for_timeout(1500)
            page.get_by_label("Search for a word").fill(words[row])
            page.evaluate(timer, "keydown")
            page.keyboard.press("Enter")
            latencies["search"].append(page.evaluate("elapsed"))
            page.wait_for_timeout(1500)
            page.mouse.move(*page.evaluate(POSITION_SCRIPTS[app_name], row + 500), steps=2)
            page.wait_for_timeout(700)
            page.evaluate(timer, "pointerup")
            page.mouse.down()
            page.mouse.up()
            latencies["click"].append(page.evaluate("elapsed"))
    medians = {action: statistics.median(filter(None, values[1:])) for action, values in latencies.items()}
    return medians, max(response_sizes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="with more distinct words than the largest size")
    parser.add_argument("--sizes", nargs="+", type=int, default=[5000, 70_000])
    arguments = parser.parse_args()
    with open_temporary_workspace() as workspace, launch_chromium() as browser:
        corpus = add_corpus(workspace, arguments.corpus)
        vocabularies = {size: prepare_map(workspace, corpus, size) for size in arguments.sizes}
        with (
            start_dashboard(workspace.root) as server,
            start_streamlit("plain_map.py", workspace.root) as baseline_server,
        ):
            time.sleep(WORKER_WARM_UP_SECONDS)
            for size, words in vocabularies.items():
                medians, max_size = measure_latencies(browser, "embedlab", f"{server.url}/explore?model=m{size}", words)
                baselines, _ = measure_latencies(browser, "baseline", f"{baseline_server.url}/?size={size}", words)
                for action, baseline in baselines.items():
                    median = medians[action]
                    print(f"{size:,} {action}: {median:.0f} ms against {baseline:.0f}, {baseline / median:.1f}x")
                print(f"  embedlab's largest response: {max_size:,} bytes")


if __name__ == "__main__":
    main()
