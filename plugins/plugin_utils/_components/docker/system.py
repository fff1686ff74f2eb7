"""What Docker's plan asks of an operating system."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from ..._config.docker import DockerConfig
from ..._core.findings import Finding
from ..._facts import Facts
from ..._hostinfo.host import Host
from ..step import Part

ROLE = "nvidia_docker"


@dataclass
class DockerPlan:
    part: Part = field(default_factory=Part)
    fixes: frozenset[str] = frozenset()  # the codes of the host's findings that the steps fix
    gpu_args: tuple[str, ...] = ()  # what gives `docker run` all GPUs once the steps have run; none without a GPU
    needs_gpu: bool = False  # the host is refused unless its driver works, or is about to


@dataclass
class DockerSystem(ABC):
    supported: ClassVar[bool]  # gpulab can install and use Docker there

    host: Host
    config: DockerConfig
    facts: Facts
    driver: str | None  # the version that the host will have
    found: Sequence[Finding]  # what is wrong with the host as it stands

    @abstractmethod
    def plan(self) -> DockerPlan:
        """Plan for a host that needs Docker."""
