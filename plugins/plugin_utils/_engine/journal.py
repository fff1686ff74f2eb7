"""Locks a host against other runs while a role changes it, and records what was done."""

from __future__ import annotations

import getpass
import hashlib
import os
import socket
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...module_utils._host import journal as host_journal
from ...module_utils._host.journal import CLAIM_RESTS
from .._components import registry
from .._components.step import Step
from .._core.findings import GpulabError
from .._core.redact import redact_data
from .._hostinfo.host import Host
from .._remote.calls import Caller
from .._systems import system_of
from .context import HostContext, Outcome

_TIMEOUT = 30 * 60
_PAUSE = 3


class Journal:
    def __init__(self, context: HostContext, role: str, job: str) -> None:
        self._context, self._role = context, role
        run = hashlib.sha256(f"{socket.gethostname()} {context.run_dir}".encode()).hexdigest()[:12]
        by = f"{os.getuid()}@{socket.gethostname()}"
        with suppress(KeyError, OSError):  # a container's user may have no name
            by = f"{getpass.getuser()}@{socket.gethostname()}"
        self._holder: host_journal.Holder = {"by": by, "controller": _controller(), "pid": os.getpid(), "run": run}
        self._entry = {"run": run, "by": by, "job": job, "role": role}
        self._deadline = time.monotonic() + _TIMEOUT
        self._other: host_journal.Holder | None = None

    def claim(self, host: Host, steps: Sequence[Step], probed: float) -> bool:
        """Lock the host. Return False, perhaps after a pause, if the caller must probe and try again."""
        self._host = host
        if not system_of(host).has_python:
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
            self._context.remote.say(f"waiting for a run of {who}")
        time.sleep(_PAUSE)
        return False

    def release(self, outcome: Outcome, cut_off: bool) -> None:
        entry = self._record("cut off" if cut_off else "failed" if outcome.failures else "done", outcome.done)
        if outcome.failures:
            # A step whose process was killed at the last moment has made its change, which a rollback must find.
            with suppress(GpulabError):
                before, now = (
                    registry.state(host, self._context.config) for host in (self._host, self._context.probe())
                )
                steps = (step for step in outcome.plan.steps if step.role == self._role and step.changes)
                made = [step for step in steps if before.get(step.changes or "") != now.get(step.changes or "")]
                entry["was"] |= self._record("failed", made)["was"]
            entry["errors"] = redact_data([error.message for error in outcome.failures])
        if not system_of(self._host).has_python:  # it has a Python by now
            self._claim(self._record("started", outcome.done), 0, None)
        caller, prefix = self._place()
        caller.call(host_journal.release, prefix=prefix, holder=self._holder, entry=entry)

    def _record(self, outcome: str, steps: Sequence[Step]) -> dict[str, Any]:
        now = registry.state(self._host, self._context.config)
        was = registry.with_details({step.changes: now.get(step.changes) for step in steps if step.changes}, self._host)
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
        return place_of(self._context, self._host, machine_wide=registry.of_role(self._role).machine_wide)


def place_of(context: HostContext, host: Host, machine_wide: bool) -> tuple[Caller, str | None]:
    """Return who calls, and with which prefix, to reach the machine's own journal or the prefix's."""
    if machine_wide and system_of(host).has_machine_journal:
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
