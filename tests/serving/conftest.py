import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from nullsift.store.workspace import Workspace


@pytest.fixture
def home():
    return Workspace.at()


@pytest.fixture
def until():
    """Wait for a condition, and return its value."""

    def wait(condition, every=0.5):
        deadline = time.monotonic() + 300
        while not (value := condition()):
            assert time.monotonic() < deadline, "It never happened."
            time.sleep(every)
        return value

    return wait


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status == 200:
            self.server.received.append(message)
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(b"ok")

    def do_GET(self):
        self.server.pinged.append(self.path)
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def webhook(monkeypatch):
    """A configured webhook on loopback, with `received`, `pinged`, a `status` to answer, and a `secret` in `url`."""
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.received, server.status, server.secret = [], 200, "t0ken-in-the-path"
        server.pinged = []
        server.url = f"http://127.0.0.1:{server.server_port}/{server.secret}"
        monkeypatch.setenv("NULLSIFT_WEBHOOK", server.url)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()
