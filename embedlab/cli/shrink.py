"""The shrink command."""

from argparse import Namespace

import embedlab
from embedlab.base.errors import EmbedlabError
from embedlab.cli.output import CommandOutput, show_progress_bar, summarise_model
from embedlab.cli.studies import format_answer


def run_shrink_command(arguments: Namespace) -> CommandOutput:
    """Store a reduced copy if `--dim` is given, and otherwise run the survival study."""
    if arguments.dim is not None:
        model = embedlab.shrink(arguments.model, arguments.dim, name=arguments.name).record
        return summarise_model(model), f"Stored {model.name}: {model.words:,} words × {model.dim}."
    if arguments.name is not None:
        raise EmbedlabError(f"--name {arguments.name} names a reduced copy, so give its dimension with --dim.")
    with show_progress_bar() as progress:
        result = embedlab.survival(arguments.model, progress=progress)
    return format_answer(result, arguments.json)
