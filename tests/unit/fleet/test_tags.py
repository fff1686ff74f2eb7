"""A plan holds only what the selected roles will do."""

from dataclasses import replace
from types import SimpleNamespace

from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock_store import LockStore
from ansible_collections.gpulab.stack.plugins.plugin_utils._components.step import ROLES
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import read_config
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine.plan import make_plan
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.rollout import apply
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.rollout.rows import Row
from tests.unit.plan.lab import RTX_3090, host


def test_without_the_drivers_role_the_build_fits_the_driver_that_stays(tmp_path, monkeypatch):
    monkeypatch.setattr(apply.size, "measure", lambda *_: (0, []))
    machine = host(RTX_3090, driver="535.183.01")
    machine = replace(machine, prefix=replace(machine.prefix, notes={"rollout": {"was": {}}}))

    def planned(selected):
        variables = {"gpulab_driver": 580, "gpulab_environments": [{"name": "t", "framework": "torch"}]}
        context = SimpleNamespace(config=read_config(variables, tmp_path), facts=_facts.load(), probe=lambda: machine)
        locks = LockStore(tmp_path, tmp_path)
        context.plan = lambda host, role=None: make_plan(host, context.config, context.facts, locks, {}, role)
        job = apply.Apply(context, Row("h", selected=selected))
        job.plan(check=True)
        return job.row, job.last_plan.environments[0].stack.cuda.split(".")[0]

    row, cuda = planned(list(ROLES))
    assert (cuda, row.disruptive, row.resumed) == ("13", True, True)
    row, cuda = planned(["framework"])
    assert (cuda, row.disruptive, row.resumed, row.roles) == ("12", False, False, ["framework"])
    assert any("leave this out: gpulab_driver" in each["message"] for each in row.findings)
