"""The subcommands that serve, list and maintain the workspace."""

import sys
import time
from argparse import Namespace
from dataclasses import asdict
from typing import Any

from embedlab.cli.arguments import VISITOR_LIMITS
from embedlab.cli.output import CommandOutput, format_table, summarise_model
from embedlab.corpus.samples import explain_unavailable_samples, load_samples
from embedlab.workspace.cleanup import remove_stale_files
from embedlab.workspace.workspace import Workspace


def run_dashboard_command(arguments: Namespace) -> None:
    from embedlab.ui.launch import run_server

    limits = {name: value for name in VISITOR_LIMITS if (value := getattr(arguments, name))}
    run_server(arguments.host, arguments.port, arguments.classroom, limits, open_browser=not arguments.no_browser)


def run_list_command(arguments: Namespace) -> CommandOutput:
    remove_stale_files(workspace := Workspace())
    corpora, models, damaged_items = workspace.corpora.all(), workspace.models.all(), workspace.list_damaged()
    available = [sample for sample in load_samples().values() if not sample.unavailable_reason]
    corpus_rows = [(c.name, f"{c.documents:,}", f"{c.tokens:,}", f"{c.vocabulary:,}") for c in corpora]
    model_rows = [
        (model.name, model.method, model.dim, f"{model.words:,}", model.format_settings()) for model in models
    ]
    sections: dict[tuple[str, ...], list[Any]] = {
        ("corpus", "documents", "tokens", "N"): corpus_rows,
        ("model", "method", "dim", "words", "settings"): model_rows,
        ("sample", "description"): [(sample.name, sample.description) for sample in available],
        ("damaged", "file"): [(item.name, item.file) for item in damaged_items],
    }
    data = {
        "corpora": [asdict(corpus) for corpus in corpora],
        "models": [summarise_model(model) for model in models],
        "samples": [sample.name for sample in available],
        "damaged": [item._asdict() for item in damaged_items],
    }
    tables = [format_table(header, rows) for header, rows in sections.items() if rows]
    return data, "\n\n".join([*tables, *explain_unavailable_samples()])


def run_remove_command(arguments: Namespace) -> CommandOutput:
    removed = Workspace().remove(arguments.name)
    return {"name": removed.name}, f"Removed {removed.name}."


def run_worker_command(arguments: Namespace) -> None:
    from embedlab.jobs.scheduler import JobScheduler
    from embedlab.jobs.supervisor import Supervisor

    workspace = Workspace()
    with Supervisor(JobScheduler(workspace), arguments.workers, eager=False):
        print(f"Running the jobs of {workspace.root}. Stop with Ctrl-C.", file=sys.stderr)
        while True:
            time.sleep(3600)
