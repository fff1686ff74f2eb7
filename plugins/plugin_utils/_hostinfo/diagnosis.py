"""What is wrong with a host as it stands. Whether versions fit one another is for the rules to say."""

from __future__ import annotations

from collections.abc import Iterator

from .._core.findings import Code, Finding
from .._facts import Facts
from .diagnose_containers import container_findings
from .diagnose_driver import driver_findings, fitted_to
from .diagnose_libraries import library_findings
from .diagnose_windows import windows_findings
from .host import Host

_MIB = 1 << 20
_FULL = 100 * _MIB  # too little for apt's lists, or for one initramfs
_LOW = 1024 * _MIB  # too little for a driver's packages and its build


def diagnose(host: Host, facts: Facts) -> list[Finding]:
    """Errors first. An error is something that does not work now; a warning works now and is likely to break."""
    if host.windows:
        findings = [*windows_findings(host, host.windows, facts), *_disks(host)]
    else:
        findings = [*driver_findings(host, facts), *library_findings(host), *container_findings(host), *_disks(host)]
    return sorted((fitted_to(host, each) for each in findings), key=lambda finding: finding.severity != "error")


def gpu_busy(host: Host, stopping_desktop: bool = False) -> Finding | None:
    """For a step that must unload the driver. A busy GPU is no fault otherwise, so `diagnose` does not report it."""
    holders = [
        process
        for process in host.gpu_processes
        if not process.is_driver_service and not (stopping_desktop and process.is_desktop)
    ]
    if not holders:
        return None
    named = ", ".join(
        f"{process.user or 'an unknown user'} ({process.command}, pid {process.pid})" for process in holders[:8]
    )
    more = f" and {len(holders) - 8} more" if len(holders) > 8 else ""
    return Finding(
        Code.GPU_BUSY,
        "error",
        f"The GPU is in use by {named}{more}.",
        "Run again when these have ended; `sudo fuser -v /dev/nvidia*` lists what is left.",
        "/dev/nvidia* and nvidia-smi on the host",
    )


def _disks(host: Host) -> Iterator[Finding]:
    told = set()
    for place, disk in sorted(host.disks.items()):
        # A file system of a few hundred megabytes, such as /boot, is meant to be small.
        low = _FULL if disk.total_bytes < 4 * _LOW else _LOW
        if disk.free_bytes < min(low, disk.total_bytes // 4) and disk.device not in told:
            told.add(disk.device)
            yield Finding(
                Code.DISK_FULL,
                "error" if disk.free_bytes < _FULL and place != "/boot" else "warning",
                f"{place} has only {disk.free_bytes // _MIB} MiB free.",
                "Remove old kernels: sudo apt-get autoremove --purge"
                if place == "/boot"
                else "Free some space. `sudo apt-get clean`, `conda clean --all` and `pip cache purge` lose nothing.",
                f"the free space of {place}",
            )
