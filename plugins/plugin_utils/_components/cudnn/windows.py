"""cuDNN on Windows. Environments load it from a folder of its own; other programs find a copy in the toolkit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ....module_utils._host.windows import cudnn as host_cudnn
from ....module_utils._host.windows.variables import inside
from ..._artifacts.artifacts import Artifacts
from ..._artifacts.needs import Download, Need
from ..._config.toolkit import CudnnEntry, Installer
from ..._core.findings import Code, Finding
from ..._core.versions import admits
from ..._facts import CudnnArchive, CudnnCompanion
from ..._hostinfo.windows import Folder
from ..._systems.installers import need_of
from ..cuda import CudaContext, InstallArea, PlannedToolkit, Refusal
from ..step import Action, Part, Run, Step
from .system import ROLE, CudnnCopy, CudnnInstallation, CudnnSystem, Fits


@dataclass(frozen=True)
class InstallArchive(Action):
    area: InstallArea
    copy: CudnnCopy
    installer: Installer
    companions: tuple[CudnnCompanion, ...]  # DLLs from elsewhere; only the unpacked archive tells which it loads

    def resolve(self, artifacts: Artifacts) -> Sequence[Need[Any]]:
        return [need_of(self.installer), *map(_download, self.companions)]

    def apply(self, run: Run) -> None:
        copy, companions = self.copy, {row.dll: row for row in self.companions}
        [path] = self.area.send(run, [run.files.get(need_of(self.installer))])
        loaded = run.remote.call(
            host_cudnn.install,
            state=self.area.state,
            home=copy.home,
            path=path,
            version=copy.version,
            cuda=copy.cuda,
            companions=list(companions),
        )
        for dll in loaded:
            [path] = self.area.send(run, [run.files.get(_download(companions[dll]))])
            run.remote.call(host_cudnn.add_companion, home=copy.home, path=path, name=dll)


@dataclass(frozen=True)
class CopyIntoToolkit(Action):
    area: InstallArea
    home: str | None  # None only deletes the copy that gpulab made before
    toolkit: str

    def apply(self, run: Run) -> None:
        run.remote.call(host_cudnn.attach, state=self.area.state, toolkit=self.toolkit, home=self.home)


class WindowsCudnn(CudnnSystem):
    attaches_for_environments = True

    def __init__(self, context: CudaContext, part: Part) -> None:
        super().__init__(context, part)
        assert context.host.windows is not None
        self._windows = context.host.windows
        self._folders = {folder.path: folder for folder in self._windows.folders}

    def download_of(self, archive: CudnnArchive) -> Installer | None:
        return Installer(archive.windows_url, archive.windows_checksum) if archive.windows_url else None

    def own_copies(self, toolkit: PlannedToolkit) -> list[CudnnCopy]:
        return [
            _copy(folder.cudnn, toolkit, folder.path)
            for folder in self._windows.folders
            if folder.cudnn and folder.cudnn_for == toolkit.release and all(map(folder.has, folder.cudnn_needs))
        ]

    def in_toolkit(self, toolkit: PlannedToolkit, fits: Fits) -> CudnnCopy | None:
        folder = self._folder_of(toolkit)
        if folder and folder.cudnn and folder.cudnn_from is None and fits(folder.cudnn):
            return _copy(folder.cudnn, toolkit, toolkit.home)
        return None

    def installation(self, toolkit: PlannedToolkit, version: str, installer: Installer) -> CudnnInstallation:
        area = self.context.area
        copy = _copy(version, toolkit, f"{area.folder}\\cudnn-{version}-cuda-{toolkit.release}")
        companions = (row for row in self.context.facts.rows(CudnnCompanion) if admits(row.cudnn or "", version))
        action = InstallArchive(area, copy, installer, tuple(companions))
        return CudnnInstallation(copy, action, copy.home in self._folders and self._folders[copy.home].ours)

    def plan_attachment(self, toolkit: PlannedToolkit, copy: CudnnCopy) -> None:
        folder, area = self._folder_of(toolkit), self.context.area
        if folder and folder.cudnn_from is None and any("\\cudnn" in name for name in folder.files):
            message = f"{toolkit.home} holds another cuDNN, which programs will find in place of {copy.version}."
            fix = "gpulab's environments are not affected. If nobody needs it, delete its cudnn* files."
            self.part.findings.append(Finding(Code.LIBRARY_SHADOWED, "warning", message, fix, toolkit.home))
            return
        old = (folder and folder.cudnn) or ""
        if folder and old and folder.cudnn_from == copy.home:
            return
        if self._windows.admin or inside(toolkit.home, [area.folder], {}):
            title = f"copy cuDNN {copy.version} into {toolkit.home}" + (f", in place of {old}" if old else "")
            self.part.steps.append(Step(ROLE, title, old, copy.version, CopyIntoToolkit(area, copy.home, toolkit.home)))

    def plan_packages(self, toolkit: PlannedToolkit, entry: CudnnEntry) -> CudnnCopy:
        raise Refusal(Code.OS_UNSUPPORTED, "cuDNN from apt is not for Windows.", "Leave out its `source` here.")

    def _folder_of(self, toolkit: PlannedToolkit) -> Folder | None:
        return self._folders[toolkit.home] if toolkit.installed else None


def _copy(version: str, toolkit: PlannedToolkit, home: str) -> CudnnCopy:
    return CudnnCopy(version, toolkit.release, home, f"{home}\\bin")


def _download(companion: CudnnCompanion) -> Download:
    return Download(companion.url, companion.checksum, on_demand=True)
