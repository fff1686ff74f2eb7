"""Records of the names that a project's dependency files use."""

from dataclasses import dataclass
from typing import Literal

from .base import Record, Words

Role = Literal["selects-cuda", "part-of-cuda", "leftover", "windows-only", "usual-channel"]


@dataclass(frozen=True, kw_only=True)
class ProjectNames(Record):
    """Names that are not installed as they are written. `*` stands for any text."""

    FILE, TABLE, KEY = "projects", "project_names", ("role",)

    role: Role
    names: Words


@dataclass(frozen=True, kw_only=True)
class PypiName(Record):
    """A distribution that conda packages under other names."""

    FILE, TABLE, KEY = "projects", "pypi_names", ("pypi",)

    pypi: str
    conda: Words
