"""What gpulab has put on a Windows host outside its prefix. The host's journal tells what that is."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping, Sequence
from functools import partial

from ....module_utils._host.lib import layout
from ....module_utils._host.uninstall.prefix import PrefixSwept
from ....module_utils._host.uninstall.sweep import JournalStep, Sweep
from ....module_utils._host.windows import cudnn, toolkits
from ....module_utils._host.windows.variables import Edit, changes, inside
from ..._components.toolkit.windows.remove import uninstallers_of
from ..._components.windows_variables import EditVariables
from ..._core.findings import GpulabError
from ..._engine.context import HostContext
from ..._hostinfo.host import Host
from ..._hostinfo.windows import Windows
from ..._remote import powershell
from ..._remote.calls import Remote
from ..._systems.windows.installers import recipe

Records = Sequence[Mapping[str, str]]  # `Step.record` of each finished step, oldest first
_BY_HAND = "Remove it in Windows' settings, under Apps."


def sweep(found: Sweep, context: HostContext, host: Host, answer: PrefixSwept) -> bool:
    """Return whether something stays that a later run can remove. `answer` is that of the prefix's sweep."""
    windows, prefix = host.windows, host.prefix.path
    records = [step["record"] if "record" in step else _record_from_words(step) for step in answer["steps_done"]]
    assert windows is not None
    remote, state = context.remote, layout.Layout(prefix).private
    installed, stays = _installed(records), False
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
            detach = partial(_remove_cudnn, remote, state, folder.path)
            found.remove(f"take gpulab's cuDNN out of {folder.path}", detach)
        keys = uninstallers_of(windows, folder.release or "")
        if own and keys:
            flags = list(recipe(context.facts, "cuda").extra_flags)
            title = f"remove CUDA {folder.release} from {folder.path}"
            found.remove(title, partial(_remove_toolkit, remote, state, folder.path, keys, flags))
    if not answer["used"]:
        gone.append(layout.Layout(prefix).link(layout.CONDA))
    _variables(found, remote, windows, records, gone, restore=not (stays or answer["used"]))

    for path in dict.fromkeys(record["build_tools"] for record in records if "build_tools" in record):
        found.keep(f"Microsoft's Build Tools in {path}", "other programs may compile with them", _BY_HAND)
    if host.driver.version:
        found.keep(f"The NVIDIA driver {host.driver.version}", "screens and jobs rest on it", _BY_HAND)
    return stays


def _remove_cudnn(remote: Remote, state: str, toolkit: str) -> None:
    remote.call(cudnn.attach, state=state, toolkit=toolkit, home=None)


def _remove_toolkit(remote: Remote, state: str, home: str, keys: Sequence[str], flags: list[str]) -> None:
    remote.call(toolkits.remove, state=state, home=home, keys=list(keys), flags=flags)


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


def _installed(records: Records) -> list[str]:
    """Return the toolkits that gpulab has installed with NVIDIA's installer, and has not removed since."""
    homes: list[str] = []
    for record in records:
        if "installed_toolkit" in record:
            homes.append(record["installed_toolkit"])
        homes = [home for home in homes if home != record.get("removed_toolkit")]
    return homes


def _variables(
    found: Sweep, remote: Remote, windows: Windows, records: Records, gone: list[str], restore: bool
) -> None:
    """Take `gone` out of the variables. With `restore`, also undo what gpulab wrote about other people's toolkits."""
    for hive in ("machine", "user") if windows.admin else ("user",):
        stored = windows.variables[hive]
        edits = [record for record in records if record.get("hive") == hive]
        edit: Edit = {"gone": list(gone), "values": {}}
        for record in edits if restore else ():
            had = record.get("old_path", "").split(";")
            edit["gone"] += [entry for entry in record.get("new_path", "").split(";") if entry and entry not in had]
        moves = [record for record in edits if record.get("new_cuda_path")]
        now = next((value for name, value in stored.items() if name.upper() == "CUDA_PATH"), "")
        as_set = restore and moves and moves[-1]["new_cuda_path"] == now
        if as_set or not now or inside(now, gone, windows.expansions):
            left = [each.path for each in windows.folders if each.release and not inside(each.path, gone, {})]
            first = moves[0].get("old_cuda_path") if moves else left[-1] if now and left else None
            edit["values"] = {"CUDA_PATH": first} if first in left else {}
        if changes(stored, windows.expansions, edit):
            action = partial(EditVariables(hive, edit).write, remote)
            found.remove(f"take gpulab's values out of the {hive}'s variables", action)


def _record_from_words(step: JournalStep) -> dict[str, str]:
    """Make the record of a step that release 0.2 wrote, which has only a title and what --diff showed."""
    title = step["title"]
    if title.startswith("install CUDA") and title.endswith("from NVIDIA's installer"):
        return {"installed_toolkit": step["after"]}
    if title.startswith("remove CUDA"):
        return {"removed_toolkit": step["before"]}
    if title.startswith("install Build Tools"):
        return {"build_tools": step["after"]}
    if hive := re.fullmatch(r"set the (machine|user)'s variables", title):
        return {"hive": hive[1]} | {
            f"{age}_{name}": ";".join(re.findall(rf"(?mi)^{name}: (.*)$", shown))
            for age, shown in (("old", step["before"]), ("new", step["after"]))
            for name in ("path", "cuda_path")
        }
    return {}
