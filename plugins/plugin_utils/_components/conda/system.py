"""What differs between operating systems for conda."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass

from ....module_utils._host.lib.recipe import Recipe
from ..._config.toolkit import Installer
from ..._config.variables import Config
from ..._core.findings import Finding
from ..._facts import Facts
from ..._hostinfo.host import Host
from ..step import Step

ROLE = "miniconda"


@dataclass(frozen=True)
class CondaSystem(ABC):
    host: Host
    config: Config

    @abstractmethod
    def recipe(self) -> Recipe:
        """Return what the host must know to fill and check a generation of conda, with its .condarc."""

    @abstractmethod
    def installer(self, facts: Facts) -> Installer | Finding:
        """Return the installer of Miniforge or Miniconda, or the reason why none runs here."""

    @abstractmethod
    def refuse_prefix(self) -> None:
        """Raise if that installer cannot install into the prefix."""

    @abstractmethod
    def blocks(self, root: str) -> dict[str, str | None]:
        """Return gpulab's block for each settings file, or None where there should be none. `root` is conda's."""

    @abstractmethod
    def path_steps(self, root: str) -> list[Step]:
        """Plan what puts `conda` on PATH, where a settings file does not do it."""
