"""The only index that uv sees: a server on the controller's loopback that answers from the catalog.

So every request goes through gpulab's own HTTP client, with its mirrors, retries, progress and errors. uv gets no
credentials, and nothing has to be learnt from the words of its messages.
"""

from __future__ import annotations

import json
import secrets
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import quote, unquote

from packaging.utils import canonicalize_name
from pypi_simple import DistributionPackage

from .catalog import Catalog
from .question import Question


class SourceNeeded(Exception):
    """uv asked for a source archive, and was not meant to build one."""


class LocalIndex(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, catalog: Catalog, question: Question, sources: bool) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self._catalog, self._question, self._sources = catalog, question, sources
        self._secret = secrets.token_hex(16)  # other users of this machine must not read a private mirror through it
        self.url = f"http://127.0.0.1:{self.server_address[1]}/{self._secret}"
        self.failure: Exception | None = None  # the first
        self._working: set[int] = set()
        self._worked = time.monotonic()

    def idle_time(self) -> float:
        """For how many seconds uv has not been waiting for an answer."""
        return 0 if self._working else time.monotonic() - self._worked

    def answer(self, path: str, method: str) -> tuple[int, bytes | Path]:
        if self.failure:
            return 500, b""
        self._working.add(threading.get_ident())
        try:
            return self._route(path, method)
        except Exception as error:  # raised again in the thread that runs uv
            self.failure = self.failure or error
            return 500, b""
        finally:
            self._worked = time.monotonic()
            self._working.discard(threading.get_ident())

    def handle_error(self, *_: Any) -> None:
        """Ignore broken connections: uv closes one as soon as it has what it needs."""

    def _route(self, path: str, method: str) -> tuple[int, bytes | Path]:
        parts = unquote(path).split("/")
        if len(parts) != 4 or not secrets.compare_digest(parts[1].encode(), self._secret.encode()):
            return 404, b""
        project, name = canonicalize_name(parts[2]), parts[3]
        files = self._catalog.files(self._question, project)
        if not name:
            page = {"meta": {"api-version": "1.0"}, "name": project, "files": list(map(self._entry, files))}
            return (200, json.dumps(page).encode()) if files else (404, b"")
        file = next((each for each in files if each.filename == name.removesuffix(".metadata")), None)
        if file is None:
            return 404, b""
        if method == "HEAD":  # uv asks whether it may read parts, which it may not
            return 200, b""
        if file.filename.endswith(".whl"):
            metadata = self._catalog.metadata(file)  # also fails if the wheel arrives damaged
            if name != file.filename:
                return 200, metadata
        elif not self._sources:
            raise SourceNeeded(name)
        return 200, self._catalog.fetch(file).path

    def _entry(self, file: DistributionPackage) -> dict[str, Any]:
        """Describe a file as PEP 691 does. uv reads cheap metadata ahead, for releases that it may never need."""
        uploaded = {"upload-time": file.upload_time.astimezone().isoformat()} if file.upload_time else {}
        return uploaded | {
            "filename": file.filename,
            "url": quote(file.filename),
            "hashes": {},  # the downloader checks them
            "requires-python": file.requires_python,
            "core-metadata": file.filename.endswith(".whl") and self._catalog.has_cheap_metadata(file),
            "yanked": file.is_yanked and (file.yanked_reason or True),
        }


class _Handler(BaseHTTPRequestHandler):
    server: LocalIndex
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_: Any, **__: Any) -> None:
        pass

    def do_GET(self) -> None:
        status, body = self.server.answer(self.path, self.command)
        self.send_response(status)
        page = self.path.endswith("/")
        self.send_header("Content-Type", "application/vnd.pypi.simple.v1+json" if page else "application/octet-stream")
        self.send_header("Content-Length", str(body.stat().st_size if isinstance(body, Path) else len(body)))
        self.end_headers()
        if isinstance(body, Path):
            with body.open("rb") as stream:
                shutil.copyfileobj(stream, self.wfile)
        elif self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET


@contextmanager
def serving(catalog: Catalog, question: Question, *, sources: bool) -> Iterator[LocalIndex]:
    """Run the index, then raise any error that it met. Without `sources`, that may be SourceNeeded."""
    with LocalIndex(catalog, question, sources) as index:
        threading.Thread(target=index.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield index
        finally:
            index.shutdown()
    if index.failure:
        with catalog.downloader.cache.explained():
            raise index.failure
