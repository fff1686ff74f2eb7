"""Parsers for what NVIDIA's tools and files say. The probe's reader and `explain` share them.

Each takes any text, finds its own kind in it, and ignores the rest. Every repetition is bounded or cannot
overlap its neighbours, so that the time stays linear in the length of the text.
"""

from __future__ import annotations

import html
import re
from dataclasses import dataclass

from .host import Flavor, Gpu
from .search import find_all, search

DRIVER = r"(\d{3}\.\d{1,3}(?:\.\d{1,3})?)(?!\.?\d)"
_RELEASE = r"(\d{1,2}\.\d{1,2})"
_VERSION = r"(\d{1,2}\.\d{1,2}(?:\.\d{1,4})?)"
_ADDRESS = re.compile(r"(?:([0-9a-f]{4,8}):)?([0-9a-f]{2}:[0-9a-f]{2}\.[0-7])", re.IGNORECASE)
_BRAND = r"(?:NVIDIA|GeForce|Quadro|Tesla|TITAN|GRID|[AHV]\d{2,3}(?=-))"
_CSV_START = re.compile(r"name|Name|NAME|driver_version|NVIDIA|GeForce|Quadro|Tesla|TITAN|GRID|00-")
# Only a GPU's row has a bus address after its name: those of MIG devices and processes have not. A forum may have
# taken the bars for a table of its own, or joined the lines.
_TABLE_ROW = (
    r"(?<![^\s|])(\d{1,2})[ \t]{1,9}([A-Za-z][^|\n]{1,60}?)[ \t]{1,60}(?:O(?:n|ff)|TCC|WDDM|MCDM|N/A|ERR!)[ \t|]{1,20}"
    r"([0-9A-Fa-f]{4,8}:[0-9A-Fa-f]{2}:[0-9A-Fa-f]{2}\.\d)"
)


@dataclass(frozen=True)
class Report:
    """What a tool says of the driver and the GPUs."""

    driver: str | None = None
    max_cuda: str | None = None
    gpus: tuple[Gpu, ...] = ()


def first(text: str, *patterns: str) -> str | None:
    """The first group of the first pattern that is found."""
    for pattern in patterns:
        if found := search(pattern, text):
            return found[1].strip()
    return None


def pci_address(text: str) -> str | None:
    """As sysfs writes it; nvidia-smi has a longer domain and capitals."""
    found = _ADDRESS.search(text)
    return f"{int(found[1] or '0', 16):04x}:{found[2].lower()}" if found else None


def nvidia_smi(text: str) -> Report:
    """Any of nvidia-smi's forms: the table, -q, -q -x, -L, --version, and CSV."""
    rows = _csv_rows(text)
    # The number after "NVIDIA-SMI" is the tool's own, and differs from the driver's under WSL2.
    driver = first(
        text, rf"(?:KMD|Driver|DRIVER) [Vv]ersion[ \t]*:\s{{0,40}}{DRIVER}", rf"<(?:kmd|driver)_version>{DRIVER}"
    )
    driver = driver or first(
        " ".join(row.get("kmd_version", "") + " " + row.get("driver_version", "") for row in rows), DRIVER
    )
    max_cuda = first(text, rf"<cuda_(?:umd_)?version>{_RELEASE}")
    if not max_cuda and search(r"NVIDIA-SMI|NVSMI|Attached GPUs|Driver Version|KMD [Vv]ersion", text):
        # Other lines of a report may say "CUDA Version" of the toolkit, so the one beside the driver's goes first.
        label = rf"CUDA (?:UMD )?(?:Version[ \t]*|version[ \t]+):[ \t]*{_RELEASE}"
        max_cuda = first(text, rf"[Vv]ersion[ \t]*:[ \t]*\d{{3}}\.[\d.]{{1,7}}\s{{1,80}}{label}")
        max_cuda = max_cuda or (first(text, label) if driver and not search(r"\| NVIDIA-SMI", text) else None)
    table, listed = _table_gpus(text), _listed_gpus(text)
    gpus = _csv_gpus(rows) or _long_gpus(text) or (listed if len(listed) >= len(table) else table)
    return Report(driver, max_cuda, gpus)


