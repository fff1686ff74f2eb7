"""Audits and bundles, for a Windows host."""

import json
from dataclasses import replace

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.environment.systems import windows as on_windows
from ansible_collections.gpulab.stack.plugins.module_utils._host.probe import survey
from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.artifacts import Artifacts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock_store import LockStore
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import read_config
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.audit import Auditor, Record
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.bundle import contents
from tests.unit.plan.lab import Controller
from tests.unit.windows.machines import GTX_1050_TI, evidence, host, toolkit
from tests.unit.windows.test_plan import Recorder

PAPER = {"path": r"C:\Anaconda3\envs\paper", "site": "lib/python3.6/site-packages"}
PAPER["records"] = ["tensorflow_gpu-1.3.0.dist-info"]


@pytest.mark.parametrize(
    ("name", "text", "python"),
    [
        ("python310.dll", "", "3.10"),
        ("pyvenv.cfg", "home = C:\\Python\r\nversion = 3.6.8\r\n", "3.6"),
        ("pyvenv.cfg", "version_info = 3.12.1\n", "3.12"),
        ("python3.dll", "", ""),
    ],
)
def test_an_environments_python_is_told_without_running_it(tmp_path, name, text, python):
    (tmp_path / name).write_text(text)
    assert on_windows.site_name(str(tmp_path), "") == f"lib/python{python}/site-packages"


@pytest.mark.parametrize(
    ("cudnn", "tools", "expected"),
    [("6.0.21", True, set()), ("7.0.5", True, {"cudnn-mismatch"}), ("7.0.5", False, {"not-covered"})],
)
def test_the_audit_judges_environments_where_it_can_search(tmp_path, cudnn, tools, expected):
    python = {"tools": "abc-1", "survey": json.dumps({"value": survey.collect(str(tmp_path), "user")})} if tools else {}
    raw = evidence(GTX_1050_TI, driver="582.28", folders=toolkit("8.0.61", cudnn), **python)
    search = {"complete": True, "environments": [PAPER]} if tools else None
    row = Auditor().row(Record("pc", "lab", base_dir=str(tmp_path), evidence=raw, search=search))
    assert {each.code for each in row.findings} - {"gpu-too-new"} == expected


def test_a_bundle_gets_the_installers_and_a_python_that_the_host_has_already(tmp_path, monkeypatch):
    config = {"environments": [{"name": "a", "framework": "tensorflow"}], "cuda": [{"version": "11.2", "cudnn": "8"}]}
    machine, cache = host(GTX_1050_TI, driver="582.28"), {"gpulab_cache": str(tmp_path / "cache")}
    tools = Controller(tmp_path).plan(machine, lock=True, **config).steps[0].lock
    machine = replace(machine, windows=replace(machine.windows, tools=tools.id))
    wished = read_config({f"gpulab_{name}": value for name, value in config.items()} | cache, tmp_path)
    web, gathered = Recorder(), []
    monkeypatch.setattr(Artifacts, "download", lambda _, *given, **options: web.download(*given, **options))
    monkeypatch.setattr(Artifacts, "gather", lambda _, lock, **options: gathered.append(lock.name) or [])
    collector = contents.Collector(wished, print, tmp_path)
    contents.collect("pc", machine, lambda: None, wished, _facts.load(), LockStore(tmp_path, tmp_path), collector)
    assert gathered == ["_tools", "_conda", "a"]
    assert all(word in " ".join(collector.contents.downloads) for word in ("cuda_11.2", "cudnn", "zlib", "buildtools"))
