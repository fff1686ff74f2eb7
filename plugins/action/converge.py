"""Controller side of the converge module."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..plugin_utils._components.step import ROLES
from ..plugin_utils._config.values import Values
from ..plugin_utils._core.findings import InputError, printable
from ..plugin_utils._engine import summary
from ..plugin_utils._engine.executor import converge
from ._base import GpulabAction, display, failure


class ActionModule(GpulabAction):
    OPTIONS = ("role",)

    def act(self, options: Values) -> dict[str, Any]:
        role = options.choice("role", ROLES, "")
        if not role:
            raise InputError("`role` is missing.", f"Write one of: {', '.join(ROLES)}.")
        if role == "nvidia_driver" and not self._variable("__gpulab_own_play"):
            self.config = replace(self.config, driver=self.config.driver.for_the_role_alone())
        turn = converge(self, role, check=self._task.check_mode)
        for finding in turn.findings:
            display.warning(printable(f"{self.name}: {finding}"))
        result = {
            "changed": bool(turn.done or turn.locks),
            "steps": [step.title for step in turn.done],
            "locks": [str(path) for path in turn.locks],
            "findings": [finding.as_json() for finding in dict.fromkeys([*turn.plan.findings, *turn.findings])],
            **({"diff": summary.as_diff(turn.done)} if self._task.diff else {}),
        }
        return result | failure(*turn.failures) if turn.failures else result
