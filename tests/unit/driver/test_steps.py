"""What the driver's steps tell a person who must approve them, and what they ask of a host, in which order."""

import json
import pickle
from dataclasses import replace

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.driver.driver_record import PREVIOUS
from ansible_collections.gpulab.stack.plugins.plugin_utils._components.step import Run
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.versions import numbers
from ansible_collections.gpulab.stack.plugins.plugin_utils._hostinfo import host as evidence
from ansible_collections.gpulab.stack.plugins.plugin_utils._systems.packages import Move, Offer, Transaction
from tests.remotes import Recorder
from tests.unit.driver.test_plan import KERNEL, REBOOT, bare, plan, titles, today, working  # noqa: F401

OLD, NEW, NEXT = "535.288.01", "580.142", "6.8.0-52-generic"
DESKTOP = {"desktop": True, "display_manager": "gdm3", "display_manager_active": True}
XORG = (evidence.GpuProcess(7, "root", "Xorg"),)
JOB = {"pid": 8, "user": "bob", "command": "python", "desktop": False}


class Packages:
    """A resolver that offers every package at these versions. Like a sandbox, it cannot install."""

    complaints = ()

    def __init__(self, *versions, kept=None):
        self.versions, self.kept = versions, kept or {}

    def enable(self, origin, components):
        pass

    def kernels(self):
        return {KERNEL: {"headers": True, "compiler": None, "initramfs": 1}}

    def kept_driver(self):
        return self.kept

    def offers(self, *names):
        return [Offer(name, f"{version}-1", "o=Ubuntu") for name in names for version in self.versions]

    def resolve(self, change):
        return Transaction(change, tuple(Move(name.partition("=")[0], "", "1") for name in change.install), [], {})


class Machine(Recorder, Packages):
    """A host with its package manager. `order` lists all that was asked of either, but for questions to apt."""

    def __init__(self, *versions, kept=None, **answers):
        state = {"answers": True, "version": NEW}
        Recorder.__init__(self, **{"holders": [], "make": {"due": None}, "run_services": {}, "state": state} | answers)
        Packages.__init__(self, *versions, kept=kept)
        self.order = []

    def request(self, call):
        self.order.append(call.function.__name__)
        return super().request(call)

    def reboot(self):
        self.order.append("reboot")

    def fetch(self, transaction):
        self.order.append("fetch")

    def finish(self, transaction):
        self.order.append("finish")

    def apply(self, planned):
        run = Run(self, None, None, self, {})
        return [finding.code for step in planned.part.steps for finding in step.action.apply(run) or ()]


def with_backup(host):
    record = {"format": 1, "version": OLD, "flavor": "proprietary", "packages": {"nvidia-dkms-535": f"{OLD}-1"}}
    return replace(host, files={**host.files, PREVIOUS: json.dumps(record)})


def test_a_change_names_both_versions_the_source_the_reason_and_the_kernels():
    step = plan(working(), 580).part.steps[0]
    assert step.title == f"install driver 580.x in place of {OLD}"
    assert step.details == (
        "why: 580 is asked for",
        "flavor: proprietary kernel modules",
        "source: the distribution's archive, or else NVIDIA's repository",
        f"kernels that get a module: {KERNEL} (built by DKMS)",
    )
    assert titles(plan(bare(), NEW))[0] == f"install driver {NEW}"


@pytest.mark.parametrize(
    ("host", "options", "reason"),
    [
        (bare(nouveau_loaded=True, **DESKTOP), {}, "the desktop runs on nouveau"),
        (working(gpu_processes=XORG, **DESKTOP), {"driver": 580}, "the desktop uses the old kernel module"),
        (bare(nouveau_loaded=True, **DESKTOP), {"driver_stop_desktop": True}, None),
        (bare(nouveau_loaded=True), {}, None),  # the host first tries to unload it
        (working(), {"driver": 580}, None),
        (working(gpu_processes=XORG, **DESKTOP), {"driver_update": True}, None),  # there may be no update
    ],
)
def test_a_reboot_is_called_certain_only_if_the_probe_shows_that(host, options, reason):
    last = plan(host, reboot=True, **options).part.steps[-1]
    assert (last.reboots, last.title == REBOOT) == (bool(reason), bool(reason))
    assert last.title.startswith(REBOOT) and last.details == ((f"why: {reason}",) if reason else ())


