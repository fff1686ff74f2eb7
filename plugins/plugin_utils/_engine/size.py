"""How much a plan downloads. It is worked out once for each kind of host."""

from __future__ import annotations

import json
from typing import Any, NoReturn

from .._artifacts.needs import Files, Need
from .._core.findings import GpulabError
from .._core.run_state import RunState
from .._systems.packages import NoSandbox
from .context import HostContext
from .downloads import ImpatientArtifacts, resolving
from .plan import Plan


def measure(context: HostContext, kind: str, plan: Plan) -> tuple[int | None, list[str]]:
    """Return the bytes, whatever is cached, and the steps that are not counted. None while a lock is to be made."""
    if context.config.fleet.bundle or not plan.steps:
        return 0, []
    if plan.pending_locks:
        return None, []
    state, steps = RunState(context.run_dir), [(each.title, each.before, each.after) for each in plan.steps]
    size, unsized = state.once(f"size {json.dumps([kind, steps])}", lambda: _measure(context, plan, state))
    return size, unsized


def _measure(context: HostContext, plan: Plan, state: RunState) -> tuple[int, list[str]]:
    artifacts = ImpatientArtifacts(context.config, state)
    counted: list[Need[Any]] = []
    packages: dict[str, int] = {}
    size, unsized = 0, []
    with resolving(plan.host, context.package_state, artifacts) as resolver:
        for step in plan.steps:
            try:
                files = _NamesOnly(step.action.resolve(artifacts), artifacts)
                for need in (each for each in files.needs if each not in counted):
                    counted.append(need)
                    if (known := need.size(artifacts)) is None and not need.on_demand:
                        unsized.append(step.title)
                    size += known or 0
                if transaction := resolver.packages(step, files):
                    packages |= resolver.sandbox.sizes(transaction)
            except (GpulabError, NoSandbox):  # the host may reach what the controller cannot
                unsized.append(step.title)
    return size + sum(packages.values()), list(dict.fromkeys(unsized))


class _NamesOnly(Files):
    def get(self, need: Need[Any]) -> NoReturn:
        raise GpulabError("A file is not downloaded only to learn a size.")
