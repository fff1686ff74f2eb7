"""The driver's records and files on a host, which the host writes and the plan reads."""

from typing import Any, Optional

from ..packages.apt_names import DRIVER_PINS

FORMAT = 1
FOLDER = "/var/lib/gpulab/driver-way-back"
RECORD = "/var/lib/gpulab/driver-change.json"
LOCK = "/var/lib/gpulab/driver-change.lock"

PREVIOUS = "/var/lib/gpulab/driver-previous.json"  # see driver_previous
PREVIOUS_FOLDER = "/var/lib/gpulab/driver-previous"

UPDATES = "/var/lib/gpulab/driver-updates.json"  # see driver_updates
PROGRAM = "/var/lib/gpulab/driver-updates"
HOOKS = "/etc/apt/apt.conf.d/51gpulab-driver"
PINS = DRIVER_PINS
BOOT_UNIT = "/etc/systemd/system/gpulab-driver-kernel.service"
BOOT_UNIT_LINK = "/etc/systemd/system/multi-user.target.wants/gpulab-driver-kernel.service"
NEXT = "/var/lib/gpulab/driver-next.json"  # see driver_kernel
NEXT_FOLDER = "/var/lib/gpulab/driver-next"
FOR_UPDATES = (HOOKS, PINS, BOOT_UNIT_LINK, BOOT_UNIT, UPDATES, PROGRAM, NEXT, NEXT_FOLDER)


def unsettled(record: Any, boot_id: Optional[str]) -> bool:
    """Whether driver_change's record tells of one that is under way, was cut off, or has had its reboot since."""
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        return False
    if not {"version", "packages", "before", "runfile", "loading"} <= set(record):
        return False
    state = record.get("state")
    return state in ("changing", "undoing") or (state == "waiting" and record.get("boot_id") != boot_id)
