"""Measure how long a queued training job takes to stop when it is cancelled at a seeded random time.

python benchmarks/cancel.py CORPUS
"""

import argparse
import random
import time

from common import add_corpus, measure_seconds, open_temporary_workspace

from embedlab.jobs.scheduler import JobScheduler
from embedlab.jobs.supervisor import Supervisor
from embedlab.methods import METHODS
from embedlab.training.train import create_train_request


def cancel_and_wait(scheduler: JobScheduler, job_id):
    scheduler.cancel(job_id)
    while scheduler.get(job_id).is_active:
        time.sleep(0.005)


def measure_latency(scheduler: JobScheduler, request, delay):
    """Return the seconds that the job `request` takes to stop, when it is cancelled `delay` seconds after it starts."""
    job_id = scheduler.submit(request).id
    while (job := scheduler.get(job_id)).is_active and not job.stage:
        time.sleep(0.01)
    time.sleep(delay)
    return measure_seconds(cancel_and_wait, scheduler, job_id)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="large enough to train for five seconds or more")
    parser.add_argument("methods", nargs="*", default=list(METHODS))
    arguments, rng = parser.parse_args(), random.Random(0)
    with open_temporary_workspace() as workspace, Supervisor(scheduler := JobScheduler(workspace)):
        corpus = add_corpus(workspace, arguments.corpus)
        for method in arguments.methods:
            requests = (create_train_request(workspace, corpus, method, {}) for _ in range(5))
            latencies = [measure_latency(scheduler, request, rng.uniform(0, 4)) for request in requests]
            print(f"{method:10} slowest of {len(latencies)}: {max(latencies):.2f} s")


if __name__ == "__main__":
    main()
