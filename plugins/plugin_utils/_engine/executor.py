"""Running one role's steps on one host: while no other run does, and on the host's record."""

from __future__ import annotations

import getpass
import hashlib
import os
import socket
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

from ...module_utils._host import journal as host_journal
from ...module_utils._host.journal import CLAIM_RESTS
from .._artifacts.lock_store import LockStore
from .._components import holds
from .._components.generations import prefix_system
from .._components.step import Step
from .._config.variables import Config
from .._core.findings import Code, Finding, GpulabError, errors
from .._core.redact import redact_data
from .._facts import Facts
from .._hostinfo.host import Host
from .._remote.calls import Caller
from .._remote.errors import NeedsRoot
from .._remote.transport import Transport
from .._systems import system_of
from .phases import Phases
from .plan import Plan

_TIMEOUT = 30 * 60
_PAUSE = 3


class HostContext(Protocol):
    """One host with its settings, as an action plugin has it."""

    name: str
    run_dir: Path  # shared by the processes of one run, and by no other
    config: Config
    facts: Facts
    lock_store: LockStore
    remote: Transport

    def probe(self) -> Host: ...

    def plan(self, host: Host, role: str | None = None) -> Plan: ...

    def package_state(self) -> Mapping[str, Any] | None: ...


@dataclass
class Outcome:
    plan: Plan
    done: list[Step] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)  # the steps' own
    failures: list[GpulabError] = field(default_factory=list)
    locks: list[Path] = field(default_factory=list)


def with_locks(context: HostContext, plan: Plan, role: str | None = None) -> Plan:
    """Make every missing lock, and plan again. So a conflict between packages stops the run before any change."""
    host = plan.host
    if plan.pending_locks and not errors(plan.findings):
        context.lock_store.fill(plan.pending_locks, context.remote.artifacts, on_trial=True)
        plan = context.plan(host, role)
    context.lock_store.keep_copies()
    if not errors(plan.findings):
        prefix_system(host).refuse_steps(context.config, plan.steps, context.remote.artifacts)
    return plan


def converge(
    context: HostContext, role: str, *, check: bool = False, job: str = "apply", may_disrupt: bool = True
) -> Outcome:
    """Probe, plan, and carry out one role's steps."""
    written = len(context.lock_store.written)

    def plan(host: Host) -> Plan:
        made = context.plan(host, role)
        if not may_disrupt and any(step.disruptive and step.role == role for step in made.steps):
            raise GpulabError(
                "The host has changed since it was planned, and now needs a disruptive step.", "Run again."
            )
        return made if check else with_locks(context, made, role)

    outcome = run_steps(context, role, plan, check=check, job=job)
    if not check and any(step.replan_after for step in outcome.done):
        had = {step.title for step in outcome.plan.steps}  # to tell them from the new ones

        def rest(host: Host) -> Plan:
            made = plan(host)
            return replace(made, steps=[step for step in made.steps if step.title not in had])

        more = run_steps(context, role, rest, job=job)
        outcome = Outcome(
            more.plan, outcome.done + more.done, outcome.findings + more.findings, outcome.failures + more.failures
        )
    outcome.locks = context.lock_store.written[written:]
    return outcome


def run_steps(
    context: HostContext, role: str, make: Callable[[Host], Plan], *, check: bool = False, job: str
) -> Outcome:
    """Probe, plan, and run this role's steps. If another run is at work, wait and plan again."""
    journal = _Journal(context, role, job)
    while True:
        began = time.monotonic()
        plan = make(context.probe())
        if errors(plan.findings):
            raise plan.refusal()
        steps = [step for step in plan.steps if step.role == role]
        if check or not steps:
            return Outcome(plan, steps)
        try:
            if journal.claim(plan.host, steps, began):
                break
        except NeedsRoot:
            if not all(step.if_root for step in steps):
                raise
            message = f"Not done without root: {'; '.join(step.title for step in steps)}."
            return Outcome(
                plan, findings=[Finding(Code.DRIFT, "warning", message, "Run gpulab once with sudo.", "the plan")]
            )
    outcome = Outcome(plan)
    phases = Phases(context.remote, context.remote.artifacts, context.lock_store, system_of(plan.host))
    try:
        for step in steps:
            try:
                outcome.findings += phases.apply(step, phases.fetch(step))
                outcome.done.append(step)
            except GpulabError as error:
                outcome.failures.append(error)
                if not step.independent:
                    break
    finally:
        with suppress(Exception):  # over a broken connection; the claim then ends with this process
            journal.release(outcome, cut_off=len(outcome.done) < len(steps) and not outcome.failures)
    return outcome


