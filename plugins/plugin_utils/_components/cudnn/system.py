"""What the planner of cuDNN asks of an operating system."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from ..._config.toolkit import CudnnEntry, Installer
from ..._core.findings import Finding
from ..._facts import CudnnArchive
from ..cuda import CudaContext, PlannedToolkit
from ..step import Action, Part

ROLE = "cudnn"
Fits = Callable[[str], bool]  # whether a version of cuDNN serves


@dataclass(frozen=True)
class CudnnCopy:
    """A cuDNN that the host has, or will have after the plan's steps."""

    version: str
    cuda: str  # the release that it serves
    home: str
    library_dir: str


@dataclass(frozen=True)
class CudnnInstallation:
    copy: CudnnCopy
    action: Action
    replaces: bool  # gpulab has made a folder of that name, which no longer serves


class CudnnSystem(ABC):
    """One object serves one plan, and adds its steps and findings to `part`."""

    # Whether a toolkit for which gpulab_cuda names no cuDNN gets that of its first environment.
    attaches_for_environments = False

    def __init__(self, context: CudaContext, part: Part) -> None:
        self.context, self.part = context, part

    @abstractmethod
    def download_of(self, archive: CudnnArchive) -> Installer | None:
        """Return the file of this release for the host, if NVIDIA offers one without a login."""

    @abstractmethod
    def own_copies(self, toolkit: PlannedToolkit) -> list[CudnnCopy]:
        """Return the complete copies that gpulab has installed for this release of CUDA."""

    @abstractmethod
    def in_toolkit(self, toolkit: PlannedToolkit, fits: Fits) -> CudnnCopy | None:
        """Return a fitting copy that someone has put into the toolkit. Plan its repair if it needs one."""

    @abstractmethod
    def installation(self, toolkit: PlannedToolkit, version: str, installer: Installer) -> CudnnInstallation:
        """Return how this archive is installed into a folder of its own."""

    @abstractmethod
    def plan_attachment(self, toolkit: PlannedToolkit, copy: CudnnCopy) -> None:
        """Plan to put one of gpulab's copies into the toolkit, where builds and other programs look for it."""

    @abstractmethod
    def plan_packages(self, toolkit: PlannedToolkit, entry: CudnnEntry) -> CudnnCopy:
        """Plan cuDNN from the system's package manager."""

    def packaged_copies(self, toolkit: PlannedToolkit) -> list[CudnnCopy]:
        """Return the copies that the system's package manager has installed for this release of CUDA."""
        return []

    def fixes(self, finding: Finding) -> bool:
        """Return whether the planned steps fix this finding of the host's diagnosis."""
        return False
