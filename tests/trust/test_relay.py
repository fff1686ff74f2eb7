"""What the controller fetches when a host's apt names the address. Both servers are this test's own."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts import restricted_http
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.artifacts import Artifacts
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.mirrors import read_mirrors
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.values import Values
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError
from ansible_collections.gpulab.stack.plugins.plugin_utils._systems.debian.relay import fetch_archive_file

RELEASE = b"Origin: Lab\nSHA256:\n 00 1 main/Packages\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.logins.append(self.headers.get("Authorization"))
        self.send_response(302 if self.server.moved else 200)
        self.send_header("Location", self.server.moved)
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def servers():
    both = [ThreadingHTTPServer(("127.0.0.1", 0), Handler) for _ in range(2)]
    for server in both:
        server.url, server.logins, server.moved, server.body = f"http://127.0.0.1:{server.server_port}", [], "", RELEASE
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield both
    for server in both:
        server.shutdown()


@pytest.fixture
def relay(tmp_path, servers, monkeypatch):
    """The first server is a mirror that the inventory names."""
    (tmp_path / "netrc").write_text("default login ada password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    mirrors = read_mirrors(Values({"gpulab_mirrors": {"nvidia": servers[0].url}}))
    artifacts = Artifacts(tmp_path / "cache", mirrors, print)
    return lambda server: fetch_archive_file(artifacts, f"{server.url}/Release", "").path.read_bytes()


def test_the_inventorys_own_mirror_is_served_with_its_login(relay, servers):
    assert relay(servers[0]) == RELEASE
    assert servers[0].logins[0].startswith("Basic ")


@pytest.mark.parametrize("redirected", [False, True])
def test_the_controllers_own_services_are_not_asked(relay, servers, redirected):
    servers[0].moved = f"{servers[1].url}/Release"
    with pytest.raises(GpulabError, match="controller's loopback"):
        relay(servers[0 if redirected else 1])
    assert servers[1].logins == []


@pytest.mark.parametrize("redirected", [False, True])
def test_another_server_gets_no_login(relay, servers, redirected, monkeypatch):
    monkeypatch.setattr(
        restricted_http, "_stays_on_this_machine", lambda name: False
    )  # the second stands for a distant one
    servers[0].moved = f"{servers[1].url}/Release"
    assert relay(servers[0 if redirected else 1]) == RELEASE
    assert servers[1].logins == [None]


def test_what_is_no_index_does_not_reach_the_host(relay, servers):
    servers[0].body = b'{"token": "secret"}'
    with pytest.raises(GpulabError, match="not a file of an apt archive"):
        relay(servers[0])


def test_a_file_has_a_largest_size(relay, servers, monkeypatch, tmp_path):
    monkeypatch.setattr(restricted_http.RestrictedHttp, "largest", 10)
    with pytest.raises(GpulabError, match="larger than"):
        relay(servers[0])
    assert not list(tmp_path.glob("cache/*/partial/*"))
