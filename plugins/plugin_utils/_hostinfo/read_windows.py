"""Read the `windows` part of the evidence into the same Host that Linux gives."""

from __future__ import annotations

import json
import ntpath
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...module_utils._host.lib import layout
from ...module_utils._host.windows.variables import plain
from .._core.records import refuse_newer
from .._core.versions import numbers
from . import parse_nvidia
from .evidence import Evidence
from .host import Conda, Cudnn, Disk, Driver, Gpu, GpuProcess, Host, OperatingSystem, Toolkit
from .parse_nvidia import first
from .parse_system import json_object
from .prefix import Prefix, read_prefix
from .raw import mapping, number, records, text
from .read_driver import smi_report
from .windows import Compiler, Folder, Studio, Windows

_FIRST_BUILD_OF_11 = 22000
# Every window is `C+G`; only `C` is someone's computation.
_COMPUTING = re.compile(r"^\|[ \dN/A]*? (\d+) +C +(.+?) +(?:N/A|\d+MiB) +\|", re.MULTILINE)


def read(evidence: Evidence) -> Host:
    raw, identity = mapping(evidence.parts.get("windows")), evidence.identity
    disks = {
        name: Disk(*(number(mapping(item).get(key)) for key in ("free", "total", "device")))
        for name, item in mapping(evidence.parts.get("disks")).items()
    }
    surveyed = _survey(text(raw.get("survey")))
    path = text(raw.get("prefix"))
    prefix = read_prefix(surveyed) if surveyed else Prefix(path, disks.get(path[:3].upper(), Disk(0, 0)).free_bytes)
    devices = [device for device in records(raw.get("devices")) if "\\CC_03" in text(device.get("kinds")).upper()]
    windows = Windows(
        admin=raw.get("admin") is True,
        long_paths=_texts(raw.get("file_system")).get("LongPathsEnabled") == "1",
        tools=text(raw.get("tools")).partition("-")[0] if surveyed else None,
        variables={hive: _texts(mapping(raw.get("variables")).get(hive)) for hive in ("machine", "user")},
        expansions=evidence.environment,
        folders=_folders(raw),
        uninstallers=_list(raw.get("uninstallers")),
        studios=_studios(raw),
        device_problem=next(filter(None, (number(device.get("problem")) for device in devices)), 0),
        devices_error=text(raw.get("devices_error")) or None,
        wsl2=tuple(
            text(each.get("DistributionName")) for each in records(raw.get("wsl")) if each.get("Version") == "2"
        ),
    )
    default = {**windows.variables["machine"], **windows.variables["user"]}.get("CUDA_PATH", "")
    kits = [folder for folder in windows.folders if folder.version]
    return Host(
        prefix=prefix,
        hostname=text(identity.get("hostname")),
        user=text(identity.get("user")),
        uid=0 if windows.admin else 1,
        home=text(identity.get("home")),
        arch={"AMD64": "x86_64"}.get(text(identity.get("arch")), text(identity.get("arch"))),
        os=_system(_texts(raw.get("release"))),
        disks=disks,
        gpus=_gpus(evidence, devices),
        driver=_driver(evidence, raw, devices),
        gpu_processes=computing(evidence.out("nvidia-smi")),
        reboot_reason=_texts(raw.get("reboot")).get("driver"),
        reboot_required=raw.get("reboot_required") is True or bool(raw.get("reboot")),
        toolkits=tuple(
            Toolkit(
                kit.path,
                kit.version,
                f"{kit.path}\\bin\\nvcc.exe" if kit.has("nvcc.exe") else None,
                "prefix" if kit.ours else "system",
                plain(default, windows.expansions) == plain(kit.path, {}),
            )
            for kit in kits
        ),
        cudnns=tuple(
            Cudnn(f"{folder.path}\\bin", folder.cudnn, toolkit=folder.path if folder.version else None)
            for folder in windows.folders
            if folder.cudnn
        ),
        condas=tuple(map(Conda, _list(raw.get("condas")))),
        windows=windows,
    )


def _list(raw: object) -> tuple[str, ...]:
    return tuple(filter(None, map(text, raw))) if isinstance(raw, list) else ()


def _texts(raw: object) -> dict[str, str]:
    return {name: text(value) for name, value in mapping(raw).items()}


def _survey(said: str) -> Any:
    """Return the answer of gpulab's Python. Without one the Python counts as missing, and is installed again."""
    with suppress(KeyError, TypeError, ValueError, RecursionError):
        return json.loads(said)["value"]
    return None


def _system(release: dict[str, str]) -> OperatingSystem:
    # The registry's product name says Windows 10 on Windows 11 too.
    build = int(first(release.get("CurrentBuildNumber", ""), r"^(\d{1,6})$") or 0)
    version = "11" if build >= _FIRST_BUILD_OF_11 else "10"
    product = "Server" if release.get("InstallationType", "").startswith("Server") else version
    return OperatingSystem("windows", version, name=f"windows-{version}", pretty=f"Windows {product} (build {build})")


