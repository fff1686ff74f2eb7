"""Install a toolkit from NVIDIA's archives or from its runfile. Neither brings a driver."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .....module_utils._host.toolkit import toolkit as host_toolkit
from ...._artifacts.artifacts import Artifacts
from ...._artifacts.needs import Need
from ...._config.toolkit import Installer
from ...._core.findings import Code, Finding
from ...._core.versions import admits
from ...._facts import Runfile
from ...._hostinfo.host import Host
from ...._systems.installers import need_of, require
from ...cuda import CudaContext, InstallArea, PlannedToolkit, Refusal, moved_files
from ...step import Action, Run
from ..archives import ToolkitArchives, redistribution
from ..system import Installation

PACKAGE_SOURCES = ("apt", "deb")


@dataclass(frozen=True)
class InstallArchives(Action):
    area: InstallArea
    home: str
    version: str
    replaces: str
    archives: ToolkitArchives

    def resolve(self, artifacts: Artifacts) -> Sequence[Need[Any]]:
        return [self.archives]

    def apply(self, run: Run) -> list[Finding]:
        paths = self.area.send(run, run.files.get(self.archives))
        moved = self.area.owner(run).call(
            host_toolkit.install_archives,
            state=self.area.state,
            home=self.home,
            release=self.archives.release,
            version=self.version,
            seen=self.replaces,
            archives=paths,
        )
        return moved_files(moved)


@dataclass(frozen=True)
class InstallRunfile(Action):
    area: InstallArea
    home: str
    release: str
    version: str
    replaces: str
    installer: Installer
    recipe: Runfile

    def resolve(self, artifacts: Artifacts) -> Sequence[Need[Any]]:
        return [need_of(self.installer)]

    def apply(self, run: Run) -> list[Finding]:
        [path] = self.area.send(run, [run.files.get(need_of(self.installer))])
        moved = self.area.owner(run).call(
            host_toolkit.install_runfile,
            state=self.area.state,
            home=self.home,
            release=self.release,
            version=self.version,
            seen=self.replaces,
            runfile=path,
            recipe={
                "flags": self.recipe.flags,
                "prefix_flag": self.recipe.prefix_flag,
                "needs": self.recipe.needs,
                "perl_module": self.recipe.perl_module,
                "log": self.recipe.log,
            },
        )
        return moved_files(moved)


def from_files(context: CudaContext, toolkit: PlannedToolkit, replaces: str) -> Installation:
    """Choose between the archives and the runfile. The archives are preferred."""
    entry, known, host = toolkit.entry, toolkit.known, context.host
    # With the user's own installer, the update is whatever the user says.
    version = known.version if known and not entry.installer else entry.version
    if entry.source == "archives" or (entry.source == "auto" and known and known.manifest):
        source = redistribution(context.facts)
        platform = dict(pair.partition(":")[::2] for pair in source.platforms).get(host.arch)
        if not (known and known.manifest and platform):
            raise unavailable(host, toolkit, "set of archives")
        archives = ToolkitArchives(source, known.manifest, platform, toolkit.release)
        unpack = InstallArchives(context.area, toolkit.home, version, replaces, archives)
        return Installation(toolkit, version, "NVIDIA's archives", unpack, replaces)
    if entry.installer:
        installer = require(entry.installer)
    elif known and known.runfile and host.arch == "x86_64":
        installer = Installer(known.runfile, known.runfile_checksum)
    else:
        raise unavailable(host, toolkit, "runfile")
    recipe = next(row for row in context.facts.rows(Runfile) if admits(row.cuda, toolkit.release))
    action = InstallRunfile(context.area, toolkit.home, toolkit.release, version, replaces, installer, recipe)
    return Installation(toolkit, version, "its runfile", action, replaces)


def unavailable(host: Host, toolkit: PlannedToolkit, what: str) -> Refusal:
    message = f"gpulab knows no {what} of CUDA {toolkit.release} for {host.os.name} on {host.arch}."
    return Refusal(Code.OS_UNSUPPORTED, message, "Choose another `source`, or download one and name it as `installer`.")
