"""The driver's steps on Windows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .....module_utils._host.windows import installers
from ...._artifacts.artifacts import Artifacts
from ...._artifacts.needs import Need
from ...._core.findings import Code, Finding, GpulabError
from ...._hostinfo import gpu_busy
from ...._hostinfo.diagnose_windows import reboot_due
from ...._hostinfo.host import Host
from ...._hostinfo.raw import mapping, text
from ...._hostinfo.read_windows import computing
from ...._remote import powershell
from ...._remote.calls import Remote
from ...._systems.windows.installers import SetupProgram, for_host
from ...step import Action, Run

_BACKUP = r"%ProgramFiles%\gpulab-driver-backup"

Failure = Mapping[str, Any]  # the host's account of a change that failed; empty if none did


def busy(host: Host) -> Finding | None:
    """Return an error if programs compute on the GPU."""
    finding = gpu_busy(host)
    return finding and replace(finding, fix="Run again when these have ended.", source="nvidia-smi")


@dataclass(frozen=True)
class Reboot(Action):
    def apply(self, run: Run) -> None:
        run.remote.reboot()


@dataclass(frozen=True)
class InstallDriver(Action):
    """Back up the working driver, run the installer, and roll back unless the GPUs work.

    If the reboot comes only after this run, the host checks and rolls back by itself.
    """

    host: Host
    setup: SetupProgram
    version: str
    clean: bool
    may_reboot: bool

    def resolve(self, artifacts: Artifacts) -> Sequence[Need[Any]]:
        return [self.setup.need]

    def apply(self, run: Run) -> list[Finding]:
        remote, recipe = run.remote, self.setup.recipe
        working = self.host.driver.version if self.host.driver.works else None
        path = self.setup.send(remote, run.files, self.host.prefix.store)
        if finding := self._busy_now(remote):  # a job may have started during the download
            raise GpulabError("The driver was left alone.", "", [finding])
        arguments = [*(recipe.extra_flags if self.clean else ()), *recipe.flags]
        if working:
            remote.say(f"saving driver {working}")
        if earlier := remote.as_root().call(powershell.driver_backup, action="save", old=working, new=self.version):
            raise _error(mapping(earlier), " after the last restart")
        remote.say(f"installing driver {self.version}")
        try:
            due = remote.as_root().call(
                installers.install,
                what=f"driver {self.version}",
                path=path,
                arguments=arguments,
                recipe=for_host(recipe),
            )
        except GpulabError as error:
            failure = self._finish_rollback(remote, _check(remote, failed=True))
            outcome = _outcome(failure) if failure else f"Driver {working} still works." if working else ""
            raise GpulabError(f"{error.message} {outcome}".strip(), error.fix, error.findings, error.output) from None
        if due and (not self.may_reboot or self._busy_now(remote)):
            return [reboot_due(f"driver {self.version} was installed")]
        if due:
            remote.reboot()
        if failure := _check(remote, booted=bool(due)):
            raise _error({**self._finish_rollback(remote, failure), "why": failure.get("why")})
        return []

    def _busy_now(self, remote: Remote) -> Finding | None:
        return busy(replace(self.host, gpu_processes=computing(text(remote.call(powershell.nvidia_smi)))))

    def _finish_rollback(self, remote: Remote, failure: Failure) -> Failure:
        """Reboot if the old driver needs that and the inventory allows it. Return how the rollback ended."""
        if failure.get("end") == "restart" and self.may_reboot:
            remote.reboot()
            return _check(remote, booted=True) or {**failure, "end": "back"}
        return failure


def _check(remote: Remote, *, booted: bool = False, failed: bool = False) -> Failure:
    """Have the host check the new driver, and roll back if it does not work."""
    return mapping(remote.as_root().call(powershell.driver_backup, action="check", booted=booted, failed=failed))


def _error(failure: Failure, when: str = "") -> GpulabError:
    why = " ".join(text(failure.get("why")).split())[:600].rstrip(".")
    message = f"Driver {text(failure.get('new'))} did not run the GPU{when}: {why}. {_outcome(failure)}"
    fix = "Name another driver in gpulab_driver, or run again to try this one once more."
    return GpulabError(
        "The change of driver failed.", "", [Finding(Code.DRIVER_NOT_LOADED, "error", message, fix, "the host")]
    )


def _outcome(failure: Failure) -> str:
    old = text(failure.get("old"))
    if failure.get("end") == "back":
        return f"Driver {old} was restored, and works."
    if failure.get("end") == "restart":
        return f"Driver {old} was restored, and starts when Windows is restarted."
    return f"The rollback to {old} failed too ({text(failure.get('error'))[:600]}). Its files are in {_BACKUP}."