def _gpus(evidence: Evidence, devices: list[dict[str, Any]]) -> tuple[Gpu, ...]:
    listed, found = list(smi_report(evidence).gpus), []
    ids = [f"10de:{first(text(device.get('id')).lower(), r'dev_([0-9a-f]{4})')}" for device in devices]
    for pci_id, device in zip(ids, devices, strict=True):
        # An older nvidia-smi gives no ids, so its names fit only where all GPUs are alike.
        named = next((gpu for gpu in listed if gpu.pci_id == pci_id or (not gpu.pci_id and len(set(ids)) == 1)), None)
        if named:
            listed.remove(named)
        found.append(replace(named or Gpu(), pci_id=pci_id, bound_driver=text(device.get("service")) or None))
    return tuple(found or listed)


def computing(table: str) -> tuple[GpuProcess, ...]:
    """Return the programs that compute on a GPU, from nvidia-smi's table. Those that only draw do not count."""
    return tuple(GpuProcess(int(pid[:10]), "", ntpath.basename(name)) for pid, name in _COMPUTING.findall(table))


def _driver(evidence: Evidence, raw: dict[str, Any], devices: list[dict[str, Any]]) -> Driver:
    report, smi = smi_report(evidence), evidence.commands.get("nvidia-smi")
    # Windows' basic driver and other vendors' have versions that look like NVIDIA's.
    driven = {text(device.get("id")) for device in devices if text(device.get("service")).lower() == "nvlddmkm"}
    versions = (text(each.get("version")) for each in records(raw.get("adapters")) if text(each.get("id")) in driven)
    installed = next(filter(None, map(parse_nvidia.windows_driver, versions)), None)
    # The oldest drivers have no nvidia-smi where the probe looks.
    works = bool(report.gpus) if smi else bool(installed and not any(device.get("problem") for device in devices))
    return Driver(
        loaded_version=(report.driver or installed) if works else None,
        version=installed or report.driver,
        origin="unknown" if installed or report.driver else None,
        max_cuda=report.max_cuda,
        works=works,
        smi_error=f"{smi.out}\n{smi.err}".strip()[-600:] if smi and not works else None,
    )


def _record(said: object) -> dict[str, Any]:
    record = json_object(text(said))
    refuse_newer(record, layout.FORMAT, "a record on this host")
    return record


def _folders(raw: dict[str, Any]) -> tuple[Folder, ...]:
    proofs, found = _texts(_record(raw.get("proofs")).get("toolkits")), []
    for path, item in mapping(raw.get("folders")).items():
        texts = _texts(mapping(item).get("texts"))
        mark, copied = _record(texts.get(".gpulab.json")), _record(texts.get(".gpulab-cudnn.json"))
        folder = Folder(path, frozenset(name.lower() for name in _list(mapping(item).get("files"))), ours=bool(mark))
        version = parse_nvidia.toolkit_version(texts.get("version.json", "") + texts.get("version.txt", ""))
        # An uninstalled toolkit leaves its folder behind, and one from components may lack the version files.
        if folder.has("nvcc.exe") or any(re.search(r"\\cudart64_", name) for name in folder.files):
            version = version or first(text(mark.get("version")) or path, r"(?:^|\\v)(\d{1,2}(?:\.\d{1,4}){1,2})$")
            folder = replace(folder, version=version, proof=proofs.get(path))
        cudnn = parse_nvidia.cudnn_version(texts.get("cudnn.h", ""))
        found.append(
            replace(
                folder,
                cudnn=cudnn if cudnn and folder.has(f"cudnn64_{cudnn.split('.')[0]}.dll") else None,
                recorded_version=text(mark.get("version")) or None,
                cudnn_for=text(mark.get("cuda")) or None,
                cudnn_needs=_list(mark.get("needs")),
                cudnn_from=text(copied.get("from")) if copied else None,
            )
        )
    return tuple(sorted(found, key=lambda folder: (numbers(folder.version or ""), folder.path)))


def _studios(raw: dict[str, Any]) -> tuple[Studio, ...]:
    found = []
    for item in records(raw.get("studios")):
        path = text(item.get("path"))
        compilers = tuple(
            Compiler(f"{path}\\VC\\Tools\\MSVC\\{name}\\bin\\Hostx64\\x64", 1900 + int(minor))
            for name in _list(item.get("toolsets"))
            if (minor := first(name, r"^14\.(\d\d)\."))
        )
        version = first(text(item.get("version")), r"^(\d\d(?:\.\d{1,5}){0,3})") or "0"
        found.append(Studio(path, version, text(item.get("product")).endswith(".BuildTools"), compilers))
    for path in _list(raw.get("old_studios")):
        if major := first(path, r"(\d\d)\.0$"):
            # Visual Studio 12 has compiler 18, and 14 has 19.
            compiler = Compiler(f"{path}\\VC\\bin\\amd64", min(int(major) + 6, 19) * 100)
            found.append(Studio(path, f"{major}.0", False, (compiler,)))
    return tuple(found)
