"""Measure lookup latency while 30 visitors query and 5 more train, against one visitor on an idle server.

python benchmarks/classroom.py [CORPUS] [--seconds 60]

As in a browser, a lookup fetches the neighbours and then reruns the page's fragment. The two are timed separately.
"""

import argparse
import asyncio
import json
import random
import sys
import time
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from urllib.parse import quote

import numpy as np
from common import add_corpus, open_temporary_workspace
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

import embedlab
from embedlab.jobs.scheduler import JobScheduler
from embedlab.queries.maps import MapConfig, is_map_ready

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from dashboard import CLASSROOM_OPTIONS, Dashboard, start_dashboard
from helpers import wait_until

QUERYING_VISITORS, TRAINING_VISITORS = 30, 5
PAUSE_SECONDS = (2, 8)  # between one visitor's lookups
errors = []


class Visitor:
    """A client of Streamlit's websocket protocol, on one page."""

    def __init__(self, server: Dashboard, model: embedlab.Model, page_name):
        self.server, self.model, self.page_name = server, model, page_name
        self.cookie, self.widget_ids, self.fragment_id = server.log_in(server.read_passcodes()[0]), {}, ""

    @asynccontextmanager
    async def open_page(self, query=""):
        self.query = f"model={self.model.name}&{query}"
        url, headers = f"ws://127.0.0.1:{self.server.port}/_stcore/stream", {"Cookie": self.cookie}
        options = {"subprotocols": ["streamlit"], "additional_headers": headers, "max_size": None, "proxy": None}
        async with connect(url, **options) as self.socket:
            await self.rerun_page()
            yield

    async def rerun_page(self, fragment_id="", **values):
        """Rerun and wait. `values` maps a widget's label to the name of its protobuf field and the new value."""
        message = BackMsg()
        message.rerun_script.page_name, message.rerun_script.fragment_id = self.page_name, fragment_id
        message.rerun_script.query_string = self.query
        for label, (field, value) in values.items():
            message.rerun_script.widget_states.widgets.add(id=self.widget_ids[label], **{field: value})
        await self.socket.send(message.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await self.socket.recv())
            if reply.HasField("script_finished") and reply.script_finished != reply.FINISHED_EARLY_FOR_RERUN:
                return
            kind = reply.delta.new_element.WhichOneof("type")
            element = kind and getattr(reply.delta.new_element, kind)
            if kind == "exception" or (kind == "alert" and element.format == element.ERROR):
                errors.append(element)
            elif kind == "button":
                self.widget_ids[element.label] = element.id
            elif kind == "bidi_component" and element.component_name == "word_map":
                self.widget_ids["map"], self.fragment_id = element.id, reply.delta.fragment_id

    async def look_up_word(self, word):
        """Return the seconds taken by the request for the neighbours of `word`, and by the rerun after it."""
        path = f"/api/models/{self.model.record.id}/map/{MapConfig().slug}/answer?word={quote(word)}"
        start_time = time.perf_counter()
        response = await asyncio.to_thread(self.server.send_request, path, Cookie=self.cookie)
        response_time = time.perf_counter()
        if response.status != 200:
            errors.append(response.body)
        state = {"proposal": {"id": random.random(), "mode": "push", "word": word}}
        await self.rerun_page(self.fragment_id, map=("json_value", json.dumps(state)))
        return response_time - start_time, time.perf_counter() - response_time


async def run_lookups(create_visitor, seconds, pause_range=(0, 0)):
    """Look random words up for `seconds`, and return the timings of each lookup."""
    await asyncio.sleep(random.uniform(0, pause_range[1]))
    visitor, timings = create_visitor("explore"), []
    async with visitor.open_page():
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            timings.append(await visitor.look_up_word(random.choice(visitor.model.words[:5000])))
            await asyncio.sleep(random.uniform(*pause_range))
    return timings


async def start_training(visitor, dim, epochs):
    async with visitor.open_page(f"skipgram.dim={dim}&skipgram.epochs={epochs}"):
        await visitor.rerun_page(Train=("trigger_value", True))


async def simulate_class(create_visitor, seconds):
    """Return the timings of every lookup. The training jobs have enough epochs to outlast the lookups."""
    lookups = [run_lookups(create_visitor, seconds, PAUSE_SECONDS) for _ in range(QUERYING_VISITORS)]
    jobs = [start_training(create_visitor("train"), 100 + index, 3 * seconds) for index in range(TRAINING_VISITORS)]
    return [timing for timings in await asyncio.gather(*lookups, *jobs) for timing in timings or ()]


def print_summary(title, timings, process, model):
    """Print the latencies and the memory of the server's `process`. Return the 95th percentile of the requests."""
    quantiles = 1000 * np.quantile(timings, [0.5, 0.95], axis=0).T
    request, rerun = (f"median {median:.1f} ms, 95th percentile {p95:.1f} ms" for median, p95 in quantiles)
    print(f"{title}: {len(timings)} lookups, {request}. The rerun after each: {rerun}")
    copy_count = sum(region.path.endswith(f"{model.record.id}/vectors.npy") for region in process.memory_maps(False))
    print(f"  the server holds {process.memory_info().rss / 1e6:.0f} MB, and {copy_count} copy of the model")
    return quantiles[0, 1]


def count_training_jobs(scheduler: JobScheduler):
    return sum(job.kind == "train" for job in scheduler.list_visible_jobs())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="sotu")
    parser.add_argument("--seconds", type=int, default=60)
    arguments = parser.parse_args()

    random.seed(0)
    with open_temporary_workspace() as workspace:
        corpus, scheduler = add_corpus(workspace, arguments.corpus), JobScheduler(workspace)
        model = embedlab.train(corpus, name="model", workspace=workspace)
        for record in (model.record, corpus):
            workspace.set_shared(record, True)
        with start_dashboard(workspace.root, *CLASSROOM_OPTIONS) as server:
            create_visitor = partial(Visitor, server, model)
            asyncio.run(run_lookups(create_visitor, 0))  # opening the page submits the map's job
            wait_until(lambda: is_map_ready(workspace, model.record, MapConfig()) and not scheduler.list_visible_jobs())
            asyncio.run(run_lookups(create_visitor, 2))  # warms the server's caches
            timings = asyncio.run(run_lookups(create_visitor, 20, (0.1, 0.2)))
            idle_latency = print_summary("Idle", timings, server.process, model)
            timings = asyncio.run(simulate_class(create_visitor, arguments.seconds))
            ratio = print_summary("The class", timings, server.process, model) / idle_latency
            print(f"{ratio:.1f} times the idle server's. Training jobs still active: {count_training_jobs(scheduler)}")
            wait_until(lambda: not count_training_jobs(scheduler), timeout=3600)
        model_count = sum(len(visitor.models.list_own()) for visitor in workspace.list_visitors())
    print(f"Errors: {len(errors)}. Models trained: {model_count} of {TRAINING_VISITORS}", *errors[:3])


if __name__ == "__main__":
    main()
