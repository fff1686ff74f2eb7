"""Controller side of the converge module."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..plugin_utils._findings import InputError, printable
from ..plugin_utils._plan import summary
from ..plugin_utils._plan.steps import ROLES
from ..plugin_utils._rollout.turn import converge
from ..plugin_utils._wishes.values import Values
from ._base import GpulabAction, display, failure


class ActionModule(GpulabAction):
    OPTIONS = ("role",)

    def act(self, options: Values) -> dict[str, Any]:
        role = options.choice("role", ROLES, "")
        if not role:
            raise InputError("`role` is missing.", f"Write one of: {', '.join(ROLES)}.")
        if role == "nvidia_driver" and not self._variable("__gpulab_own_play"):
            self.wishes = replace(self.wishes, driver=self.wishes.driver.for_the_role_alone())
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
