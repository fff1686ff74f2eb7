"""`gpulab uninstall` on Windows learns from the steps' records what gpulab has put outside its prefix."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.lib.journal_files import own_file
from ansible_collections.gpulab.stack.plugins.module_utils._host.uninstall.sweep import Sweep, journal_steps
from ansible_collections.gpulab.stack.plugins.module_utils._host.windows.variables import changes
from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.rollout import uninstall_windows
from tests.remotes import Recorder
from tests.unit.plan.lab import Controller
from tests.unit.windows.machines import TOOLKITS, host, toolkit

OLD, NEW = rf"{TOOLKITS}\v8.0", rf"{TOOLKITS}\v9.0"
BUILD_TOOLS = r"C:\Program Files (x86)\Microsoft Visual Studio\2022\BuildTools"
KEY = "{B2FE}_CUDAToolkit_9.0"
BEFORE = {"CUDA_PATH": OLD, "Path": rf"C:\Windows;{OLD}\bin"}
AFTER = {"CUDA_PATH": NEW, "CUDA_PATH_V9_0": NEW, "Path": rf"C:\Windows;{NEW}\bin;{OLD}\bin"}


def machine_with_both():
    return host(folders=toolkit("8.0.61") | toolkit("9.0.176"), variables={"machine": AFTER}, uninstallers=[KEY])


def records_only(tmp_path, machine, cuda):
    steps = Controller(tmp_path).plan(machine, cuda=cuda).steps
    return [{"title": "", "before": "", "after": "", "record": dict(step.record)} for step in steps]


@pytest.fixture
def journal(tmp_path_factory):
    """The steps of the installation, and those of the removal."""
    before = host(folders=toolkit("8.0.61"), variables={"machine": BEFORE})
    return (
        records_only(tmp_path_factory.mktemp("add"), before, ["9.0"]),
        records_only(tmp_path_factory.mktemp("remove"), machine_with_both(), [{"version": "9.0", "state": "absent"}]),
    )


def uninstall(tmp_path, steps):
    path = Path(own_file(str(tmp_path), ".jsonl"))
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"job": "apply", "outcome": "done", "steps": steps}) + "\n")
    site, answer = SimpleNamespace(remote=Recorder(), facts=_facts.load()), {"needs": {}, "used": False}
    answer["steps_done"] = journal_steps(str(tmp_path))
    planned = Sweep(None)
    uninstall_windows.sweep(planned, site, machine_with_both(), answer)
    uninstall_windows.sweep(Sweep(planned.steps), site, machine_with_both(), answer)
    return site.remote.calls, json.dumps(planned.answer())


def test_the_toolkit_goes_the_variables_return_and_the_build_tools_are_named(tmp_path, journal):
    calls, said = uninstall(tmp_path, journal[0])
    assert (calls["remove"]["home"], calls["remove"]["keys"]) == (NEW, [KEY])
    hive, edit = calls["arrange"]["hive"], calls["arrange"]["edit"]
    assert (hive, changes(AFTER, {}, edit)) == ("machine", BEFORE | {"CUDA_PATH_V9_0": None})
    assert json.dumps(f"Microsoft's Build Tools in {BUILD_TOOLS}") in said


def test_a_toolkit_that_someone_installed_after_gpulab_removed_its_own_stays(tmp_path, journal):
    calls, _ = uninstall(tmp_path, journal[0] + journal[1])
    assert "remove" not in calls
