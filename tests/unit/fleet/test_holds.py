from dataclasses import replace

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import Code, Finding, GpulabError
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.rollout import job as base
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.rollout.rows import Row
from tests.unit.plan.lab import RTX_3090, Controller, host

OLD = "535.288.01"


@pytest.mark.parametrize(
    ("keeps", "wished", "installs"), [(OLD, 580, False), (OLD, 570, True), ("470.256.02", 580, True)]
)
def test_a_driver_is_held_only_for_the_wish_and_the_version_of_its_rollback(tmp_path, keeps, wished, installs):
    machine = host(RTX_3090, driver=OLD)
    notes = {"driver": {"wish": "580 auto auto", "keeps": keeps}}
    plan = Controller(tmp_path).plan(replace(machine, prefix=replace(machine.prefix, notes=notes)), driver=wished)
    assert any(step.disruptive for step in plan.steps) == installs
    assert any("rolled back" in finding.message for finding in plan.findings) != installs


@pytest.mark.parametrize(("wait", "status"), [(0, "put-off"), (5, "changed")])
def test_a_busy_host_is_put_off_or_waited_for(site, monkeypatch, wait, status):
    class BusyTwice(base.Job):
        tries = 0

        def _change(self):
            self.tries += 1
            if self.tries < 3:
                raise GpulabError("", findings=[Finding(Code.GPU_BUSY, "error", "alice", "", "")])
            self.row.status = "changed"

    monkeypatch.setattr(base, "_LOOK_AGAIN", 0)
    row = Row("me", status="planned")
    BusyTwice(site.wish(rollout={"wait": wait}), row).change()
    assert (row.status, [each["code"] for each in row.findings]) == (status, [] if wait else ["gpu-busy"])
