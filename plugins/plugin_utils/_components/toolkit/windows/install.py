"""Install a toolkit on Windows, from NVIDIA's archives or with its installer. Neither brings a driver."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .....module_utils._host.windows import toolkits as host_toolkits
from ...._artifacts.artifacts import Artifacts
from ...._artifacts.needs import Need
from ...._config.toolkit import Installer, ToolkitEntry
from ...._core.findings import Code, InputError
from ...._core.versions import admits, minor
from ...._facts import CudaComponents, CudaRelease
from ...._hostinfo.windows import Windows
from ...._systems.installers import require
from ...._systems.windows.installers import SetupProgram, for_host, need_admin, recipe
from ...cuda import CudaContext, InstallArea, PlannedToolkit, Refusal
from ...step import Action, Run
from ..archives import ToolkitArchives, redistribution
from ..system import Installation


@dataclass(frozen=True)
class InstallArchives(Action):
    area: InstallArea
    home: str
    version: str
    archives: ToolkitArchives

    def resolve(self, artifacts: Artifacts) -> Sequence[Need[Any]]:
        return [self.archives]

    def apply(self, run: Run) -> None:
        run.remote.call(
            host_toolkits.from_archives,
            state=self.area.state,
            home=self.home,
            release=self.archives.release,
            version=self.version,
            archives=self.area.send(run, run.files.get(self.archives)),
        )


@dataclass(frozen=True)
class RunInstaller(Action):
    area: InstallArea
    home: str
    release: str
    setup: SetupProgram
    components: tuple[str, ...]
    doubtful: tuple[str, ...]  # components that this installer may not know

    def resolve(self, artifacts: Artifacts) -> Sequence[Need[Any]]:
        return [self.setup.need]

    def apply(self, run: Run) -> None:
        path, flags = self.setup.send(run.remote, run.files, self.area.store), self.setup.recipe.flags
        run.remote.say(f"installing CUDA {self.release}")
        run.remote.call(
            host_toolkits.from_installer,
            state=self.area.state,
            home=self.home,
            release=self.release,
            path=path,
            arguments=[flags[0], *self.components, *self.doubtful, *flags[1:]],
            doubtful=list(self.doubtful),
            recipe=for_host(self.setup.recipe),
        )


def installer_home(windows: Windows, release: str) -> str:
    return rf"{windows.expansions.get('ProgramFiles')}\NVIDIA GPU Computing Toolkit\CUDA\v{release}"


def archives_home(area: InstallArea, release: str) -> str:
    return rf"{area.folder}\cuda-{release}"


def installation(context: CudaContext, windows: Windows, entry: ToolkitEntry) -> Installation:
    """Choose the source. Scope `user` prefers the archives, which need no administrator; `system` the installer."""
    if entry.source in ("apt", "deb"):
        raise InputError(f"CUDA {entry.version}: `source: {entry.source}` is not for Windows.", "Leave it out here.")
    matching = context.facts.cuda_matching(entry.version)
    listed = next((each for each in reversed(matching) if each.manifest), None)
    packed = next((each for each in reversed(matching) if each.windows_installer), None)
    if entry.source == "archives" or (entry.source == "auto" and listed and not (context.system_scope and packed)):
        if not listed:
            message = f"NVIDIA has no archives of CUDA {entry.version}."
            raise Refusal(Code.OS_UNSUPPORTED, message, "Leave out `source`.")
        return _from_archives(context, windows, entry, listed)
    if entry.installer:
        return _from_installer(context, windows, entry, entry.version, require(entry.installer))
    if not packed:
        known = ", ".join(dict.fromkeys(each.minor for each in context.facts.cuda_releases if each.windows_installer))
        message = f"No CUDA {entry.version} for Windows is known."
        raise InputError(message, f"Write one of {known}, or give its `installer`.")
    installer = Installer(packed.windows_installer or "", packed.windows_checksum)
    return _from_installer(context, windows, entry, packed.version, installer)


def _from_archives(context: CudaContext, windows: Windows, entry: ToolkitEntry, known: CudaRelease) -> Installation:
    toolkit = PlannedToolkit(known.minor, archives_home(context.area, known.minor), known, entry, installed=False)
    archives = ToolkitArchives(redistribution(context.facts), known.manifest or "", "windows-x86_64", known.minor)
    old = next((each.recorded_version for each in windows.folders if each.path == toolkit.home), None)
    action = InstallArchives(context.area, toolkit.home, known.version, archives)
    return Installation(toolkit, known.version, "NVIDIA's archives", action, old or "")


def _from_installer(
    context: CudaContext, windows: Windows, entry: ToolkitEntry, version: str, installer: Installer
) -> Installation:
    facts, release = context.facts, minor(version)
    need_admin(context.host, f"NVIDIA's installer of CUDA {release}", "ask one to install it")
    toolkit = PlannedToolkit(release, installer_home(windows, release), facts.cuda(version), entry, installed=False)
    rows = [row for row in facts.rows(CudaComponents) if admits(row.cuda, release)]
    action = RunInstaller(
        context.area,
        toolkit.home,
        release,
        SetupProgram(installer, recipe(facts, "cuda")),
        components=tuple(f"{name}_{release}" for row in rows for name in row.components),
        doubtful=tuple(f"{name}_{release}" for row in rows for name in row.doubtful),
    )
    return Installation(toolkit, version, "NVIDIA's installer", action, record=(("installed_toolkit", toolkit.home),))
