from dataclasses import replace
from datetime import date, timedelta

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._components.environment import component as planner
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError, errors
from ansible_collections.gpulab.stack.plugins.plugin_utils._hostinfo.prefix import Installation
from tests.unit.plan.lab import GTX_1080_TI, RTX_3090, RTX_5090, Controller, host, installed

TORCH = [{"name": "train", "framework": "torch"}]


@pytest.fixture
def controller(tmp_path):
    return Controller(tmp_path)


def codes(plan):
    return [finding.code for finding in errors(plan.findings)]


def build(plan):
    assert not codes(plan)
    return plan.environments[0].stack.framework


@pytest.mark.parametrize(
    ("machine", "wanted"),
    [
        (host(GTX_1080_TI, driver="580.95.05"), "torch==2.14.1+cu126"),
        (host(RTX_3090, driver="470.256.02"), "torch==2.7.1+cu118"),
        (host(RTX_5090, driver="580.95.05", flavor="open"), "torch==2.16.0"),
        (host(GTX_1080_TI, RTX_3090, driver="580.95.05"), "torch==2.14.1+cu126"),
    ],
)
def test_one_line_gives_each_host_its_build(controller, machine, wanted):
    assert build(controller.plan(machine, environments=TORCH)) == wanted


@pytest.mark.parametrize(
    ("machine", "wish", "code"),
    [
        (host(), {"framework": "torch"}, "no-gpu"),
        (host(RTX_3090), {"framework": "torch"}, "driver-not-loaded"),
        (host(RTX_3090, driver="470.256.02"), {"framework": "torch==2.16.0"}, "driver-too-old"),
        (host(GTX_1080_TI, driver="470.256.02"), {"framework": "mindspore-gpu==1.0.1", "cudnn": 8}, "cudnn-mismatch"),
        (host(GTX_1080_TI, driver="470.256.02"), {"framework": "tensorflow==1.15.5", "python": 3.1}, "python-mismatch"),
    ],
)
def test_an_impossible_wish_has_a_code_and_no_step(controller, machine, wish, code):
    plan = controller.plan(machine, environments=[{"name": "a", **wish}])
    assert (codes(plan)[0], plan.steps, plan.pending_locks) == (code, [], [])


def test_an_optional_gpu_gives_the_cpu_build_and_says_so(controller):
    plan = controller.plan(host(), environments=TORCH, gpu="optional")
    assert plan.environments[0].stack.device == "cpu"
    assert [(finding.code, finding.severity) for finding in plan.findings] == [("no-gpu", "warning")]


def test_unlike_hosts_do_not_take_each_others_lock(controller):
    old = controller.plan(host(GTX_1080_TI, driver="580.95.05"), lock=True, environments=TORCH)
    new = controller.plan(host(RTX_3090, driver="580.95.05"), lock=True, environments=TORCH)
    like = controller.plan(host(RTX_3090, driver="580.95.05"), environments=TORCH)
    assert build(old) != build(new)
    assert (like.pending_locks, like.environments[0].lock) == ([], new.environments[0].lock)


def test_a_host_that_joins_later_gets_the_locked_release(controller):
    machine, controller.today = host(RTX_3090, driver="580.95.05"), date(2025, 9, 1)
    first = controller.plan(machine, lock=True, environments=[TORCH[0] | {"as_of": controller.today}])
    for path in controller.folder.glob("train.*"):  # as if it had been locked on that day
        path.write_text(path.read_text().replace("  as_of: '2025-09-01'\n", ""))
    assert build(controller.plan(machine, environments=TORCH)) == build(first) == "torch==2.8.0"


def test_a_newer_driver_upgrades_nothing_until_asked(controller):
    first = controller.plan(host(RTX_3090, driver="470.256.02"), lock=True, environments=TORCH)
    machine = installed(host(RTX_3090, driver="580.95.05"), first.environments[0])
    assert build(controller.plan(machine, environments=TORCH)) == build(first)
    upgraded = controller.plan(machine, lock=True, environments=TORCH, upgrade=True)
    assert build(upgraded) == "torch==2.16.0"
    assert build(controller.plan(installed(machine, upgraded.environments[0]), environments=TORCH)) == build(upgraded)


def test_one_more_package_keeps_the_build_and_the_versions(controller):
    first = controller.plan(host(RTX_3090, driver="470.256.02"), lock=True, environments=TORCH)
    machine = installed(host(RTX_3090, driver="580.95.05"), first.environments[0])
    more = controller.plan(machine, lock=True, environments=[TORCH[0] | {"packages": ["tqdm"]}])
    assert build(more) == build(first)
    assert controller.asked[-1][1] == first.environments[0].lock


def test_an_upgrade_rewrites_the_lock_of_the_same_build(controller):
    machine = host(RTX_3090, driver="580.95.05")
    first = controller.plan(machine, lock=True, environments=TORCH).environments[0].lock
    controller.today += timedelta(days=1)
    second = controller.plan(machine, lock=True, environments=TORCH, upgrade="train").environments[0].lock
    assert first.id != second.id
    assert len(list(controller.folder.glob("train.*.lock.txt"))) == 1
    assert first.id in (controller.folder / f"train.{first.id}.earlier.txt").read_text()


