"""A file server on loopback that can be busy, and that notes what it is asked."""

import socket
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest


class Handler(SimpleHTTPRequestHandler):
    def send_head(self):
        self.server.agents.add(self.headers["User-Agent"])
        self.server.asked.append(f"{self.command} {self.path}")
        if not self.server.refusals:
            return super().send_head()
        status, wait = self.server.refusals.pop(0)
        self.send_response(status)
        if wait:
            self.send_header("Retry-After", wait)
        return self.end_headers()

    def send_header(self, name, value):
        if value := self.server.headers.get(name, value):
            super().send_header(name, value)

    def end_headers(self):
        for name in ("ETag", "X-Repo-Commit"):  # what a model hub adds
            self.send_header(name, None)
        super().end_headers()


@contextmanager
def serving(folder, monkeypatch):
    """`refusals` are the next answers, `headers` replace the true ones, `waits` are the pauses."""
    folder.mkdir()
    look_up = socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        if host != "127.0.0.1":
            pytest.fail(f"a request was about to go to {host}")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        server.folder, server.address = folder, f"http://127.0.0.1:{server.server_port}"
        server.agents, server.headers = set(), {}
        server.asked, server.refusals, server.waits = [], [], []
        clock = SimpleNamespace(sleep=server.waits.append, time=time.time)
        monkeypatch.setattr("urllib3.util.retry.time", clock)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
