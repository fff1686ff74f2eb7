"""What the plan does about the host's own updates, and about a runfile's driver."""

import json
import re
from dataclasses import replace
from fnmatch import fnmatchcase

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.driver import driver_pins
from ansible_collections.gpulab.stack.plugins.module_utils._host.driver import driver_record as paths
from ansible_collections.gpulab.stack.plugins.module_utils._host.packages import apt_names
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.driver import read_driver
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.values import Values
from ansible_collections.gpulab.stack.plugins.plugin_utils._hostinfo import host as evidence
from tests.unit.driver.test_plan import KERNEL, bare, plan, plan_with, titles, working

OLD, LATER, NEXT = "535.288.01", "535.309.01", "6.8.0-52-generic"
OLD_FILE = {paths.HOOKS: 'Unattended-Upgrade::Package-Blacklist { "linux-image-[a-z].*$"; };'}


def with_files(host, **records):
    written = {getattr(paths, name): json.dumps({"format": 1, **record}) for name, record in records.items()}
    return replace(host, files={**host.files, **written})


def waiting(**state):
    """A host with prebuilt modules, whose next kernel has none."""
    host = working(dkms=(), next_kernel=NEXT)
    modules = evidence.Package(f"linux-modules-nvidia-535-{KERNEL}", "6.8.0-51.52")
    host = replace(host, kernels=(*host.kernels, evidence.Kernel(NEXT)), packages=(*host.packages, modules))
    return with_files(host, NEXT={"kernel": NEXT, "installed": OLD, "packages": ["a=1"], "failed": [], **state})


def planned(host, config):
    return titles(plan_with(host, config))


@pytest.mark.parametrize("host", [working(files=OLD_FILE), bare(files=OLD_FILE)])
@pytest.mark.parametrize("driver", ["keep", "auto", 580])
def test_the_old_list_is_replaced_before_anything_else(host, driver):
    first = plan(host, driver).part.steps[0]
    assert first.title.startswith("leave the driver" if driver == "keep" else "pin the driver")
    assert not first.disruptive


def test_otherwise_the_pins_follow_the_change():
    assert [title.split()[0] for title in titles(plan(working(files={}), 580))] == ["install", "pin", "run"]


@pytest.mark.parametrize("lost", [paths.PINS, paths.HOOKS, paths.BOOT_UNIT, paths.UPDATES])
def test_a_lost_file_is_written_again(lost):
    host = working()
    host = replace(host, files={path: text for path, text in host.files.items() if path != lost})
    assert titles(plan(host)) == ["pin the driver, and let new kernels get their module at boot"]


def test_who_may_end_the_changes_at_boot():
    host, silent = working(user="alice"), read_driver(Values({}))
    other = replace(host, user="bob")
    assert planned(host, silent) == titles(plan(other, "keep")) != []
    assert planned(other, silent) == planned(host, silent.for_the_role_alone()) == titles(plan(other)) == []


def test_a_rollback_is_no_return_to_keep():
    held = replace(read_driver(Values({"gpulab_driver": 580})), driver="keep")
    assert planned(working(), held) == []


def test_a_kernel_that_waits_for_the_boot_needs_no_step():
    made = plan(waiting(version=LATER), reboot=True)
    assert (titles(made), made.fixes) == ([], {"dkms-not-built"})
    assert [(each.code, LATER in each.message) for each in made.part.findings] == [("update-available", True)]


def test_a_module_of_the_installed_release_disturbs_nobody():
    host = replace(waiting(version=OLD), gpu_processes=(evidence.GpuProcess(7, "bob", "python"),))
    assert titles(plan(host)) == [f"install the module of driver {OLD} for kernel {NEXT}"]


@pytest.mark.parametrize(
    "state",
    [
        {"problem": "none is offered"},
        {"version": LATER, "failed": [LATER]},
        {"version": LATER, "kernel": "6.8.0-49-generic"},
        {"version": LATER, "installed": "535.183.01"},
    ],
)
def test_a_record_that_promises_nothing_is_not_trusted(state):
    assert titles(plan(waiting(**state)))[0].startswith("install driver 535")


