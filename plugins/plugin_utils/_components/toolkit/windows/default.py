"""Make a toolkit the default on Windows: CUDA_PATH, CUDA_PATH_Vx_y and PATH. None of them keeps a removed toolkit."""

from __future__ import annotations

from collections.abc import Sequence

from .....module_utils._host.windows.variables import Edit, inside
from ...._core.versions import admits
from ...._facts import CudaComponents
from ...._hostinfo.windows import Windows
from ...cuda import CudaContext, PlannedToolkit
from ...step import Step
from ...windows_variables import variables_step
from ..system import ROLE


def hive_for(context: CudaContext, windows: Windows, named: Sequence[PlannedToolkit]) -> str:
    """Return whose variables name these toolkits. The machine's must not lead into one user's prefix."""
    private = any(_is_private(context, each.home) for each in named)
    return "machine" if context.system_scope or (windows.admin and not private) else "user"


def steps(
    context: CudaContext, windows: Windows, own_hive: str, named: Sequence[PlannedToolkit], removed: list[str]
) -> list[Step]:
    releases = {each.path: each.release for each in windows.folders if each.release and each.path not in removed}
    left = list(releases)  # oldest first
    releases |= {each.home: each.release for each in named}
    found: list[Step] = []
    for hive in ("machine", "user") if windows.admin else ("user",):
        stored, listed = windows.variables[hive], named if hive == own_hive else ()
        # A user's CUDA_PATH hides the machine's. One that named a removed toolkit moves to the newest that is left.
        default = named[0].home if named and (listed or (hive == "user" and "CUDA_PATH" in stored)) else None
        if not default and inside(stored.get("CUDA_PATH", ""), removed, windows.expansions):
            usable = [home for home in left if hive == "user" or context.system_scope or not _is_private(context, home)]
            default = usable[-1] if usable else None
        values = {f"CUDA_PATH_V{each.release.replace('.', '_')}": each.home for each in listed}
        edit: Edit = {"gone": removed, "values": values | ({"CUDA_PATH": default} if default else {})}
        if default and (listed or not named):
            rows = (row for row in context.facts.rows(CudaComponents) if admits(row.cuda, releases[default]))
            edit["folders"] = [f"{default}\\{name}" for row in rows for name in row.on_path]
            edit["rivals"] = [home for home in releases if home != default]
        found += variables_step(ROLE, windows, hive, edit, after_installer=any(not each.installed for each in listed))
    return found


def _is_private(context: CudaContext, home: str) -> bool:
    return inside(home, [context.area.folder], {})
