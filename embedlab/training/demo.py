"""The demo model, which is trained at the first launch of a workspace."""

from embedlab.base.progress import ProgressReporter
from embedlab.ingest.corpora import add_sample
from embedlab.jobs.job import JobRequest, JobResult
from embedlab.jobs.scheduler import JobScheduler
from embedlab.methods import DEFAULT_METHOD
from embedlab.training.train import create_train_request, run_train
from embedlab.workspace.workspace import Workspace

DEMO_REQUEST = JobRequest("demo", {}, "Learning the words of the State of the Union")


def submit_demo_on_first_launch(scheduler: JobScheduler) -> None:
    """Submit the demo job, unless the workspace has been launched before or has a model."""
    marker_path = scheduler.workspace.root / "launched"
    if not marker_path.exists():
        if not scheduler.workspace.models.all():
            scheduler.submit(DEMO_REQUEST)
        marker_path.touch()


def run_demo(workspace: Workspace, progress: ProgressReporter) -> JobResult:
    corpus = add_sample(workspace, "sotu", progress)
    result = run_train(workspace, progress, **create_train_request(workspace, corpus, DEFAULT_METHOD, {}).params)
    workspace.set_shared(workspace.models.get(result["model"]), True)  # so that visitors see a map at once
    return result
