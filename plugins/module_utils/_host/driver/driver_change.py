"""A change of driver, which ends with the new driver or the old one, whatever stops it.

The whole change is one call, so it needs no controller. Its record says how far it has come, and `settle` takes it from
there: a systemd unit calls that when the change's process has ended and at each boot, and so does the next run.

    changing -> done                waiting (for a reboot) -> done
             -> waiting                                    -> undoing
             -> undoing -> undone, or stuck if not all of the old packages came back

An update may bring a kernel too, or only a kernel. It then always waits for the reboot; see kernel_choice.
"""

import contextlib
import errno
import os
import re
import shutil
from typing import Iterator, List, Optional

from ..lib import disk, power
from ..lib.base import FREE_SPACE, HostError, read_json, read_record, run, write_json
from ..lib.family import is_enterprise
from ..lib.mutex import locked_with_commands
from ..lib.power import boot_id
from ..lib.shapes import TypedDict
from ..lib.versions import order
from ..packages import apt, native, rpm_modules
from ..packages.apt_names import matches
from . import (
    driver,
    driver_build,
    driver_pins,
    driver_previous,
    driver_repair,
    driver_stash,
    driver_watch,
    kernel_choice,
)
from .driver_record import FOLDER, FORMAT, LOCK, RECORD, ChangeRecord, DriverState, Loading, unsettled

Circumstances = TypedDict(
    "Circumstances",
    {
        "before": DriverState,  # in place of what runs now
        "for_kernel": str,  # for a change at boot
        "running_only": bool,  # a newer kernel gets no module
        "kernel": str,  # that the next boot is to try
    },
    total=False,
)

_PACKAGES = FOLDER + "/packages"
_RESERVE = FOLDER + "/reserve"
_SPARE_BYTES = 32 << 20  # for dpkg's own records
_PREVIOUS = FOLDER + "/previous.json"
_OF_ONE_KERNEL = re.compile(r"linux-[^=]*-\d+\.\d+\.\d+[^=]*")
_OTHER_BRANCH = "This driver may not suit that kernel or its compiler: ask for another branch."
_HELD = []  # type: List[str]


@contextlib.contextmanager
def exclusively() -> Iterator[None]:
    """Hold the lock of the driver's changes. The calls below may be made within it."""
    with contextlib.ExitStack() as stack:
        if not _HELD:
            stack.enter_context(locked_with_commands(LOCK))
            _HELD.append(LOCK)
            stack.callback(_HELD.clear)
        yield


def prepare(touched: List[str], runfile: bool, previous: Optional[driver_previous.OldDriver] = None) -> None:
    """Back up the old driver. This changes nothing that anyone uses.

    With `previous`, which is for driver_previous.describe, the old packages also outlast a change that works.
    """
    driver.require_physical()
    with exclusively():
        _settle()
        kernel_choice.put_off()
        _clear()
        with contextlib.suppress(FileNotFoundError):
            os.unlink(RECORD)
        try:
            os.makedirs(FOLDER, 0o700)
            if previous:
                kept = driver_previous.describe(touched, **previous)
                write_json(_PREVIOUS, kept)
                touched = sorted(set(touched) | set(kept["packages"]))
            size = native.save(touched, _PACKAGES)
            driver_stash.keep(runfile)
            # Whoever fills the disk meanwhile also takes the room that the old packages leave.
            with open(_RESERVE, "wb") as stream:
                os.posix_fallocate(stream.fileno(), 0, size + _SPARE_BYTES)
        except BaseException:
            _clear()
            raise


def abandon() -> None:
    """Delete the backup that `prepare` made, when the change is not to be made."""
    with exclusively():
        if not os.path.exists(RECORD):
            _clear()


