"""The driver on Windows: keep one that serves, and otherwise run the best installer for these GPUs."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..._config.toolkit import Installer
from ..._config.variables import Config
from ..._core.findings import Code, Finding, InputError, errors
from ..._facts import Facts, Gpu, WindowsDriver, WindowsDriverLine, numbers
from ..._hostinfo.diagnosis import gpu_busy
from ..._hostinfo.host import Host
from ..._remote.calls import Remote
from ..._rules import driver_findings
from ..step import Closure, Step
from ..toolkit.site import require
from ..toolkit.windows.installers import deliver, need_admin, recipe
from . import DriverPlan
from .choice import ended
from .windows_change import change_driver

ROLE = "nvidia_driver"
_OWN = 'Download it from NVIDIA, and set `gpulab_driver: "VERSION"` and `gpulab_driver_installer: FILE`.'


def plan_driver(
    host: Host, config: Config, facts: Facts, serves: Callable[[str], bool], found: Sequence[Finding]
) -> DriverPlan:
    plan = DriverPlan(version=host.driver.version)
    if host.usable_gpus and config.driver.driver != "keep":
        _Planner(host, config, facts, serves, plan).converge()
    if host.reboot_reason and config.driver.reboot and not plan.part.steps:
        need_admin(host, "A reboot")
        plan.part.steps.append(
            Step(
                ROLE,
                "reboot",
                host.reboot_reason,
                "restarted",
                Closure(lambda remote: remote.reboot()),
                disruptive=True,
            )
        )
    if plan.part.steps:
        plan.fixes = frozenset({Code.DRIVER_NOT_LOADED, Code.REBOOT_PENDING} & {finding.code for finding in found})
        if busy := gpu_busy(host):
            plan.part.findings.append(replace(busy, fix="Run again when these have ended.", source="nvidia-smi"))
    return plan


class _Planner:
    def __init__(
        self, host: Host, config: Config, facts: Facts, serves: Callable[[str], bool], plan: DriverPlan
    ) -> None:
        self.host, self.config, self.facts, self.serves, self.plan = host, config, facts, serves, plan
        self.gpus: list[Gpu] = [known for gpu in host.usable_gpus if (known := facts.gpu_by_id(gpu.pci_id or ""))]

    def converge(self) -> None:
        present, named = self.host.driver.version, self.config.driver.named
        reason = self._unwished()
        if not reason and not self.config.driver.update and (named or self.serves(present or "")):
            self.plan.part.summary.append(f"driver: {present} is kept")
            return
        if refusals := errors(self._objections(named)):
            self.plan.part.findings += refusals
            return
        version, installer = self._choose()
        if not reason and present and (numbers(version) <= numbers(present) or not self.serves(version)):
            self.plan.part.summary.append(f"driver: {present} is kept")
            return
        reason = reason or ("updates are asked for" if self.serves(present or "") else f"{present} does not serve all")
        self.plan.version = version
        self.plan.part.summary.append(f"driver: {version}, because {reason}")
        self._install(version, require(installer))

    def _objections(self, version: str | None) -> list[Finding]:
        return driver_findings(self.gpus, version, None, self.facts, "windows")

    def _is_named(self, version: str) -> bool:
        named, branch = self.config.driver.named, self.facts.driver_branch(version)
        return not named or named in (version, version.split(".")[0], branch and branch.branch)

    def _unwished(self) -> str | None:
        driver = self.host.driver
        if not driver.version:
            return "none is installed"
        if not self._is_named(driver.version):
            # Until the reboot, Windows may go on reporting the driver that was replaced.
            return None if self.host.reboot_reason else f"{self.config.driver.named} is asked for"
        if self.host.reboot_reason:
            return None
        if unfit := errors(self._objections(driver.version)):
            return unfit[0].message.rstrip(".")
        return None if driver.works else f"{driver.version} does not run the GPU"

    def _choose(self) -> tuple[str, Installer]:
        named, own = self.config.driver.named or "", self.config.windows.driver_installer
        exact = re.fullmatch(r"\d{3}\.\d\d", named)
        if (own or "." in named) and not exact:
            raise InputError(f"gpulab_driver must be a Windows driver's version here, not {named or 'auto'}.", _OWN)
        if own:
            return named, own
        line = self._line()
        listed = [row for row in self.facts.rows(WindowsDriver) if row.product == line.product]
        fitting = [row for row in listed if self._is_named(row.version) and not errors(self._objections(row.version))]
        if exact and not fitting:
            return named, Installer(line.url.format(version=named))
        if not fitting:
            message = f"No {line.product} driver {named} for the {self.gpus[0].name} is known.".replace("  ", " ")
            raise InputError(message, _OWN)
        fitting.sort(key=self._merit, reverse=True)
        best = next((row for row in fitting if self.serves(row.version)), fitting[0])
        return best.version, Installer(best.url or line.url.format(version=best.version), best.checksum)

    def _merit(self, row: WindowsDriver) -> tuple[object, ...]:
        branch = self.facts.driver_branch(row.version)
        lasting = bool(branch and branch.kind in ("lts", "production") and not ended(branch))
        return not self._objections(row.version), lasting, numbers(row.version)

    def _line(self) -> WindowsDriverLine:
        if len(self.gpus) < len(self.host.usable_gpus):
            raise InputError("The facts do not know every GPU of this host, so no installer can be chosen.", _OWN)
        rows = self.facts.rows(WindowsDriverLine)
        lines = {next(row for row in rows if re.search(row.names, gpu.name)) for gpu in self.gpus}
        if len(lines) > 1:
            raise InputError(f"These GPUs take {' and '.join(sorted(each.product for each in lines))} drivers.", _OWN)
        return lines.pop()

    def _install(self, version: str, installer: Installer) -> None:
        host, config, how = self.host, self.config, recipe(self.facts, "driver")
        need_admin(host, "Installing a driver", "write `gpulab_driver: keep`")
        # The installer refuses to go back to an older driver otherwise.
        older = host.driver.version and numbers(version) < numbers(host.driver.version)
        clean = bool(config.windows.driver_clean or older)

        def run(remote: Remote) -> list[Finding]:
            given = deliver(remote, host, installer, how, [*(how.extra_flags if clean else ()), *how.flags])
            working = host.driver.version if host.driver.works else None
            return change_driver(remote, given, version, working, config.driver.reboot)

        title = f"install driver {version}{', cleanly' if clean else ''}"
        title += ", and reboot if it asks" if config.driver.reboot else ""
        self.plan.part.steps.append(
            Step(ROLE, title, host.driver.version or "none", version, Closure(run), disruptive=True, changes="driver")
        )