def test_a_reboot_that_is_certain_but_not_allowed_is_left_to_the_reader():
    steps = plan(bare(nouveau_loaded=True, **DESKTOP)).part.steps
    assert not any(step.reboots for step in steps)
    assert steps[0].details[-1] == "reboot: you must reboot before the GPU works, because the desktop runs on nouveau"


def test_a_driver_whose_module_only_the_next_kernel_has_takes_a_reboot_into_that():
    host = working(dkms=(), next_kernel=NEXT)
    kernels = (evidence.Kernel(KERNEL), replace(host.kernels[0], release=NEXT))
    host = replace(host, kernels=kernels, driver=replace(host.driver, loaded_version=None, works=False))
    last = plan(host, reboot=True).part.steps[-1]
    assert (last.title, last.reboots) == (f"reboot into kernel {NEXT}", True)


def test_steps_are_data():
    steps = plan(working(files={}), 580, reboot=True).part.steps
    assert [step.action.host for step in pickle.loads(pickle.dumps(steps))] == [working(files={})] * 4


def test_a_release_that_is_too_old_for_the_environments_is_not_taken():
    action = plan(bare(), 580, serves=lambda version: numbers(version) >= numbers("580.82.07")).part.steps[0].action
    assert action.oldest == "580.82.07"
    assert action.choose_packages(Packages("580.65.06", "580.82.07"), None).version == "580.82.07"
    with pytest.raises(GpulabError, match=r"offered only as 580\.65\.06"):
        replace(
            action, candidate=replace(action.candidate, packagings=action.candidate.packagings[:1])
        ).choose_packages(Packages("580.65.06"), None)
    for serves in (True, False):
        assert plan(bare(), 580, serves=lambda version, answer=serves: answer).part.steps[0].action.oldest is None


def test_the_gpu_is_checked_for_jobs_after_the_download_and_before_the_change():
    machine = Machine(NEW)
    assert machine.apply(plan(working(), 580, reboot=True)) == []
    assert machine.order == ["fetch", "prepare", "holders", "make", "finish", "run_services"]
    assert (machine.calls["run_services"]["fresh"], machine.calls["run_services"]["start"]) == (True, True)

    machine = Machine(NEW, holders=[JOB])
    with pytest.raises(GpulabError, match="left alone"):
        machine.apply(plan(working(), 580))
    assert machine.order == ["fetch", "prepare", "holders", "abandon"]


@pytest.mark.parametrize("allowed", [True, False])
def test_later_steps_learn_that_the_change_needs_a_reboot(allowed):
    machine = Machine(NEW, make={"due": "the old kernel module is still in use"})
    assert machine.apply(plan(working(), 580, reboot=allowed)) == ([] if allowed else ["reboot-pending"])
    rebooting = ["holders", "reboot", "note_reboot", "settle", "state", "repair", "run_services"]
    assert machine.order[5:] == ["repair", "run_services", *(rebooting if allowed else [])]
    assert machine.calls["run_services"]["start"] == allowed


def test_a_rollback_takes_the_hosts_backup_and_names_no_packages_to_a_sandbox():
    planned = plan(with_backup(working(NEW)), OLD)
    step = planned.part.steps[0]
    assert "source: the packages that the host had kept" in step.details
    assert step.action.choose_packages(Packages(OLD), None) is None
    for kept, first in (({"nvidia-dkms-535": "/kept.deb"}, "/kept.deb"), ({}, f"={OLD}-1")):
        machine = Machine(OLD, kept=kept)
        machine.apply(planned)
        assert machine.calls["make"]["change"]["install"][0].endswith(first)
