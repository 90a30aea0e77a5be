"""Run any study in the foreground. The typed public functions and the commands all call `run_study`."""

from pathlib import Path
from typing import Any

from embedlab.api.callbacks import ProgressCallback, adapt_progress
from embedlab.api.corpora import normalise_where, resolve_corpus
from embedlab.api.output_files import OutputFile, check_output_file, write_output_files
from embedlab.api.paths import AnyPath, expand_paths
from embedlab.api.workspaces import AnyWorkspace, resolve_model_record, resolve_workspace
from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter
from embedlab.base.resources import count_cores
from embedlab.base.suffixes import check_suffix
from embedlab.ingest.subsets import store_subset
from embedlab.jobs.foreground import run_in_foreground
from embedlab.studies.contract import Study
from embedlab.studies.job_functions import get_job_function
from embedlab.studies.options import TEST_SETS
from embedlab.studies.result import StudyResult, format_report
from embedlab.workspace.workspace import Workspace


def run_study[R: StudyResult](
    study_type: type[Study[R]],
    *,
    workspace: AnyWorkspace = None,
    progress: ProgressCallback = None,
    report: AnyPath | None = None,
    csv: AnyPath | None = None,
    queue: bool = False,
    view: dict[str, Any] | None = None,
    **options: Any,
) -> R:
    """Plan a study, run it, and return its complete result.

    Args:
        study_type: The study's class.
        workspace: By default that of a Model in `options`, else EMBEDLAB_HOME.
        progress: Called with the stage and the fraction done.
        report: Where to write the HTML report.
        csv: Where to write the table.
        queue: Let the workspace's workers run it, on whichever machines they are.
        view: The view options for those two files.
        **options: For `Study.plan`. A stored item is a name, a record or a Model. `threads` jobs run at once.

    Raises:
        EmbedlabError: An option or an output path is invalid, or the study has no answer.
    """
    workspace, progress = resolve_workspace(workspace, *options.values()), adapt_progress(progress)
    output_files = _check_report_files(workspace, report, csv)
    study = study_type.plan(workspace, **_resolve_options(workspace, study_type, options, progress))
    result = run_planned_study(workspace, study, progress, queue=queue, threads=options.get("threads"))
    for format_name, output_file in output_files.items():
        write_output_files({output_file: [format_report(format_name, [result], **view or {})]})
    return result


def run_planned_study[R: StudyResult](
    workspace: Workspace,
    study: Study[R],
    progress: ProgressReporter,
    *,
    queue: bool = False,
    threads: int | None = None,
) -> R:
    """Run `study` on `threads` threads, or by the workers if `queue`. Raise EmbedlabError if it has no answer."""
    if queue:
        from embedlab.jobs.background import run_in_background
        from embedlab.jobs.scheduler import JobScheduler  # it loads huey and redis

        run_in_background(JobScheduler(workspace), study.create_request(workspace), progress)
    else:
        run_in_foreground(
            workspace,
            get_job_function,
            study.create_request(workspace),
            progress,
            threads or study.max_threads or count_cores(),
        )
    if (result := study.load_partial_result(workspace)) is None:
        raise EmbedlabError("The result was evicted from the cache before it could be read. Try again.")
    if result.error:
        raise EmbedlabError(result.error)
    return result


def _resolve_options(
    workspace: Workspace, study_type: type[Study[Any]], options: dict[str, Any], progress: ProgressReporter
) -> dict[str, Any]:
    """Return `options` with records for stored items, the subset for `where`, and metric keys for test sets."""
    resolved = dict(options)
    if test_sets := {option.name: resolved.pop(option.name) for option in TEST_SETS if option.name in options}:
        from embedlab.training.scoring import store_test_set  # it loads the methods

        files = [(name, path) for name, paths in test_sets.items() for path in expand_paths(paths or ())]
        resolved["test_sets"] = [store_test_set(workspace, name, path.name, path.read_bytes()) for name, path in files]
    for option in study_type.list_options():
        value = options.get(option.name)
        if option.item == "corpus" and value is not None:
            resolved[option.name] = resolve_corpus(workspace, value, progress)
        elif option.item == "model" and value is not None:
            resolved[option.name] = resolve_model_record(workspace, value)
    if where := resolved.pop("where", None):
        resolved["corpus"] = store_subset(workspace, resolved["corpus"], normalise_where(where), progress)
    return resolved


def _check_report_files(workspace: Workspace, report: AnyPath | None, csv: AnyPath | None) -> dict[str, OutputFile]:
    """Return the output file for each requested format."""
    outputs = {}
    for format_name, path, suffixes in (("html", report, [".html", ".htm"]), ("csv", csv, [".csv", ".txt"])):
        if path is not None:
            check_suffix(Path(path).name, format_name.upper(), suffixes, f"Use {suffixes[0]}.")
            outputs[format_name] = check_output_file(path, workspace)
    if len({output.target for output in outputs.values()}) < len(outputs) and not outputs["csv"].is_stream:
        raise EmbedlabError(f"report and csv are the same file, {csv}. Give each its own.")
    return outputs
