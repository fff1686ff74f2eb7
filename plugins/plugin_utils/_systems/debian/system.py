"""Debian and Ubuntu."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ....module_utils._host.lib.layout import SYSTEM_STORE
from ..._artifacts.artifacts import Artifacts
from ..._remote.calls import Remote
from ..packages import PackageManager, PackageSandbox, PackageState
from ..system import System
from .apt_sandbox import AptSandbox
from .session import Apt


class Debian(System):
    has_package_manager = True
    has_machine_journal = True
    machine_stores = (SYSTEM_STORE,)

    @property
    def has_python(self) -> bool:
        return True

    def is_machine_file(self, path: str) -> bool:
        return path.startswith(("/etc/", "/usr/"))

    def package_manager(self, remote: Remote, artifacts: Artifacts) -> PackageManager:
        return Apt(remote, artifacts)

    @contextmanager
    def package_sandbox(self, state: PackageState, artifacts: Artifacts) -> Iterator[PackageSandbox]:
        # In the cache: apt's relay is a program and a local .deb is large, and /tmp may allow neither.
        with artifacts.cache.explained():
            scratch = tempfile.TemporaryDirectory(dir=artifacts.cache.folder("partial"), prefix="apt-")
        with scratch as folder:
            yield AptSandbox(state, Path(folder), artifacts)
