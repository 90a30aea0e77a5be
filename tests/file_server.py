"""A local HTTP server for gensim-data's and the Hub's files, which can reject, truncate or stall a response."""

import hashlib
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from embedlab.base.errors import Cancelled

TIMEOUT_SECONDS = 60


class FileServer(ThreadingHTTPServer):
    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), FileHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = files
        self.requests = []
        self.extra_headers = {}
        self.commit = "a" * 40
        self.error_status = None
        self.fault = None  # "truncate", "stall_headers" or "stall_body"
        self.stalled, self.resumed = threading.Event(), threading.Event()

    def stall_response(self):
        self.stalled.set()
        self.resumed.wait(TIMEOUT_SECONDS)

    def stop_serving(self):
        self.resumed.set()
        self.shutdown()
        self.server_close()


class FileHandler(BaseHTTPRequestHandler):
    def handle(self):
        with suppress(ConnectionError):  # a cancelled client disconnects
            super().handle()

    def do_HEAD(self):
        server = self.server
        server.requests.append((self.command, self.path))
        if server.fault == "stall_headers":
            server.stall_response()
        content = server.files.get(self.path)
        self.send_response(server.error_status or (404 if content is None else 200))
        self.send_header("Content-Length", len(content or b""))
        self.send_header("ETag", hashlib.md5(content or b"").hexdigest())
        self.send_header("X-Repo-Commit", server.commit)
        if content is None and not server.error_status:
            self.send_header("X-Error-Code", "EntryNotFound" if "/tiny/" in self.path else "RepoNotFound")
        for name, value in server.extra_headers.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        content = self.server.files.get(self.path, b"")
        midpoint = len(content) // 2
        self.wfile.write(content[:midpoint])
        if self.server.fault == "stall_body":
            self.server.stall_response()
        if self.server.fault != "truncate":
            self.wfile.write(content[midpoint:])

    def log_message(self, *_):
        pass


@contextmanager
def serve_files(files):
    server = FileServer(files)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.stop_serving()


def cancel_after_first_bytes(update):
    if update.fraction:
        raise Cancelled