def test_packages_added_by_hand_are_named_when_they_stay_behind(controller):
    machine = host(RTX_3090, driver="580.95.05")
    planned = controller.plan(machine, lock=True, environments=TORCH).environments[0]
    machine = installed(machine, planned, added=("six==1.16.0",))
    for wish in (TORCH[0], {"name": "train", "state": "absent"}):
        [finding] = controller.plan(machine, environments=[wish]).findings
        assert (finding.code, "six==1.16.0" in finding.message) == ("drift", True)


def test_an_environment_that_is_not_ours_is_never_replaced_or_removed(controller):
    machine = host(RTX_3090, driver="580.95.05")
    machine = replace(machine, prefix=replace(machine.prefix, builds={"train": Installation(foreign=True)}))
    with pytest.raises(GpulabError, match="did not make it"):
        controller.plan(machine, environments=TORCH)
    assert controller.plan(machine, environments=[{"name": "train", "state": "absent"}]).steps == []


def test_a_host_does_not_take_a_shared_build_from_the_others(controller):
    planned = controller.plan(host(RTX_3090, driver="580.95.05"), lock=True, environments=TORCH).environments[0]
    machine = installed(host(GTX_1080_TI, driver="580.95.05"), planned)
    assert build(controller.plan(machine, environments=TORCH)) == "torch==2.14.1+cu126"
    shared = {"train": replace(machine.prefix.build("train"), sharers=("node1",))}
    with pytest.raises(GpulabError, match="gpulab_assume"):
        controller.plan(replace(machine, prefix=replace(machine.prefix, builds=shared)), environments=TORCH)


def test_the_framework_role_alone_brings_the_toolkit_that_it_needs(controller):
    old = [{"name": "old", "framework": "tensorflow==1.8.0"}]
    machine = host(GTX_1080_TI, driver="470.256.02")
    assert controller.plan(machine, environments=old).roles[:2] == ["cuda_toolkit", "cudnn"]
    alone = [
        s.title for s in controller.plan(machine, role="framework", environments=old).steps if s.role == "framework"
    ]
    assert ("CUDA 9.0" in alone[0], "cuDNN" in alone[1], alone[-1]) == (
        True,
        True,
        "build old with tensorflow-gpu==1.8.0",
    )


def test_a_login_that_may_not_open_the_gpus_gets_their_build_and_no_claim_that_it_ran(controller, monkeypatch):
    expected, real = [], planner.plan_environment
    monkeypatch.setattr(planner, "plan_environment", lambda *given: expected.append(given[3]) or real(*given))
    machine = host(RTX_3090, driver="580.95.05")
    barred = replace(machine.driver, works=False, barred=True, smi_error="No devices were found")
    plan = controller.plan(replace(machine, driver=barred), environments=TORCH)
    assert build(plan) == build(controller.plan(machine, environments=TORCH))
    assert [(finding.code, finding.severity) for finding in plan.findings] == [("no-gpu", "warning")]
    assert expected[0] == "linked"


def test_a_gpu_for_virtual_machines_has_no_say_in_the_build(controller):
    machine = host(RTX_3090, GTX_1080_TI, driver="580.95.05")
    own, lent = machine.gpus[0], replace(machine.gpus[1], bound_driver="vfio-pci")
    alone = controller.plan(replace(machine, gpus=(own,)), environments=TORCH)
    assert build(controller.plan(replace(machine, gpus=(own, lent)), environments=TORCH)) == build(alone)
    plan = controller.plan(replace(host(), gpus=(lent,)), environments=TORCH, gpu="optional")
    assert (codes(plan), plan.environments[0].stack.device) == ([], "cpu")


def test_another_release_of_a_package_is_offered_as_a_line_of_the_inventory(controller):
    environment = TORCH[0] | {"framework": "torch==2.10.0", "packages": ["torchaudio==2.11.0"]}
    plan = controller.plan(host(RTX_3090, driver="580.95.05"), environments=[environment])
    assert plan.findings[0].fix.startswith("In the inventory, write `torchaudio==2.10.0`.")


@pytest.mark.parametrize(
    ("keys", "fix"),
    [
        ({"framework": "jax[cuda12]==0.4.35"}, "In the inventory, write `jax[cuda12]==0.4.36`."),
        (
            {"framework": "torch==2.5.1+cu124", "packages": ["torchvision==0.20.1+cu118"]},
            "In the inventory, write `torchvision`.",
        ),
    ],
)
def test_no_fix_for_an_inventory_is_a_pip_command(controller, keys, fix):
    [finding] = controller.plan(host(RTX_3090, driver="580.95.05"), environments=[TORCH[0] | keys]).findings
    assert finding.fix.startswith(fix) and "pip install" not in finding.fix


def test_the_nearest_build_is_offered_as_a_line_of_the_inventory(controller):
    plan = controller.plan(
        host(RTX_3090, driver="470.256.02"), environments=[TORCH[0] | {"framework": "torch==2.5.1+cu124"}]
    )
    assert plan.findings[0].fix.startswith("Take `framework: torch==2.5.1+cu118`.")
