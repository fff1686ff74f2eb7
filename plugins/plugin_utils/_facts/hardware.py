"""Records of boards that need more than the public driver."""

from dataclasses import dataclass
from typing import Annotated

from .base import Record, Words, Written

PciId = Annotated[str, Written(r"^[0-9a-f]{4}$", "2236")]


@dataclass(frozen=True, kw_only=True)
class VirtualGpus(Record):
    """The virtual GPUs of a board. Each has the board's device id, and its own subsystem id under vendor 10de."""

    FILE, TABLE, KEY = "hardware", "virtual_gpus", ("id",)

    id: PciId
    subsystems: Annotated[tuple[str, ...], Written(r"^([0-9a-f]{4}(-[0-9a-f]{4})?( |$))+$", "14b6-14cb 2207")]

    def has(self, subsystem: str) -> bool:
        return any(each[:4] <= subsystem <= each[-4:] for each in self.subsystems)


@dataclass(frozen=True, kw_only=True)
class BridgedFabric(Record):
    """Baseboards whose NVSwitches are managed over InfiniBand, and what Fabric Manager needs there."""

    FILE, TABLE, KEY = "hardware", "bridged_fabrics", ("name",)

    name: str
    gpus: Words  # PCI device ids
    packages: Words
    repository: str  # has those that the distribution lacks
    kernel_modules: str  # the package with InfiniBand's modules, where a kernel comes without them