def make(
    change: apt.Change,
    actions: List[apt.Action],
    module: driver_build.ModuleNeeds,
    loading: Loading,
    runfile: bool,
    more: Optional[Circumstances] = None,
) -> ChangeRecord:
    """Make the change that `prepare` has prepared, or roll it back. Return its record."""
    with exclusively():
        if os.path.exists(RECORD) or not os.path.exists(_RESERVE):
            raise HostError("Another run has just changed the driver.", "Run again.", transient=True)
        record = {
            "version": module["version"],
            "packages": {action["name"]: action["new"] for action in actions},
            "before": driver.state(),
            "units": driver_repair.unit_states(),
            "runfile": runfile,
            "loading": loading,
        }  # type: ChangeRecord
        record = {**record, **(more or Circumstances())}
        before, kernel = record["before"], record.get("kernel")
        if kernel:
            record["old_kernel"] = os.uname().release
            record["network"] = kernel_choice.network_cards()
        try:
            driver_watch.start()
            _flush()
            _note(record, "changing")
        except BaseException:
            _clear()
            raise
        try:
            if kernel:
                kernel_choice.begin(kernel)
            if runfile:
                driver_stash.remove_runfile()
            driver_build.use_kernels_compiler(module["version"])
            _commit(change, actions, module["version"], bool(kernel))
            driver_repair.repair(record["units"])
            if not record.get("running_only"):
                _require_module(module)
            stays = kernel and before["version"] == module["version"] and not any(map(_is_of_driver, actions))
            due = None if stays else driver.load(module["version"], before=before, **loading)
            if not due:
                driver.require_fabric(before)
            if kernel:
                kernel_choice.arm()
                due = due or "kernel {} is installed, and has not been booted".format(kernel)
                driver.note_reboot(due)
            driver_pins.refresh()
            if os.path.exists(_PREVIOUS):
                driver_previous.keep(read_json(_PREVIOUS), _PACKAGES)
            record["due"] = due
            _note(record, "waiting" if due else "done")
        except (HostError, OSError) as error:
            cause = HostError.of(error)
            if "for_kernel" in record and cause.details["code"] not in ("", "disk-full"):
                record["failed_on"] = os.uname().release  # so that not every boot tries it
            return _undo(record, cause)
        os.unlink(_RESERVE) if due else _clear()
        return record


def settle() -> Optional[ChangeRecord]:
    """Wait for a change that is under way, and end one that was cut off or whose reboot has come."""
    if not os.path.exists(RECORD) and not os.path.exists(FOLDER):
        return None
    with exclusively():
        return _settle()


def _settle() -> Optional[ChangeRecord]:
    record = read_record(RECORD, FORMAT)  # type: ChangeRecord
    if not record:
        driver_watch.stop()
        return None
    if not unsettled(record, boot_id()):
        if record.get("state") in ("done", "undone"):
            _clear()
        return record
    if record["state"] != "waiting":
        message = "The change to driver {} was cut off: its process was killed, or the host went down."
        return _undo(record, HostError(message.format(record["version"]), "Run again.", transient=True))
    if not record.get("boot_id") and _settle_without_boot_id(record):
        return record

    now, kernel = native.installed(), record.get("kernel")
    # The host's own updates go on bringing kernels while a change waits.
    moved = [name for name, new in record["packages"].items() if now.get(name, "") != new]
    untouched = not [name for name in moved if not (kernel and name.startswith(("linux-", "kernel-")))]
    if kernel and order(os.uname().release) > order(kernel):  # someone has booted a still later one
        kernel = record["kernel"] = os.uname().release
    try:
        if kernel and kernel != os.uname().release:
            message = "Kernel {} did not start: the host came back on {}.".format(kernel, os.uname().release)
            raise HostError(message, "Boot that kernel at the console to see why.", "failed")
        kernel_choice.require_network(record.get("network", []))
        # Nothing is gained by rolling back to a driver that did not work, or over someone's later change.
        if (untouched or kernel) and record["before"]["answers"]:
            driver.require_after_reboot(record["version"], kernel, record["before"])
            driver.require_fabric(record["before"])
    except HostError as error:
        record["failed_on"] = kernel or os.uname().release
        if untouched:
            return _undo(record, error)
        record["failure"] = error.details
        record["outcome"] = "Someone has changed the driver's packages since, so they stay. " + _leave_kernel(record)
        _note(record, "undone")
    else:
        if kernel:
            kernel_choice.accept()
        _note(record, "done")
    _clear()
    return record


def _settle_without_boot_id(record: ChangeRecord) -> bool:
    """Return whether that is all for a waiting change of release 0.2, which could not read the boot's id.

    Its reboot may be still to come, or months ago. Then jobs may be running on the new driver, which must stay.
    """
    if power.written_in_this_boot(RECORD):
        reason = read_record(driver.REBOOT, 1).get("reason")
        driver.note_reboot(reason or "driver {} is installed, and has not been booted".format(record["version"]))
        _note(record, "waiting")
        return True
    if driver.state()["version"] != record["version"]:
        return False
    _note(record, "done")
    _clear()
    return True


def _is_of_driver(action: apt.Action) -> bool:
    return "nvidia" in action["name"] and not matches(action["name"], ["linux-*"] + rpm_modules.ALL_NAMES)


