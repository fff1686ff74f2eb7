"""The one plan behind check mode and the real run: a function of the host, the wishes, the facts and the locks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from .. import _hostinfo
from .._artifacts.lock_store import LockStore, PendingLock
from .._components import holds
from .._components.conda.plan import plan_conda
from .._components.docker import plan_docker
from .._components.driver import DriverPlan, plan_driver
from .._components.environment.choice import EnvironmentChoice, GivenWheel
from .._components.environment.plan import Planned, plan_environment, plan_removal
from .._components.environment.wanted import Wanted
from .._components.environment.wsl import wsl_notes
from .._components.generations.builder import Builder
from .._components.step import ROLES, Part, Step
from .._components.toolkit import ToolkitPlan, plan_toolkits
from .._config.variables import Config
from .._core.findings import Code, Finding, GpulabError, errors
from .._facts import Facts
from .._hostinfo.diagnose_driver import fitted_to
from .._hostinfo.host import Host

# Faults of the host that stop any framework from using its GPU. The others concern libraries that an
# environment brings for itself, so they are only reported.
STOPS_THE_GPU = {
    Code.DRIVER_NOT_LOADED,
    Code.DRIVER_LIBRARY_MISMATCH,
    Code.SECURE_BOOT_BLOCKS_MODULE,
    Code.NOUVEAU_LOADED,
    Code.DKMS_NOT_BUILT,
    Code.WSL_LINUX_DRIVER,
    Code.FABRIC_MANAGER_MISMATCH,
}


@dataclass
class Plan:
    host: Host
    steps: list[Step] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)
    environments: list[Planned] = field(default_factory=list)
    pending_locks: list[PendingLock] = field(default_factory=list)  # locks to make before any step runs
    activation: dict[str, str] = field(default_factory=dict)

    @property
    def roles(self) -> list[str]:
        return [role for role in ROLES if any(step.role == role for step in self.steps)]

    def refusal(self) -> GpulabError:
        return GpulabError("This cannot work, so nothing was changed.", findings=errors(self.findings))

    def take(self, part: Part) -> None:
        self.steps += part.steps
        findings = (fitted_to(self.host, finding) for finding in part.findings)
        self.findings += [finding for finding in findings if finding not in self.findings]
        self.summary += part.summary


def make_plan(
    host: Host,
    config: Config,
    facts: Facts,
    lock_store: LockStore,
    wheels: Mapping[str, GivenWheel],
    role: str | None = None,
) -> Plan:
    """`role` is set when a role runs by itself, which is a wish for what that role installs."""
    config, notices = holds.held_back(host, config)
    plan, builder = Plan(host, findings=notices), Builder(host, config, lock_store, role)
    needs_conda = role == "miniconda" or not all(environment.absent for environment in config.environments)
    if needs_conda and host.arch != "x86_64":
        message = f"gpulab knows the builds for x86_64 only, and this host is {host.arch}."
        plan.findings.append(Finding(Code.OS_UNSUPPORTED, "error", message, "Leave this host out.", "the probe"))
        return plan
    wanted = Wanted(builder, facts, wheels)
    plan.findings += wanted.findings
    planner = _Planner(plan, builder, facts, wanted)
    ground = planner.ground()
    if errors(plan.findings):
        plan.steps.clear()
        return plan
    if needs_conda:
        conda = plan_conda(builder, facts)
        plan.take(conda.part)
        plan.activation = {each.environment.name: conda.activation(each) for each, _ in ground.choices}
    planner.environments(ground)
    plan.steps[:0] = builder.system.first_steps(builder, plan.steps)
    plan.pending_locks = builder.pending_locks
    builder.refuse_prefix(plan.steps)
    return plan


@dataclass(frozen=True)
class _Ground:
    """What the environments will stand on."""

    choices: list[tuple[EnvironmentChoice, str]]  # each with the result that its verification must reach
    toolkits: ToolkitPlan
    gpu_args: tuple[str, ...]


class _Planner:
    def __init__(self, plan: Plan, builder: Builder, facts: Facts, wanted: Wanted) -> None:
        self.plan, self.builder, self.facts, self.wanted = plan, builder, facts, wanted
        self.host, self.config, self.role = builder.host, builder.config, builder.running
        # Whether having no GPU is a fault depends on the wishes; see Wanted.
        found = _hostinfo.diagnose(self.host, facts)
        self.found = [each for each in found if self.host.usable_gpus or each.code != Code.NO_GPU]

    def ground(self) -> _Ground:
        """The driver, the builds that it allows, and the toolkits and Docker that those need."""
        driver = plan_driver(self.host, self.config, self.facts, self.wanted.served_by, self.found)
        self.plan.take(driver.part)
        choices = list(map(self.wanted.sources.amended, self.wanted.choose(driver.version)))
        self.plan.take(Part(findings=[finding for choice in choices for finding in choice.findings]))
        toolkits = self._toolkits(choices, driver.version)
        reboot_first = self._reboot_first(driver)
        expected = [self.wanted.expected(choice, driver.version, reboot_first) for choice in choices]

        contained = any(choice.container and choice.stack for choice in choices)
        asked = self.role == "nvidia_docker" or any(
            each.container and each.environment.container == "true" for each in choices
        )
        docker = plan_docker(
            self.host,
            self.config,
            self.facts,
            driver=driver.version,
            needed=contained or asked,
            found=self.found,
            asked=asked,
        )
        self._take(docker.part, for_environments=contained)

        unmended = [each for each in self.found if each.code not in driver.fixes | toolkits.fixes | docker.fixes]
        needs_gpu = docker.needs_gpu or "gpu" in expected or driver.stays_broken
        self.plan.take(Part(findings=_host_findings(driver.version, unmended, needs_gpu)))
        return _Ground(list(zip(choices, expected, strict=True)), toolkits, docker.gpu_args)

    def environments(self, ground: _Ground) -> None:
        plan, sources = self.plan, self.wanted.sources
        for choice, expected in ground.choices:
            assert choice.stack is not None
            plan.take(sources.plan(choice, ground.toolkits.homes.get(choice.stack, ())))
            if sources.to_compile(choice):
                name = choice.environment.name
                planned = Planned(name, choice.stack, None, self.host.prefix.python(name), None)
            else:
                folders = ground.toolkits.library_dirs(choice.stack)
                part, planned = plan_environment(self.builder, self.facts, choice, expected, folders, ground.gpu_args)
                plan.take(part)
            plan.environments.append(planned)
        for environment in self.config.environments:
            if environment.absent:
                plan.take(plan_removal(self.builder, environment))

    def _toolkits(self, choices: Sequence[EnvironmentChoice], driver: str | None) -> ToolkitPlan:
        host, config, builds = self.host, self.config, self.wanted.sources.toolkits(choices)
        native = (each.stack for each in choices if each.stack and not each.container)
        needs = [stack for stack in native if stack.runtime == "toolkit"]
        toolkits = plan_toolkits(
            host, config, self.facts, needs=needs, builds=builds, driver=driver, found=self.found, role=self.role
        )
        self.plan.take(wsl_notes(host, choices, self.facts))
        self._take(toolkits.part, for_environments=bool(needs or builds))
        return toolkits

    def _take(self, part: Part, for_environments: bool) -> None:
        """Run alone, the role `framework` also brings what its environments rest on."""
        if self.role == "framework" and for_environments:
            part = replace(part, steps=[replace(step, role=self.role) for step in part.steps])
        self.plan.take(part)

    def _reboot_first(self, driver: DriverPlan) -> bool:
        host = self.host
        if host.windows and host.reboot_reason:  # Windows reports the new driver at once
            return True
        if not host.driver.works and any(
            each.code == Code.REBOOT_PENDING for each in (*self.found, *self.plan.findings)
        ):
            return True
        return host.driver.loaded_version != driver.version and bool(driver.part.steps or host.reboot_reason)


def _host_findings(driver: str | None, found: Sequence[Finding], needs_gpu: bool) -> list[Finding]:
    findings = [
        each if needs_gpu and each.code in STOPS_THE_GPU else replace(each, severity="warning") for each in found
    ]
    if needs_gpu and not driver and not errors(findings):
        message = "This host has an NVIDIA GPU but no driver."
        findings.append(Finding(Code.DRIVER_NOT_LOADED, "error", message, "Write `gpulab_driver: auto`.", "the probe"))
    return findings
