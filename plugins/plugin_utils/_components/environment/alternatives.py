"""The other builds that an environment may get, when its packages cannot use the one that the rules chose."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ... import _rules
from ..._config.environment import Environment
from ..._core.findings import InputError, errors
from ..._core.versions import numbers
from ..._facts import Facts, Python
from ..._rules.model import Setup, Stack
from ..._rules.requirement import read_framework
from ..._rules.runtime import with_tools
from .conda_forge import from_conda_forge, is_from_conda_forge, prefers_conda_forge

if TYPE_CHECKING:
    from .project import ProjectUse


@dataclass(frozen=True)
class Alternatives:
    environment: Environment
    setup: Setup
    facts: Facts
    project: ProjectUse | None

    def with_release(self, specifier: str, why: str) -> Stack | None:
        if self.setup.wheel or (spec := read_framework(self.environment.framework, self.facts)).exact:
            return None
        framework = str(replace(spec, specifier=",".join(filter(None, (spec.specifier, specifier)))))
        day = self.project.date if self.project else self.setup.as_of
        for python in dict.fromkeys([self.setup.python, *(self._pythons() if self.project else ())]):
            if stack := self._solve(replace(self.setup, framework=framework, python=python, as_of=day)):
                if prefers_conda_forge(stack):
                    stack = from_conda_forge(stack, replace(self.environment, framework=f"torch=={stack.version}"))
                return replace(stack, reason=why)
        return None

    def with_pythons(self, stack: Stack) -> list[Stack]:
        """List the same build for each Python that is allowed, the newest first."""
        found = []
        for python in () if self.setup.wheel else self._pythons():
            if other := self._solve(replace(self.setup, framework=stack.framework, python=python, as_of=None)):
                other = replace(stack, python=python) if is_from_conda_forge(stack) else other
                reason = f"{stack.reason} Python {python} is taken, because more of the packages have wheels for it."
                found.append(replace(other, reason=reason, cutoff=stack.cutoff))
        return found

    def _pythons(self) -> list[str]:
        known = sorted((each.version for each in self.facts.rows(Python)), key=numbers, reverse=True)
        return [] if self.setup.python else [each for each in known if not self.project or self.project.allows(each)]

    def _solve(self, setup: Setup) -> Stack | None:
        try:
            answer = _rules.solve(setup, self.facts)
        except InputError:  # no such release by that day
            return None
        stack = answer.stack
        # The plan has no step for a toolkit that only another build would need.
        if not stack or errors(answer.findings) or stack.runtime == "toolkit":
            return None
        if self.project and not (self.setup.python or self.project.allows(stack.python)):
            return None
        return with_tools(self.project.dated(stack, self.facts) if self.project else stack, self.facts, locked=False)
