"""Environments as a component."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from ..._config.variables import Config
from ..._facts import Facts
from ..._hostinfo.host import Host
from ..._rules.extensions.toolchain import needs_toolkit
from ..._rules.model import Stack
from ..component import Component, State, Undo
from ..generations.builder import Builder
from ..holds import ENVIRONMENT
from ..planning import Environments, Planning, Requirements
from .choice import EnvironmentChoice
from .given_file import GivenFile
from .plan import Planned, lock_for, lock_request, plan_environment, plan_removal
from .rollback import undo
from .source.extensions import needs_nvcc
from .wanted import Wanted
from .wsl import wsl_notes


class Environment(Component):
    roles = ("framework",)
    in_prefix = True

    def plan(self, planning: Planning) -> None:
        planning.environments.plan(planning)

    def state(self, host: Host, config: Config) -> dict[str, str]:
        """Return the number of each environment's generation."""
        builds = host.prefix.builds.items()
        return {
            ENVIRONMENT + name: str(each.linked) for name, each in builds if each.linked is not None and name[:1] != "_"
        }

    def owns(self, key: str) -> bool:
        return key.startswith(ENVIRONMENT)

    def rollback(self, key: str, target: State, host: Host, config: Config) -> Undo | None:
        return undo(key, target, host, config)


class HostEnvironments(Environments):
    def __init__(self, builder: Builder, facts: Facts, wheels: Mapping[str, GivenFile]) -> None:
        self._builder, self._facts, self._wanted = builder, facts, Wanted(builder, facts, wheels)
        self._chosen: list[tuple[EnvironmentChoice, str]] = []  # each with the result that its verification must reach
        self.findings = self._wanted.findings
        self.planned: list[Planned] = []
        self.activation: dict[str, str] = {}  # the shell's line for each

    def served_by(self, driver: str) -> bool:
        return self._wanted.served_by(driver)

    def choose(self, driver: str | None, reboot_first: bool) -> Requirements:
        wanted = self._wanted
        choices = list(map(wanted.sources.amended, wanted.choose(driver)))
        self._chosen = [(choice, wanted.expected(choice, driver, reboot_first)) for choice in choices]
        findings = [finding for choice in choices for finding in choice.findings]
        native = [each.stack for each in choices if each.stack and not each.container]
        return Requirements(
            findings,
            loading=[stack for stack in native if stack.runtime == "toolkit"],
            compiling=[*wanted.sources.toolkits(choices), *filter(None, map(self._for_nvcc, choices))],
            containers=any(each.container and each.stack for each in choices),
            containers_asked=any(each.container and each.environment.container == "true" for each in choices),
            gpu=any(expected == "gpu" for _, expected in self._chosen),
        )

    def plan(self, planning: Planning) -> None:
        builder, sources = self._builder, self._wanted.sources
        planning.take(wsl_notes(builder.host, [choice for choice, _ in self._chosen], self._facts))
        for choice, expected in self._chosen:
            name, stack = choice.environment.name, choice.stack
            assert stack is not None
            self.activation[name] = builder.system.activation(
                builder.config, name, None if choice.container else planning.conda
            )
            planning.take(sources.plan(choice, planning.toolkit_homes.get(stack, ())))
            if sources.to_compile(choice):
                planned = Planned(name, stack, None, builder.host.prefix.python(name), None)
            else:
                folders = planning.library_dirs.get(stack, ())
                toolkit = planning.toolkit_homes[nvcc][0] if (nvcc := self._for_nvcc(choice)) else ""
                part, planned = plan_environment(
                    builder, self._facts, choice, expected, folders, planning.gpu_args, toolkit
                )
                planning.take(part)
            self.planned.append(planned)
        for environment in (each for each in builder.config.environments if each.absent):
            planning.take(plan_removal(builder, environment))

    def _for_nvcc(self, choice: EnvironmentChoice) -> Stack | None:
        """Return the build for which a toolkit must bring nvcc, if its lock needs one that conda-forge lacks."""
        environment, stack = choice.environment, choice.stack
        has_more = environment.packages or environment.project or environment.compilers == "true"
        if not (stack and has_more) or choice.container or self._wanted.sources.to_compile(choice):
            return None
        if not needs_toolkit(stack, self._facts):
            return None
        lock = lock_for(self._builder, choice, lock_request(self._builder, self._facts, choice))[1]
        return replace(stack, cudnn=None) if lock and needs_nvcc(lock) else None
