"""Which lock a host gets when its own is lost, has failed there, or was rolled back to."""

import hashlib
from dataclasses import replace
from datetime import date, timedelta

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock import (
    CondaPackage,
    Lock,
    LockRequest,
    PipPackage,
)
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock_store import LockStore, PendingLock
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lost_lock import LostLock
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError
from tests.unit.plan.lab import GTX_1080_TI, RTX_3090, Controller, host, installed

TORCH = {"name": "train", "framework": "torch"}
MACHINES = {"cpu": host(), "new": host(RTX_3090, driver="580.95.05"), "old": host(GTX_1080_TI, driver="470.256.02")}


class Moving(Controller):
    """Its locks have a Python and the day's release of one package, unless an earlier lock has another."""

    release = 1

    def lock(self, request, previous):
        self.asked.append((request, previous))
        kept = (each.version for each in previous.pip if each.name == "six") if previous else ()
        version = next(iter(kept), str(self.release))
        digest = hashlib.sha256(repr((version, request.requirements)).encode()).hexdigest()
        six = PipPackage("six", version, f"six-{version}-py3-none-any.whl", digest, 1, "pypi")
        python = CondaPackage("python", "3.11.9", "0", "linux-64", "python-3.11.9-0.conda", "0" * 64, "0" * 32, 1)
        return Lock(request.name, request.wish, self.today, "linux-64", "2.17", request.stack, (python,), (six,))

    def built(self, machine, **variables):
        [planned] = self.plan(machine, lock=True, **variables).environments
        python = planned.stack.python if planned.stack.python != "3" else "3.11"
        records = [f"python-{python}.9-0.json", f"six-{planned.lock.pip[0].version}.dist-info"]
        records += ["pytorch-cpu-1-0.json"] if not planned.stack.requirements else []
        identity = hashlib.sha256(repr((planned.lock.id,)).encode()).hexdigest()[:12]
        return installed(machine, planned, id=identity, packages=tuple(records)), planned

    def lose_locks(self):
        for path in self.folder.glob("train.*"):
            path.unlink()

    def planned(self, machine, **variables):
        plan = self.plan(machine, **variables)
        return plan.environments[0], [step.title for step in plan.steps if step.title.startswith("build train")]


@pytest.fixture
def controller(tmp_path):
    return Moving(tmp_path)


def noted(machine, note):
    return replace(machine, prefix=replace(machine.prefix, notes={"env-train": note}))


@pytest.mark.parametrize("kind", MACHINES)
@pytest.mark.parametrize("framework", ["torch", "torch>=2.1", "tensorflow", "jax"])
def test_without_its_lock_a_host_keeps_a_build_that_is_no_longer_the_newest(controller, kind, framework):
    wish = TORCH | {"framework": framework, "device": "cpu" if kind == "cpu" else "gpu"}
    machine, then = controller.built(MACHINES[kind], environments=[wish | {"as_of": "2024-08-01"}])
    controller.lose_locks()
    now, builds = controller.planned(machine, environments=[wish])
    assert (now.stack.framework, now.lock.id, builds) == (then.stack.framework, then.lock.id, [])


@pytest.mark.parametrize("change", [{"framework": "torch==2.5.1"}, {"python": "3.10"}, {"framework": "jax"}])
def test_without_its_lock_a_host_still_gets_another_framework_or_python(controller, change):
    machine, _ = controller.built(MACHINES["new"], environments=[TORCH])
    controller.lose_locks()
    planned, builds = controller.planned(machine, environments=[TORCH | change])
    assert (planned.lock, len(builds)) == (None, 1)


def test_a_lock_that_a_new_host_made_in_a_copy_is_not_followed_but_an_upgrade_is(controller):
    config = {"environments": [TORCH | {"python": "3.11"}]}
    machine, then = controller.built(MACHINES["new"], **config)
    controller.lose_locks()
    controller.release = 2
    controller.built(MACHINES["new"], **config)
    assert controller.planned(machine, **config)[0].lock.id == then.lock.id

    more = {"environments": [TORCH | {"python": "3.11", "packages": ["tqdm"]}]}
    controller.built(MACHINES["new"], **more)
    with pytest.raises(GpulabError, match="would change six from 1 to 2"):
        controller.plan(machine, **more)

    controller.release = 3
    _, upgraded = controller.built(MACHINES["new"], upgrade="train", **config)
    assert controller.planned(machine, **config)[0].lock == upgraded.lock


def test_a_hold_of_release_0_1_lasts_through_a_rebuild(controller):
    machine, old = controller.built(MACHINES["new"], environments=[TORCH])
    controller.release, controller.today = 2, controller.today + timedelta(days=1)
    upgraded, new = controller.built(machine, environments=[TORCH], upgrade="train")
    held = noted(machine, {"wish": upgraded.prefix.build("train").current.id, "keeps": "1"})
    assert controller.planned(machine, environments=[TORCH], rebuild="train")[0].lock == new.lock
    assert controller.planned(held, environments=[TORCH], rebuild="train")[0].lock == old.lock
    assert controller.planned(held, environments=[TORCH])[1] == []


def test_a_host_that_stayed_behind_keeps_its_own_versions_when_a_package_is_added(controller):
    machine, old = controller.built(MACHINES["new"], environments=[TORCH])
    controller.release = 2
    _, new = controller.built(machine, environments=[TORCH], upgrade="train")
    held = noted(machine, {"wish": None, "keeps": "1", "lock": old.lock.id, "failed": [new.lock.id]})
    controller.plan(held, lock=True, environments=[TORCH | {"packages": ["tqdm"]}])
    assert controller.asked[-1][1] == old.lock


def test_an_upgrade_on_trial_reaches_the_folder_only_when_that_very_lock_is_confirmed(controller, tmp_path):
    request = LockRequest("_conda", {"packages": ["conda"]})
    [path] = LockStore(tmp_path, tmp_path / "first").fill([PendingLock(request)], controller)
    before, lock_store, controller.release = path.read_text(), LockStore(tmp_path, tmp_path / "second"), 2
    assert lock_store.fill([PendingLock(request, afresh=True)], controller, on_trial=True) == []
    new = lock_store.find(request)
    lock_store.confirm("_conda", "0" * 12)
    assert (new.pip[0].version, path.read_text()) == ("2", before)
    lock_store.confirm("_conda", new.id)
    assert LockStore(tmp_path, tmp_path / "third").find(request) == new
    assert [each.read_text() for each in tmp_path.glob("*.earlier.txt")] == [before]


@pytest.mark.parametrize(
    ("requirements", "specs", "met"),
    [
        (["Typing_Extensions>=4"], ["ffmpeg=7"], True),
        (["typing-extensions<4"], [], False),
        (["absent"], [], False),
        (["absent; sys_platform == 'win32'"], [], True),
        (["typing_extensions-4.12.2-py3-none-any.whl#sha256=00"], ["conda-forge::ffmpeg=7.1.1=gpl_0"], True),
        (["typing_extensions-4.13.0-py3-none-any.whl#sha256=00"], [], False),
        ([], ["ffmpeg>=8"], False),
        ([], ["git"], False),
    ],
)
def test_whether_what_is_installed_meets_a_wish(requirements, specs, met):
    conda = (CondaPackage("ffmpeg", "7.1.1", "gpl_0", "linux-64", "", "", "", 0),)
    pip = (PipPackage("typing-extensions", "4.12.2", "", "", 0, "pypi"),)
    assert LostLock("a", {}, date.today(), "linux-64", None, None, conda, pip).has(requirements, specs) == met
