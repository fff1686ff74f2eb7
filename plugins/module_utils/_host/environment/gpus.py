"""The GPUs that a verification may use, and which of them it must leave alone for now."""

import os
import re
import shutil
from typing import Any, List, NamedTuple, Optional
from xml.etree import ElementTree

from ..lib.base import run

# `id` is its UUID. `device` is what CUDA_VISIBLE_DEVICES takes: that, or the UUID of one of its MIG devices.
# `busy` says why it cannot be tried now. `shared` is true where other programs compute on it.
Gpu = NamedTuple("Gpu", [("number", int), ("id", str), ("device", str), ("busy", str), ("shared", bool)])

_TIMEOUT = 120
# A context with cuBLAS and cuDNN can take this many MiB. With less, the test could also make another job run out.
_ROOM = 2048


def find() -> List[Gpu]:
    """Return the GPUs that this process may use. There are none if nvidia-smi does not tell."""
    old_windows = os.path.join(os.environ.get("ProgramFiles", os.sep), "NVIDIA Corporation", "NVSMI")  # noqa: SIM112
    program = shutil.which("nvidia-smi", path=os.pathsep.join(os.get_exec_path() + ["/usr/lib/wsl/lib", old_windows]))
    if not program:
        return []
    details = run([program, "-q", "-x"], _TIMEOUT).out
    gpus = read(details, run([program, "-L"], _TIMEOUT).out if "<mig_device>" in details else "")
    chosen = os.environ.get("CUDA_VISIBLE_DEVICES")  # a scheduler's choice
    if chosen is None:
        return gpus
    words = [word.strip() for word in chosen.split(",") if word.strip()]
    return [gpu for gpu in gpus if any(word == str(gpu.number) or _names(word, gpu) for word in words)]


def with_retry(verification: Any) -> Any:
    """Return a saved verification, with `retry` where a GPU that it passed over is free now.

    No other asks nvidia-smi.
    """
    try:
        waiting = {each["id"] for each in verification["report"]["passed_over"]}
    except (KeyError, TypeError):
        return verification
    return dict(verification, retry=bool(waiting) and any(gpu.id in waiting and not gpu.busy for gpu in find()))


def read(details: str, listing: str) -> List[Gpu]:
    """Parse the output of `nvidia-smi -q -x`, and of `nvidia-smi -L`, which alone names MIG devices."""
    log = re.search(r"(?s)<nvidia_smi_log>.*</nvidia_smi_log>", details)
    try:
        elements = ElementTree.fromstring(log.group() if log else "").findall("gpu")
    except ElementTree.ParseError:
        return []
    gpus = [_gpu(index, element, listing) for index, element in enumerate(elements)]
    return gpus if all(gpu.id.startswith("GPU-") for gpu in gpus) else []


def _names(word: str, gpu: Gpu) -> bool:
    return word.startswith(("GPU-", "MIG-")) and (gpu.id.startswith(word) or gpu.device.startswith(word))


def _gpu(index: int, element: ElementTree.Element, listing: str) -> Gpu:
    uuid = device = element.findtext("uuid", "").strip()
    users = [each for each in element.iterfind("processes/process_info") if each.findtext("type", "").strip() != "G"]
    # An MPS server holds the GPU for its clients. Another user's client waits until all of those have ended.
    jobs = [each for each in users if "nvidia-cuda-mps-server" not in each.findtext("process_name", "")]
    clients = [each for each in jobs if "M" in each.findtext("type", "")]
    mode = element.findtext("compute_mode", "").strip()
    if element.findtext("mig_mode/current_mig", "").strip() == "Enabled":
        own = next((part for part in re.split(r"(?m)^GPU ", listing) if "(UUID: {})".format(uuid) in part), "")
        parts = zip(re.findall(r"\(UUID: (MIG-[^)]+)\)", own), element.iterfind("mig_devices/mig_device"))
        device = next((name for name, part in parts if not _too_full(part)), "")
        busy = "" if device else "it is split by MIG, and none of its parts is free"
    elif mode == "Prohibited":
        busy = "its compute mode is Prohibited"
    elif clients:
        busy = "process {} has it through MPS".format(clients[0].findtext("pid", "").strip())
    elif mode.startswith("Exclusive") and jobs:
        busy = "it is in exclusive mode, and process {} has it".format(jobs[0].findtext("pid", "").strip())
    else:
        busy = _too_full(element)
    return Gpu(index, uuid, device, busy, bool(users) or mode.startswith("Exclusive") or device != uuid)


def _too_full(element: ElementTree.Element) -> str:
    total, used, free = (_mib(element.findtext("fb_memory_usage/" + name)) for name in ("total", "used", "free"))
    if total is None or used is None:
        return ""
    free = total - used if free is None else free
    return "only {} of its {} MiB are free".format(free, total) if free < min(_ROOM, total // 2) else ""


def _mib(text: Optional[str]) -> Optional[int]:
    found = re.match(r"\s*(\d+) MiB", text or "")
    return int(found.group(1)) if found else None
