"""From an extension's source to a wheel, in a passing environment that has the locked framework and the compilers."""

import os
import re
from typing import Dict, List

from ..lib import layout
from ..lib.base import read_text, write_text
from ..lib.mutex import locked
from ..lib.paths import below
from ..lib.recipe import Recipe
from ..lib.shapes import TypedDict
from . import compilers, install
from .source_stages import Stages, announce

Order = TypedDict(
    "Order",
    {
        "archives": Dict[str, str],  # of the source
        "subdirectory": str,
        "label": str,
        "environment": Recipe,
        "variables": Dict[str, str],
        "job_bytes": int,  # the memory that one compiler may take
        "scratch": str,
    },
)
_FIX = "Choose a release of it that is made for this framework, or list a wheel of it under `packages`."


class Build(Stages):
    def __init__(self, where: layout.Layout, scratch: str, log: str, order: Order) -> None:
        super().__init__(where, scratch, log, order["archives"])
        self.order, self.root = order, self._at("environment")
        self.python = where.python(self.root)

    def make(self, destination: str) -> str:
        announce("Install the framework and the compilers")
        with locked(self.where.mutex):  # for the package cache
            install.fill(self.where, self.root, self.order["environment"])
        self._leave_no_search_path()
        source = os.path.join(self._unpack("source"), self.order["subdirectory"])
        tools, count = os.path.join(self.root, compilers.FOLDER, "bin"), str(jobs(self.order["job_bytes"]))
        settings = dict(self.order["variables"], MAX_JOBS=count, CMAKE_BUILD_PARALLEL_LEVEL=count)
        announce("Settings: " + " ".join("=".join(pair) for pair in sorted(settings.items())))
        self.environment.update(settings, PATH=":".join([tools, self.root + "/bin", self.environment["PATH"]]))
        # Some setup scripts start git, and go on if it fails, but not if it is missing.
        write_text(self._at("spare/git"), "#!/bin/sh\nexit 1\n", 0o755)
        self.environment["PATH"] += ":" + self._at("spare")
        self.environment.update(CC="gcc", CXX="g++", LDSHARED="gcc -shared", LDCXXSHARED="g++ -shared")
        command = [self.python, "-m", "pip", "--isolated", "--disable-pip-version-check", "wheel", "--verbose"]
        command += ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "-w", self._at("wheel"), "."]
        self._run("compile " + self.order["label"], command, source, _FIX)
        return self._deliver(self._at("wheel"), destination)

    def _unzip(self, path: str) -> List[str]:
        return [self.python, "-m", "zipfile", "-e", path, "."]

    def _leave_no_search_path(self) -> None:
        """conda-forge's gcc makes binaries look in its own folder. On another host, someone else may own that path."""
        for specs in below(self.root, "lib", "gcc", "*", "*", "specs"):
            write_text(specs, re.sub(r"-rpath +" + re.escape(self.root) + "/lib", "", read_text(specs) or ""))


def jobs(each: int) -> int:
    """Return how many compilers fit into the processors and the free memory, which a control group may limit."""
    available = re.search(r"MemAvailable: +(\d+)", read_text("/proc/meminfo") or "")
    free = [int(available.group(1)) << 10 if available else 0]
    group = re.search(r"(?m)^0::(.*)", read_text("/proc/self/cgroup") or "")
    parts = group.group(1).strip("/").split("/") if group else []
    for folder in (os.path.join("/sys/fs/cgroup", *parts[:depth]) for depth in range(len(parts) + 1)):
        limit, statistics = (read_text(os.path.join(folder, name)) or "" for name in ("memory.max", "memory.stat"))
        used = re.search(r"(?m)^anon (\d+)", statistics)
        if limit.strip().isdigit():
            free.append(int(limit) - int(used.group(1) if used else 0))
    return max(1, min(len(os.sched_getaffinity(0)), min(free) // each))
