"""What the driver's steps do when they run."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from ....module_utils._host.driver import (
    driver,
    driver_build,
    driver_change,
    driver_previous,
    driver_repair,
    driver_stash,
    driver_updates,
)
from ....module_utils._host.packages.apt_names import order
from ..._config.driver import DriverConfig
from ..._core.findings import Code, Finding, GpulabError
from ..._facts import Facts
from ..._hostinfo import gpu_busy
from ..._hostinfo.host import GpuProcess, Host
from ..._remote.calls import Remote
from ..._systems.debian.repositories import driver_patterns, package_patterns
from ..._systems.debian.session import Apt
from ..._systems.packages import Change, Unworkable
from . import previous, updates
from .choice import Target
from .installed import apt_name, driver_packages
from .record import last_change, read_change
from .resolve import Resolved, Resolver

DROP_IN = "/etc/systemd/system/nvidia-persistenced.service.d/gpulab.conf"


def busy(host: Host, config: DriverConfig) -> Finding | None:
    finding = gpu_busy(host, config.stop_desktop or config.reboot)
    if finding and not gpu_busy(host, stopping_desktop=True):
        return replace(finding, fix="Write `gpulab_driver_stop_desktop: true`, which logs the desktop's users out.")
    return finding


@dataclass
class Work:
    """The steps of one plan share it, since a later one depends on how an earlier one turned out."""

    host: Host
    config: DriverConfig
    facts: Facts

    def __post_init__(self) -> None:
        self.version = self.host.driver.version
        self.due = self.host.reboot_reason
        self.last = last_change(self.host)
        self.fresh = False  # this run has loaded the module

    def install(self, remote: Remote, target: Target, acceptable: Callable[[str], bool], repair: bool) -> list[Finding]:
        self._require_access(remote)
        apt, runfile = Apt(remote), self.host.driver.runfile
        kernels = remote.as_root().call(driver_build.survey)
        keep = None if self.config.update else self.version
        resolver = Resolver(apt, self.host, self.facts, target, acceptable, kernels, keep, repair or runfile)
        resolved = self._resolve(remote, resolver)
        if not resolved.transaction.actions and not runfile and self.host.driver.works and not repair:
            remote.say(f"driver {resolved.version} is the newest that {resolved.origin} offers")
            return []
        self._require_untried(resolved.version)
        self._require_no_gap(resolved)
        if self.host.secure_boot.enforced and not resolved.prebuilt:
            self._require_key(remote)

        transaction = resolved.transaction
        apt.fetch(transaction)
        touched = [action.name for action in transaction.actions]
        kept = previous.to_keep(self.host, self.facts, resolved.version)
        running_only = resolved.kernels == (self.host.kernel,) != (self.host.next_kernel,)
        remote.as_root().call(driver_change.prepare, touched=touched, runfile=runfile, previous=kept)
        try:
            self._require_idle(remote)  # again, as root, and after what may have been a long download
        except GpulabError:
            remote.as_root().call(driver_change.abandon)
            raise
        instead = f" in place of the runfile's {self.version}" if runfile else ""
        remote.say(f"installing {transaction.change.purpose}{instead}")
        record = remote.as_root().call(
            driver_change.make,
            change=transaction.change.as_json(),
            actions=[asdict(action) for action in transaction.actions],
            module=self._module(resolved.version, resolved.kernels, resolved.prebuilt),
            loading=self._loading(),
            runfile=runfile,
            more={"running_only": running_only},
        )
        if failure := read_change(record).failure:
            raise failure
        self.version = resolved.version
        self.due, self.fresh = record["due"], not record["due"]
        apt.finish(transaction)
        remote.say(f"driver {resolved.version} from {resolved.origin} is installed")
        return [*self.last.warnings(), *self._pending(), *self._unfit_kernel(remote, running_only)]

    def settle(self, remote: Remote) -> None:
        if failure := read_change(remote.as_root().call(driver_change.settle)).failure:
            raise failure

    def build(self, remote: Remote, kernels: tuple[str, ...]) -> None:
        """Give kernels the module of the driver that is there."""
        apt, known = Apt(remote), remote.as_root().call(driver_build.survey)
        needed = [f"linux-headers-{each}" for each in kernels if not known[each]["headers"]]
        needed += [name for each in kernels if (name := known[each]["compiler"]) and not self.host.package(name)]
        offered = {offer.name for offer in apt.offers(*needed)} if needed else set()
        if offered:
            apt.change(Change("the kernel's headers", tuple(sorted(offered)), forbid=driver_patterns(self.facts)))
        possible = tuple(each for each in kernels if known[each]["headers"] or f"linux-headers-{each}" in offered)
        if self.host.next_kernel in set(kernels) - set(possible):
            fix = "Install the newest kernel and its headers, reboot, and run again."
            raise GpulabError(f"No source of this host offers linux-headers-{self.host.next_kernel}.", fix)
        if self.host.secure_boot.enforced:
            self._require_key(remote)
        remote.say(f"building the module for {', '.join(possible)}")
        remote.as_root().call(driver_build.require, **self._module(self.version or "", possible, prebuilt=False))

    def load(self, remote: Remote) -> list[Finding]:
        self._require_access(remote)
        self._require_idle(remote)
        self.due = remote.as_root().call(driver.load, version=self.version or "", **self._loading())
        self.fresh = not self.due
        return self._pending()

    def add_module(self, remote: Remote, packages: tuple[str, ...]) -> None:
        """Install the prebuilt module of the driver that is there."""
        forbid = (*driver_patterns(self.facts), "!linux-*")
        Apt(remote).change(Change(f"the module for {self.host.next_kernel}", packages, forbid=forbid))

    def guard(self, remote: Remote, kernel_waits: bool) -> list[Finding]:
        """With `kernel_waits`, the next kernel has no module, and no other step of this plan sees to that."""
        if kernel_waits:
            Apt(remote).refresh()
        settings = updates.settings(self.host, self.config, self.facts)
        state = remote.as_root().call(driver_updates.set_up, settings=settings)
        if not kernel_waits or not state:
            return []
        if "problem" in state:
            message = f"Kernel {state['kernel']}, which the next boot takes, has no NVIDIA module: {state['problem']}."
            return [Finding(Code.DKMS_NOT_BUILT, "warning", message, "Run again before the reboot.", "apt")]
        if state["version"] != self.version:
            return [updates.announcement(state["kernel"], state["version"])]
        self.add_module(remote, tuple(state["packages"]))
        return []

    def serve(self, remote: Remote) -> list[Finding]:
        host = self.host
        options = {"persist": not host.desktop, "fabric": host.has_fabric, "start": not self.due}
        if not self.fresh:
            remote.as_root().call(driver_repair.repair, states={})
        failures = remote.as_root().call(driver.run_services, drop_in=DROP_IN, fresh=self.fresh, **options)
        if said := failures.get("nvidia-fabricmanager"):
            message, fix = f"Fabric Manager does not start:\n{said}", "See /var/log/fabricmanager.log on the host."
            raise _failure(Code.FABRIC_MANAGER_MISMATCH, message, fix)
        fix = "See `journalctl -u nvidia-persistenced` on the host."
        return [
            Finding(Code.DRIFT, "warning", f"{unit} does not start: {said}", fix, "systemd")
            for unit, said in failures.items()
        ]

    def reboot(self, remote: Remote) -> list[Finding]:
        if not self.due:
            return []
        self._require_idle(remote)
        remote.say(f"rebooting: {self.due}")
        remote.reboot()
        self.due = None
        remote.as_root().call(driver.note_reboot, reason=None)
        change = read_change(remote.as_root().call(driver_change.settle))
        if change.for_kernel and not change.failure:  # this boot took a kernel that needed a later release
            self.version = change.version
        state = remote.as_root().call(driver.state)
        if not state["answers"] or (self.version and state["version"] != self.version):
            if change.failure and change.version == self.version:
                raise change.failure
            message = f"After the reboot, driver {self.version} does not answer (loaded: {state['version'] or 'none'})."
            raise _failure(Code.DRIVER_NOT_LOADED, f"{message}\n{state['said']}", "Run again, which names the cause.")
        return self.serve(remote) if self.host.os.systemd and self.config.driver != "keep" else []

    def remove(self, remote: Remote) -> None:
        """Under WSL2 the Windows driver supplies everything."""
        if self.host.driver.runfile:
            remote.as_root().call(driver_stash.remove_runfile)
        if names := tuple(map(apt_name, driver_packages(self.host, self.facts))):
            also = (*driver_patterns(self.facts), *package_patterns("companion", self.facts))
            patterns = driver_patterns(self.facts)
            Apt(remote).change(Change("the Linux driver", remove=names, may_remove=also, forbid=patterns, purge=True))

    def _resolve(self, remote: Remote, resolver: Resolver) -> Resolved:
        """From the packages that the host has kept, if they are the ones asked for; otherwise from its sources."""
        host, target = self.host, resolver.target
        kept = previous.kept_for(host, target.wanted, target.flavor) if self.config.source == "auto" else None
        if kept and kept.runs_on(host.kernel) and kept.version != self.version and not host.driver.runfile:
            with suppress(Unworkable):
                if files := remote.call(driver_previous.files):
                    return kept.resolve(resolver.apt, host, self.facts, files, resolver.kernels)
        try:
            return resolver.resolve()
        except Unworkable as error:
            others = [each for each in kept.prebuilt if each in resolver.kernels] if kept else []
            if not others or host.kernel in others:
                raise
            fix = f"Boot kernel {max(others, key=order)}, for which the host has kept this driver, and run again."
            raise Unworkable(error.message, fix) from None

    def _unfit_kernel(self, remote: Remote, running_only: bool) -> list[Finding]:
        """After going back to a driver that is older than the next boot's kernel."""
        if not running_only:
            return []
        remote.as_root().call(driver_updates.look_ahead)
        message = f"Driver {self.version} has no module for kernel {self.host.next_kernel}, which the next boot takes."
        fix = f"To stay with this driver, remove that kernel or boot {self.host.kernel}."
        return [Finding(Code.DKMS_NOT_BUILT, "warning", message, fix, "the packages that the host had kept")]

    def _module(self, version: str, kernels: tuple[str, ...], prebuilt: bool) -> dict[str, Any]:
        return {"version": version, "kernels": kernels, "prebuilt": prebuilt, "signed": self.host.secure_boot.enforced}

    def _loading(self) -> dict[str, Any]:
        return {"blacklisted": self.host.nouveau_blacklisted, "stop_desktop": self.config.stop_desktop}

    def _require_untried(self, version: str) -> None:
        """Or an hourly run would take the GPU away, and reboot, every hour."""
        last = self.last
        if last.failure and (last.version, last.failed_on) == (version, self.host.kernel) and not self.config.update:
            message = f"Driver {version} has failed here after a reboot and was taken back, so it was not tried again."
            fix = "Ask for another driver, or run with `-e gpulab_driver_update=true` to try this one again."
            raise GpulabError(message, fix, last.failure.findings)

    def _require_no_gap(self, resolved: Resolved) -> None:
        """New libraries do not work with the old module, and the running kernel would get no new one."""
        host = self.host
        stranded = host.kernel not in resolved.kernels and resolved.version != host.driver.loaded_version
        if stranded and host.driver.works and not self.config.reboot:
            raise _failure(
                Code.REBOOT_PENDING,
                f"No source has a module of driver {resolved.version} for the running kernel, {host.kernel}, so the "
                f"GPU would be dead from the change until a reboot. The driver was left alone.",
                "Run with `-e gpulab_reboot=true` when the machine is free; that boots a newer kernel.",
            )

    def _require_idle(self, remote: Remote) -> None:
        holders = tuple(GpuProcess(**row) for row in remote.as_root().call(driver.holders))
        if finding := busy(replace(self.host, gpu_processes=holders), self.config):
            raise GpulabError("The driver was left alone.", "", [finding])

    def _require_access(self, remote: Remote) -> None:
        """A good driver would look dead from here, and be taken out again."""
        if self.host.driver.barred and remote.as_root().call(driver.state)["barred"]:
            raise GpulabError(
                "Even root may not open the GPUs from this login, so the driver was left alone.",
                "Run gpulab at the host's console, or lift the limit: see `systemctl show -p DeviceAllow ssh`.",
            )

    def _require_key(self, remote: Remote) -> None:
        if certificate := remote.as_root().call(driver_build.unenrolled_key, ubuntu=self.host.os.id == "ubuntu"):
            raise _failure(
                Code.SECURE_BOOT_BLOCKS_MODULE,
                "Secure Boot would refuse a module built here until someone enrols its key at the console. "
                "The driver was left alone.",
                f"On the host, run `sudo mokutil --import {certificate}`, choose a password and reboot. Pick "
                '"Enroll MOK" on the blue screen and give that password. Then run again.',
            )

    def _pending(self) -> list[Finding]:
        if not self.due or self.config.reboot:
            return []
        fix = "Reboot when the machine is free (sudo reboot), or set `gpulab_reboot: true`."
        return [
            Finding(Code.REBOOT_PENDING, "warning", f"A reboot is due: {self.due}.", fix, "/var/lib/gpulab/reboot.json")
        ]


def _failure(code: Code, message: str, fix: str) -> GpulabError:
    return GpulabError("The driver could not be set up.", "", [Finding(code, "error", message, fix, "the host")])