def _leave_kernel(record: ChangeRecord) -> str:
    """End the trial of a kernel that has failed at its boot. Return how the host comes to the old one."""
    old, kernel = record["old_kernel"], record["kernel"]
    record["due"] = None
    if not kernel_choice.go_back(old, kernel, record["version"]):
        return "gpulab can choose a kernel only with GRUB: boot kernel {}, and make it the default.".format(old)
    if os.uname().release == kernel:
        record["due"] = "kernel {} has failed, and the host is to go back to {}".format(kernel, old)
        driver.note_reboot(record["due"])
    return "Kernel {} is the default from now on.".format(old)


def _commit(change: apt.Change, actions: List[apt.Action], version: str, updating: bool) -> None:
    manual = run(["apt-mark", "showmanual"]).out.split()
    answer = native.commit(change, actions)
    if not answer["failed"]:
        # apt takes what is named for installed by hand. It would never remove these kernels, and /boot would fill.
        named = [name for name in change["install"] if _OF_ONE_KERNEL.fullmatch(name) and name not in manual]
        if named and updating:
            run(["apt-mark", "auto"] + named)
        return
    message = "The packages for driver {} failed: {}.".format(version, ", ".join(answer["failed"][:8]))
    log = driver_build.build_errors(version)
    if os.strerror(errno.ENOSPC) in answer["output"] + log or _disk_is_full():
        raise HostError(message + " The disk is full.", FREE_SPACE, "disk-full", answer["output"])
    driver_build.raise_if_killed(message, answer["output"])
    if log:
        raise HostError(
            message + " The module did not build:\n" + log, _OTHER_BRANCH, "dkms-not-built", answer["output"]
        )
    raise HostError(message, "Fix what the output names, then run again.", output=answer["output"])


def _require_module(module: driver_build.ModuleNeeds) -> None:
    """An RPM's script hides a failed build, so on the RHEL family it shows only here."""
    try:
        driver_build.require(**module)
    except HostError as error:
        log = driver_build.build_errors(module["version"]) if is_enterprise() and not error.details["code"] else ""
        if not log or error.has_other_cause:
            raise
        message = "{} The module did not build:\n{}".format(error.details["message"], log)
        raise HostError(message, _OTHER_BRANCH, "dkms-not-built", error.details["output"]) from None


def _disk_is_full() -> bool:
    """Whether a disk that DKMS writes to is full.

    DKMS hides why a copy failed, and its log is on the same disk.
    """
    return any(disk.free_bytes(folder) < 1 << 20 for folder in ("/usr", "/var/lib"))


def _undo(record: ChangeRecord, cause: HostError) -> ChangeRecord:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(_RESERVE)
    record.setdefault("failure", cause.details)
    with contextlib.suppress(OSError):
        _note(record, "undoing")
    try:
        back = native.restore(_PACKAGES)
        if back["astray"] and os.strerror(errno.ENOSPC) in back["output"]:
            raise HostError("The disk is full.")
        driver_stash.put_back(record["runfile"])
        driver_repair.repair(record.get("units", {}))
        told = driver.revive(record["before"], **record["loading"])
        if record.get("for_kernel") == os.uname().release:
            told = "The old driver has no module for this kernel: boot the earlier kernel, or ask for another branch."
        if "kernel" in record and "failed_on" in record:
            told = _leave_kernel(record)
        else:
            kernel_choice.cancel()
        driver_pins.refresh()
    except (HostError, OSError) as error:
        record["state"] = "undoing"
        record["outcome"] = "The rollback failed too, and the next run tries again: {}".format(error)
        return record
    if back["astray"]:
        outcome = "The rollback failed for {}; the old packages are kept in {} for `{}`:\n{}\n{}"
        record["outcome"] = outcome.format(
            ", ".join(back["astray"]), _PACKAGES, native.by_hand(), back["output"][-1500:], told
        )
        _note(record, "stuck")
        driver_watch.stop()
    else:
        record["outcome"] = native.as_before(back) + " " + told
        _note(record, "undone")
        _clear()
    return record


def _note(record: ChangeRecord, state: str) -> None:
    record.update({"format": FORMAT, "state": state, "boot_id": boot_id()})
    write_json(RECORD, record)


def _flush() -> None:
    """Write the backup to the disk, so that it survives a loss of power."""
    for folder, _, names in os.walk(FOLDER):
        for name in names + ["."]:
            descriptor = os.open(os.path.join(folder, name), os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def _clear() -> None:
    """Delete the backup. The large part is first, while the unit would still finish this after a crash."""
    shutil.rmtree(_PACKAGES, ignore_errors=True)
    for path in (_RESERVE, driver_stash.STASH):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
    driver_watch.stop()
    shutil.rmtree(FOLDER, ignore_errors=True)
