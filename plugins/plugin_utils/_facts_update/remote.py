"""A file on a web server that can be read in any order, so that a wheel's unneeded members are never fetched."""

from __future__ import annotations

import io

import requests
import urllib3

TIMEOUT = 60
_CHEAPER_TO_SKIP = 8 << 20  # than to ask again
_ATTEMPTS = 3


class NoRanges(Exception):
    """The server sends only whole files."""


class RemoteFile(io.BytesIO):
    """One response is kept open while reading goes forward. A long jump, or a broken connection, opens another."""

    def __init__(self, session: requests.Session, url: str) -> None:
        super().__init__()
        self._session, self._url = session, url
        self._position = self._reached = self._size = 0
        self._response: requests.Response | None = None
        self._open("0-0")
        self._hang_up()

    def _open(self, span: str) -> requests.Response:
        headers = {"Range": f"bytes={span}", "Accept-Encoding": "identity"}
        self._response = response = self._session.get(self._url, headers=headers, stream=True, timeout=TIMEOUT)
        total = response.headers.get("Content-Range", "").rpartition("/")[2]
        if response.status_code != 206 or not total.isdigit():
            self._hang_up()
            raise NoRanges
        self._reached, self._size = self._position, int(total)
        return response

    def _hang_up(self) -> None:
        if self._response is not None:
            self._response.close()
            self._response = None

    def close(self) -> None:
        self._hang_up()
        super().close()

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = max(offset + (0, self._position, self._size)[whence], 0)
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        left = self._size - self._position
        wanted = left if size is None or size < 0 else min(size, left)
        if wanted <= 0:
            return b""
        for _ in range(_ATTEMPTS):
            if not 0 <= self._position - self._reached <= _CHEAPER_TO_SKIP:
                self._hang_up()
            stream = (self._response or self._open(f"{self._position}-")).raw
            try:
                stream.read(self._position - self._reached)
                data: bytes = stream.read(wanted)
            except urllib3.exceptions.HTTPError:
                data = b""
            if len(data) == wanted:
                self._position = self._reached = self._position + wanted
                return data
            self._hang_up()
        raise requests.ConnectionError("the connection keeps breaking off")
