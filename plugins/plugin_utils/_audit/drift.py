"""How a host differs from its inventory: the steps of the plan that a run would follow."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path

from .._evidence.host import Host
from .._evidence.raw import text
from .._facts import Facts
from .._findings import Finding, GpulabError, errors
from .._plan.choice import GivenWheel
from .._plan.lockbook import Lockbook
from .._plan.plan import make_plan
from .._plan.wheels import read_given_wheels
from .._rules.verdicts import not_covered
from .._supply.supplier import Supplier
from .._wishes.inventory import Wishes
from .saved import Record

_NO_RUN = Path("/nonexistent")  # nothing is locked during an audit


class Drift:
    def __init__(self) -> None:
        self._wheels: dict[str, Mapping[str, GivenWheel] | GpulabError] = {}

    def of_record(self, record: Record, host: Host, wishes: Wishes, facts: Facts, told: set[str]) -> list[Finding]:
        """`told` are the codes that the host has already; the plan repeats those as its reasons to refuse."""
        if record.drift is not None:
            found = [Finding(**{key: text(each[key]) for key in each}) for each in record.drift]  # type: ignore[arg-type]
        else:
            found = self.findings(host, wishes, facts, lost_credentials=not record.as_typed)
        return [each for each in found if each.severity != "error" or each.code not in told]

    def findings(self, host: Host, wishes: Wishes, facts: Facts, lost_credentials: bool = False) -> list[Finding]:
        """With `lost_credentials`, a URL that does not answer may be right in the inventory."""
        system = wishes.toolkits.versions or wishes.driver.driver != "keep" or wishes.docker.wanted
        if not (wishes.environments or system):
            return []
        if wishes.environments and not wishes.base_dir.is_dir():
            message = f"The host is not compared with its inventory, since the locks in {wishes.base_dir} are not here."
            return [not_covered(message, "Report on the machine that has the inventory.")]
        wheels = None
        try:
            wheels = self._given(wishes)
            plan = make_plan(host, wishes, facts, Lockbook(wishes.locks, _NO_RUN), wheels)
        except GpulabError as error:
            if lost_credentials and wheels is None and "://" in error.message:
                message = f"The host is not compared with its inventory: {error.message}"
                return [not_covered(message, "A saved audit has no credentials. Audit the host again.")]
            return [
                Finding("drift", "error", f"The inventory cannot be applied: {error.message}", error.fix, "the plan")
            ]
        found = [
            Finding(each.code, "error", f"The inventory cannot be applied: {each.message}", each.fix, each.source)
            for each in errors(plan.findings)
            if each.code != "gpu-busy"
        ]
        if plan.steps or any(each.code == "gpu-busy" for each in errors(plan.findings)):
            steps = "; ".join(dict.fromkeys(step.title for step in plan.steps)) or "a change that waits for the GPU"
            fix = "Run `gpulab apply`; with `--check` it only shows the plan."
            found.append(
                Finding("drift", "warning", f"The host is not as its inventory says. To do: {steps}.", fix, "the plan")
            )
        return found + [each for each in plan.findings if (each.code, each.severity) == ("drift", "warning")]

    def _given(self, wishes: Wishes) -> Mapping[str, GivenWheel]:
        """A wheel is read, or fails to download, once for all the hosts that name it."""
        key = json.dumps([wishes.base_dir, wishes.environments], default=repr)
        if key not in self._wheels:
            try:
                self._wheels[key] = read_given_wheels(wishes, Supplier(wishes.cache, wishes.mirrors, lambda _: None))
            except GpulabError as error:
                self._wheels[key] = error
        if isinstance(given := self._wheels[key], GpulabError):
            raise GpulabError(given.message, given.fix)
        return given