class _Journal:
    def __init__(self, context: HostContext, role: str, job: str) -> None:
        self._site, self._role = context, role
        run = hashlib.sha256(f"{socket.gethostname()} {context.run_dir}".encode()).hexdigest()[:12]
        by = f"{os.getuid()}@{socket.gethostname()}"
        with suppress(KeyError, OSError):  # a container's user may have no name
            by = f"{getpass.getuser()}@{socket.gethostname()}"
        self._holder: host_journal.Holder = {"by": by, "controller": _controller(), "pid": os.getpid(), "run": run}
        self._entry = {"run": run, "by": by, "job": job, "role": role}
        self._deadline = time.monotonic() + _TIMEOUT
        self._other: host_journal.Holder | None = None

    def claim(self, host: Host, steps: Sequence[Step], probed: float) -> bool:
        self._host = host
        if host.windows and not host.windows.tools:
            return True  # it has no Python yet to keep a journal with
        dead = self._other if self._other and _has_ended(self._other) else None
        entry = self._record("started", steps)
        answer = self._claim(entry, time.monotonic() - probed, dead)
        if not answer or "holder" not in answer:
            return not answer
        first, self._other = answer["holder"] != self._other, answer["holder"]
        if _has_ended(answer["holder"]) and dead != answer["holder"]:
            return self.claim(host, steps, probed)
        who = answer["holder"].get("by")
        if time.monotonic() > self._deadline:
            fix = (
                f"Run again later. If that run has died, delete {answer['path']}, "
                f"or wait until the host has been left alone for {CLAIM_RESTS // 60} minutes."
            )
            raise GpulabError(f"A run of {who} has been changing this host for {_TIMEOUT // 60} minutes.", fix)
        if first:
            self._site.remote.say(f"waiting for a run of {who}")
        time.sleep(_PAUSE)
        return False

    def release(self, outcome: Outcome, cut_off: bool) -> None:
        entry = self._record("cut off" if cut_off else "failed" if outcome.failures else "done", outcome.done)
        if outcome.failures:
            # A step whose process was killed at the last moment has made its change, which a rollback must find.
            with suppress(GpulabError):
                before, now = (holds.state(host, self._site.config) for host in (self._host, self._site.probe()))
                steps = (step for step in outcome.plan.steps if step.role == self._role and step.changes)
                made = [step for step in steps if before.get(step.changes or "") != now.get(step.changes or "")]
                entry["was"] |= self._record("failed", made)["was"]
            entry["errors"] = redact_data([error.message for error in outcome.failures])
        if self._host.windows and not self._host.windows.tools:  # it has a Python by now
            self._claim(self._record("started", outcome.done), 0, None)
        caller, prefix = self._place()
        caller.call(host_journal.release, prefix=prefix, holder=self._holder, entry=entry)

    def _record(self, outcome: str, steps: Sequence[Step]) -> dict[str, Any]:
        now = holds.state(self._host, self._site.config)
        was = {step.changes: now.get(step.changes) for step in steps if step.changes}
        if holds.DRIVER in was:
            was["flavor"] = self._host.driver.flavor
        listed = [
            {"title": step.title, "before": step.before, "after": step.after, "record": dict(step.record)}
            for step in steps
        ]
        return self._entry | {"outcome": outcome, "was": was, "steps": redact_data(listed)}

    def _claim(
        self, entry: dict[str, Any], probed: float, dead: host_journal.Holder | None
    ) -> host_journal.Refusal | None:
        caller, prefix = self._place()
        return caller.call(
            host_journal.claim, prefix=prefix, holder=self._holder, entry=entry, probed=probed, dead=dead
        )

    def _place(self) -> tuple[Caller, str | None]:
        return place_of(self._site, self._host, system=self._role in ("nvidia_driver", "nvidia_docker"))


def place_of(context: HostContext, host: Host, system: bool) -> tuple[Caller, str | None]:
    """Return who calls, and with which prefix, to reach the machine's own journal or the prefix's."""
    if system and not host.windows:
        return context.remote.as_root(), None
    return context.remote.as_root(context.config.scope == "system"), host.prefix.path


def _controller() -> str:
    """Where a process id means the same process."""
    with suppress(OSError):
        return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()} {os.readlink('/proc/self/ns/pid')}"
    return socket.gethostname()


def _has_ended(holder: Mapping[str, Any]) -> bool:
    pid = holder.get("pid")
    if holder.get("controller") != _controller() or not isinstance(pid, int) or not 0 < pid < 1 << 31:
        return False
    with suppress(OSError):
        if Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z"):
            return True
    try:
        os.getpgid(pid)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
