"""What a plan asks a verification to prove, and when it asks again."""

from dataclasses import replace

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock import Lock
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock_store import LockStore
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine import summary
from ansible_collections.gpulab.stack.plugins.plugin_utils._hostinfo.prefix import (
    Generation,
    Installation,
    Verification,
)
from tests import remotes
from tests.unit.plan.lab import GTX_1080_TI, Controller, host

MACHINE = host(GTX_1080_TI, driver="535.183.01")
PTXAS = "nvidia-cuda-nvcc-cu11==11.8.89"


class Recorder(remotes.Recorder):
    """A host that takes a build and does nothing."""

    cache = None

    def __init__(self):
        self.artifacts, self.asked = self, {}

    def request(self, call):
        self.asked = call.arguments
        return {"kept": []}

    def gather(self, *_, **__):
        return []

    def examine(self, *_, **__):
        return {}

    say = send = gather


@pytest.fixture
def controller(tmp_path):
    return Controller(tmp_path)


def plan(controller, framework, machine=MACHINE, lock=True, **more):
    return controller.plan(machine, lock=lock, environments=[{"name": "it", "framework": framework, **more}])


def built(controller, framework, **more):
    remote = Recorder()
    remotes.carry_out(
        [next(step for step in plan(controller, framework, **more).steps if step.changes == "env-it")],
        remote,
        locks=LockStore(controller.folder, controller.folder),
    )
    return remote.asked


def after(asked, **changes):
    """The host after that build."""
    record = asked["record"]
    generation = Generation(1, record["id"], record["lock"], record["framework"], True, False, (), (), ())
    verification = replace(Verification(1, (), asked["check"]["host"], "gpu", "1", "3", ("cuda:0",), ()), **changes)
    build = Installation(linked=1, generations=(generation,), verification=verification)
    return replace(MACHINE, prefix=replace(MACHINE.prefix, builds={"it": build}))


def titles(made):
    return [step.title for step in made.steps if step.role == "framework"]


@pytest.mark.parametrize(
    ("framework", "library", "tools"),
    [
        ("tensorflow-gpu==1.14.0", "libcusparse.so.10.0", []),
        ("tensorflow==2.7.4", "libcusparse.so.11", []),
        ("tensorflow==2.11.1", "libcusparse.so.11", ["ptxas", "libdevice"]),
        ("tensorflow==2.14.0", "libcusparse.so.11", ["ptxas", "libdevice"]),
        ("tensorflow==2.18.1", "libcusparse.so.12", ["ptxas", "libdevice"]),
        ("mindspore", "libnvrtc.so.11.2", ["nvcc"]),
    ],
)
def test_libraries_and_tools_are_given_and_proved(controller, framework, library, tools):
    asked = built(controller, framework)
    assert library in asked["recipe"]["libraries"] and library in asked["check"]["libraries"]
    assert list(asked["check"]["programs"].values()) == [tools]


def test_mindspore_1_is_given_all_that_it_may_link(controller):
    assert "libcufft.so.10" in built(controller, "mindspore-gpu==1.2.1")["recipe"]["libraries"]


@pytest.mark.parametrize(("release", "locked_again"), [("2.12.1", True), ("2.10.1", False)])
def test_a_lock_without_ptxas_is_completed_only_where_training_needs_it(controller, release, locked_again):
    framework = f"tensorflow=={release}"
    assert PTXAS in plan(controller, framework).environments[0].lock.stack.requirements
    [path] = controller.folder.glob("it.*.lock.txt")
    lock = Lock.loads(path.read_text(), path)
    old = replace(lock, stack=replace(lock.stack, requirements=(framework,), libraries=("libcudart.so.11.0",)))
    path.write_text(old.dumps())
    controller.asked.clear()

    assert "libcusparse.so.11" in built(controller, framework)["recipe"]["libraries"]
    assert [(PTXAS in request.stack.requirements, previous) for request, previous in controller.asked] == (
        [(True, old)] if locked_again else []
    )


def test_what_an_earlier_gpulab_verified_is_verified_again_where_it_is(controller):
    asked = built(controller, "torch==2.5.1")
    assert titles(plan(controller, "torch==2.5.1", after(asked))) == []
    assert titles(plan(controller, "torch==2.5.1", after(asked, host="gpu 535.183.01 10de:1b06"))) == ["verify it"]


def test_a_package_that_needs_a_login_is_named_as_untried(controller):
    machine = after(built(controller, "torch==2.5.1"), outcomes=(("kaggle", "needs-login"),))
    [finding] = plan(controller, "torch==2.5.1", machine).findings
    assert finding.code == "not-covered" and "kaggle" in finding.message


def test_a_busy_gpu_is_named_on_every_run_and_tried_once_it_is_free(controller):
    asked, busy = built(controller, "torch==2.5.1"), {"passed_over": (("1", "its compute mode is Prohibited"),)}
    waiting = plan(controller, "torch==2.5.1", after(asked, **busy))
    assert titles(waiting) == []
    assert [(each.code, "GPU 1" in each.message) for each in waiting.findings] == [("gpu-busy", True)]
    assert summary.as_json(waiting)["environments"]["it"]["untried_gpus"] == ["1"]
    free = plan(controller, "torch==2.5.1", after(asked, **busy, retry=True))
    assert titles(free) == ["verify it on the GPUs that were busy"]
