"""`apply --check` on a host whose nvidia-smi fails."""

from types import SimpleNamespace

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import read_config
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.rollout import apply
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.rollout.rows import Row
from tests.unit.hostinfo.machines import MISMATCH, Machine
from tests.unit.plan.lab import Controller

TORCH = {"name": "a", "framework": "torch"}


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.setattr(apply.size, "measure", lambda *_: (0, [], {}))
    controller = Controller(tmp_path)

    def check(machine, **variables):
        config = read_config({f"gpulab_{name}": value for name, value in variables.items()}, tmp_path)
        site = SimpleNamespace(config=config, facts=_facts.load(), probe=machine.host)
        site.plan, row = lambda host: controller.plan(host, **variables), Row("h")
        try:
            apply.Apply(site, row).plan(check=True)
        except GpulabError as error:
            row.fail(error)
        return row

    return check


def failing(said, status):
    machine = Machine()
    for name in ("nvidia-smi", "nvidia-smi query"):
        machine.says(name, said, status)
    return machine


@pytest.mark.parametrize("said", [("", 139), ("", -11), ("", 0), ("No devices were found", 6), (MISMATCH, 18)])
@pytest.mark.parametrize(
    "variables",
    [{}, {"driver": "auto"}, {"environments": [TORCH]}, {"environments": [TORCH], "assume": {"gpu": "RTX 3090"}}],
)
def test_it_is_broken(check, said, variables):
    row = check(failing(*said), **variables)
    assert row.verdict == "broken"
    assert any(each["severity"] == "error" and each["code"].startswith("driver-") for each in row.findings)
    assert check(Machine(), **variables).verdict == "ok"


def test_a_host_that_asks_only_for_the_cpu_is_served(check):
    row = check(failing("", 139), environments=[TORCH | {"device": "cpu"}])
    assert (row.verdict, row.findings[0]["code"]) == ("ok", "driver-not-loaded")


def test_in_a_container_only_nvidia_smi_could_tell_of_a_gpu(check):
    machine = failing("Failed to initialize NVML: Unknown Error", 255)
    machine.pci.clear()
    machine.file("/.dockerenv")
    row = check(machine, environments=[TORCH], gpu="optional")
    assert row.verdict == "unknown" and "Unknown Error" in str(row.findings)
