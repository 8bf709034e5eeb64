"""A stand-in for Hugging Face: a server on this machine that publishes one folder under any name."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Hub:
    """`requests` lists what was asked for, and `agents` by whom. `sent` counts the bytes of weights.

    While `flowing` is clear, the weights come a byte at a time. The line drops once `sent` is `drops_at`.
    """

    def __init__(self, folder):
        self.folder = Path(folder)
        self.requests = []
        self.agents = set()
        self.sent = 0
        self.drops_at = None
        self.online = True
        self.flowing = threading.Event()
        self.flowing.set()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.01,))
        self._thread.start()

    def take_over(self, monkeypatch, cache):
        """Point the client at this server, and at an empty cache."""
        from huggingface_hub import constants

        endpoint = f"http://127.0.0.1:{self._server.server_port}"
        template = endpoint + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)

    def close(self):
        self.flowing.set()
        self._server.shutdown()
        self._server.server_close()
        self._thread.join()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self._send_headers()

    def do_GET(self):
        content = self._send_headers()
        hub = self.server.hub
        if self.path.endswith(".safetensors"):
            if hub.drops_at is not None:
                content = content[: hub.drops_at - hub.sent]
                hub.online = False
            hub.sent += len(content)
        try:
            while content and self.path.endswith(".safetensors") and not hub.flowing.wait(0.01):
                self.wfile.write(content[:1])
                content = content[1:]
            self.wfile.write(content)
        except OSError:  # The client has cancelled.
            pass

    def _send_headers(self):
        """Return the file's content. With no connection, hang up without an answer."""
        hub = self.server.hub
        hub.requests.append(self.path)
        hub.agents.add(self.headers["User-Agent"])
        if not hub.online:
            return b""
        path = hub.folder / self.path.rpartition("/")[2]
        if not path.is_file():
            self.send_error(404)
            return b""
        content = path.read_bytes()
        first = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")[0])
        revision = self.path.split("/")[-2]
        self.send_response(206 if first else 200)
        self.send_header("Content-Length", str(len(content) - first))
        self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
        self.send_header("X-Repo-Commit", "0" * 40 if revision == "main" else revision)
        self.end_headers()
        return content[first:]

    def log_message(self, *arguments):
        pass
