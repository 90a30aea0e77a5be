"""The server's startup and shutdown."""

import os
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from embedlab.base.errors import EmbedlabError
from embedlab.ingest.uploads import delete_abandoned_uploads
from embedlab.jobs.queues import check_queue
from embedlab.jobs.supervisor import Supervisor
from embedlab.training.demo import submit_demo_on_first_launch
from embedlab.ui.classroom.links import format_class_link, format_host_link
from embedlab.ui.credentials import is_classroom
from embedlab.ui.identity import get_owner_scheduler
from embedlab.workspace.workspace import HOST

SERVER_STARTED = threading.Event()


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Run the workers for as long as the server runs."""
    sys.setswitchinterval(0.0005)  # by default, a lookup waits 5 ms for the GIL behind each page being drawn
    try:
        scheduler = get_owner_scheduler(HOST)
        check_queue(scheduler.workspace.root)
    except EmbedlabError as error:
        print(f"embedlab: {error}", file=sys.stderr, flush=True)
        os._exit(1)  # Starlette prints a traceback for any exception here, including SystemExit
    if is_classroom():
        print(
            f"Give the class this link:  {format_class_link()}\nKeep this one to yourself: {format_host_link()}",
            flush=True,
        )
    delete_abandoned_uploads(scheduler)
    submit_demo_on_first_launch(scheduler)
    with Supervisor(scheduler):
        SERVER_STARTED.set()
        yield
