"""Remove a toolkit that the inventory declares absent, with gpulab's cuDNN for it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .....module_utils._host.windows import toolkits as host_toolkits
from ...._core.findings import Finding, InputError
from ...._hostinfo.windows import Folder, Windows
from ...._systems.windows.installers import need_admin, recipe
from ...cuda import CudaContext, InstallArea, moved_files
from ...cudnn.windows import CopyIntoToolkit
from ...step import Action, Run, Step
from ..system import ROLE


@dataclass(frozen=True)
class RemoveFolder(Action):
    area: InstallArea
    home: str
    uninstallers: tuple[str, ...] = ()  # registry keys; without any, the folder is gpulab's own
    flags: tuple[str, ...] = ()

    def apply(self, run: Run) -> list[Finding]:
        keys, flags = list(self.uninstallers), list(self.flags)
        return moved_files(
            run.remote.call(host_toolkits.remove, state=self.area.state, home=self.home, keys=keys, flags=flags)
        )


def uninstallers_of(windows: Windows, release: str) -> list[str]:
    """Return the registry keys of NVIDIA's uninstallers for this release."""
    return [key for key in windows.uninstallers if re.search(rf"_CUDA\w*_{re.escape(release)}$", key)]


def steps(context: CudaContext, windows: Windows, release: str) -> list[Step]:
    toolkits = [folder for folder in windows.folders if folder.release == release]
    cudnns = [folder for folder in windows.folders if folder.ours and folder.cudnn_for == release]
    found: list[Step] = []
    for folder in toolkits:
        if folder.ours:
            found.append(_delete(context, folder, f"CUDA {release}"))
        else:
            found += _uninstall(context, windows, folder, release)
    return found + [_delete(context, folder, f"gpulab's cuDNN for CUDA {release}") for folder in cudnns]


def _delete(context: CudaContext, folder: Folder, what: str) -> Step:
    details = (f"delete the folder, but move people's files in there to {context.host.prefix.path}\\kept",)
    action = RemoveFolder(context.area, folder.path)
    return Step(ROLE, f"remove {what} from {folder.path}", folder.path, "absent", action, details)


def _uninstall(context: CudaContext, windows: Windows, folder: Folder, release: str) -> list[Step]:
    home, keys = folder.path, tuple(uninstallers_of(windows, release))
    need_admin(context.host, f"Removing CUDA {release}")
    if not keys:
        message = f"{home} has no uninstaller, and gpulab did not make it."
        raise InputError(message, "Delete it yourself, then run again.")
    removal = Step(
        ROLE,
        f"remove CUDA {release} from {home}",
        home,
        "absent",
        RemoveFolder(context.area, home, keys, recipe(context.facts, "cuda").extra_flags),
        details=("run NVIDIA's uninstaller",),
        record=(("removed_toolkit", home),),
    )
    if folder.cudnn_from is None:
        return [removal]
    detach = CopyIntoToolkit(context.area, None, home)
    return [Step(ROLE, f"delete gpulab's copy of cuDNN in {home}", folder.cudnn or "", "", detach), removal]
