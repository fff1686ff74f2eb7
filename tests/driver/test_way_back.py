"""Drivers that install and load, and still must not stay. Cuts in the middle of a change are in tests/faults."""

import pytest

from tests.archive import Deb, drivers, kernel
from tests.archive.site import key
from tests.driver.rig import NEW, OLD, OLD_DRIVER, rig
from tests.hosts.system import wait_for

pytestmark = [pytest.mark.root, pytest.mark.slow]
# Until the next boot, the loaded module will not leave.
STUBBORN = (
    '#!/bin/sh\n[ ! -e /run/stubborn ] || { echo "rmmod: ERROR: Module $1 is in use" >&2; exit 1; }\n'
    'exec /usr/local/lib/standin/rmmod "$@"\n'
)


@pytest.mark.parametrize("who_reboots", ["gpulab", "a person"])
def test_a_driver_that_fails_only_after_the_reboot(tmp_path, who_reboots):
    with rig(tmp_path, *OLD_DRIVER, files={"/etc/standin/broken-modules": f"{NEW}\n"}) as made:
        made.host.run("cp /usr/local/sbin/modprobe /usr/local/lib/standin/rmmod; touch /run/stubborn")
        made.host.write("/usr/local/sbin/rmmod", STUBBORN, mode=0o755)
        packages = made.packages()
        if who_reboots == "gpulab":
            output = made.fails(driver=580, reboot=True)
            assert f"After the reboot, driver {NEW} does not answer" in output
            assert f"Driver {OLD} still works" in output
            return
        assert "[reboot-pending]" in made.succeeds(driver=580)
        made.host.reboot()
        wait_for(lambda: made.host.run("systemctl is-active gpulab-driver-change", check=False).returncode, "it", 600)
        assert (made.loaded(), made.packages()) == (OLD, packages)

        made.host.run("rm /etc/standin/broken-modules")
        output = made.fails(driver=580)
        assert "was not tried again" in output
        assert "could not insert 'nvidia'" in output
        made.succeeds(driver=580, driver_update=True)
        assert made.loaded() == NEW


def test_a_fabric_manager_that_does_not_start(tmp_path):
    installed = ("nvidia-headless-535-server", "nvidia-utils-535-server", "nvidia-fabricmanager-535")
    refuses = f"[Service]\nExecStartPre=/bin/sh -c '! grep {NEW} /sys/module/nvidia/version'\n"
    spec = {"gpus": ["2330"], "nvswitches": 1}
    spec["files"] = {"/etc/systemd/system/nvidia-fabricmanager.service.d/test.conf": refuses}
    with rig(tmp_path, *installed, "linux-headers-generic", **spec) as made:
        made.host.run("systemctl start nvidia-fabricmanager")
        assert "[fabric-manager-mismatch] Fabric Manager does not start" in made.fails(driver=580)
        assert OLD in made.host.run("systemctl is-active nvidia-fabricmanager && nv-fabricmanager --version").stdout


def test_no_signed_module_for_the_running_kernel_and_a_keyring_installed_by_hand(tmp_path):
    signed = ("linux-modules-nvidia-535-generic", "nvidia-headless-no-dkms-535", "nvidia-utils-535")
    later = drivers.family("595.58.03", "0ubuntu0.24.04.1", "-595-server", prebuilt=kernel.NEXT)
    with rig(tmp_path, *signed, extra=later, secure_boot=True) as made:
        assert "the GPU would not work from the change until a reboot" in made.fails(driver=595)

        assert "mokutil --import" in made.fails(driver=620)  # by which time NVIDIA's repository is listed
        keyring = "/usr/share/keyrings/cuda-archive-keyring.gpg"
        url = f"{made.site.mirrors['nvidia']}/compute/cuda/repos/ubuntu2404/x86_64/"
        files = {
            keyring: key("nvidia").binary,
            "/etc/apt/sources.list.d/cuda.list": f"deb [signed-by={keyring}] {url} /",
        }
        package = Deb("cuda-keyring", "1.1-1", "", files).build().hex().upper()
        made.host.run("test -s /etc/apt/sources.list.d/gpulab-nvidia-cuda.list && apt-get update --error-on=any")
        made.host.run("basenc -d --base16 > /tmp/k.deb && dpkg -i /tmp/k.deb", input=package)
        made.host.run("apt-get update --error-on=any && apt-get check")
