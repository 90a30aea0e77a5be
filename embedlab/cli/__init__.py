"""The `embedlab` command. Heavy libraries load only inside the subcommand that needs them."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module

from embedlab.base.errors import explain_error
from embedlab.cli.arguments import parse_arguments
from embedlab.cli.streams import guard_standard_streams, write_standard_output

# By command, the module that has `run_<command>_command`. The others are in commands.py.
_MODULES = {
    **dict.fromkeys(["add", "prepare", "train"], "corpora"),
    **dict.fromkeys(["neighbours", "import", "export"], "vectors"),
    "shrink": "shrink",
    "study": "studies",
    "rule": "rule",
}


def main(argv: Sequence[str] | None = None) -> None:
    try:
        with guard_standard_streams():
            _run_command(parse_arguments(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        sys.exit(130)


def _run_command(arguments: Namespace) -> None:
    for variable, value in (("EMBEDLAB_REDIS_URL", arguments.redis), ("EMBEDLAB_PASSCODE", arguments.passcode)):
        if value:  # the server and the workers read them there
            os.environ[variable] = value
    try:
        name = "study" if "study_type" in arguments else arguments.command or "dashboard"
        output = getattr(import_module(f"{__name__}.{_MODULES.get(name, 'commands')}"), f"run_{name}_command")(
            arguments
        )
    except BrokenPipeError:
        raise
    except Exception as error:
        message = explain_error(error)
        if message is None:
            raise
        sys.exit(f"embedlab: {message}")
    if output is not None:
        data, text = output
        write = sys.stderr.write if _has_file_on_stdout(arguments) else write_standard_output
        write(f"{json.dumps(data) if arguments.json else text}\n")


def _has_file_on_stdout(arguments: Namespace) -> bool:
    """Return True if an output file is stdout, which must then carry nothing else."""
    options = ["file"] if arguments.command == "export" else ["report", "csv"]
    paths = [path for option in options if (path := getattr(arguments, option, None))]
    if not paths:
        return False
    from embedlab.api.output_files import is_standard_output

    return any(map(is_standard_output, paths))
