"""Where toolkits go on one host under one scope, and what the toolkit's steps share."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from posixpath import dirname
from typing import TYPE_CHECKING

from packaging.specifiers import SpecifierSet

from ....module_utils._host.lib import layout
from ....module_utils._host.probe import toolkit_survey
from ..._config.toolkit import Installer, ToolkitEntry
from ..._core.findings import Code, Finding, GpulabError, InputError
from ..._facts import CudaRelease, Facts, numbers
from ..._hostinfo.host import Host
from ..._hostinfo.toolkit_survey import Folder, ToolkitSurvey
from ..._remote.calls import Remote

if TYPE_CHECKING:
    from ..._artifacts.cache import CachedFile

GUIDE = "https://docs.nvidia.com/cuda/cuda-installation-guide-linux/"


class Refusal(Exception):
    """A wish that this host cannot be granted."""

    def __init__(self, code: Code, message: str, fix: str, source: str = GUIDE) -> None:
        super().__init__(message)
        self.finding = Finding(code, "error", message, fix, source)


@dataclass(frozen=True)
class Site:
    host: Host
    facts: Facts
    system: bool
    gpus: tuple[str, ...]  # as the rules take them

    @property
    def survey(self) -> ToolkitSurvey:
        return self.host.toolkit_survey or ToolkitSurvey()

    @property
    def root(self) -> str:
        return toolkit_survey.SYSTEM_ROOT if self.system else toolkit_survey.user_root(self.host.prefix.path)

    @property
    def store(self) -> str:
        return layout.SYSTEM_STORE if self.system else self.host.prefix.store

    def may_change(self, home: str) -> bool:
        return dirname(home) == self.root

    @property
    def state(self) -> str:
        """The folder of gpulab's records."""
        return layout.Layout(self.host.prefix.path).private

    def send(self, remote: Remote, files: list[CachedFile]) -> list[str]:
        return remote.send(files, self.store, root=self.system)

    def need_apt(self, what: str) -> None:
        if not self.system:
            fix = "Set `gpulab_scope: system`, or leave out `source` and `installer`."
            raise InputError(f"{what} comes as packages, which scope `user` cannot install.", fix)
        if self.host.os.id not in ("ubuntu", "debian"):
            raise Refusal(
                Code.OS_UNSUPPORTED, f"{what} needs apt, which {self.host.os.pretty} lacks.", "Leave out `source`."
            )


@dataclass(frozen=True)
class Kit:
    """A toolkit that the host has or will have."""

    name: str  # the release, as 11.8
    home: str
    release: CudaRelease | None  # None: the facts do not know it
    wish: ToolkitEntry | None  # None: only an environment needs it
    folder: Folder | None  # None: it is yet to be installed

    @property
    def library_dirs(self) -> tuple[str, ...]:
        if self.home == "/usr" and self.folder:
            return tuple(self.folder.libraries)
        return f"{self.home}/lib64", f"{self.home}/extras/CUPTI/lib64"


def kept_findings(places: list[str] | None) -> list[Finding]:
    message, fix = "Files that gpulab did not make were moved to {}.", "Delete them when nobody needs them."
    return [Finding(Code.DRIFT, "warning", message.format(place), fix, place) for place in places or ()]


def release_of(version: str) -> str:
    return ".".join(version.split(".")[:2])


def holds(specifier: str, version: str) -> bool:
    return SpecifierSet(specifier).contains(".".join(map(str, numbers(version))))


def require(installer: Installer) -> Installer:
    if installer.missing:
        fix = "Download it from NVIDIA to that place on the controller, or correct `installer`."
        raise InputError(f"The installer {installer.location} is missing.", fix)
    return installer


def obtain(remote: Remote, installer: Installer) -> CachedFile:
    if installer.is_url:
        return remote.artifacts.download(installer.location, installer.checksum)
    file = remote.artifacts.add(Path(installer.location))
    if installer.checksum not in (None, f"sha256:{file.sha256}"):
        raise GpulabError(
            f"{installer.location} has the checksum {file.sha256}.", "Download it again, or correct `sha256`."
        )
    return file
