"""Virtual GPUs, cards that are left out, switches behind bridges, nova, and who belongs to a desktop."""

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.driver import gpu_holders, pci
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.driver import DriverConfig
from ansible_collections.gpulab.stack.plugins.plugin_utils._facts import load
from ansible_collections.gpulab.stack.plugins.plugin_utils._hostinfo.diagnose_driver import VGPU_FIX
from ansible_collections.gpulab.stack.plugins.plugin_utils._hostinfo.explain import explain
from tests.unit.driver.test_plan import plan_with
from tests.unit.hostinfo.machines import KERNEL, MISMATCH, Machine

VGA = "0x030000"


def named(name):
    machine = Machine()
    query = machine.commands["nvidia-smi query"]
    query["out"] = query["out"].replace("NVIDIA GeForce RTX 3090", name)
    return machine


def bare(*devices):
    machine = Machine()
    machine.unload()
    machine.commands, machine.pci = {}, []
    machine.entries = {path: entry for path, entry in machine.entries.items() if path == "/run/systemd/system"}
    for index, device in enumerate(devices):
        machine.device(f"0000:0{index + 1}:00.0", device, VGA)
    return machine


@pytest.mark.parametrize("name", ["NVIDIA A10-24Q", "GRID V100D-32Q", "GRID T4-2B4", "GRID A100X-1-5CME", "GRID K240Q"])
def test_a_virtual_gpu_is_known_by_its_name(name):
    machine = named(name)
    machine.file("/usr/bin/nvidia-uninstall")
    assert machine.host().vgpu
    assert machine.findings() == []


@pytest.mark.parametrize(
    "name", ["NVIDIA A10", "NVIDIA A100-SXM4-80GB", "NVIDIA H20-3e", "GRID K520", "NVIDIA PG509-210"]
)
def test_a_whole_board_is_no_virtual_gpu(name):
    assert not named(name).host().vgpu


@pytest.mark.parametrize(
    ("vendor", "subsystem", "virtual"), [("10de", "14bf", True), ("10de", "1482", False), ("1028", "14bf", False)]
)
def test_without_a_driver_the_subsystem_id_tells(vendor, subsystem, virtual):
    machine = bare("2236")
    machine.pci[0] |= {"subsystem_vendor": f"0x{vendor}", "subsystem_device": f"0x{subsystem}"}
    assert [(each.code, each.fix == VGPU_FIX) for each in machine.findings()] == [("driver-not-loaded", virtual)]


@pytest.mark.parametrize("mark", ["program", "package"])
def test_a_broken_vgpu_driver_is_not_sent_to_auto(mark):
    machine = Machine()
    machine.file("/usr/bin/nvidia-uninstall")
    machine.file("/usr/bin/nvidia-gridd") if mark == "program" else machine.says("dpkg", "ii nvidia-linux-grid-550 550")
    machine.unload()
    machine.kernel(KERNEL, module=None)
    machine.says("dkms", "")
    assert [(each.code, each.fix) for each in machine.findings()] == [("dkms-not-built", VGPU_FIX)]


@pytest.mark.parametrize(
    ("wish", "found"),
    [
        ({"driver": "auto", "source": "nvidia"}, []),
        ({"driver": "550"}, []),
        ({"driver": "580"}, ["error"]),
        ({"driver": "auto", "flavor": "open"}, ["error"]),
        ({"driver": "auto", "update": True}, ["warning"]),
    ],
)
def test_a_vgpu_driver_is_kept_and_an_unmet_wish_is_told(wish, found):
    part = plan_with(named("NVIDIA A10-24Q").host(), DriverConfig(**wish)).part
    assert (part.steps, [each.severity for each in part.findings]) == ([], found)


@pytest.mark.parametrize(("gpu", "advised"), [("NVIDIA A10", True), ("NVIDIA A10-24Q", False)])
def test_explain_does_not_tell_a_vgpu_to_uninstall(gpu, advised):
    text = f"GPU 0: {gpu} (UUID: GPU-1)\nERROR: An alternate method of installing the NVIDIA driver was detected."
    assert ["nvidia-uninstall" in each.fix for each in explain(text, load()).findings] == [advised]


def test_the_mark_of_a_virtual_gpu_is_looked_for_along_the_capabilities():
    space = bytearray(256)
    space[0x34], space[0x60:0x62], space[0x68:0x6D] = 0x60, b"\x05\x68", b"\x09\x00\x1bVF"
    assert pci.is_virtual(bytes(space))
    assert not pci.is_virtual(bytes(space[:64]))  # all that a user other than root may read
    space[0x61] = 0x60
    assert not pci.is_virtual(bytes(space))


