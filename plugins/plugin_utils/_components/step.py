"""What a plan is made of, and what a step may do when it runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from .._core.findings import Finding

if TYPE_CHECKING:
    from .._artifacts.artifacts import Artifacts
    from .._artifacts.cache import CachedFile
    from .._artifacts.lock import Lock

ROLES = ("visual_studio", "nvidia_driver", "cuda_toolkit", "cudnn", "nvidia_docker", "miniconda", "framework")


class Remote(Protocol):
    """One host, as a running step sees it. `root` runs the call through `become` unless the user is root already."""

    @property
    def artifacts(self) -> Artifacts:
        """The controller's cache, mirrors and locks."""

    def call(self, operation: str, /, *, root: bool = False, **arguments: Any) -> Any:
        """Run `module.function` of module_utils/_host on the host. Its HostError becomes a GpulabError."""

    def send(self, files: Sequence[CachedFile], store: str, *, root: bool = False, growth: int = 1) -> list[str]:
        """Bring files into the folder `store` on the host, checked and resumably, and return their paths there.

        It refuses unless the disk has room for `growth` times the size of those that are new to it.
        """

    def say(self, line: str) -> None:
        """Show progress."""

    def reboot(self) -> None:
        """Reboot the host and wait until it is back."""


@dataclass(frozen=True)
class Step:
    """One difference between a host and the wishes. `before` and `after` are what --diff shows."""

    role: str
    title: str
    before: str
    after: str
    run: Callable[[Remote], Sequence[Finding] | None]
    alone: bool = False  # no later step rests on it, so those still run if it fails
    disruptive: bool = False  # it interrupts people's work, so a rollout takes it in waves
    changes: str | None = None  # what it replaces that a rollback can bring back; see holds.state
    replan_after: bool = False  # the plan has further steps once this one is done
    if_root: bool = False  # the inventory did not ask for it, so a run that cannot get root only warns
    lock: Lock | None = None  # whose packages it installs


@dataclass
class Part:
    """One role's share of a plan. A finding of severity `error` refuses the host before any step runs."""

    steps: list[Step] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)  # lines for the host's summary: what is chosen, and why
