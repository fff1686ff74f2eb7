"""HTTP for addresses that a host named. They get neither the controller's credentials nor its own services."""

from __future__ import annotations

import socket
from contextlib import suppress
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

import requests

from .._core.redact import without_login
from .web import DownloadError, Web


class _Session(requests.Session):
    def __init__(self, own: set[str]) -> None:
        super().__init__()
        self._own = own
        self.auth = lambda request: request  # with none, requests would look in ~/.netrc

    def rebuild_auth(self, prepared_request: Any, response: Any) -> None:
        if self.should_strip_auth(response.request.url, prepared_request.url):  # type: ignore[no-untyped-call]
            prepared_request.headers.pop("Authorization", None)

    def send(self, request: Any, **options: Any) -> requests.Response:
        """Refuse a request, or a redirect, to the controller's own services."""
        if _server(request.url) not in self._own and _stays_on_this_machine(urlsplit(request.url).hostname):
            fix = "List a mirror on the host whose address means the same on both machines."
            raise DownloadError(
                request.url, "a host may not name the controller's loopback or link-local services", fix
            )
        return super().send(request, **options)


class RestrictedHttp(Web):
    largest = 8 << 30

    def session(self) -> requests.Session:
        return _Session(set(map(_server, self._known)))

    def _login(self, url: str) -> Any:
        """Give credentials only for a mirror that the inventory names, since the administrator chose it."""
        own = _server(url) in map(_server, self._known)
        return super()._login(url) or (requests.utils.get_netrc_auth(url) if own else None)


def _server(url: str) -> str:
    parts = without_login(urlsplit(url))
    return f"{parts.scheme}://{parts.netloc}"


def _stays_on_this_machine(name: str | None) -> bool:
    with suppress(OSError, UnicodeError):  # behind a proxy, no name need resolve
        found = (ip_address(str(entry[4][0]).partition("%")[0]) for entry in socket.getaddrinfo(name, None))
        plain = (getattr(address, "ipv4_mapped", None) or address for address in found)
        return any(address.is_loopback or address.is_link_local or address.is_unspecified for address in plain)
    return False
