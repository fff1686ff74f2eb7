"""What changes behind the inventory's back is never taken in silence."""

from dataclasses import replace

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError, InputError
from tests.unit.plan.lab import Controller, host, installed
from tests.wheel_builder import wheel

JAX = [{"name": "train", "framework": "jax", "device": "cpu"}]


@pytest.fixture
def controller(tmp_path):
    return Controller(tmp_path)


def test_a_wheel_that_changed_under_its_name_is_taken_only_when_asked(controller, tmp_path):
    path = wheel(tmp_path, {"demo.py": "x = 1"}, tag="py3-none-any")
    config = {"environments": [{"name": "a", "framework": path.name, "device": "cpu"}], "cache": "cache"}
    first = controller.plan(host(), lock=True, **config).environments[0].lock
    wheel(tmp_path, {"demo.py": "x = 22"}, tag="py3-none-any")
    with pytest.raises(InputError, match="has changed since it was locked"):
        controller.plan(host(), **config)
    second = controller.plan(host(), lock=True, upgrade="a", **config).environments[0].lock
    assert controller.plan(host(), **config).environments[0].lock == second != first


def test_a_damaged_wheel_among_the_packages_is_refused_by_the_plan(controller, tmp_path):
    path = wheel(tmp_path, {"demo.py": ""}, tag="py3-none-any")
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match="is damaged"):
        controller.plan(host(), environments=[JAX[0] | {"packages": [path.name]}])


def test_another_build_in_place_of_one_whose_lock_is_lost_is_named_in_check_mode_and_when_it_is_made(
    controller, tmp_path
):
    machine = installed(host(), controller.plan(host(), lock=True, environments=JAX).environments[0])
    other = [JAX[0] | {"framework": "jax==0.4.29"}]
    assert controller.plan(machine, environments=other).findings == []
    next(tmp_path.glob("train.*")).unlink()
    assert controller.plan(machine, environments=JAX, upgrade=True).findings == []
    [finding] = controller.plan(machine, environments=other).findings
    assert (finding.code, str(tmp_path) in finding.message) == ("drift", True)
    controller.plan(machine, lock=True, environments=other)
    assert finding.message in controller.said[-1]


def test_a_misspelt_assumed_gpu_does_not_get_the_newest_build(controller):
    with pytest.raises(InputError, match="gpulab_assume names the GPU 'RTX 309'"):
        controller.plan(host(), environments=[{"name": "a", "framework": "torch"}], assume={"gpu": "RTX 309"})


@pytest.mark.parametrize(("uid", "scope"), [(0, "user"), (1000, "system")])
def test_root_gets_no_step_in_a_prefix_of_another_user(controller, uid, scope):
    machine = replace(host(), prefix=replace(host().prefix, open_to_others="/home/alice"))
    assert controller.plan(machine, environments=JAX).steps
    with pytest.raises(GpulabError, match="another user can change /home/alice"):
        controller.plan(replace(machine, uid=uid), environments=JAX, scope=scope)


def test_an_old_jax_for_the_cpu_gets_its_jaxlib(tmp_path):
    environments = [{"name": "a", "framework": "jax==0.4.29", "device": "cpu"}]
    [planned] = Controller(tmp_path).plan(host(), environments=environments).environments
    assert planned.stack.requirements == ("jax==0.4.29", "jaxlib>=0.4.27,<=0.4.29")
