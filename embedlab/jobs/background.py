"""Submit a job to the workers, and wait for its result."""

import time

from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ProgressReporter, ProgressUpdate
from embedlab.jobs.job import JobRequest, JobResult, JobState
from embedlab.jobs.queues import check_queue
from embedlab.jobs.scheduler import JobScheduler


def run_in_background(scheduler: JobScheduler, request: JobRequest, progress: ProgressReporter) -> JobResult:
    """Submit `request` and return its result, or raise EmbedlabError. Interrupting the wait cancels the job."""
    check_queue(scheduler.workspace.root)
    job_id = scheduler.submit(request).id
    try:
        while (job := scheduler.get(job_id)) and job.is_active:
            stage = request.title if job.heartbeat else "Waiting for a worker (start one with: embedlab worker)"
            progress(ProgressUpdate(stage, job.fraction))
            time.sleep(0.1)
    finally:
        scheduler.cancel(job_id)
    if job is None or job.state != JobState.DONE:
        raise EmbedlabError((job and job.error) or "The job was cancelled.")
    return job.result
