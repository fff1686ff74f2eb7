"""The file of an installer or archive that the inventory or the facts name, on any system."""

from __future__ import annotations

from pathlib import Path

from .._artifacts.cache import CachedFile
from .._artifacts.needs import Download, LocalFile, Need
from .._config.toolkit import Installer
from .._core.findings import InputError


def require(installer: Installer) -> Installer:
    """Return the installer, or refuse the plan if its file is not on the controller."""
    if installer.missing:
        fix = "Download it from NVIDIA to that place on the controller, or correct `installer`."
        raise InputError(f"The installer {installer.location} is missing.", fix)
    return installer


def need_of(installer: Installer) -> Need[CachedFile]:
    """Return what a step names in `resolve`, and gets in `apply`, to have this installer's file."""
    if installer.is_url:
        return Download(installer.location, installer.checksum)
    return LocalFile(Path(installer.location), installer.checksum, "Download it again, or correct `sha256`.")
