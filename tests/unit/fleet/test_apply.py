"""What `apply` plans when tags select some roles, and when a host changes between its plan and its wave."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock_store import LockStore
from ansible_collections.gpulab.stack.plugins.plugin_utils._components.step import ROLES, Step
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import read_config
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine.plan import Plan, make_plan
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.rollout import apply
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.rollout.rows import Row
from tests.unit.driver.test_plan import working

TORCH = {"name": "t", "framework": "torch"}
NEEDS_A_TOOLKIT = {"name": "t", "framework": "tensorflow==1.8.0"}


@pytest.fixture
def planned(tmp_path, monkeypatch):
    monkeypatch.setattr(apply.size, "measure", lambda *_: (0, [], {}))

    def planned(version, only=ROLES, skip=(), unfinished=False, **variables):
        host = working(version, glibc="2.39")
        if unfinished:
            host = replace(host, prefix=replace(host.prefix, notes={"rollout": {"was": {"driver": "535.288.01"}}}))
        config = read_config({f"gpulab_{name}": value for name, value in variables.items()}, tmp_path)
        context = SimpleNamespace(config=config, facts=_facts.load(), probe=lambda: host)
        context.remote, locks = SimpleNamespace(say=print), LockStore(tmp_path, tmp_path)
        context.plan = lambda host, role=None: make_plan(host, context.config, context.facts, locks, {}, role)
        job = apply.Apply(context, Row("h", selected=[role for role in only if role not in skip], skipped=list(skip)))
        job.plan(check=True)
        return job

    return planned


def test_without_the_drivers_role_the_build_fits_the_driver_that_is_there(planned):
    job = planned("535.288.01", skip=["nvidia_driver"], driver="580", environments=[TORCH])
    proof = job.steps[-1].action.proof
    assert (proof.stack.driver, proof.expect, job.row.disruptive) == ("535.288.01", "gpu", False)
    assert any("leave this out: gpulab_driver" in each["message"] for each in job.row.findings)


@pytest.mark.parametrize(("skip", "resumed"), [((), True), (["nvidia_driver"], False)])
def test_only_a_run_with_the_drivers_role_finishes_an_unfinished_rollout(planned, skip, resumed):
    row = planned("580.95.05", skip=skip, unfinished=True, driver="580").row
    assert (row.resumed, row.disruptive) == (resumed, resumed)


def test_the_role_framework_brings_its_toolkit_unless_that_role_is_skipped(planned):
    row = planned("535.288.01", only=["framework"], environments=[NEEDS_A_TOOLKIT], assume={"gpu": "1080 Ti"}).row
    assert any(step.startswith("install CUDA") for step in row.steps)
    assert "install CUDA" not in str(row.findings)
    with pytest.raises(InputError, match="leaves out cuda_toolkit, but an environment needs"):
        planned("535.288.01", skip=["cuda_toolkit"], environments=[NEEDS_A_TOOLKIT], assume={"gpu": "1080 Ti"})


@pytest.mark.parametrize("plans_again", [True, False])
def test_a_reboot_between_the_plan_and_the_wave_rolls_nothing_back(planned, monkeypatch, plans_again):
    job = planned("580.95.05", unfinished=True, driver="580")
    job.context.plan = lambda host, role=None: Plan(host, [Step("framework", "verify t", "", "", None)])
    monkeypatch.setattr(apply.rollback, "roll_back", lambda *_, **__: pytest.fail("a good driver was rolled back"))
    job.plan_again() if plans_again else job.change()
    assert (job.row.status, job.row.roles) == ("planned" if plans_again else "failed", ["framework"])
