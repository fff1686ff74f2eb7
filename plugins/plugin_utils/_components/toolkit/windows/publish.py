"""CUDA_PATH, CUDA_PATH_Vx_y and PATH: the first toolkit of gpulab_cuda wins, and a removed one leaves no trace."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .....module_utils._host.windows import variables
from .....module_utils._host.windows.variables import changes, inside
from ...._facts import CudaComponents
from ...._hostinfo.windows import Windows
from ...._remote.calls import Remote
from ...holds import CUDA
from ...step import Closure, Step
from ..site import holds
from .site import Kit, Site


def plan_variables(site: Site, wished: Sequence[Kit], gone: list[str]) -> bool:
    """Returns whether the toolkit that wins will be the wished one."""
    windows = site.windows
    left = [Kit(each.release, each.path, each) for each in windows.folders if each.release and each.path not in gone]
    machine = site.system or (windows.admin and not any(site.is_private(kit.home) for kit in wished))
    own = "machine" if machine else "user"
    installs = any(kit.folder is None for kit in wished)
    for hive in ("machine", "user") if windows.admin else ("user",):
        stored = windows.variables[hive]
        kits = list(wished) if hive == own else []
        # A user's CUDA_PATH hides the machine's. One that named a removed toolkit moves to the newest that is left.
        default = wished[0] if wished and (kits or (hive == "user" and "CUDA_PATH" in stored)) else None
        if not default and inside(stored.get("CUDA_PATH", ""), gone, windows.expansions):
            usable = [kit for kit in left if hive == "user" or site.system or not site.is_private(kit.home)]
            default = usable[-1] if usable else None
        wish: dict[str, Any] = {
            "gone": gone,
            "values": {f"CUDA_PATH_V{k.name.replace('.', '_')}": k.home for k in kits},
        }
        if default:
            wish["values"]["CUDA_PATH"] = default.home
        if default and (kits or not wished):
            wish["folders"] = _folders(site, default)
            wish["rivals"] = [kit.home for kit in (*left, *wished) if kit.home != default.home]
        site.part.steps += variables_step("cuda_toolkit", windows, hive, wish, certain=installs and hive == own)
    return bool(wished) and machine


def variables_step(
    role: str, windows: Windows, hive: str, wish: Mapping[str, Any], certain: bool = False
) -> list[Step]:
    """`certain`: an installer runs first, and changes them in its own way."""
    stored = windows.variables[hive]
    changed = changes(stored, windows.expansions, wish)

    def run(remote: Remote) -> None:
        remote.as_root(hive == "machine").call(variables.arrange, hive=hive, wish=wish)

    def shown(values: Mapping[str, str | None]) -> str:
        return "\n".join(
            f"{name}: {part}" for name in sorted(changed) for part in (values.get(name) or "").split(";") if part
        )

    default = CUDA if "CUDA_PATH" in map(str.upper, changed) else None
    step = Step(role, f"set the {hive}'s variables", shown(stored), shown(changed), Closure(run), changes=default)
    return [step] if changed or certain else []


def _folders(site: Site, kit: Kit) -> list[str]:
    rows = (row for row in site.facts.rows(CudaComponents) if holds(row.cuda, kit.name))
    return [f"{kit.home}\\{name}" for row in rows for name in row.on_path]
