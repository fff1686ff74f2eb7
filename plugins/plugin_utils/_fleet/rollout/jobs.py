"""What a rollout does to one host. Each job plans into the host's row, and later changes the host."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ..._components import holds
from ..._components.environment.wanted import gpu_name
from ..._components.step import ROLES
from ..._config.variables import Config
from ..._core.findings import Code, Finding, GpulabError, InputError, errors
from ..._engine import rollback as back
from ..._engine.executor import FleetSite, Turn, converge, locked_plan
from ..._engine.plan import STOPS_THE_GPU, Plan
from ..._hostinfo import gpu_busy
from ..._hostinfo.host import Host
from . import driver_rollback, locks, size
from .rows import Row

# The note on a host that a rollout has begun to disturb. Until it is gone, each run finishes that host first.
UNFINISHED = "rollout"
_LOOK_AGAIN = 15


class Job:
    def __init__(self, site: FleetSite, row: Row) -> None:
        self.site, self.row = site, row
        self.share: dict[str, Any] = {}  # for the work that the controller does once, at the end

    def plan(self, check: bool) -> None:
        site, row, fleet = self.site, self.row, self.site.config.fleet
        row.lab, row.budget, row.widest = site.config.lab, fleet.failures, fleet.wave
        host = site.probe()
        self._see(host)
        self._plan(host, check)
        row.status = "planned" if row.steps else "unchanged"
        if row.disruptive:
            row.patient = bool(fleet.wait or fleet.before)
            for hook in filter(None, (fleet.before, fleet.after)):
                if not hook.is_file():
                    fix = "Give its path on the controller, absolute or from the inventory's folder."
                    raise InputError(f"The hook {hook} of gpulab_rollout is missing.", fix)

    def begin(self) -> None:
        host = self.site.probe()
        if UNFINISHED not in host.prefix.notes and not host.windows:
            back.set_note(self.site, host, UNFINISHED, {"was": self._way_back(host)})

    def change(self) -> None:
        """A host that is busy has not been changed, so it can simply be tried again."""
        row, deadline = self.row, time.monotonic() + 60 * self.site.config.fleet.wait
        row.findings, told = [], False
        while True:
            try:
                self._change()
                return
            except GpulabError as error:
                if not _is_busy(error.findings):
                    row.fail(error)
                    return
                if time.monotonic() >= deadline:
                    row.status = "put-off"
                    row.add(error.findings)
                    return
            if not told:
                self.site.remote.say(f"busy; waiting up to {self.site.config.fleet.wait} minutes")
            told = True
            time.sleep(_LOOK_AGAIN)

    def recover(self) -> None:
        """After a disruptive change has failed."""

    def finish(self) -> None:
        host = self.site.probe()
        note = host.prefix.notes.get(UNFINISHED)
        was = (note or {}).get("was") or {}
        # A first driver is not taken back. Its host must stay the canary, or the next run would try another.
        first = was and holds.DRIVER not in was and host.driver.origin
        astray = first or back.differences(self.site, host, was)
        if note and self.row.status != "pending" and (self.row.status == "changed" or not astray):
            back.set_note(self.site, host, UNFINISHED, None)

    def _plan(self, host: Host, check: bool) -> None:
        raise NotImplementedError

    def _change(self) -> None:
        raise NotImplementedError

    def _way_back(self, host: Host) -> back.Target:
        return {}

    def _take(self, turns: Iterable[Turn]) -> None:
        for turn in turns:
            self.row.done += [step.title for step in turn.done]
            self.row.add(turn.findings)
            for error in turn.failures[:-1]:
                self.row.fail(error)
            if turn.failures:
                raise turn.failures[-1]

    def _conclude(self, host: Host) -> None:
        self._see(host)
        waits = self.row.disruptive and bool(host.reboot_reason)
        if self.row.disruptive and not waits and host.usable_gpus and not host.driver.works:
            message = f"After the change, the driver does not answer: {host.driver.smi_error or 'none is loaded'}"
            finding = Finding(Code.DRIVER_NOT_LOADED, "error", message, "Ask for another branch.", "nvidia-smi")
            raise GpulabError("The host failed its verification.", findings=[finding])
        self.row.status = "pending" if waits else "changed"

    def _see(self, host: Host) -> None:
        facts, config = self.site.facts, self.site.config
        known = ((gpu, facts.gpu_by_id(gpu.pci_id) if gpu.pci_id else None) for gpu in host.gpus)
        seen = {
            "os": host.os.name,
            "driver": host.driver.loaded_version or host.driver.version,
            "max_cuda": host.driver.max_cuda,
            "cuda": holds.state(host, config).get(holds.CUDA),
        }
        names = [gpu.name or (listed.name if listed else gpu.pci_id or "unknown") for gpu, listed in known]
        self.row.seen = {key: value for key, value in seen.items() if value} | {"gpus": names}
        models = sorted({gpu_name(facts, gpu) for gpu in host.usable_gpus})
        traits = (host.os.name, models, bool(host.nvswitches), host.secure_boot.enforced, host.desktop)
        self.row.kind = self.row.kind or repr((*traits, holds.wish_for(holds.DRIVER, config)))


class Apply(Job):
    def _plan(self, host: Host, check: bool) -> None:
        row, plan = self.row, self.site.plan(host)
        if _is_busy(plan.findings):
            row.busy, host = True, replace(host, gpu_processes=())
            row.add(errors(plan.findings))
            plan = self.site.plan(host)
        if plan.pending_locks and not check:
            plan = locked_plan(self.site, host)
        row.add(plan.findings)
        if errors(plan.findings):
            raise plan.refusal()
        row.resumed = UNFINISHED in host.prefix.notes
        row.steps = list(dict.fromkeys(step.title for step in plan.steps))
        row.steps += ["finish the rollout that was begun here"] if row.resumed else []
        row.size, row.unsized = size.measure(self.site, row.kind, plan)
        row.disruptive = row.resumed or any(step.disruptive for step in plan.steps)
        swaps = any(step.disruptive and step.role == "nvidia_driver" for step in plan.steps)
        row.reboot = "will" if "reboot" in row.steps else "may" if swaps else ""
        self._environments(plan)
        self._judge_driver(plan)

    def _change(self) -> None:
        site = self.site
        plan = site.plan(site.probe())
        if not self.row.disruptive and any(step.disruptive for step in plan.steps):
            raise GpulabError(
                "The host has changed since it was planned, and now needs a disruptive step.", "Run again."
            )
        for role in ROLES:
            if errors(plan.findings):
                raise plan.refusal()
            # Planned anew after each: a new driver calls for every environment to be verified with it.
            if role in plan.roles:
                self._take([converge(site, role)])
                site.config = _served(site.config, role)
                plan = site.plan(site.probe())
        if errors(plan.findings):
            raise plan.refusal()
        self.row.add(plan.findings)
        self._environments(plan)
        self._judge_driver(plan)
        self._conclude(plan.host)

    def recover(self) -> None:
        """No hold is left: the next run tries this host again, and does not move on to another."""
        site, row = self.site, self.row
        row.environments = {}
        host = site.probe()
        target = host.prefix.notes.get(UNFINISHED, {}).get("was") or {}
        if not back.differences(site, host, target):
            return
        site.remote.say("failed; going back")
        try:
            self._take(back.go_back(site, target, hold=False))
            row.status = "rolled-back"
        except GpulabError as error:
            row.fail(GpulabError(f"Going back failed too: {error.message}", error.fix, error.findings, error.output))
        self._see(site.probe())

    def _way_back(self, host: Host) -> back.Target:
        return holds.state(host, self.site.config) | {"flavor": host.driver.flavor}

    def _judge_driver(self, plan: Plan) -> None:
        """A failing nvidia-smi stops no step that can do without the GPU. But the host is not `ok`."""
        row, host, driver = self.row, plan.host, plan.host.driver
        devices = {each.device for each in self.site.config.environments if not each.absent}
        fixed = host.reboot_reason or any(step.disruptive and step.role == "nvidia_driver" for step in plan.steps)
        row.at_best = "ok"
        if driver.smi_error is None or driver.works or driver.barred or fixed or devices == {"cpu"}:
            return
        if faults := [each for each in plan.findings if each.code in STOPS_THE_GPU]:
            row.findings = [each for each in row.findings if each not in map(Finding.as_json, faults)]
            row.add(replace(each, severity="error") for each in faults)
            row.at_best = "broken"
        elif not host.gpus and (host.os.container or host.os.wsl):  # there, only nvidia-smi can list the GPUs
            message = f"It is not known whether there is a GPU. nvidia-smi says: {' '.join(driver.smi_error.split())}"
            fix = "Make `nvidia-smi` work there, or write `device: cpu` in each environment."
            row.add([Finding(Code.NOT_COVERED, "warning", message, fix, "nvidia-smi")])
            row.at_best = "unknown"

    def _environments(self, plan: Plan) -> None:
        self.row.environments = {
            each.name: {"framework": each.stack.framework, "python": each.python, "verified": each.verification.result}
            for each in plan.environments
            if each.verification
        }


class Rollback(Job):
    def _plan(self, host: Host, check: bool) -> None:
        site, row = self.site, self.row
        if site.config.fleet.release:
            row.steps = [f"let {_named(key)} follow the inventory" for key in self._held(host)]
            return
        target = back.chosen(site, host)
        row.steps = back.titles(site, host, target)
        row.disruptive = holds.DRIVER in back.differences(site, host, target)
        if row.disruptive:
            row.reboot = "may"
            if busy := gpu_busy(host, site.config.driver.stop_desktop or site.config.driver.reboot):
                row.busy = True
                row.add([busy])
            if check and (doubts := driver_rollback.doubts(site, host, target)):
                row.add(doubts)
                row.at_best = "unknown"
        names = site.config.fleet.rollback
        if names and not {holds.DRIVER, holds.CUDA, *host.prefix.builds} & set(names):
            # It may be another group's. Where every host says this, the command takes it for wrong usage.
            message, fix = f"There is no environment {' or '.join(names)}.", "Name one, `driver` or `cuda`."
            row.add([Finding(Code.BAD_INPUT, "warning", message, fix, "the probe")])
        elif not row.steps:
            message = "There is nothing to go back to: it has gone back already, or no run has replaced anything."
            fix = "Put the earlier wish into the inventory." if names else "`--only NAME` reaches an earlier change."
            row.add([Finding(Code.DRIFT, "warning", message, fix, "its record")])

    def _change(self) -> None:
        site, host = self.site, self.site.probe()
        if site.config.fleet.release:
            for key in self._held(host):
                back.set_note(site, host, key, None)
            self.row.done, self.row.status = self.row.steps, "changed"
            return
        target = back.chosen(site, host)
        if not self.row.disruptive and holds.DRIVER in back.differences(site, host, target):
            raise GpulabError("Another run has changed the driver since this one planned.", "Run again.")
        self._take(back.go_back(site, target, hold=True))
        self._conclude(site.probe())

    def _held(self, host: Host) -> list[str]:
        names = self.site.config.fleet.rollback
        return [key for key in back.held(host) if not names or _named(key) in names]


class Gather(Job):
    """For a bundle. It changes no host."""

    def _plan(self, host: Host, check: bool) -> None:
        from ..bundle.contents import Collector, collect

        site = self.site
        if site.config.fleet.bundle:
            raise InputError("A bundle cannot be made while gpulab_bundle is set.", "Add `-e gpulab_bundle=`.")
        if not check:
            collector = Collector(site.config, site.remote.say, site.run_dir)
            self.row.add(collect(site.name, host, site.apt_state, site.config, site.facts, site.lock_store, collector))
            self.share = collector.share


class MakeLocks(Job):
    """It changes no host, so it does not matter who is using the GPUs."""

    def plan(self, check: bool) -> None:
        super().plan(check)
        if errors(map(Finding.from_json, self.row.findings)):
            self.row.status = "failed"

    def _plan(self, host: Host, check: bool) -> None:
        site, row = self.site, self.row
        if site.config.fleet.bundle:
            raise InputError("Locks cannot be made while gpulab_bundle is set.", "Add `-e gpulab_bundle=`.")
        plan = (locks.workable_plan if check else locks.make_locks)(site, replace(host, gpu_processes=()), row.fail)
        if plan is None:
            return
        row.add(plan.findings)
        row.locks = [locks.describe(each.lock, site.lock_store.folder) for each in plan.environments if each.lock]
        compiled = {each.name for each in site.config.environments if each.build}
        for name in (each.name for each in plan.environments if not each.lock):
            if name in compiled or check:
                why = "its wheel has not been compiled" if name in compiled else "--check makes none"
                fix = "Run `gpulab apply` on one host." if name in compiled else "Run again without --check."
                row.add([Finding(Code.NOT_COVERED, "warning", f"{name} has no lock yet: {why}.", fix, "the plan")])
            row.at_best = "unknown"


def _named(note: str) -> str:
    return note.removeprefix(holds.ENVIRONMENT).lstrip("_")


def _is_busy(findings: Iterable[Finding]) -> bool:
    return {each.code for each in errors(findings)} == {Code.GPU_BUSY}


def _served(config: Config, role: str) -> Config:
    """Without the wishes that hold for one run, which would have every plan ask for their steps again."""
    if role == "nvidia_driver":
        return replace(config, driver=replace(config.driver, update=False))
    return replace(config, rebuild=frozenset() if role == "framework" else config.rebuild)
