"""Finds what is wrong with a Windows host in its present state."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...module_utils._host.windows.variables import inside, plain
from .._core.findings import About, Code, Finding, Subject
from .._facts import Facts
from .diagnose_driver import unless_vgpu
from .host import Host
from .windows import Windows

_SOURCE = "the registry and the toolkits' folders"


def windows_findings(host: Host, windows: Windows, facts: Facts) -> Iterator[Finding]:
    yield from (replace(each, subject=Subject(About.DRIVER)) for each in _driver(host, windows))
    yield from _variables(host, windows)
    yield from _cudnn(windows, facts)


def reboot_due(reason: str, works: bool = True) -> Finding:
    fix = "Restart Windows when the machine is free (shutting down is not enough), or set `gpulab_reboot: true`."
    return Finding(
        Code.REBOOT_PENDING, "warning" if works else "error", f"A reboot is due: {reason}.", fix, "the registry"
    )


def _driver(host: Host, windows: Windows) -> Iterator[Finding]:
    driver, source = host.driver, "Device Manager and nvidia-smi"
    if not host.gpus:
        message, fix = "Windows sees no NVIDIA GPU.", "Look for it in Device Manager."
        if windows.devices_error:
            message = f"No driver reports a GPU, and the devices cannot be listed: {windows.devices_error}"
            fix = "Connect as an administrator."
        yield Finding(Code.NO_GPU, "error", message, f"{fix} For CPU builds, set `gpulab_gpu: optional`.", source)
    elif host.reboot_reason:
        yield reboot_due(host.reboot_reason, driver.works)
    elif not driver.version:
        fix = unless_vgpu(host, "Set `gpulab_driver: auto` and run again.")
        yield Finding(Code.DRIVER_NOT_LOADED, "error", "No NVIDIA driver is installed for the GPU.", fix, source)
    elif not driver.works:
        said = f"Device Manager gives code {windows.device_problem}" if windows.device_problem else driver.smi_error
        message = f"Driver {driver.version} is installed, but does not run the GPU: {' '.join((said or '').split())}"
        fix = unless_vgpu(host, "Enable the GPU in Device Manager and restart Windows, or set `gpulab_driver: auto`.")
        yield Finding(Code.DRIVER_NOT_LOADED, "error", message, fix, source)
    if host.reboot_required and not host.reboot_reason:
        message, fix = "Windows or an installer waits for a reboot.", "Restart Windows when the machine is free."
        yield Finding(Code.REBOOT_PENDING, "warning", message, fix, "the registry")


def _variables(host: Host, windows: Windows) -> Iterator[Finding]:
    machine, user = windows.variables["machine"], windows.variables["user"]
    known = {**windows.expansions, **machine, **user}
    paths = [value for values in (machine, user) for name, value in values.items() if name.upper() == "PATH"]
    entries = ";".join(paths).split(";")
    ahead = next((kit for entry in entries for kit in host.toolkits if inside(entry, [kit.path], known)), None)
    default = next((kit for kit in host.toolkits if kit.default), None)
    fix = "List the toolkit that is wanted first in gpulab_cuda."
    toolkit = Subject(About.TOOLKIT, default.path if default else known.get("CUDA_PATH", ""))
    if "CUDA_PATH" in known and not default:
        message = f"CUDA_PATH names {known['CUDA_PATH']}, where there is no toolkit."
        yield Finding(Code.LIBRARY_LINK_BROKEN, "warning", message, fix, _SOURCE, toolkit)
    elif default and plain(f"{default.path}\\bin", {}) not in (plain(entry, known) for entry in entries):
        message = f"{default.path}\\bin is not on PATH."
        yield Finding(Code.LIBRARY_NOT_ON_PATH, "warning", message, fix, _SOURCE, toolkit)
    elif default and ahead and ahead != default:
        message = f"CUDA_PATH names CUDA {default.release}, but CUDA {ahead.release} comes first on PATH."
        fix += " The machine's PATH comes before a user's, and only an administrator can change it."
        yield Finding(Code.LIBRARY_SHADOWED, "warning", message, fix, _SOURCE, toolkit)


def _cudnn(windows: Windows, facts: Facts) -> Iterator[Finding]:
    """Find a cuDNN that was copied into another toolkit than the one in use."""
    known = {**windows.expansions, **windows.variables["machine"], **windows.variables["user"]}
    default = next((each for each in windows.folders if inside(known.get("CUDA_PATH", ""), [each.path], known)), None)
    if default is None or default.cudnn or not default.release:
        return
    for folder in windows.folders:
        major = (folder.cudnn or "").split(".")[0]
        if major and not folder.ours and folder.cudnn_from is None and facts.cudnn_archives(major, default.release):
            message = f"cuDNN {folder.cudnn} is in {folder.path}, but the toolkit in use is {default.path}."
            fix = f'Write `gpulab_cuda: [{{version: "{default.release}", cudnn: "{major}"}}]`.'
            yield Finding(Code.LIBRARY_NOT_ON_PATH, "warning", message, fix, _SOURCE, Subject(About.CUDNN, folder.path))
