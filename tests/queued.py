"""Submit jobs, and wait for their states."""

import psutil
from helpers import generate_grouped_text, wait_until

import embedlab
from embedlab.training.train import create_train_request

ENDLESS_SETTINGS = {
    "epochs": 10_000,
    "window": 50,
    "negative": 100,
    "dim": 2048,
    "threads": 1,
    "sample": 0,
    "rate": 0.001,
}


def add_large_corpus(workspace):
    """Add "large": 60,000 tokens, enough for a sweep's held-out score."""
    return embedlab.add(
        texts=[generate_grouped_text(line_count=5000, words_per_group=400)], name="large", workspace=workspace
    )


def wait_for_job(scheduler, job):
    """Return the record of `job` once it has finished."""
    return wait_until(lambda: not (current := scheduler.get(job.id)).is_active and current)


def wait_for_training(scheduler, job, attempt=1):
    """Return the record of `job` once its attempt number `attempt` has trained on some tokens."""
    return wait_until(lambda: (current := scheduler.get(job.id)).words and current.attempt == attempt and current)


def submit_endless_job(scheduler, corpus, seed=0):
    return scheduler.submit(
        create_train_request(scheduler.workspace, corpus, "skipgram", {**ENDLESS_SETTINGS, "seed": seed})
    )


def get_worker_process(job):
    return psutil.Process(int(job.worker.split("@")[0]))
