"""Where toolkits lie on one Windows host, and what its toolkit steps share."""

from __future__ import annotations

from dataclasses import dataclass, field

from .....module_utils._host.lib import layout
from ...._facts import Facts
from ...._hostinfo.host import Host
from ...._hostinfo.windows import Folder, Windows
from ...step import Part


@dataclass(frozen=True)
class Kit:
    """A toolkit that the host has or will have."""

    name: str  # the release, as 11.8
    home: str
    folder: Folder | None  # None: it is yet to be installed

    @property
    def library_dirs(self) -> tuple[str, ...]:
        return tuple(
            f"{self.home}\\{inner}" for inner in ("bin", r"bin\x64", r"extras\CUPTI\lib64", r"extras\CUPTI\libx64")
        )


@dataclass
class Site:
    host: Host
    windows: Windows
    facts: Facts
    system: bool
    part: Part = field(default_factory=Part)

    @property
    def private(self) -> str:
        return f"{self.host.prefix.path}\\toolkits"

    @property
    def nvidias(self) -> str:
        """Where NVIDIA's installer puts them."""
        return rf"{self.windows.expansions.get('ProgramFiles')}\NVIDIA GPU Computing Toolkit\CUDA"

    def is_private(self, home: str) -> bool:
        return home.lower().startswith(self.private.lower() + "\\")

    @property
    def state(self) -> str:
        """The folder of gpulab's records."""
        return layout.Layout(self.host.prefix.path).private
