"""An audit plans with the inventory's credentials, and keeps none of them."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.audit import Auditor
from tests.audit.fleet import machine, record
from tests.fleet.rig import gpulab, said, tiny, wish
from tests.unit.artifacts.server import Server


@pytest.fixture
def server(tmp_path):
    running = Server()
    running.login = "ada:hunter2"
    running.files["/tiny-1.0-py3-none-any.whl"] = Path(tiny(tmp_path, "1.0")).read_bytes()
    yield running
    running.close()


def environments(url):
    return [{"name": "work", "framework": f"{url}/tiny-1.0-py3-none-any.whl", "device": "cpu", "python": "3.11"}]


def test_a_wheel_behind_a_password(tmp_path, server):
    places = {"cache": str(tmp_path / "cache"), "prefix": str(tmp_path / "prefix"), "audit_paths": "/none"}
    wish(tmp_path / "lab", environments=environments(server.url.replace("//", "//ada:hunter2@")), **places)
    (tmp_path / "lab/hosts").write_text("me ansible_connection=local")
    report = gpulab("audit", "-i", tmp_path / "lab", "--save", tmp_path / "saved", "--html", tmp_path / "page")
    assert "build work" in said(report)
    assert gpulab("audit", "--from", tmp_path / "saved") == report
    assert "hunter2" not in json.dumps(report) + (tmp_path / "saved").read_text() + (tmp_path / "page").read_text()


def test_an_audit_of_the_first_release_cannot_tell(tmp_path, server):
    variables = {"gpulab_environments": environments(server.url), "gpulab_cache": str(tmp_path / "cache")}
    old = record("h", machine(), variables=variables, base_dir=str(tmp_path))
    assert Auditor().row(old).verdict == "unknown"
    assert Auditor().row(replace(old, as_typed=True)).verdict == "broken"  # its URL really has no password
