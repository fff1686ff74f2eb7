"""The driver's share of a plan: keep what serves, mend what can be mended, and otherwise install the best one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ..._config.driver import DriverConfig
from ..._core.findings import Code, Finding, errors
from ..._facts import Facts, numbers, within
from ..._hostinfo.host import Host
from ..._remote.calls import Remote
from ..step import Closure, Part, Step
from . import installed, updates
from .choice import ORIGINS, Chooser, Target, ended
from .work import DROP_IN, Work, busy

__all__ = ["DriverPlan", "plan_driver"]

_CURED_BY_LOADING = frozenset({Code.DRIVER_NOT_LOADED, Code.DRIVER_LIBRARY_MISMATCH, Code.NOUVEAU_LOADED})
_CURED_BY_INSTALLING = _CURED_BY_LOADING | {
    Code.DKMS_NOT_BUILT,
    Code.FABRIC_MANAGER_MISMATCH,
    Code.REBOOT_PENDING,
    Code.RUNFILE_DRIVER,
    Code.SECURE_BOOT_BLOCKS_MODULE,
}


@dataclass
class DriverPlan:
    part: Part = field(default_factory=Part)
    version: str | None = None  # of the driver that the host will have
    flavor: str | None = None
    fixes: frozenset[str] = frozenset()  # the codes of the host's findings that the steps cure


def plan_driver(
    host: Host, config: DriverConfig, facts: Facts, serves: Callable[[str], bool], found: Sequence[Finding]
) -> DriverPlan:
    """`serves` tells whether a driver version gives every wished environment and toolkit; `found` is diagnose's."""
    return _Planner(host, config, facts, serves, {finding.code for finding in found}).plan()


