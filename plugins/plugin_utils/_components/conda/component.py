"""conda as a component."""

from __future__ import annotations

from ..._config.variables import Config
from ..component import Component
from ..planning import Planning
from .plan import plan_conda
from .system import ROLE


class Conda(Component):
    roles = (ROLE,)
    in_prefix = True

    def plan(self, planning: Planning) -> None:
        if is_needed(planning.config, planning.role):
            plan = plan_conda(planning.builder, planning.facts)
            planning.take(plan.part)
            planning.conda = plan.root


def is_needed(config: Config, role: str | None) -> bool:
    return role == ROLE or not all(environment.absent for environment in config.environments)
