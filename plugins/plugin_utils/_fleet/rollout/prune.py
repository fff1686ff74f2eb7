"""The job of `gpulab prune`."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._host.environment import prune as host_prune
from ....module_utils._host.lib.layout import SYSTEM_STORE
from ..._components.generations import kept
from ..._components.step import Closure, Step
from ..._core.findings import Finding, megabytes
from ..._engine.executor import run_steps
from ..._engine.plan import Plan
from ..._hostinfo.host import Host
from ..._remote.calls import Remote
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
        root = self.context.config.scope == "system"

        def prune(remote: Remote, dry: bool, only: list[str] | None = None) -> host_prune.Pruned:
            stores = [SYSTEM_STORE] if root and not host.windows else []
            return remote.as_root(root).call(
                host_prune.prune, prefix=host.prefix.path, stores=stores, dry=dry, only=only
            )

        if host.windows and not host.windows.tools:
            return
        found = prune(self.context.remote, dry=True)

        def run(remote: Remote) -> list[Finding]:
            return kept.findings(prune(remote, dry=False, only=found["generations"]))

        self.row.add(kept.findings(found))
        what = ["/".join(path.replace("\\", "/").split("/")[-2:]) for path in found["generations"]]
        what += ["the stored downloads"] if found["downloads"] else []
        if what:
            yield Step("framework", f"delete {', '.join(what)} ({megabytes(found['bytes'])})", "", "", Closure(run))
