"""What the planner and the engine ask of a host's operating system."""

from __future__ import annotations

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from dataclasses import dataclass

from .._artifacts.artifacts import Artifacts
from .._hostinfo.host import Host
from .._remote.calls import Remote
from .packages import PackageManager, PackageSandbox, PackageState


@dataclass(frozen=True)
class System(ABC):
    host: Host

    @abstractmethod
    def package_manager(self, remote: Remote, artifacts: Artifacts) -> PackageManager:
        """Return the host's own package manager. Making it costs no call."""

    @abstractmethod
    def package_sandbox(self, state: PackageState, artifacts: Artifacts) -> AbstractContextManager[PackageSandbox]:
        """Give a copy of the host's package manager, which downloads keys, indexes and packages through `artifacts`."""
