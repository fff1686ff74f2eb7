"""A change of driver on Windows: save the one that works, run the installer, and go back unless the GPUs work."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from ....module_utils._host.windows import installers
from ..._core.findings import Code, Finding, GpulabError
from ..._hostinfo.diagnose_windows import reboot_due
from ..._hostinfo.raw import mapping, text
from ..._remote import powershell
from ..._remote.calls import Remote

_BACKUP = r"%ProgramFiles%\gpulab-driver-backup"


def change_driver(
    remote: Remote, installer: Mapping[str, Any], version: str, working: str | None, may_reboot: bool
) -> list[Finding]:
    """`working` is the version that runs the GPUs now. After a restart that comes later, the host checks by itself."""

    def backup(action: Literal["save", "check"], **arguments: Any) -> Mapping[str, Any]:
        """Returns the host's account of a failure, which is empty if there was none."""
        return mapping(remote.as_root().call(powershell.driver_backup, action=action, **arguments))

    def ending(failure: Mapping[str, Any]) -> Mapping[str, Any]:
        if failure.get("end") == "restart" and may_reboot:
            remote.reboot()
            return backup("check", booted=True) or {**failure, "end": "back"}
        return failure

    if working:
        remote.say(f"saving driver {working}")
    if earlier := backup("save", old=working, new=version):
        raise _failure(earlier, " after the last restart")
    remote.say(f"installing driver {version}")
    try:
        due = remote.as_root().call(installers.install, what=f"driver {version}", **installer)
    except GpulabError as error:
        failure = ending(backup("check", failed=True))
        outcome = _outcome(failure) if failure else f"Driver {working} still works." if working else ""
        raise GpulabError(f"{error.message} {outcome}".strip(), error.fix, error.findings, error.output) from None
    if due and not may_reboot:
        return [reboot_due(f"driver {version} was installed")]
    if due:
        remote.reboot()
    if failure := backup("check", booted=bool(due)):
        raise _failure({**ending(failure), "why": failure.get("why")})
    return []


def _failure(failure: Mapping[str, Any], when: str = "") -> GpulabError:
    why = " ".join(text(failure.get("why")).split())[:600].rstrip(".")
    message = f"Driver {text(failure.get('new'))} did not run the GPU{when}: {why}. {_outcome(failure)}"
    fix = "Name another driver in gpulab_driver, or run again to try this one once more."
    return GpulabError(
        "The change of driver failed.", "", [Finding(Code.DRIVER_NOT_LOADED, "error", message, fix, "the host")]
    )


def _outcome(failure: Mapping[str, Any]) -> str:
    old = text(failure.get("old"))
    if failure.get("end") == "back":
        return f"Driver {old} is back, and works."
    if failure.get("end") == "restart":
        return f"Driver {old} is back, and starts when Windows is restarted."
    return f"Going back to {old} failed too ({text(failure.get('error'))[:600]}). Its files are in {_BACKUP}."
