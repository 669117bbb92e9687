import hashlib
import http.server
import os
import subprocess
import sys
import threading

import pytest

BODY = b"weights" * 1000
REVISION = "b" * 40
FETCH = f"""
from salticid.ml import hub
model = hub.ModelFile(
    "tests", "someone/tiny", "{REVISION}", "model.onnx", 7000, "{hashlib.sha256(BODY).hexdigest()}"
)
try:
    print(len(hub.fetch_model(model).read_bytes()))
except hub.HubError as error:
    print(error)
"""


class Hub(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.path, dict(self.headers)))
        self.send_response(200)
        self.send_header("Content-Length", str(len(self.server.body)))
        self.send_header("ETag", "a" * 64)
        self.send_header("X-Repo-Commit", REVISION)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    """A stand-in for the hub, whose `fetch` asks for the model in a new process."""
    foreign = ("hf_", "salticid_", "http_", "https_", "all_proxy")
    env = {key: value for key, value in os.environ.items() if not key.lower().startswith(foreign)}
    with http.server.HTTPServer(("127.0.0.1", 0), Hub) as server:
        env |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
        env["HF_TOKEN"] = "hf_secret"
        server.requests, server.body = [], BODY
        server.fetch = lambda: subprocess.run(
            [sys.executable, "-c", FETCH], env=env, capture_output=True, text=True, timeout=60
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_pinned_revision_is_downloaded_once_and_tells_nothing_of_the_machine(hub):
    first = hub.fetch()
    assert first.stdout == "7000\n"
    assert "Downloading the model for tests, tiny (0 MB)" in first.stderr
    assert {path for path, _ in hub.requests} == {f"/someone/tiny/resolve/{REVISION}/model.onnx"}
    assert not any(word in str(hub.requests) for word in ("hf_secret", "torch", "agent/"))
    hub.requests.clear()
    second = hub.fetch()
    assert (second.stdout, second.stderr, hub.requests) == ("7000\n", "", [])


def test_an_altered_model_is_not_kept(hub):
    hub.body = BODY[::-1]
    assert "SHA-256" in hub.fetch().stdout
    hub.body = BODY
    assert hub.fetch().stdout == "7000\n"
