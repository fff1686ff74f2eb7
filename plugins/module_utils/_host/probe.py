"""Collect raw evidence about a host in one go. It writes nothing, decides nothing, and needs no root or driver.

The evidence, which a probe for another system fills likewise (any part but `format` may be left out):

    format, system   the schema's number; "linux" or "windows"
    identity         hostname, user, uid, home, arch, kernel, libc
    environment      name -> value, of a few variables
    files            path -> text, of the small files that exist
    entries          path -> {kind, target, real, mode, size}, of the files and folders that exist
    commands         name -> {status, out, err}, of the tools that exist
    pci              NVIDIA's devices: {address, vendor, device, class, boot_vga, driver}
    switch_bridges   the PCI addresses through which NVSwitches that are not on the bus are managed; needs root
    barred           whether there are GPU devices, and this login may open none
    disks            path -> {free, total, device}
    processes        those that hold a GPU: {pid, user, command}
    containers       CDI specifications, the group docker, and the state of dockerd and its settings
    prefix           what gpulab keeps in its own folder
    toolkits         what gpulab has done about toolkits and cuDNN
"""

import contextlib
import glob
import os
import pwd
import re
from typing import Any, Dict, Iterable, List

from . import probe_containers, probe_files, probe_tools, survey, toolkit_survey
from .base import login_variable, read_text

FORMAT = 1
NVIDIA_VENDOR = "0x10de"
_VARIABLES = ("LD_LIBRARY_PATH", "CUDA_HOME", "CONDA_EXE", "KUBERNETES_SERVICE_HOST")
_PLACES = ("/", "/boot", "/usr", "/usr/local", "/var", "/tmp")
_GPU_NODE = re.compile(r"/dev/(nvidia(\d+|ctl|-uvm|-modeset)|dxg)$")
_TABLE_PROCESS = re.compile(r"^\|[ \dN/A]*? (\d+) +[CGM+]+ +(\S+)", re.MULTILINE)


def collect(prefix: Any = None, scope: str = "user") -> Dict[str, Any]:
    identity = _identity()
    own = survey.collect(prefix, scope)
    toolkits = probe_files.toolkits(own["path"])
    modules = probe_files.kernel_modules()
    # Tools come first: on a server it is nvidia-smi's call that loads the module, as any CUDA program's would.
    commands = probe_tools.answers(toolkits, modules, identity["kernel"])
    condas = probe_files.condas(identity["home"], own["path"])
    cache = commands.get("ldconfig", {}).get("out", "")
    table = commands.get("nvidia-smi", {}).get("out", "")
    return {
        "format": FORMAT,
        "system": "linux",
        "identity": identity,
        "environment": {name: login_variable(name) for name in _VARIABLES if login_variable(name) is not None},
        "files": probe_files.texts(toolkits, identity["home"]),
        "entries": probe_files.entries(toolkits, condas, modules, cache),
        "commands": commands,
        "pci": _pci(),
        "switch_bridges": _switch_bridges(),
        "barred": barred(),
        "disks": _disks(_PLACES + (identity["home"],)),
        "processes": gpu_holders(table),
        "containers": probe_containers.collect(commands.get("systemctl", {}).get("out", "")),
        "prefix": own,
        "toolkits": toolkit_survey.collect(own["path"], toolkits),
    }


def _identity() -> Dict[str, Any]:
    system = os.uname()
    identity = {
        "hostname": system.nodename,
        "user": _user(os.geteuid()),
        "uid": os.geteuid(),
        "home": os.path.expanduser("~"),
        "arch": system.machine,
        "kernel": system.release,
    }
    with contextlib.suppress(OSError, ValueError):
        identity["libc"] = os.confstr("CS_GNU_LIBC_VERSION")
    return identity


def _user(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)


def _pci() -> List[Dict[str, str]]:
    devices = []
    for folder in sorted(glob.glob("/sys/bus/pci/devices/*")):
        if (read_text(folder + "/vendor", 16) or "").strip() != NVIDIA_VENDOR:
            continue
        names = ("vendor", "device", "class", "boot_vga")
        device = {name: (read_text(os.path.join(folder, name), 16) or "").strip() for name in names}
        device["address"] = os.path.basename(folder)
        with contextlib.suppress(OSError):
            device["driver"] = os.path.basename(os.readlink(folder + "/driver"))
        devices.append(device)
    return devices


def _switch_bridges() -> List[str]:
    """From the B200 on. The mark is the one that NVIDIA's gpu-driver-container looks for."""
    cards = probe_files.matches("/sys/class/infiniband/*/device")
    marked = (card for card in cards if "SW_MNG" in (read_text(card + "/vpd", 4096) or ""))
    return sorted({os.path.basename(os.path.realpath(card)) for card in marked})


def barred() -> bool:
    """A scheduler's cgroup keeps even root from the GPUs outside a job. access() asks it, and wakes no GPU."""
    nodes = probe_files.matches("/dev/nvidia[0-9]*")
    return bool(nodes) and not any(os.access(node, os.R_OK | os.W_OK) for node in nodes)


def _disks(places: Iterable[str]) -> Dict[str, Dict[str, int]]:
    disks = {}
    for place in places:
        with contextlib.suppress(OSError):
            space = os.statvfs(place)
            disks[place] = {
                "free": space.f_bavail * space.f_frsize,
                "total": space.f_blocks * space.f_frsize,
                "device": os.stat(place).st_dev,
            }
    return disks


def gpu_holders(table: str) -> List[Dict[str, Any]]:
    """Open device nodes show every holder, but only to root; nvidia-smi shows anyone those that use GPU memory."""
    holders = {int(pid): os.path.basename(name) for pid, name in _TABLE_PROCESS.findall(table)}
    if glob.glob("/dev/nvidia*") or os.path.exists("/dev/dxg"):
        for folder in glob.glob("/proc/[0-9]*"):
            if _holds_gpu(folder):
                holders.setdefault(int(os.path.basename(folder)), "")
    processes = []
    for pid, listed in sorted(holders.items())[: probe_files.MOST]:
        folder = "/proc/{}".format(pid)
        user = ""
        with contextlib.suppress(OSError):
            user = _user(os.stat(folder).st_uid)
        # The name alone: a command line may hold someone's token.
        processes.append({"pid": pid, "user": user, "command": (read_text(folder + "/comm") or listed).strip()})
    return processes


def _holds_gpu(process: str) -> bool:
    for descriptor in probe_files.listing(process + "/fd", most=None):
        with contextlib.suppress(OSError):
            if _GPU_NODE.match(os.readlink(descriptor)):
                return True
    return False
