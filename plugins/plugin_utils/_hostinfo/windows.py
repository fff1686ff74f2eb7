"""What only a Windows host has, as the probe found it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .._core.versions import minor


@dataclass(frozen=True)
class Folder:
    """A toolkit, or a cuDNN of gpulab's."""

    path: str
    files: frozenset[str] = frozenset()  # in lower case, as bin\nvcc.exe; only those in folders for programs
    version: str | None = None  # of the toolkit
    cudnn: str | None = None  # the version in it
    ours: bool = False
    recorded_version: str | None = None  # of what gpulab installed in it
    cudnn_for: str | None = None  # the CUDA release, in a folder of gpulab's that holds a cuDNN alone
    cudnn_needs: tuple[str, ...] = ()  # DLLs from elsewhere
    cudnn_from: str | None = None  # the folder that gpulab copied its cuDNN from; "" if that was cut short
    proof: str | None = None

    @property
    def release(self) -> str | None:
        return minor(self.version) if self.version else None

    def has(self, name: str) -> bool:
        return bool({f"bin\\{name.lower()}", f"bin\\x64\\{name.lower()}"} & self.files)


@dataclass(frozen=True)
class Compiler:
    folder: str  # of cl.exe
    msc_ver: int


@dataclass(frozen=True)
class Studio:
    path: str
    version: str  # 17.10.1
    build_tools: bool
    compilers: tuple[Compiler, ...]


@dataclass(frozen=True)
class Windows:
    admin: bool = False
    long_paths: bool = False  # whether the limit on the length of a path is lifted
    tools: str | None = None  # the id of the lock of gpulab's Python
    variables: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # of `machine` and `user`, unexpanded
    expansions: Mapping[str, str] = field(default_factory=dict)
    folders: tuple[Folder, ...] = ()
    uninstallers: tuple[str, ...] = ()  # names of registry keys
    studios: tuple[Studio, ...] = ()
    device_problem: int = 0  # Device Manager's code for the first GPU that has one
    devices_error: str | None = None  # why the devices could not be listed
    wsl2: tuple[str, ...] = ()  # the user's distributions

    def as_json(self) -> dict[str, Any]:
        compilers = {each.folder: each.msc_ver for studio in self.studios for each in studio.compilers}
        return {"admin": self.admin, "variables": dict(self.variables), "compilers": compilers, "wsl2": list(self.wsl2)}
