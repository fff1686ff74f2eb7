"""The job of `gpulab prune`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ....module_utils._host.environment import prune as host_prune
from ..._components.generations import kept
from ..._components.step import Action, Run, Step
from ..._core.findings import Finding, megabytes
from ..._engine.executor import run_steps
from ..._engine.plan import Plan
from ..._hostinfo.host import Host
from ..._systems import system_of
from .job import Job


class Prune(Job):
    def _plan(self, host: Host, check: bool) -> None:
        self.row.steps = [step.title for step in self._steps(host)]

    def _change(self) -> None:
        self._take(
            [run_steps(self.context, "framework", lambda host: Plan(host, list(self._steps(host))), job="prune")]
        )
        self.row.status = "changed"

    def _steps(self, host: Host) -> Iterator[Step]:
        root, system = self.context.config.scope == "system", system_of(host)
        if not system.has_python:
            return
        stores = system.machine_stores if root else ()
        found = self.context.remote.as_root(root).call(host_prune.prune, host.prefix.path, stores, dry=True)
        self.row.add(kept.findings(found))
        what = ["/".join(path.replace("\\", "/").split("/")[-2:]) for path in found["generations"]]
        what += ["the stored downloads"] if found["downloads"] else []
        if what:
            action = Delete(host.prefix.path, stores, tuple(found["generations"]), root)
            yield Step("framework", f"delete {', '.join(what)} ({megabytes(found['bytes'])})", "", "", action)


@dataclass(frozen=True)
class Delete(Action):
    prefix: str
    stores: tuple[str, ...]
    generations: tuple[str, ...]
    root: bool

    def apply(self, run: Run) -> list[Finding]:
        caller = run.remote.as_root(self.root)
        return kept.findings(caller.call(host_prune.prune, self.prefix, self.stores, dry=False, only=self.generations))
