"""The controller's HTTP client: credentials, time limits, retries, and what to say when a request fails."""

from __future__ import annotations

import os
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple, TypeVar
from urllib.parse import unquote, urljoin, urlsplit

import requests
import urllib3
from requests.auth import HTTPBasicAuth

from .._config.mirrors import Mirrors
from .._config.tool_settings import authorities
from .._core.findings import GpulabError
from .._core.redact import redact, without_login

Result = TypeVar("Result")

NETWORK_FIX = "Check the controller's network, proxy (https_proxy) and certificates (SSL_CERT_FILE), or gpulab_mirrors."
_STATUS_FIXES = {
    401: "Put the credentials in the URL or in ~/.netrc.",
    403: "Check the credentials (in the URL or in ~/.netrc), or name another mirror in gpulab_mirrors.",
    404: "Check the address. A mirror may lag behind or leave old files out: name another in gpulab_mirrors.",
    407: "Put the proxy's credentials in https_proxy.",
}


class DownloadError(GpulabError):
    def __init__(self, url: str, cause: str, fix: str = NETWORK_FIX, status: int | None = None) -> None:
        super().__init__(redact(f"Cannot download {url} ({cause})."), fix)
        self.status = status


class TemporaryFailure(Exception):
    """A failure that may not happen next time."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


_RETRIED = (TemporaryFailure, requests.RequestException, urllib3.exceptions.HTTPError)


class FileInfo(NamedTuple):
    size: int | None = None
    ranges: bool = False  # whether the server sends parts of the file


class Web:
    tries = 6  # in a row that bring nothing new
    pause = 0.5  # seconds before the second try; doubles with each
    timeout = 60.0  # seconds of silence that count as a stall
    largest = 1 << 62  # bytes of one file

    def __init__(self, mirrors: Mirrors, say: Callable[[str], None]) -> None:
        self._mirrors = mirrors
        self._say = say
        self._threads = threading.local()
        if (seconds := os.environ.get("UV_HTTP_TIMEOUT", "")).isdecimal() and int(seconds):
            self.timeout = int(seconds)

    def session(self) -> requests.Session:
        return requests.Session()

    def open(self, url: str, headers: dict[str, str], method: str = "GET") -> requests.Response:
        if not hasattr(self._threads, "session"):
            self._threads.session = self.session()
        session: requests.Session = self._threads.session
        self._threads.asked = url
        response = session.request(
            method,
            url,
            headers=headers,
            auth=self._login(url),
            stream=True,
            timeout=(min(self.timeout, 15), self.timeout),
            verify=self._trusted,
            hooks={"response": self._note_redirect},
        )
        status = response.status_code
        if status < 400 or (status == 416 and "Range" in headers):
            return response
        response.close()
        if status in (408, 429) or status >= 500:
            wait = response.headers.get("Retry-After", "")
            raise TemporaryFailure(f"the server answered {status}", min(int(wait), 60) if wait.isdecimal() else 0)
        fix = _STATUS_FIXES.get(status, NETWORK_FIX)
        raise DownloadError(url, f"{self._redirected(url)}the server answered {status}", fix, status)

    def describe(self, url: str) -> FileInfo:
        """Ask for a file's size and whether parts of it can be read. The result is empty if the request fails."""
        try:
            with self.open(url, {"Accept-Encoding": "identity"}, "HEAD") as response:
                length = response.headers.get("Content-Length", "")
                size = (
                    int(length) if length.isdecimal() and "html" not in response.headers.get("Content-Type", "") else 0
                )
                return FileInfo(size or None, response.headers.get("Accept-Ranges") == "bytes")
        except (DownloadError, *_RETRIED):
            return FileInfo()

    def with_login(self, url: str) -> str:
        """Add a mirror's credentials to a link from its pages, if scheme, host and port are the mirror's."""
        parts = urlsplit(url)
        for known in map(urlsplit, self._known):
            if (known.scheme, without_login(known).netloc) == (parts.scheme, parts.netloc) and known.username:
                return parts._replace(netloc=known.netloc).geturl()
        return url

    def authorization(self, url: str) -> dict[str, str]:
        """Return the header that a request for this URL would carry, from the URL or from ~/.netrc."""
        headers = requests.Session().prepare_request(requests.Request("GET", url, auth=self._login(url))).headers
        return {name: str(value) for name, value in headers.items() if name == "Authorization"}

    def retry(self, url: str, attempt: Callable[[], Result], progress: Callable[[], int] = lambda: 0) -> Result:
        """Repeat `attempt` until it works. One that gets further than any before does not count as a failure."""
        failures, best = 0, progress()
        while True:
            try:
                return attempt()
            except _RETRIED as error:
                failure = _temporary(url, error, self._redirected(url))
            failures = 1 if progress() > best else failures + 1
            best = max(best, progress())
            if failures >= self.tries:
                raise DownloadError(url, f"{failure}, {failures} times in a row")
            wait = max(failure.wait, self.pause * 2 ** (failures - 1))
            self._say(redact(f"{url} ({failure}): trying again in {wait:g} s"))
            time.sleep(wait)

    def _note_redirect(self, response: requests.Response, **_: object) -> None:
        if response.is_redirect:
            with suppress(ValueError):  # requests refuses that address itself
                self._threads.asked = without_login(
                    urlsplit(urljoin(response.url, response.headers["Location"]))
                ).geturl()

    def _redirected(self, url: str) -> str:
        """Return the first words of an error's cause, if this thread's last request ended at another server."""
        with suppress(ValueError):
            first, last = (without_login(urlsplit(each)) for each in (url, getattr(self._threads, "asked", url)))
            if first.netloc != last.netloc:
                return f"redirected to {last.scheme}://{last.netloc}, where "
        return ""

    @cached_property
    def _trusted(self) -> str | bool:
        return authorities() or True

    @cached_property
    def _known(self) -> list[str]:
        return [self._mirrors.pypi, *self._mirrors.urls.values()]

    def _login(self, url: str) -> HTTPBasicAuth | None:
        parts = urlsplit(self.with_login(url))
        if not parts.username:
            return None
        return HTTPBasicAuth(unquote(parts.username).encode(), unquote(parts.password or "").encode())


def _temporary(url: str, error: Exception, where: str) -> TemporaryFailure:
    """Describe a failure, or raise if it is final. The libraries' messages can hold secrets, so none is used."""
    if isinstance(error, TemporaryFailure):
        return TemporaryFailure(f"{where}{error}", error.wait)
    causes = list(_causes(error))
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes):
        fix = "If your site has its own certificate authority, name its file in SSL_CERT_FILE."
        raise DownloadError(url, f"{where}the server's certificate is not trusted", fix) from None
    if isinstance(error, ValueError | requests.TooManyRedirects):
        raise DownloadError(url, "its address, a redirect or the proxy's address is not valid") from None
    if isinstance(error, requests.exceptions.ProxyError):
        # http.client gives the status of a refused tunnel only in its message.
        return TemporaryFailure("the proxy wants credentials" if " 407 " in str(error) else "the proxy did not connect")
    if any(isinstance(cause, TimeoutError) for cause in causes):
        return TemporaryFailure(f"{where}the server stalled")
    reasons = (cause.strerror for cause in causes if isinstance(cause, OSError) and not isinstance(cause, ssl.SSLError))
    reason = next((reason for reason in reasons if isinstance(reason, str)), "the connection broke")
    return TemporaryFailure(where + reason.lower())


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
