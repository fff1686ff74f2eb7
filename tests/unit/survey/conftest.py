import hashlib
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.web import Web


class Handler(BaseHTTPRequestHandler):
    """A simple index over a folder of wheels."""

    def do_GET(self):
        index, name = self.server, self.path.strip("/").rpartition("/")[2]
        status, headers = 200, {"Content-Type": "text/html"}
        if name.endswith((".whl", ".tar.gz")):
            body = (index.folder / name).read_bytes()
            index.asked += [(name, self.headers["Range"])] * (self.command == "GET")
            if index.ranges:
                headers = {"Accept-Ranges": "bytes"}
            if index.ranges and self.headers["Range"]:
                first, last = self.headers["Range"].removeprefix("bytes=").split("-")
                last = int(last or len(body) - 1)
                status, headers = 206, {"Content-Range": f"bytes {first}-{last}/{len(body)}"}
                body = body[int(first) : last + 1]
        else:
            body = "".join(map(self.link, sorted(index.folder.glob(name.replace("-", "_") + "-*")))).encode()
        self.send_response(status if body else 404)
        for key, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(key, value)
        self.end_headers()
        if status == 206 and len(body) > 1 and index.breaks:
            index.breaks -= 1
            body = body[: len(body) // 2]
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def link(self, path):
        yanked = " data-yanked" if path.name in self.server.yanked else ""
        return f'<a href="/{path.name}#sha256={hashlib.sha256(path.read_bytes()).hexdigest()}"{yanked}>{path.name}</a>'

    def log_message(self, *arguments):
        pass


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.setattr(Web, "pause", 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.folder = tmp_path / "index"
        server.folder.mkdir()
        server.url = f"http://127.0.0.1:{server.server_port}/simple/"
        server.ranges, server.breaks, server.asked, server.yanked = True, 0, [], set()
        server.handle_error = lambda *arguments: None  # a reader that has seen enough hangs up
        threading.Thread(target=partial(server.serve_forever, 0.01), daemon=True).start()
        yield server
        server.shutdown()
