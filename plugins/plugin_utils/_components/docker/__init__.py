"""Docker's share of a plan: the engine, NVIDIA's runtime and CDI specification, and a container that proves them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from ....module_utils._host.container.docker_cdi import SPECIFICATION
from ....module_utils._host.container.docker_settings import MEND, STANDARD
from ..._config.variables import Config
from ..._core.findings import Code, Finding, errors
from ..._facts import Facts
from ..._hostinfo.host import Host
from ..._remote.calls import Remote
from ..step import Closure, Part, Step
from . import cdi
from .work import RUNTIME_ARGS, Work, late_flag

__all__ = ["ROLE", "DockerPlan", "docker_available", "plan_docker"]

ROLE = "nvidia_docker"
_CODE = Code.CONTAINER_RUNTIME_MISSING


@dataclass
class DockerPlan:
    part: Part = field(default_factory=Part)
    fixes: frozenset[str] = frozenset()  # the codes of the host's findings that the steps cure
    gpu_args: tuple[str, ...] = ()  # what gives `docker run` all GPUs once the steps have run; none without a GPU
    needs_gpu: bool = False  # the host is refused unless its driver works, or is about to


def docker_available(host: Host, config: Config) -> bool:
    """Whether Docker is there, or may be installed."""
    return not host.windows and (config.docker.wanted or bool(host.docker and host.docker.version))


def plan_docker(
    host: Host,
    config: Config,
    facts: Facts,
    *,
    driver: str | None,
    needed: bool,
    found: Sequence[Finding],
    asked: bool = True,
) -> DockerPlan:
    """`driver` is the version that the host will have; `needed` says that something is to run in a container.

    Unless that was `asked` for in so many words, someone else's Docker is used but never changed.
    """
    if not (needed or config.docker.wanted):
        return DockerPlan(Part(findings=_unheeded(host, config)))
    plan = _Planner(host, config, facts, driver, {finding.code for finding in found}).plan()
    if plan.part.steps and not (asked or config.docker.wanted or host.containers.ours):
        steps = "; ".join(step.title for step in plan.part.steps)
        message = f"An environment needs a container here, and this host's Docker would have to change: {steps}."
        plan.part.findings.append(Finding(_CODE, "error", message, "Write `gpulab_docker: true`.", "the probe"))
    if errors(plan.part.findings):
        plan.part.steps.clear()
    return plan


def _unheeded(host: Host, config: Config) -> list[Finding]:
    users = [user for user in config.docker.users if user not in host.containers.members]
    if not users or host.windows:
        return []
    message = f"gpulab_docker_users names {', '.join(users)}, but Docker is not wished for, so nobody is added."
    return [Finding(_CODE, "warning", message, "Write `gpulab_docker: true`.", "the inventory")]


class _Planner:
    def __init__(self, host: Host, config: Config, facts: Facts, driver: str | None, found: set[str]) -> None:
        self.host, self.config, self.found = host, config.docker, found
        self.setup, self.docker = host.containers, host.docker
        self.gpus = bool(host.usable_gpus and driver)
        self.work = Work(host, facts, driver, self.gpus)
        self.result = DockerPlan(gpu_args=RUNTIME_ARGS if self.gpus else ())

    def plan(self) -> DockerPlan:
        host, result = self.host, self.result
        if host.windows:
            fix = "For Windows' GPUs in containers, add the machine's WSL2 distribution to the inventory."
            self._warn(Code.OS_UNSUPPORTED, "gpulab does not install Docker on Windows itself.", fix)
            return result
        if not self.config.wanted and not self.setup.ours and self._serves_as_it_is():
            self._admit()
            return result
        result.needs_gpu = self.config.wanted and bool(host.usable_gpus) and not self._postponed()
        if not host.usable_gpus and self.config.wanted:
            message = "This host has no NVIDIA GPU, so Docker gets no NVIDIA runtime."
            self._warn(Code.NO_GPU, message, "If it has one, see whether `lspci -d 10de:` lists it.")
        if refusal := self._refusal():
            result.part.findings.append(refusal)
            return result
        self._engine()
        if self.gpus:
            self._runtime()
        return result

    def _serves_as_it_is(self) -> bool:
        """Someone else's Docker that can do what is needed stays untouched, and so takes no root."""
        docker, setup = self.docker, self.setup
        if not (docker and docker.version) or (setup.service and not (docker.active or setup.service.enabled)):
            return False
        if self.gpus and not ("nvidia" in docker.runtimes and (setup.runtime or not setup.service)):
            # A daemon that is not the distribution's, such as Docker Desktop's, may have a hook that is not seen here.
            if not ((setup.hook or not setup.service) and self.work.has("docker", "gpus", docker.version)):
                return False
            self.result.gpu_args = ("--gpus=all",)
        self.result.part.summary.append(f"docker: {docker.version} is used as it is")
        return True

    def _refusal(self) -> Finding | None:
        host, setup = self.host, self.setup
        if setup.fault and (self.gpus or not self.docker):
            return Finding(_CODE, "error", f"{setup.fault} It was left alone.", MEND, STANDARD)
        if self.docker and not (self.docker.version and setup.service):
            message = "The `docker` here has no docker.service: it is a snap, Podman, Docker Desktop, or masked."
            fix = "Give it the GPUs in its own way and take gpulab_docker out; or remove or unmask it, and run again."
        elif not host.os.systemd:
            message = "gpulab manages Docker through systemd, which does not run here."
            fix = "Under WSL2, write `systemd=true` under `[boot]` in /etc/wsl.conf. Otherwise leave this host out."
        elif self._missing() and not self.work.sources():
            message = f"gpulab knows no packages of {self._missing()} for {host.os.pretty} on {host.arch}."
            fix = "Install them by hand; gpulab then does the rest."
        else:
            return None
        return Finding(Code.OS_UNSUPPORTED, "error", message, fix, "the probe")

    def _missing(self) -> str:
        names = ["Docker"] if not self.docker else []
        return " and ".join(names + (["NVIDIA's container toolkit"] if self.work.lacks_toolkit else []))

    def _engine(self) -> None:
        docker = self.docker
        if missing := self._missing():
            self._step(f"install {missing}", "none", " ".join(self.work.packages()), self.work.install)
        if not (docker and docker.active):
            self._step("start Docker", "stopped", "running", self.work.start)
        self._admit()
        version = f"{docker.version} is kept" if docker else "is installed from the distribution"
        self.result.part.summary.append(f"docker: {version}" + (", with NVIDIA's runtime" if self.gpus else ""))

    def _admit(self) -> None:
        if users := [user for user in self.config.users if user not in self.setup.members]:
            title = f"let {', '.join(users)} use Docker"
            self._step(title, "not in the group docker", "in the group docker", partial(self.work.admit, users=users))

    def _runtime(self) -> None:
        host, setup, work, due = self.host, self.setup, self.work, bool(self._missing())
        listed = self.docker and "nvidia" in self.docker.runtimes
        # A runtime that was proven may be in a file that only root reads, or among dockerd's flags.
        if not listed and setup.proof.get("settings") != setup.settings_stamp:
            after = f"runtimes.nvidia in {STANDARD}"
            self._step("add NVIDIA's runtime and reload Docker", "no nvidia runtime", after, work.configure)
            due = True
        if not setup.wrapper and not (work.lacks_toolkit and work.brings_wrapper()):
            self._step("write the nvidia-docker command", "none", "/usr/local/bin/nvidia-docker", work.write_wrapper)
        if reason := self._postponed():
            self.result.part.summary.append(f"docker: no container is tried yet, because {reason}")
            return
        changes_driver = host.driver.loaded_version != work.driver
        if cdi.wanted(work) and (why := "another driver's" if changes_driver else cdi.outdated(work)):
            after = f"{SPECIFICATION}, generated at each boot"
            title = "generate the CDI specification" + ("" if self.docker or setup.podman else ", if Docker reads it")
            self._step(title, why, after, partial(cdi.generate, work=work))
            self.result.fixes = frozenset(self.found & {_CODE})
            due = True
        late = bool(setup.daemon_stamp) and (work.lacks_toolkit or setup.proof.get("late") == setup.daemon_stamp)
        if late and self.config.restart and not setup.running and work.has_flag():
            self._step("restart Docker", "no --gpus", "--gpus works", work.restart, disruptive=True)
            due = True
        elif late and work.has_flag():
            self.result.part.findings.append(late_flag(self.config.restart))
        if due or any(setup.proof.get(name) != version for name, version in work.versions().items()):
            self._step("start a container that sees the GPUs", "not tried", f"with driver {work.driver}", work.prove)

    def _postponed(self) -> str:
        if self.host.reboot_reason and not (
            self.host.driver.works and self.host.driver.loaded_version == self.work.driver
        ):
            return "the driver waits for a reboot"
        return "this login may open no GPU" if self.host.driver.barred else ""

    def _step(
        self,
        title: str,
        before: str,
        after: str,
        run: Callable[[Remote], Sequence[Finding] | None],
        disruptive: bool = False,
    ) -> None:
        def checked(remote: Remote) -> Sequence[Finding] | None:
            self.work.require_driver()
            return run(remote)

        self.result.part.steps.append(Step(ROLE, title, before, after, Closure(checked), disruptive=disruptive))

    def _warn(self, code: Code, message: str, fix: str) -> None:
        self.result.part.findings.append(Finding(code, "warning", message, fix, "the probe"))
