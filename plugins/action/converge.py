"""Controller side of the converge module."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..plugin_utils._components.step import ROLES
from ..plugin_utils._config.values import Values
from ..plugin_utils._core.findings import InputError, printable
from ..plugin_utils._engine import summary
from ..plugin_utils._engine.executor import converge
from ..plugin_utils._fleet.rollout.job import Job
from ._base import GpulabAction, display, failure
from ._rollout import RolloutAction


class ActionModule(RolloutAction):
    OPTIONS = ("role",)

    def act(self, options: Values) -> dict[str, Any]:
        role = options.choice("role", ROLES, "")
        if not role:
            raise InputError("`role` is missing.", f"Write one of: {', '.join(ROLES)}.")
        return self._in_a_wave(role) if self._variable("__gpulab_in_wave") else self._by_itself(role)

    def _in_a_wave(self, role: str) -> dict[str, Any]:
        row, self._given = self.row(self.name), {}  # the plan that was shown came from the inventory alone
        if row.status != "planned" or role not in row.roles:
            return {"skipped": True, "msg": f"{role} has nothing to do."}

        def stage(job: Job) -> dict[str, Any]:
            done = job.run_role(role)
            return {"changed": bool(done), **({"diff": summary.as_diff(done)} if self._task.diff else {})}

        return self.on_host(row, stage)

    def _by_itself(self, role: str) -> dict[str, Any]:
        GpulabAction._prepare(self, self._given)
        if role == "nvidia_driver":
            self.config = replace(self.config, driver=self.config.driver.for_the_role_alone())
        outcome = converge(self, role, check=self._task.check_mode)
        for finding in outcome.findings:
            display.warning(printable(f"{self.name}: {finding}"))
        result = {
            "changed": bool(outcome.done or outcome.locks),
            "steps": [step.title for step in outcome.done],
            "locks": [str(path) for path in outcome.locks],
            "findings": [finding.as_json() for finding in dict.fromkeys([*outcome.plan.findings, *outcome.findings])],
            **({"diff": summary.as_diff(outcome.done)} if self._task.diff else {}),
        }
        if outcome.failures:
            return result | failure(*outcome.failures)
        host = self.probe() if outcome.done and not self._task.check_mode else outcome.plan.host
        return result | {"ansible_facts": summary.as_facts(host, self.facts)}
