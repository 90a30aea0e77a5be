"""No resource tracker process is started. Each case needs a new interpreter, since the locks are global."""

import subprocess
import sys

import pytest

PROGRESS_BAR = """
from embedlab.cli.output import show_progress_bar
with show_progress_bar(): pass
"""
NUMBA_THREADS = """
import numba
from embedlab.base.thread_locks import start_numba_threads
start_numba_threads()
numba.set_num_threads(1)
"""
REPORT = """
import multiprocessing, psutil
print(psutil.Process().children(), multiprocessing.get_start_method(allow_none=True))
"""


@pytest.mark.parametrize("program", [PROGRESS_BAR, NUMBA_THREADS], ids=["tqdm", "numba"])
def test_no_child_process_starts_and_the_start_method_stays_unset(program):
    assert subprocess.check_output([sys.executable, "-c", program + REPORT], text=True) == "[] None\n"
