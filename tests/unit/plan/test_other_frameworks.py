"""Locked environments whose packages hold a second framework or a companion."""

from dataclasses import replace

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts, _rules
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock import Lock, PipPackage
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import errors
from tests.unit.plan.lab import RTX_3090, Controller, host, installed

MACHINE = host(RTX_3090, driver="580.95.05")


class Earlier(Controller):
    """Can write a lock as gpulab did when it chose the framework with no regard to the packages."""

    alone, versions = None, ()

    def lock(self, request, previous):
        lock = super().lock(request, previous)
        if self.alone and request.name == "train":
            stack = _rules.solve(_rules.Setup(self.alone, gpus=(RTX_3090,)), _facts.load()).stack
            pip = [PipPackage(*each.split("=="), "a-1-py3-none-any.whl", "0" * 64, 1, "pypi") for each in self.versions]
            lock, self.alone = replace(lock, stack=stack, pip=tuple(pip)), None
        return lock

    def built_earlier(self, environments, alone, *versions):
        self.alone, self.versions = alone, versions
        plan = self.plan(MACHINE, lock=True, environments=environments)
        (path,) = self.folder.glob("train.*.lock.txt")
        lock = Lock.loads(path.read_text(), path)
        assert lock.stack.framework == alone and not lock.stack.others
        return installed(MACHINE, replace(plan.environments[0], lock=lock, stack=lock.stack)), lock


@pytest.fixture
def controller(tmp_path):
    return Earlier(tmp_path)


def train(framework, *packages):
    return [{"name": "train", "framework": framework, "packages": list(packages)}]


def test_a_package_that_the_facts_lack_is_neither_named_nor_changes_the_build(controller):
    plan = controller.plan(
        MACHINE, lock=True, environments=train("torch", "vllm==99", "no-such==9", "cupy-cuda13x==99")
    )
    assert (list(plan.findings), plan.environments[0].stack.framework) == ([], "torch==2.16.0")


@pytest.mark.parametrize(
    ("wish", "alone", "versions"),
    [
        (("torch==2.10.0", "torchaudio"), "torch==2.10.0", ["torchaudio==2.10.0"]),
        (("torch", "cupy-cuda12x"), "torch==2.7.1", ["cupy-cuda12x==13.4.0"]),
        (("torch", "jax[cuda12]"), "torch==2.8.0", ["jax==0.6.2", "jax-cuda12-plugin==0.6.2"]),
    ],
)
def test_an_earlier_lock_that_works_stays(controller, wish, alone, versions):
    machine, lock = controller.built_earlier(train(*wish), alone, *versions)
    assert controller.plan(machine, environments=train(*wish)).environments[0].lock == lock


def test_a_new_lock_gets_the_framework_that_an_extension_is_compiled_for(controller):
    plan = controller.plan(MACHINE, lock=True, environments=train("torch", "xformers==0.0.28.post3", "deepspeed"))
    assert (list(plan.findings), plan.environments[0].stack.framework) == ([], "torch==2.5.1")


@pytest.mark.parametrize("joins", [False, True])
def test_the_facts_about_an_extension_never_take_a_lock_away(controller, joins):
    wish = train("torch", "xformers")
    machine, lock = controller.built_earlier(wish, "torch==2.16.0", "xformers==0.0.28.post3")
    plan = controller.plan(MACHINE if joins else machine, environments=wish)
    assert plan.environments[0].lock == lock
    assert "extension-mismatch" in [each.code for each in plan.findings] and not errors(plan.findings)


def test_a_host_that_joins_keeps_a_lock_that_the_facts_would_not_choose(controller):
    wish = train("torch", "xformers==0.0.28.post3")
    _, lock = controller.built_earlier(wish, "torch==2.16.0", "xformers==0.0.28.post3")
    assert controller.plan(MACHINE, environments=wish).environments[0].lock == lock


def test_a_host_that_joins_takes_an_earlier_lock(controller):
    wish = train("torch==2.10.0", "torchaudio")
    _, lock = controller.built_earlier(wish, "torch==2.10.0", "torchaudio==2.10.0")
    assert controller.plan(MACHINE, environments=wish).environments[0].lock == lock


@pytest.mark.parametrize(
    ("wish", "alone", "versions", "build", "held"),
    [
        (("torch", "torchaudio"), "torch==2.10.0", ["torchaudio==2.11.0"], "torch==2.10.0", "torchaudio==2.10.0"),
        (("torch", "jax"), "torch==2.9.1", ["jax==0.12.1"], "torch==2.9.1", "jax[cuda12]"),
        (("torch", "cupy-cuda12x"), "torch==2.16.0", ["cupy-cuda12x==14.3.0"], "torch==2.10.0", "torch==2.10.0"),
    ],
)
def test_an_earlier_lock_that_cannot_work_is_replaced_once(controller, wish, alone, versions, build, held):
    machine, old = controller.built_earlier(train(*wish), alone, *versions)
    plan = controller.plan(machine, lock=True, environments=train(*wish))
    planned = plan.environments[0]
    assert (errors(plan.findings), planned.stack.framework) == ([], build)
    assert planned.lock != old and held in (*planned.stack.requirements, *planned.stack.constraints)
    assert controller.plan(installed(MACHINE, planned), environments=train(*wish)).environments[0].lock == planned.lock


@pytest.mark.parametrize(
    ("added", "build", "others"),
    [
        ("jax", "torch==2.16.0", ("jax[cuda13]==0.12.1",)),
        ("cupy-cuda12x", "torch==2.10.0", ("cupy-cuda12x==14.3.0",)),
    ],
)
def test_adding_a_framework_keeps_the_build_where_it_can(controller, added, build, others):
    first = controller.plan(MACHINE, lock=True, environments=train("torch")).environments[0]
    plan = controller.plan(installed(MACHINE, first), lock=True, environments=train("torch", added))
    stack = plan.environments[0].lock.stack
    assert (stack.framework, stack.others, controller.asked[-1][1]) == (build, others, first.lock)
