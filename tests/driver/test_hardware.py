"""Machines that are not one plain GPU: nova, a virtual GPU, a card for the console, an HGX B200."""

import pytest

from tests.archive import Deb, drivers, kernel
from tests.driver.rig import NEW, rig
from tests.hosts.clone import GUEST

pytestmark = pytest.mark.root
MODULE = "/usr/local/lib/standin/nvidia-module"
TREE = f"/lib/modules/{kernel.RUNNING}"


def add_kernel_modules(host):
    host.run("mkdir /usr/local/lib/standin/replaced; cp -P /usr/local/sbin/*mod* /usr/local/lib/standin/replaced")
    host.write("/usr/local/sbin/modprobe", (GUEST / "kernel-modules").read_text(), mode=0o755)


@pytest.mark.slow
def test_nova_gives_way_and_ubuntu_26_04_has_driver_580(tmp_path):
    # Packages from before February 2026, and a runfile, blacklist nouveau alone.
    family = drivers.family("580.173.02", "0ubuntu0.26.04.1", "-580-server")
    for deb in family:
        deb.files = {path: "blacklist nouveau\n" if "modprobe.d" in path else it for path, it in deb.files.items()}
    with rig(tmp_path, extra=family, os="ubuntu-26.04") as made:
        add_kernel_modules(made.host)
        udev = "grep -qs '^blacklist nova_core' /etc/modprobe.d/* /lib/modprobe.d/* || exec " + MODULE + " nova"
        made.host.write("/etc/standin/boot.d/45-nova", f"#!/bin/sh\n{udev}\n", mode=0o755)
        made.host.run("/etc/standin/boot.d/45-nova")
        made.succeeds(driver="auto")
        assert made.loaded() == "580.173.02"
        made.host.reboot()
        assert made.loaded() == "580.173.02"

        made.host.run("rm /etc/modprobe.d/*nova* && /etc/standin/boot.d/45-nova")
        status, output = made.run()
        assert (status, "error [nouveau-loaded] h: The nova_core driver holds a GPU" in output) == (2, True), output
        packages = made.packages()
        made.succeeds(driver="auto")
        assert (made.loaded(), made.packages()) == ("580.173.02", packages)
        made.settled(driver="auto")


def test_a_virtual_gpu_keeps_its_driver_and_gets_no_other(tmp_path):
    runfile = {"/usr/bin/nvidia-uninstall": "#!/bin/sh\nrm /usr/bin/nvidia-smi\n"}
    with rig(tmp_path, gpus=["2236:14bf"], driver="535.161.08", files=runfile) as made:
        outputs = [made.settled(driver="auto", driver_update=True), made.fails(driver=580)]
        assert made.loaded() == "535.161.08"
        made.host.run(f"{MODULE} unload")
        outputs.append(made.fails(driver="auto"))
        made.host.run("rm /usr/bin/nvidia-* /usr/lib/*/libnvidia-ml*")
        outputs.append(made.fails(driver="auto"))
        for output in outputs:
            assert "vGPU" in output
            assert "nvidia-uninstall" not in output


@pytest.mark.slow
def test_a_card_for_the_console_does_not_stand_in_the_way(tmp_path):
    with rig(tmp_path, "nvidia-headless-580", "nvidia-utils-580", gpus=["128b", "2684"]) as made:
        made.site.install("h", "linux-headers-generic")
        assert made.host.run("nvidia-smi -L").stdout.count("GPU ") == 1
        assert "GeForce GT 710 is left out" in made.succeeds(driver="auto")
        made.settled(driver="auto")
        plan = made.succeeds("--check", environments=[{"name": "t", "framework": "torch==2.5.1"}])
        assert "error [" not in plan
        made.host.run(f"apt-get purge -y '*nvidia*' && {MODULE} nouveau")
        made.succeeds(driver="auto")
        assert made.loaded() == NEW


# What NVIDIA's start script for Fabric Manager asks for on NVLink 5, in its words.
START = """\
#!/bin/sh
refuse() { echo "$1"; exit 1; }
command -v ibstat > /dev/null || refuse 'ibstat: command not found'
[ -d /sys/module/ib_umad ] || refuse 'Kernel module "ib_umad" has not been loaded, fabric manager cannot start'
[ -x /opt/nvidia/nvlsm/sbin/nvlsm ] || refuse '/opt/nvidia/nvlsm/sbin/nvlsm does not exist.'
"""


@pytest.mark.slow
def test_an_hgx_b200_gets_all_that_its_switches_need(tmp_path):
    modules = {f"{TREE}/kernel/drivers/infiniband/{name}.ko": "" for name in ("core/ib_umad", "hw/mlx5/mlx5_ib")}
    extra = [
        Deb("infiniband-diags", "50.0", files={"/usr/sbin/ibstat": "#!/bin/sh\n"}),
        Deb(f"linux-modules-extra-{kernel.RUNNING}", "1", files=modules),
    ]
    files = {
        "/usr/local/bin/fabric-start": START,
        "/etc/systemd/system/nvidia-fabricmanager.service.d/start.conf": "[Service]\nExecStartPre=fabric-start\n",
        # systemd-modules-load does not run in a container.
        "/etc/standin/boot.d/30": "#!/bin/sh\ngrep -hs '^[a-z]' /etc/modules-load.d/*.conf | xargs -rn1 modprobe\n",
    }
    with rig(tmp_path, extra=extra, gpus=["2901"] * 8, switch_bridges=4, files=files) as made:
        add_kernel_modules(made.host)
        nvlsm = Deb("nvlsm", "2025.06.6-1", files={"/opt/nvidia/nvlsm/sbin/nvlsm": "#!/bin/sh\n"})
        made.site.publish_nvidia("ubuntu-24.04", [nvlsm])
        assert made.host.run("cat /sys/bus/pci/devices/*/vpd", user="alice", check=False).returncode
        active = "systemctl is-active nvidia-fabricmanager"
        made.succeeds(driver="auto")
        assert (made.loaded(), made.host.run(active, check=False).stdout) == (NEW, "active\n")
        made.host.reboot()
        assert made.host.run(active, check=False).stdout == "active\n"
        made.settled(driver="auto")

        made.host.run("apt-get purge -y nvlsm && rm /etc/modules-load.d/*gpulab*")
        made.host.reboot()
        assert "nvlsm" in made.succeeds().partition("[fabric-manager-mismatch]")[2]
        made.succeeds(driver="auto")
        assert made.host.run(active).stdout == "active\n"