class _Planner:
    def __init__(
        self, host: Host, config: DriverConfig, facts: Facts, serves: Callable[[str], bool], found: set[str]
    ) -> None:
        self.host, self.config, self.facts, self.serves, self.found = host, config, facts, serves, found
        self.work = Work(host, config, facts)
        self.chooser = Chooser(host, config, facts, serves)
        self.result = DriverPlan(version=host.driver.version, flavor=installed.flavor(host))
        self.unguarded = not self.work.last.unsettled and updates.is_due(host, config, facts)
        # The host has not yet looked for that kernel's prebuilt module, and does so when it is set up.
        lacking = host.driver.works and installed.has_prebuilt(host) and not host.kernel_named(host.next_kernel).module
        self.kernel_waits = self.unguarded and lacking and config.managed and host.os.systemd and not config.update

    def plan(self) -> DriverPlan:
        host, config, part = self.host, self.config, self.result.part
        if self.unguarded:
            self._guard()
        if self.work.last.unsettled:
            self._settle()
        elif config.driver == "keep":
            self._reboot(certain=True)
        elif host.os.wsl and not host.os.container:
            self._wsl()
        elif not host.owns_kernel:
            part.summary.append("driver: not this system's own, and left alone")
        elif host.usable_gpus:
            self._converge()
        disruptive = any(step.disruptive for step in part.steps) and not self.work.last.unsettled
        if disruptive and (holders := busy(host, config)):
            part.findings.append(holders)
        if errors(part.findings):
            part.steps.clear()
        return self.result

    def _settle(self) -> None:
        """What the probe saw is halfway between two drivers. The role plans again once the host has settled."""
        version = self.result.version = self.work.last.version
        self.result.part.summary.append(f"driver: a change to {version} is under way, or was cut off")
        after = "that driver, or the one before"
        self._step(f"end the change to driver {version}", "halfway", after, self.work.settle, disruptive=True)
        self._fixes(_CURED_BY_INSTALLING)

    def _converge(self) -> None:
        host = self.host
        ready = updates.next_boot(host) if host.kernel != host.next_kernel and not self.kernel_waits else None
        damage = installed.damage(host, self.facts, bool(ready) or self.kernel_waits) if host.driver.origin else None
        if reason := self._unwished() or damage or self._incomplete():
            self._install(reason, repair=bool(damage))
            return
        self.result.part.summary.append(f"driver: {host.driver.version} ({self.result.flavor}) is kept")
        self._explain_kept()
        loading = self._mend(self._next_kernel(ready))
        daemon, manager = host.persistence_daemon, host.fabric_manager
        idle = [each for each in (daemon, manager if host.has_fabric else None) if each and not each.active]
        if (daemon and DROP_IN not in host.files) or (idle and (host.driver.works or loading)):
            self._services()
            self._fixes({Code.FABRIC_MANAGER_MISMATCH})
        self._reboot(certain=not loading)

    def _unwished(self) -> str | None:
        """Why the driver that is there is not the one to have."""
        config, driver, flavor = self.config, self.host.driver, self.result.flavor
        if not driver.origin or not driver.version:
            return "none is installed"
        if config.named and not within(driver.version, config.named) and not self._moved_at_boot():
            return f"{config.named} is asked for"
        if config.flavor != "auto" and flavor and flavor != config.flavor:
            return f"the {config.flavor} modules are asked for"
        if unfit := errors(self.chooser.objections(driver.version, flavor)):
            return unfit[0].message.rstrip(".")
        if driver.runfile and config.source != "auto":
            return "packages are asked for in place of the runfile"
        if not config.named and not self.serves(driver.version):
            better = self.chooser.choose(driver.version, flavor)
            if isinstance(better, Target) and self.serves(better.version):
                return f"{driver.version} does not serve everything that is asked for"
        return "updates are asked for" if config.update and not self._working_runfile() else None

    def _working_runfile(self) -> bool:
        return self.host.driver.runfile and (self.host.driver.works or self.host.driver.barred)

    def _moved_at_boot(self) -> bool:
        """Whether the inventory names a release that the host had to leave for the sake of its kernel."""
        last, named, version = self.work.last, self.config.named or "", self.host.driver.version or ""
        moved = last.for_kernel and not last.failure and last.version == version
        older = within(version, named.split(".")[0]) and numbers(named) < numbers(version)
        return bool(moved and older and self.config.asked == named and not self.config.update)

    def _explain_kept(self) -> None:
        """Say why the driver stays, where that may be a surprise."""
        host, named, findings = self.host, self.config.named, self.result.part.findings
        version = host.driver.version or ""
        if named and not within(version, named):
            message = f"The driver is {version} and not {named}, because kernel {self.work.last.for_kernel} needed it."
            fix = f'Write `gpulab_driver: "{version}"`, or only the branch.'
            findings.append(Finding(Code.DRIFT, "warning", message, fix, "gpulab-driver-kernel.service"))
        if not self._working_runfile():
            return
        self._fixes({Code.RUNFILE_DRIVER})
        if host.driver.origin == "packages":
            risk = "An update of the driver's packages that lie beside it can break it."
        elif self.config.update:
            risk = "gpulab_driver_update updates only packages."
        elif not host.dkms:
            risk = "It does not use DKMS, so a new kernel will have no module."
        else:
            return
        message = f"Driver {version} is from NVIDIA's runfile. It works, and is kept. {risk}"
        fix = "To have gpulab replace it with packages, set `gpulab_driver_source` to `distribution` or `nvidia`."
        findings.append(Finding(Code.RUNFILE_DRIVER, "warning", message, fix, "the probe"))

    def _next_kernel(self, ready: updates.NextBoot | None) -> bool:
        """Look after a kernel whose packages the host has downloaded. Return whether it needs nothing more."""
        host, kernel = self.host, self.host.next_kernel
        if not ready or host.kernel_named(kernel).module or not host.kernel_named(host.kernel).module:
            return False
        if ready.version != host.driver.version:
            self.result.part.findings.append(updates.announcement(kernel, ready.version))
        elif installed.has_prebuilt(host):
            add = partial(self.work.add_module, packages=ready.packages)
            self._step(f"install the module for {kernel}", "no module", f"module {ready.version}", add)
        else:
            return False
        self._fixes({Code.DKMS_NOT_BUILT})
        return True

    def _incomplete(self) -> str | None:
        host = self.host
        if Code.SECURE_BOOT_BLOCKS_MODULE in self.found:
            return "Secure Boot refuses its module"
        manager = host.fabric_manager
        if host.has_fabric and (not manager or (manager.version and manager.version != host.driver.version)):
            independent = host.package("nvidia-fabricmanager-direct")
            return None if independent else "the NVSwitches need a Fabric Manager of the driver's version"
        return None

    def _install(self, reason: str, repair: bool) -> None:
        host, result = self.host, self.result
        target = self.chooser.choose(host.driver.version, result.flavor)
        if not isinstance(target, Target):
            result.part.findings += target
            return
        before = f"{result.version} ({result.flavor or host.driver.origin})" if host.driver.origin else "none"
        # Within the branch that is there, only apt can tell whether anything newer is on offer.
        present = host.driver.version
        stays = present and within(present, target.wanted) and self.serves(present)
        result.version, result.flavor = present if stays else target.version, target.flavor
        result.part.findings += self.chooser.objections(target.version, target.flavor)
        sources = ", or else ".join(dict.fromkeys(ORIGINS[each.origin] for each in target.packagings))
        old = "; NVIDIA no longer maintains this branch" if ended(target.branch) else ""
        result.part.summary.append(f"driver: {target} from {sources}, because {reason}{old}")
        if host.secure_boot.enforced and not target.packagings[0].signed:
            message = (
                "Under Secure Boot, this driver's module loads only if DKMS's key has been enrolled at the console."
            )
            fix = "The run checks that before it touches the driver, and says what to do."
            result.part.findings.append(Finding(Code.SECURE_BOOT_BLOCKS_MODULE, "warning", message, fix, "mokutil"))

        def acceptable(version: str) -> bool:
            drives = not errors(self.chooser.objections(version, target.flavor))
            return drives and (self.serves(version) or not self.serves(target.version))

        install = partial(self.work.install, target=target, acceptable=acceptable, repair=repair)
        title = f"install driver {target}" + (f" in place of the runfile's {present}" if host.driver.runfile else "")
        self._step(title, before, f"{target} from {sources}", install, disruptive=True, changes="driver")
        self._fixes(_CURED_BY_INSTALLING)
        steps = result.part.steps
        if self.unguarded and not updates.has_old_list(host):
            # A change that is refused must leave nothing behind. The old list goes even then: it blocks kernels.
            steps.append(steps.pop(0))
        elif host.driver.origin != "packages" and not self.unguarded:
            self._guard()
        self._services()
        self._reboot(certain=False)

    def _mend(self, next_is_ready: bool) -> bool:
        """Build and load the driver that is there. Return whether a step tries to load it."""
        host, driver = self.host, self.host.driver
        wanted = (host.next_kernel,) if host.reboot_reason or driver.works else (host.kernel, host.next_kernel)
        bare = tuple(each for each in dict.fromkeys(wanted) if not host.kernel_named(each).module)
        if Code.DKMS_NOT_BUILT in self.found and bare and host.dkms and not next_is_ready:
            build = partial(self.work.build, kernels=bare)
            self._step(f"build the module for {', '.join(bare)}", "no module", f"module {driver.version}", build)
            self._fixes({Code.DKMS_NOT_BUILT})
        # Reloading will not help a module that is loaded and fits, and must not undo `prime-select intel`.
        stuck = driver.loaded_version == driver.version and Code.NOUVEAU_LOADED not in self.found
        off = any("nvidia off" in text or "install nvidia /" in text for text in host.modprobe.values())
        if (
            driver.works
            or host.reboot_reason
            or stuck
            or off
            or not self.found & {*_CURED_BY_LOADING, Code.DKMS_NOT_BUILT}
        ):
            return False
        loaded = driver.loaded_version or ("nouveau" if host.nouveau_loaded else "nova" if host.nova_loaded else "none")
        self._step(
            f"load driver {driver.version}",
            f"loaded: {loaded}",
            f"loaded: {driver.version}",
            self.work.load,
            disruptive=True,
        )
        self._fixes(_CURED_BY_LOADING | {Code.DKMS_NOT_BUILT})
        return True

    def _wsl(self) -> None:
        self.result.part.summary.append("driver: Windows supplies it under WSL2")
        if Code.WSL_LINUX_DRIVER in self.found:
            self._step("remove the Linux driver", "a Linux driver", "the Windows driver alone", self.work.remove)
            self._fixes({Code.WSL_LINUX_DRIVER, Code.DRIVER_NOT_LOADED})

    def _guard(self) -> None:
        if self.config.managed:
            title, after = "pin the driver, and let new kernels get their module at boot", "pinned; modules at boot"
        else:
            title, after = "leave the driver to the host's own updates when a kernel needs that", "no change at boot"
        guard = partial(self.work.guard, kernel_waits=self.kernel_waits)
        self._step(title, "not set up so", after, guard, if_root=not self.config.managed)
        self._fixes({Code.DKMS_NOT_BUILT} if self.kernel_waits else set())

    def _services(self) -> None:
        if self.host.os.systemd:
            what = "the persistence daemon" + (" and Fabric Manager" if self.host.has_fabric else "")
            self._step(f"run {what}", "not set up", "running, and started at boot", self.work.serve)

    def _reboot(self, certain: bool) -> None:
        if self.config.reboot and (self.host.reboot_reason or not certain):
            title = "reboot" if certain else "reboot, unless the module loads without that"
            self._step(
                title, self.host.reboot_reason or "running", "the driver answers", self.work.reboot, disruptive=True
            )
            self._fixes({Code.REBOOT_PENDING})

    def _step(
        self, title: str, before: str, after: str, run: Callable[[Remote], Sequence[Finding] | None], **more: Any
    ) -> None:
        self.result.part.steps.append(Step("nvidia_driver", title, before, after, Closure(run), **more))

    def _fixes(self, codes: frozenset[str] | set[str]) -> None:
        self.result.fixes |= self.found & codes
