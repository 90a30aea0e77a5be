"""The SQLite queue serves one host at a time. A process with another host name simulates a second host."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from dashboard import APP, find_free_port
from queued import wait_for_job

import embedlab
from embedlab.jobs.job import JobState
from embedlab.jobs.queues import check_queue
from embedlab.jobs.scheduler import JobScheduler
from embedlab.training.train import create_train_request

RENAME_HOST = "import socket; socket.gethostname = lambda: 'other-host'\n"
FORBID_SQLITE = "import sys; sys.addaudithook(lambda event, _: event == 'sqlite3.connect' and sys.exit('opened'))\n"
RUN_MODULE = "import runpy, sys; runpy.run_module(sys.argv.pop(1), run_name='__main__')"


@contextmanager
def run_worker_on_other_host():
    command = [sys.executable, "-c", RENAME_HOST + RUN_MODULE, "embedlab", "worker", "--workers", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr.readline().startswith("Running the jobs")
            yield
        finally:
            process.kill()
            process.communicate()  # its workers share the pipe, so this waits for them too


@pytest.mark.parametrize(
    "arguments",
    [
        ["embedlab", "worker"],
        ["embedlab", "--no-browser"],
        ["embedlab", "sweep", "groups", "--dims", "4", "--queue"],
        ["streamlit", "run", APP, "--server.port", "{port}"],
    ],
)
def test_a_second_host_is_rejected_before_it_opens_the_database(arguments, workspace, groups):
    check_queue(workspace.root)
    arguments = [argument.replace("{port}", str(find_free_port())) for argument in arguments]
    command = [sys.executable, "-c", RENAME_HOST + FORBID_SQLITE + RUN_MODULE, *arguments]
    result = subprocess.run(command, capture_output=True, text=True, timeout=240)
    assert result.returncode == 1
    assert "use Redis: set EMBEDLAB_REDIS_URL" in result.stderr
    assert "Traceback" not in result.stderr
    assert not JobScheduler(workspace).list_jobs()


def test_a_copied_or_released_workspace_works_on_another_host(workspace, tmp_path):
    with run_worker_on_other_host():
        with pytest.raises(embedlab.EmbedlabError, match="in use on the host other-host"):
            check_queue(workspace.root)
        copy = shutil.copytree(workspace.root, tmp_path / "copy")
        check_queue(copy)
    check_queue(workspace.root)
    for root in (copy, workspace.root):
        (lock_path,) = (root / "queue-hosts").iterdir()
        assert "other-host" not in lock_path.name


def test_workers_inherit_the_host_name_of_their_supervisor(workspace, groups):
    """Only the supervisor sees the other name, as if the host were renamed while it ran."""
    scheduler = JobScheduler(workspace)
    with pytest.MonkeyPatch.context() as patch:  # the supervisor sends the missing message
        patch.setattr(JobScheduler, "_enqueue_job", lambda self, job: None)
        job = scheduler.submit(create_train_request(workspace, groups, "cbow", {}))
    with run_worker_on_other_host():
        job = wait_for_job(scheduler, job)
    assert (job.state, job.worker.partition("@")[2]) == (JobState.DONE, "other-host")
