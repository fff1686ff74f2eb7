"""Controller side of the resolve module."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._config.values import Values
from ..plugin_utils._core.findings import errors, printable
from ..plugin_utils._engine import summary
from ._base import GpulabAction, display, prepare_forks


class ActionModule(GpulabAction):
    OPTIONS = ("enforce", "show")

    def act(self, options: Values) -> dict[str, Any]:
        enforce, show = options.flag("enforce", True), options.choice("show", ("never", "settled", "always"), "never")
        plan = self.plan(self.probe())
        text = summary.as_text(plan, self.facts, self.name)
        result = summary.as_json(plan) | {"summary": text, "ansible_facts": summary.as_facts(plan.host, self.facts)}
        if self._task.diff:
            result["diff"] = summary.as_diff(plan.steps)
        if enforce and errors(plan.findings):
            return result | {"failed": True, "msg": printable(str(plan.refusal()))}
        if show == "always" or (show == "settled" and not plan.steps):
            display.display(text)
        return result


prepare_forks()
