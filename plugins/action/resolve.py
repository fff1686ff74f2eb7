"""Controller side of the resolve module."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from ..plugin_utils import _facts
from ..plugin_utils._config.values import Values
from ..plugin_utils._core.findings import GpulabError, errors, printable
from ..plugin_utils._engine import summary
from ..plugin_utils._remote.program import python_request
from ._base import GpulabAction, display


class ActionModule(GpulabAction):
    OPTIONS = ("enforce", "show")

    def act(self, options: Values) -> dict[str, Any]:
        enforce, show = options.flag("enforce", True), options.choice("show", ("never", "settled", "always"), "never")
        plan = self.plan(self.probe())
        text = summary.as_text(plan, self.facts, self.name)
        result = summary.as_json(plan) | {"summary": text}
        if self._task.diff:
            result["diff"] = summary.as_diff(plan.steps)
        if enforce and errors(plan.findings):
            return result | {"failed": True, "msg": printable(str(plan.refusal()))}
        if show == "always" or (show == "settled" and not plan.steps):
            display.display(text)
        return result


def _prepare_forks() -> None:
    """Ansible imports this once and then forks for each host, so what is read here is read once in a run."""
    python_request("probe.collect", {})
    with suppress(GpulabError):  # each host's task reports it
        _facts.load().preload()


_prepare_forks()