def _csv_rows(text: str) -> list[dict[str, str]]:
    rows: list[dict[str, str]] = []
    header: list[str] = []
    for line in text.splitlines():
        if not line.strip(" \t,;") or not (header or _CSV_START.search(line)):
            continue
        cells = [cell.strip(' "') for cell in re.split("[,;\t]", line)]
        names = [cell.lower().partition(" [")[0].removeprefix("gpu_") for cell in cells]
        if {"name", "driver_version"} & set(names) and all(re.fullmatch(r"[\w.]*", name) for name in names):
            header = names
        elif header and len(cells) >= len(header):
            rows.append(dict(zip(header, cells, strict=False)))
        else:
            header = []
            rows += _headless_row(cells)
    return rows


def _headless_row(cells: list[str]) -> list[dict[str, str]]:
    """With `noheader`, only a name beside a driver's version or an amount of memory shows what a line is."""
    name = next((cell for cell in cells if re.fullmatch(rf"{_BRAND}[ -][\w ()-]{{1,50}}", cell)), None)
    driver = next((cell for cell in cells if re.fullmatch(DRIVER, cell)), None)
    telling = driver or any(re.fullmatch(r"\d{3,6} MiB", cell) for cell in cells)
    return [{"name": name, "driver_version": driver or ""}] if name and telling else []


def _csv_gpus(rows: list[dict[str, str]]) -> tuple[Gpu, ...]:
    gpus = []
    for row in rows:
        name = row.get("name", "")
        # Any spreadsheet may have a column called "name".
        if not name or not ({"driver_version", "pci.bus_id", "memory.total"} & set(row) or _is_nvidia(name)):
            continue
        device = first(row.get("pci.device_id", ""), r"^0x([0-9A-Fa-f]{4})10DE$")
        memory = first(row.get("memory.total", ""), r"^(\d{1,9})\b")
        gpus.append(
            Gpu(
                pci_id=f"10de:{device.lower()}" if device else None,
                address=pci_address(row.get("pci.bus_id", "")),
                name=None if name.startswith("[") else name,
                capability=first(row.get("compute_cap", ""), rf"^{_RELEASE}$"),
                memory_mib=int(memory) if memory else None,
            )
        )
    return tuple(gpus)


def _long_gpus(text: str) -> tuple[Gpu, ...]:
    # A vGPU's licence has a "Product Name" too.
    names = re.findall(r"<product_name>([^<\n]{1,80})<", text) or re.findall(r"Product Name[ \t]*: ([^\n]{1,80})", text)
    return tuple(
        Gpu(name=html.unescape(name).strip()) for name in names if not re.search("NVIDIA (RTX )?Virtual|vGaming", name)
    )


def _table_gpus(text: str) -> tuple[Gpu, ...]:
    if not search(r"Bus-Id|00:00\.0|0000:", text):
        return ()
    # By number and address, as a paste may hold the table twice.
    names = {(row[1], row[3]): " ".join(row[2].split()) for row in find_all(_TABLE_ROW, text)}
    return tuple(
        Gpu(address=pci_address(address), name=None if name == "ERR!" else name) for (_, address), name in names.items()
    )


def _listed_gpus(text: str) -> tuple[Gpu, ...]:
    names = {row[1]: row[2] for row in find_all(r"GPU (\d{1,2}): ([^\n:]{1,80}) \(UUID", text)}
    return tuple(Gpu(name=name) for name in names.values())


def _is_nvidia(name: str) -> bool:
    return bool(re.search("nvidia|geforce|quadro|tesla|titan", name, re.IGNORECASE))


def loaded_module(text: str) -> tuple[str, Flavor] | None:
    """/proc/driver/nvidia/version, or the line that the module logs as it loads."""
    found = re.search(rf"NVIDIA UNIX (Open )?(?:\w{{1,12}} )?Kernel Module(?: for \w{{1,12}})?\s{{1,40}}{DRIVER}", text)
    return (found[2], "open" if found[1] else "proprietary") if found else None


def nvcc_version(text: str) -> str | None:
    return first(
        text, rf"Cuda compilation tools, release [\d.]{{3,5}}, V{_VERSION}", rf"compilation tools, release {_RELEASE}"
    )


def toolkit_version(text: str) -> str | None:
    """version.json or version.txt. The former also names a driver, which is only the one that came in the box."""
    return first(text, rf'"cuda"\s*:\s*\{{[^{{}}]{{0,200}}"version"\s*:\s*"{_VERSION}', rf"CUDA Version {_VERSION}")


def cudnn_version(text: str) -> str | None:
    parts = [
        first(text, rf"#[ \t]*define[ \t]+CUDNN_{part}[ \t]+(\d{{1,3}})\b") for part in ("MAJOR", "MINOR", "PATCHLEVEL")
    ]
    return ".".join(part for part in parts if part) if parts[0] and parts[1] else None