def test_an_exact_version_is_not_forced_on_the_kernel_that_left_it():
    host = with_files(working(LATER), RECORD={"version": LATER, "state": "done", "for_kernel": KERNEL})
    made = plan(host, OLD)
    assert (titles(made), [each.code for each in made.part.findings]) == ([], ["drift"])
    for other in (plan(working(LATER), OLD), plan(host, 580), plan(host, OLD, driver_update=True)):
        assert titles(other)[0].startswith("install driver")


def test_a_runfile_that_works():
    host = working(packages=())
    host = replace(host, driver=replace(host.driver, origin="runfile", runfile=True))
    quiet = plan(host)
    assert (titles(quiet), quiet.part.findings, quiet.fixes) == ([], [], {"runfile-driver"})
    for told in (plan(host, driver_update=True), plan(replace(host, dkms=()))):
        assert (titles(told), "gpulab_driver_source" in told.part.findings[0].fix) == ([], True)
    assert titles(plan(host, driver_source="distribution"))[0].endswith(f"in place of the runfile's {OLD}")


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("linux-modules-nvidia-580-open-6.14.0-36-generic", ("linux-modules-nvidia-580-open", "6.14.0-36-generic")),
        ("linux-modules-nvidia-580-open-generic-hwe-24.04", ("linux-modules-nvidia-580-open", "")),
        ("linux-objects-nvidia-550-6.11.0-17-generic", ("linux-objects-nvidia-550", "6.11.0-17-generic")),
        ("linux-signatures-nvidia-5.15.0-56-generic", ("linux-signatures-nvidia", "5.15.0-56-generic")),
        ("linux-modules-extra-6.8.0-51-generic", ("", "")),
    ],
)
def test_the_names_of_prebuilt_modules(name, parts):
    assert apt_names.prebuilt_parts(name) == parts


@pytest.mark.parametrize("branch", [470, 535, 580, 595, 599])
def test_the_pins_refuse_later_branches_and_rebuilt_modules_but_nothing_for_a_later_kernel(branch):
    own = f"linux-modules-nvidia-{branch}"
    prebuilt = [f"{own}-{KERNEL}", f"linux-objects-nvidia-{branch}-{KERNEL}", f"linux-signatures-nvidia-{KERNEL}"]
    free = [f"{own}-generic", "linux-modules-nvidia-450-generic", f"linux-image-{KERNEL}", "linux-image-generic"]
    installed = dict.fromkeys([*prebuilt, *free], "6.8.0-51.52")
    assert driver_pins.pins_for(installed, ["nvidia-utils*"]) == ""  # the driver has been removed

    text = driver_pins.pins_for(installed | {f"nvidia-utils-{branch}": f"{branch}.1.01-1"}, ["nvidia-utils*"])
    patterns = " ".join(re.findall(r"Package: (.*)\nPin: version \*\nPin-Priority: -1", text)).split()
    later = [f"linux-modules-nvidia-{each}-open-generic" for each in range(branch + 1, 1000)]
    free += [f"{own}-{NEXT}", f"linux-signatures-nvidia-{NEXT}", f"linux-modules-nvidia-fs-{NEXT}"]
    refused = [name for name in (*prebuilt, *later, *free) if any(fnmatchcase(name, each) for each in patterns)]
    assert refused == [*prebuilt, *later]


def test_the_dkms_package_that_prebuilt_modules_stand_in_for_is_pinned():
    installed = {f"linux-modules-nvidia-535-server-open-{KERNEL}": "6.8", "nvidia-kernel-common-535-server": f"{OLD}-1"}
    text = driver_pins.pins_for(installed, ["nvidia-kernel-*"])
    assert f"Package: nvidia-dkms-535-server-open\nPin: version {OLD}-1\n" in text
