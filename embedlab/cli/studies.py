"""The command of any registered study, derived from its options and its result."""

import sys
from argparse import Namespace
from typing import Any

from embedlab.api.studies import run_study
from embedlab.cli.options import collect_options
from embedlab.cli.output import CommandOutput, show_progress_bar
from embedlab.studies.contract import Study
from embedlab.studies.result import StudyResult


def run_study_command(arguments: Namespace) -> CommandOutput:
    study_type: type[Study[Any]] = arguments.study_type
    options = collect_options(study_type.list_options(), arguments)
    view = collect_options(study_type.list_view_options(), arguments)
    outputs = {name: getattr(arguments, name) for name in ("report", "csv", "queue")}
    with show_progress_bar() as progress:
        result = run_study(study_type, progress=progress, view=view, **outputs, **options)
    return format_answer(result, arguments.json, **view)


def format_answer(result: StudyResult, is_json: bool, **view: Any) -> CommandOutput:
    """Print the warnings of `result`, and return its JSON data if `is_json`, else its text."""
    for warning in result.warnings:
        print(warning, file=sys.stderr)
    return (result.to_command_json(**view), "") if is_json else (None, result.format_text(**view))