def device_query(text: str) -> Report:
    names = re.findall(r'Device \d{1,2}: "([^"\n]{1,80})"', text)
    capabilities = re.findall(rf"CUDA Capability Major/Minor version number:\s+{_RELEASE}", text)
    gpus = (
        Gpu(name=name, capability=capabilities[at] if at < len(capabilities) else None) for at, name in enumerate(names)
    )
    max_cuda = first(text, rf"Driver Version / Runtime Version\s+{_RELEASE}", rf"CUDA Driver Version = {_RELEASE}")
    return Report(max_cuda=max_cuda, gpus=tuple(gpus))


def container_cli(text: str) -> Report:
    """`nvidia-container-cli info`."""
    driver = first(text, rf"NVRM version:[ \t]+{DRIVER}")
    if not driver:
        return Report()
    found = re.findall(
        rf"Model:[ \t]+(\S[^\n]{{0,80}})\n+(?:[^\n]{{1,99}}\n+){{0,4}}Architecture:[ \t]+{_RELEASE}", text
    )
    gpus = tuple(Gpu(name=name.strip(), capability=capability) for name, capability in found)
    return Report(driver, first(text, rf"CUDA version:[ \t]+{_RELEASE}"), gpus)


def lspci(text: str) -> tuple[Gpu, ...]:
    """NVIDIA's GPUs, without their audio and USB functions, and without NVSwitches."""
    gpus = []
    for line in text.splitlines():
        if "NVIDIA Corporation" not in line:
            continue
        if found := re.search(
            r"(?:VGA compatible|3D|Display) controller(?: \[03\w\w\])?: NVIDIA Corporation (.{1,120})", line
        ):
            name = re.split(r" \[10de:| \(rev| \(prog-if", found[1])[0].strip()
            pci_id = first(line, r"\[(10de:[0-9a-f]{4})\]")
            if not pci_id and (device := first(name, r"^Device ([0-9a-f]{4})$")):
                pci_id = f"10de:{device}"
            gpus.append(Gpu(pci_id=pci_id, address=pci_address(line), name=name))
    return tuple(gpus)


def windows_adapters(text: str) -> Report:
    """Win32_VideoController as a list or a table, from PowerShell or wmic. Other vendors' versions look alike."""
    if not search(r"driverversion|win32_videocontroller|adapterram", text.lower()):
        return Report()
    pairs = _listed_adapters(text) or _tabled_adapters(text)
    ours = [(name, version) for name, version in pairs if _is_nvidia(name)]
    drivers = (windows_driver(version) for _, version in ours)
    return Report(next(filter(None, drivers), None), gpus=tuple(Gpu(name=name) for name, _ in ours))


def windows_driver(version: str) -> str | None:
    """NVIDIA's number is in the last five digits of Windows' own: 32.0.15.9579 is 595.79."""
    found = re.search(r"\b\d{1,2}\.\d{1,2}\.1(\d)\.(\d{1,4})\b", version)
    return f"{found[1]}{found[2].zfill(4)[:2]}.{found[2].zfill(4)[2:]}" if found else None


def _listed_adapters(text: str) -> list[tuple[str, str]]:
    # An adapter ends where a key comes round again: wmic's blank lines are doubled, so they tell nothing.
    adapters: list[dict[str, str]] = [{}]
    for key, value in re.findall(
        r'(?:^[ \t]*"?|")(Name|Caption|DriverVersion)"?[ \t]*[:=] ?"?([^\n"]{0,120})', text, re.MULTILINE
    ):
        if key in adapters[-1]:
            adapters.append({})
        adapters[-1][key] = value.strip(' \t\r",')
    return [(item.get("Name") or item.get("Caption", ""), item.get("DriverVersion", "")) for item in adapters if item]


def _tabled_adapters(text: str) -> list[tuple[str, str]]:
    pairs = []
    for line in text.splitlines():
        version = first(line, r"\b(\d{1,2}\.\d{1,2}\.\d{1,5}\.\d{1,5})\b") or ""
        cells = [
            cell.strip(' "') for cell in re.split(r"\s{2,}|[,\t]", line.replace(version, "  ") if version else line)
        ]
        name = next((cell for cell in cells if _is_nvidia(cell) and " " in cell and "Corporation" not in cell), None)
        if name and version:
            pairs.append((name[:80], version))
    return pairs
