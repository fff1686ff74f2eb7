"""A driver that fails goes back. Wine runs the product's PowerShell; the driver store and the drivers are stand-ins."""

import hashlib
import re

import pytest
import yaml

from ansible_collections.gpulab.stack.plugins.plugin_utils._engine.executor import converge
from tests.hosts import Lab
from tests.windows import programs, site
from tests.windows.host import DRIVE, cmd
from tests.windows.session import Session

pytestmark = [pytest.mark.root, pytest.mark.network, pytest.mark.slow]
OLD, NEW = "537.58", "582.28"
BACKUP, TASK = f"{DRIVE}/Program Files/gpulab-driver-backup", f"{DRIVE}/windows/system32/tasks/gpulab-driver-check"


@pytest.fixture(scope="module")
def lab():
    with Lab({"w": {"os": "windows-11", "gpus": ["2204"], "driver": OLD}}) as lab:
        yield lab


@pytest.fixture(scope="module")
def folder(lab, tmp_path_factory):
    Session(lab, folder := tmp_path_factory.mktemp("locks")).install_tools()
    return folder


@pytest.fixture
def change(lab, folder):
    def change(reboot=False, **behaviour):
        """Returns the errors, as text. A clean installation also takes the old package out of the driver store."""
        content = programs.driver_installer(NEW, ["NVIDIA GeForce RTX 3090"], **behaviour)
        name = hashlib.sha256(content).hexdigest()
        row = {"version": NEW, "product": "desktop", **site.offer(lab, ("url", "checksum"), f"{name}.exe", content)}
        (facts := folder / f"{name}.yml").write_text(yaml.safe_dump({"format": 1, "windows_drivers": [row]}))
        config = {"driver": NEW, "driver_clean": True, "reboot": reboot, "facts": str(facts)}
        session = Session(lab, folder, **{f"gpulab_{name}": value for name, value in config.items()})
        return "".join(map(str, converge(session, "nvidia_driver").failures))

    return change


def working(lab):
    found = re.search(r"Driver Version: (\S+)", cmd(lab["w"], "nvidia-smi", check=False).stdout)
    return found and found[1]


def left_over(lab):
    return [path for path in (BACKUP, TASK) if not lab["w"].run(["test", "-e", path], check=False).returncode]


def store(lab):
    return lab["w"].run(["ls", f"{DRIVE}/standin/drivers"]).stdout.split()


def restart_by_hand(lab):
    """Wine keeps a task, but never starts it. So this does what the task says."""
    lab["w"].reboot()
    task = lab["w"].run(["iconv", "-f", "utf-16", f"{BACKUP}/task.xml"]).stdout
    assert "<BootTrigger" in task and TASK in left_over(lab)
    cmd(lab["w"], " ".join(re.search(rf"<{key}>(.*?)</{key}>", task)[1] for key in ("Command", "Arguments")))


def test_a_driver_that_does_not_start_goes_back(lab, change):
    assert f"Driver {OLD} was restored, and works" in change(broken=True, status=0)
    assert (working(lab), left_over(lab), store(lab)) == (OLD, [], [programs.inf_of(OLD)])


def test_an_installer_that_fails_halfway_is_undone(lab, change):
    said = change(broken=True, status=5)
    assert "exit status 5" in said and f"Driver {OLD} was restored, and works" in said
    assert (working(lab), left_over(lab)) == (OLD, [])


def test_a_driver_that_fails_after_a_restart_by_hand_goes_back_with_no_run(lab, change):
    assert change(broken=True) == ""
    assert working(lab) is None
    restart_by_hand(lab)
    assert working(lab) == OLD
    assert "did not run the GPU after the last restart" in change(broken=True)
    assert (working(lab), left_over(lab)) == (OLD, [])


def test_with_reboots_allowed_the_run_sees_it_through_also_when_the_old_driver_needs_one(lab, change):
    lab["w"].run(["touch", f"{DRIVE}/standin/old-driver-needs-restart"])
    boot = lab["w"].boot_id()
    assert f"Driver {OLD} was restored, and works" in change(reboot=True, broken=True)
    assert (working(lab), left_over(lab), lab["w"].boot_id() != boot) == (OLD, [], True)


def test_nothing_is_changed_unless_the_old_driver_was_saved(lab, change):
    package = f"{DRIVE}/standin/drivers/{programs.inf_of(OLD)}"
    lab["w"].run(["mv", package, f"{package}.away"])
    try:
        assert "Could not save the driver that works" in change(status=0)
    finally:
        lab["w"].run(["mv", f"{package}.away", package])
    assert working(lab) == OLD


def test_a_driver_that_works_stays_and_its_backup_goes(lab, change):
    assert change() == ""
    assert left_over(lab) == [BACKUP, TASK]
    restart_by_hand(lab)
    assert (working(lab), left_over(lab)) == (NEW, [])
