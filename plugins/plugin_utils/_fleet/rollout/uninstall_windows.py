"""What gpulab has put on a Windows host outside its prefix. The host's journal tells what that is."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from ....module_utils._host.lib import layout
from ....module_utils._host.uninstall.sweep import Sweep
from ....module_utils._host.windows import cudnn, toolkits, variables
from ....module_utils._host.windows.variables import changes, inside
from ..._components.toolkit.windows.installers import recipe
from ..._core.findings import GpulabError
from ..._engine.executor import HostContext
from ..._hostinfo.host import Host
from ..._hostinfo.windows import Windows
from ..._remote import powershell
from ..._remote.calls import Remote

Steps = Sequence[Mapping[str, str]]
_BY_HAND = "Remove it in Windows' settings, under Apps."


def sweep(found: Sweep, site: HostContext, host: Host, answer: Mapping[str, Any]) -> bool:
    """Returns whether something stays that a later run can remove. `answer` is that of the prefix's sweep."""
    windows, steps, prefix = host.windows, answer["steps_done"], host.prefix.path
    assert windows is not None
    call = partial(site.remote.call, state=layout.Layout(prefix).private)
    installed, stays = _installed(steps), False
    # A run that was cut off may have left variables that name a toolkit which is gone.
    named = [value for hive in windows.variables.values() for name, value in hive.items() if name.upper() != "PATH"]
    gone = [*installed, *(home for home in named if inside(home, [f"{prefix}\\toolkits"], {}))]
    for folder in windows.folders:
        own = folder.path in installed
        why = next((why for path, why in answer["needs"].items() if inside(path, [folder.path], {})), None)
        if not (why or windows.admin or folder.ours):
            why = "only an administrator can change it"
        if why:
            gone = [home for home in gone if home != folder.path]
        if folder.release and not (folder.ours or own):
            found.keep(f"CUDA {folder.release} in {folder.path}", "gpulab has no record that it installed it", _BY_HAND)
        if folder.ours or not (own or folder.cudnn_from is not None):
            continue
        if why:
            found.keep(folder.path if own else f"gpulab's cuDNN in {folder.path}", why)
            stays = True
            continue
        if folder.cudnn_from is not None:
            detach = partial(call, cudnn.attach, toolkit=folder.path, home=None)
            found.remove(f"take gpulab's cuDNN out of {folder.path}", detach)
        keys = [key for key in windows.uninstallers if re.search(rf"_CUDA\w*_{re.escape(folder.release or '')}$", key)]
        if own and keys:
            given = {"home": folder.path, "keys": keys, "flags": list(recipe(site.facts, "cuda").extra_flags)}
            title = f"remove CUDA {folder.release} from {folder.path}"
            found.remove(title, partial(call, toolkits.remove, **given))
    if not answer["used"]:
        gone.append(layout.Layout(prefix).link(layout.CONDA))
    _variables(found, site.remote, windows, steps, gone, restore=not (stays or answer["used"]))

    for step in (step for step in steps if step["title"].startswith("install Build Tools")):
        found.keep(f"Microsoft's Build Tools in {step['after']}", "other programs may compile with them", _BY_HAND)
    if host.driver.version:
        found.keep(f"The NVIDIA driver {host.driver.version}", "screens and jobs rest on it", _BY_HAND)
    return stays


def sweep_python(found: Sweep, remote: Remote, host: Host, records_go: bool) -> None:
    """gpulab's own Python goes last. In a plan, `records_go` says that nothing else will be left by then."""
    assert host.windows is not None
    answer, private = remote.call(powershell.uninstall, dry=found.dry), layout.Layout(host.prefix.path).private
    deadline = time.monotonic() + 60
    while answer["due"] and answer["there"] and not found.dry:  # a virus scanner may have a file open for a moment
        if time.monotonic() > deadline:
            raise GpulabError(f"{private} could not be deleted.", "Close the programs that use it, then run again.")
        time.sleep(2)
        answer = remote.call(powershell.uninstall, dry=False)
    if answer["due"] or records_go:
        found.steps.append(f"delete {private}")
    elif answer["there"] and not host.windows.tools:
        found.keep(host.prefix.path, "gpulab's Python in it is damaged", "Run `gpulab apply`, and then this again.")


def _installed(steps: Steps) -> list[str]:
    """The toolkits that gpulab has installed with NVIDIA's installer, and has not removed since."""
    homes: list[str] = []
    for step in steps:
        if step["title"].startswith("install CUDA") and step["title"].endswith("from NVIDIA's installer"):
            homes.append(step["after"])
        elif step["title"].startswith("remove CUDA"):
            homes = [home for home in homes if home != step["before"]]
    return homes


def _variables(found: Sweep, remote: Remote, windows: Windows, steps: Steps, gone: list[str], restore: bool) -> None:
    """With `restore`, CUDA_PATH and PATH also lose what gpulab has written about other people's toolkits."""
    for hive in ("machine", "user") if windows.admin else ("user",):
        stored = windows.variables[hive]
        edits = [step for step in steps if step["title"] == f"set the {hive}'s variables"]
        wish: dict[str, Any] = {"gone": list(gone), "values": {}}
        for step in edits if restore else ():
            had = _values(step["before"], "PATH")
            wish["gone"] += [entry for entry in _values(step["after"], "PATH") if entry not in had]
        moves = [step for step in edits if _values(step["after"], "CUDA_PATH")]
        now = next((value for name, value in stored.items() if name.upper() == "CUDA_PATH"), "")
        as_set = restore and moves and _values(moves[-1]["after"], "CUDA_PATH") == [now]
        if as_set or not now or inside(now, gone, windows.expansions):
            left = [each.path for each in windows.folders if each.release and not inside(each.path, gone, {})]
            first = _values(moves[0]["before"], "CUDA_PATH") if moves else left[-1:] if now else []
            wish["values"] = {"CUDA_PATH": first[0]} if first and first[0] in left else {}
        if changes(stored, windows.expansions, wish):
            action = partial(remote.as_root(hive == "machine").call, variables.arrange, hive=hive, wish=wish)
            found.remove(f"take gpulab's values out of the {hive}'s variables", action)


def _values(shown: str, name: str) -> list[str]:
    return re.findall(rf"(?mi)^{name}: (.*)$", shown)
