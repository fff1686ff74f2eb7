"""A file on a server, of which only the parts that are read are downloaded."""

from __future__ import annotations

import zipfile
from typing import IO, cast

from seekablehttpfile.core import GeneralizedResponse, SeekableHttpFile

from .web import TemporaryFailure, Web

TAIL = 1 << 16  # bytes that are read at once from the end, where a zip archive has its list of files


def open_remote(web: Web, url: str, larger_than: int = 0) -> IO[bytes] | None:
    """Open the file for reading in any order. Return None if the server sends no parts, or the file is too small."""
    size, ranges = web.describe(url)
    if not (ranges and size and size > larger_than):
        return None

    def get_range(_: str, asked: str) -> GeneralizedResponse:
        # Some servers refuse a range that counts from the end, so every range is sent with its start.
        first, last = asked.removeprefix("bytes=").split("-")
        start, stop = (int(first), min(int(last) + 1, size)) if first else (max(size - int(last), 0), size)
        span = f"bytes {start}-{stop - 1}/{size}"

        def attempt() -> bytes:
            with web.open(url, {"Accept-Encoding": "identity", "Range": f"bytes={start}-{stop - 1}"}) as answer:
                if answer.headers.get("Content-Range") != span:
                    raise zipfile.BadZipFile("the server sent another part than was asked for")
                if len(answer.content) != stop - start:
                    raise TemporaryFailure("the connection broke")
                return answer.content

        return GeneralizedResponse(url, content_range=span, content=web.retry(url, attempt))

    return cast(IO[bytes], SeekableHttpFile(url, get_range, precache=TAIL))