@pytest.mark.parametrize(
    ("device", "bound", "left_out", "codes"),
    [
        ("128b", "", True, []),  # GT 710
        ("128b", "nouveau", True, []),
        ("0a65", "", True, []),  # GeForce 210, older than the facts
        ("102d", "", True, ["driver-dropped-gpu"]),  # K80
        ("1b06", "", False, []),  # the driver could drive it
        ("2b85", "", False, []),  # it needs a newer driver, and is to get one
    ],
)
def test_a_second_card_beside_a_working_gpu(device, bound, left_out, codes):
    machine = Machine()
    machine.device("0000:02:00.0", device, VGA, bound)
    assert [gpu.left_out for gpu in machine.host().gpus] == [False, left_out]
    assert [(each.code, each.severity) for each in machine.findings()] == [(code, "warning") for code in codes]
    machine.load("535.183.01", MISMATCH)
    assert [gpu.left_out for gpu in machine.host().gpus] == [False, left_out]


@pytest.mark.parametrize(
    ("devices", "used"),
    [
        (("128b", "2684"), ["2684"]),
        (("128b", "2204"), ["2204"]),  # or the RTX 3090 would be held at driver 470
        (("1d01", "2684"), ["1d01", "2684"]),  # 580 drives the GT 1030 too
        (("1d01", "2b85"), ["2b85"]),
        (("1b06", "2b85"), ["1b06", "2b85"]),  # both compute, so their owner must choose
        (("128b", "128b"), ["128b", "128b"]),
    ],
)
def test_without_a_driver_only_a_display_card_is_left_out(devices, used):
    assert [gpu.pci_id[5:] for gpu in bare(*devices).host().usable_gpus] == used


@pytest.mark.parametrize(
    ("device", "state", "switches"), [("2901", "In Progress", 1), ("2901", "Completed", 0), ("2330", "N/A", 0)]
)
def test_bridges_that_only_root_could_confirm(device, state, switches):
    machine = Machine()
    machine.pci[0]["device"] = f"0x{device}"
    machine.unread_bridges = ["0000:70:00.0"]
    machine.says("nvidia-smi fabric", f"    Fabric\n        State                             : {state}")
    assert len(machine.host().nvswitches) == switches
    assert ["Fabric Manager and nvlsm and ib_umad" in each.message for each in machine.findings()] == [True] * switches


@pytest.mark.parametrize("bound", ["NovaCore", "nova-core", ""])
def test_nova_is_named(bound):
    machine = Machine()
    machine.unload()
    machine.file("/sys/module/nova_core")
    machine.pci[0]["driver"] = bound
    assert [(each.code, "nova_core" in each.message) for each in machine.findings()] == [("nouveau-loaded", True)]


USER = "user.slice/user-1000.slice/user@1000.service/"


@pytest.mark.parametrize(
    ("group", "kind", "used", "desktop"),
    [
        ("system.slice/lightdm.service", "G", 90, True),
        ("user.slice/user-1000.slice/session-2.scope", "G", 90, True),
        ("user.slice/user-1000.slice/session-2.scope", "C", 300, False),
        ("user.slice/user-1000.slice/session-9.scope", "G", 90, False),  # over SSH
        (USER + "session.slice/org.gnome.Shell@wayland.service", "CG", 2000, True),
        (USER + "session.slice/dbus.service", "C+G", 30, True),
        (USER + "session.slice/dbus.service", "C", 300, False),
        (USER + "app.slice/xdg-desktop-portal-gnome.service", "", 0, True),
        (USER + "app.slice/app-gnome-blender-7.scope", "C+G", 9000, False),
        (USER + "app.slice/app-org.gnome.Terminal.slice/vte-spawn-1.scope", "G", 90, False),
        (USER + "tmux-spawn-1.scope", "", 0, False),
        (USER + "app.slice/simulate.service", "C+G", 300, False),
        (USER.replace("1000", "1001") + "app.slice/app-gnome-x-7.scope", "G", 90, False),
        ("system.slice/docker-1.scope", "G", 90, False),
    ],
)
def test_who_belongs_to_the_desktop(group, kind, used, desktop):
    desktops = {"lightdm.service", "session-2.scope", "user@1000.service"}
    assert gpu_holders.is_desktop(group.split("/"), desktops, False, kind, used) == desktop
    assert not gpu_holders.is_desktop(group.split("/"), desktops, True, kind, used)
