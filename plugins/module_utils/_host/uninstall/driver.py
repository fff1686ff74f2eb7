"""The driver always stays, since screens and jobs rest on it. gpulab's settings for it stay where it needs them."""

import os
from functools import partial
from typing import List, Optional, Sequence

from ..driver import driver, driver_build, driver_fabric, driver_record, driver_watch, initramfs, kernel_choice
from ..lib.base import read_json, read_text, write_text
from ..lib.paths import below
from ..packages import native
from .packages import Packages, matching
from .sweep import Sweep, delete, drop_if_empty

_REBOOT = "Reboot, and run `gpulab uninstall` again."
_PERSISTENCE = "/etc/systemd/system/nvidia-persistenced.service.d/gpulab.conf"
_KERNEL_SETTINGS = (driver_record.GRUB_SETTING, driver_record.KEPT_KERNEL, driver_record.BLS_SETTING)
_UNITS = "/etc/systemd/system"


def sweep(found: Sweep, packages: Packages, version: Optional[str], patterns: Sequence[str]) -> List[str]:
    """Remove the driver's settings, and return the files that stay. The driver's packages match `patterns`."""
    own = matching(set(packages.own) & set(packages.staying()), patterns)
    present = bool(version or own)
    if present:
        whose = (
            "screens and jobs rest on it, and {} updates it like any package".format(native.manager())
            if own
            else "gpulab has no record that it installed it"
        )
        fix = "To remove it: {} {}".format(native.removal(), " ".join(own)) if own else "Nothing needs to be done."
        found.keep("The NVIDIA driver " + (version or "from " + own[0]), whose, fix)
        compilers = {kernel["compiler"] for kernel in driver_build.survey().values()}
        builds = any("dkms" in name for name in packages.staying())
        packages.keep(filter(None, compilers) if builds else (), "the driver's module is built with it")

    kept = _change_under_way(found)
    kept += _kernel(found, on_trial=bool(kept))
    updates = list(filter(os.path.lexists, driver_record.FOR_UPDATES))
    if updates and present and (kept or os.path.exists(driver_record.NEXT)):
        found.keep(", ".join(updates), "the next boot needs them to finish an update of the driver", _REBOOT)
        kept += updates
    else:
        # With gpulab gone, nothing would ever move the pins, and the driver would get no more updates.
        for path in updates:
            found.delete(path)

    if os.path.exists(_PERSISTENCE) and own:
        found.keep(_PERSISTENCE, "it keeps the driver's daemon running", "Nothing needs to be done.")
    elif (read_text(_PERSISTENCE) or "").startswith("# Written by gpulab."):
        found.remove("delete " + _PERSISTENCE, _delete_drop_in)
    for path, rival in ((driver.BLACKLIST, "nouveau"), (driver.NOVA_BLACKLIST, "nova")):
        if os.path.exists(path) and present:
            found.keep(path, "without it, {} would take the GPU".format(rival), "Nothing needs to be done.")
        elif os.path.exists(path):
            found.remove("delete {}, and rebuild the initramfs".format(path), partial(_lift_ban, path))
    compiler = driver_build.COMPILER_SETTING
    links = [path for path in below("/etc/dkms", "nvidia*.conf") if os.path.realpath(path) == compiler]
    needs = [(path, "the driver's module is built with it") for path in links + [compiler]]
    for path, why in needs + [(driver_fabric.AT_BOOT, "Fabric Manager needs it")]:
        if not present:
            found.delete(path)
        elif os.path.lexists(path):
            found.keep(path, why, "Nothing needs to be done.")
    return kept


def _change_under_way(found: Sweep) -> List[str]:
    """Keep the backup of the old driver until the new one has had its reboot. Return the files that stay."""
    unit = os.path.join(_UNITS, driver_watch.NAME)
    state = (read_json(driver_record.RECORD) or {}).get("state")
    if state in ("changing", "undoing", "waiting"):
        found.keep(driver_record.FOLDER, "the old driver comes back from there if the new one fails", _REBOOT)
        kept = [driver_record.FOLDER, driver_record.RECORD, driver.REBOOT, "/var/lib/gpulab/bin"]
        return kept + below(os.path.dirname(driver_record.LOCK), os.path.basename(driver_record.LOCK) + "*")
    if os.path.exists(unit):
        found.remove("delete " + unit, driver_watch.stop)
    return []


def _kernel(found: Sweep, on_trial: bool) -> List[str]:
    """Leave the choice of kernel to GRUB again, unless a new one waits for its boot. Return the files that stay."""
    settings = list(filter(os.path.exists, _KERNEL_SETTINGS))
    if settings and on_trial:
        found.keep(", ".join(settings), "the host goes back to its old kernel with them if the new one fails", _REBOOT)
        return settings + [driver_record.KERNEL]
    if settings:
        title = (
            "delete {}, so that the next boot takes the newest kernel and not {}, although a newer one has failed here"
        )
        found.remove(
            title.format(" and ".join(settings), kernel_choice.default() or "the old one"), kernel_choice.release
        )
    return []


def _delete_drop_in() -> None:
    delete(_PERSISTENCE)
    drop_if_empty(os.path.dirname(_PERSISTENCE))


def _lift_ban(path: str) -> None:
    write_text(path, "")  # it goes last, so that the next run finds it if the initramfs was not rebuilt
    initramfs.rebuild()
    delete(path)
