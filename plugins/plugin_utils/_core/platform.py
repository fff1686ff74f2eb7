"""The kind of machine that a build is for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Os = Literal["linux", "windows"]


@dataclass(frozen=True)
class Platform:
    os: Os = "linux"
    arch: str = "x86_64"
    glibc: str | None = None

    @property
    def subdir(self) -> str:
        """As conda and the locks name it."""
        return "win-64" if self.os == "windows" else "linux-64"
