"""Debian and Ubuntu."""

from __future__ import annotations

from ..._artifacts.artifacts import Artifacts
from ..._remote.calls import Remote
from ..packages import PackageManager
from ..system import System
from .session import Apt


class Debian(System):
    def package_manager(self, remote: Remote, artifacts: Artifacts) -> PackageManager:
        return Apt(remote)
