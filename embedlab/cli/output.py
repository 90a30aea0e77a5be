from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.base.thread_locks import set_tqdm_thread_lock

if TYPE_CHECKING:
    from embedlab.workspace.records import ModelRecord

CommandOutput = tuple[Any, str]  # for --json, and for people


@contextmanager
def show_progress_bar() -> Iterator[ProgressReporter]:
    """On stderr, for work that lasts long enough to need it."""
    from tqdm import tqdm

    set_tqdm_thread_lock()
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    with tqdm(total=1, bar_format=layout, leave=False, delay=0.3, miniters=0) as bar:

        def show(update: ProgressUpdate) -> None:
            if update.stage != bar.desc:
                bar.desc, bar.n = update.stage, 0
            bar.postfix = f"loss {update.loss[-1][1]:.3f}" if update.loss else ""
            bar.update(min(1, update.fraction) - bar.n)

        yield show


def format_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    from tabulate import tabulate

    return tabulate(rows, header, disable_numparse=True)


def summarise_model(model: ModelRecord) -> dict[str, Any]:
    return {key: value for key, value in asdict(model).items() if key != "loss"}
