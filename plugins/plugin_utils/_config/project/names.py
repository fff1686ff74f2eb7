"""Translating what a file lists into what gpulab installs: conda's names, CUDA packages, and leftovers of an export."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from ..._core.findings import some
from ..._facts import Facts
from ..._facts.projects import ProjectNames, PypiName, Role
from .declared import Declared, Dependency

_LEFT_OUT = {
    "part-of-cuda": "Left out, because the framework's build brings its own CUDA",
    "leftover": "Left out, because they belong to the installer that made the list",
    "library": "Left out, because the other packages of an export bring the libraries that they need",
    "twice": "Not taken from conda, because pip's list has them too",
    "frozen": "Taken by name, because their paths are on the machine where `pip freeze` ran",
}
# conda builds a Python package as py39h..._0, pyhd8ed1ab_0 or win_pyh..._0.
_FOR_PYTHON = re.compile(r"(^|_|np\d+)py(\d|h|_)")


class Translator:
    """Changes a `Declared` in place. `cuda` is then the CUDA release that its packages select."""

    def __init__(self, declared: Declared, facts: Facts) -> None:
        self._declared, self._facts = declared, facts
        self._roles = {row.role: row.names for row in facts.rows(ProjectNames)}
        self._renamed = {name: row.pypi for row in facts.rows(PypiName) for name in row.conda}
        self._export = declared.is_export
        # People also write conda's names into requirements.txt.
        self._from_conda = any(each.name in ("python", "pytorch") for each in declared.dependencies)
        self._said: dict[str, list[str]] = defaultdict(list)
        self._cudas: list[tuple[int, str]] = []

    def run(self) -> str | None:
        declared = self._declared
        declared.dependencies = list(dict.fromkeys(filter(None, map(self._translate, declared.dependencies))))
        self._let_pip_win()
        declared.notes += [f"{_LEFT_OUT[why]}: {some(names, 12)}." for why, names in self._said.items()]
        if other := [each for each in declared.channels if not self._has("usual-channel", each)]:
            message = f"Only conda-forge and PyPI are used, and not the channels {some(other)}."
            declared.gap(declared.shown(), message, "Install by hand what only those channels have.")
        return min(self._cudas)[1] if self._cudas else None

    def _let_pip_win(self) -> None:
        """conda runs pip last, so a package in both lists ends as pip's."""

        def plain(each: Dependency) -> str:
            return "opencv" if "opencv" in each.name else each.name

        from_pip = {plain(each) for each in self._declared.dependencies if not each.conda}
        for each in [each for each in self._declared.dependencies if each.conda and plain(each) in from_pip]:
            self._declared.dependencies.remove(each)
            self._said["twice"].append(each.conda)

    def _translate(self, each: Dependency) -> Dependency | None:
        declared = self._declared
        if each.name == "python":
            declared.python = each.specifier
            return None
        if self._has("selects-cuda", each.name):
            if found := re.search(r"\d+\.\d", each.specifier):
                self._cudas.append((self._roles["selects-cuda"].index(each.name), found[0]))
            return None
        for role in ("part-of-cuda", "leftover"):
            if self._has(role, each.name):
                if each.name != "pip":  # every environment has it
                    self._said[role].append(each.name)
                return None
        if each.conda or self._from_conda:
            each = replace(each, name=self._renamed.get(each.name, each.name))
        if self._has("windows-only", each.name) and not each.marker:
            return replace(each, marker='sys_platform == "win32"')
        if each.url.startswith("/") and each.name and self._is_frozen(Path(each.url)):
            self._said["frozen"].append(each.name)
            return replace(each, url="")
        return self._conda(each) if each.conda else each

    def _conda(self, each: Dependency) -> Dependency | None:
        frameworks = self._facts.frameworks
        if any(each.name in (*one.names, one.backend, *one.companions) for one in frameworks):
            if found := re.search(r"cuda(\d+)\.?(\d)(?!\d)", each.build):
                self._cudas.append((-1, f"{found[1]}.{found[2]}"))
            return replace(each, conda="")  # gpulab chooses where the framework comes from
        if self._export and not _FOR_PYTHON.search(each.build):
            self._said["library"].append(each.name)
            return None
        if each.channel and not self._has("usual-channel", each.channel):
            self._declared.channels += [] if each.channel in self._declared.channels else [each.channel]
            # A project's own channel has what it also publishes on PyPI.
            if each.channel in (each.conda, each.name) or each.conda != each.name:
                return replace(each, conda="")
        return each

    def _is_frozen(self, path: Path) -> bool:
        """Tell a path that `pip freeze` wrote from a part of the project that is missing."""
        return not path.exists() and not path.is_relative_to(self._declared.root)

    def _has(self, role: Role, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self._roles.get(role, ()))
