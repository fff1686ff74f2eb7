import os
import ssl
import subprocess

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.artifacts import Artifacts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.web import Web
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.mirrors import Mirrors
from tests.unit.artifacts.server import Repository


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(Web, "pause", 0)
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    running = Repository()
    yield running
    running.close()


@pytest.fixture
def said():
    return []


@pytest.fixture
def supply(server, tmp_path, said):
    """Makes a supplier whose every source is the loopback server, or `url`."""

    def make(cache="cache", url=None):
        url = url or server.url
        urls = {"pypi": f"{url}/simple", "conda-forge": f"{url}/conda", "pytorch": f"{url}/whl", "nvidia": f"{url}/nv"}
        return Artifacts(tmp_path / cache, Mirrors(urls), said.append)

    return make


@pytest.fixture
def private(tmp_path):
    """A server whose certificate comes from an authority of its own, and that authority's file."""
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    leaf = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -CA ca.pem -CAkey ca.key"
    for name, options in (("ca", ""), ("site", leaf)):
        command = f"{new} -subj /CN={name} -out {name}.pem -keyout {name}.key {options}"
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "site.pem", tmp_path / "site.key")
    running = Repository(context)
    yield running, tmp_path / "ca.pem"
    running.close()
