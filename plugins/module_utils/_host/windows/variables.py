"""CUDA_PATH and PATH. `changes` is pure: the plan shows what it gives, and the host asks it again before it writes."""

import ntpath
import os
import re
from typing import Dict, List, Mapping, Optional

from ..lib.shapes import TypedDict
from .system import registry

_KEYS = {
    "machine": ("HKEY_LOCAL_MACHINE", r"SYSTEM\CurrentControlSet\Control\Session Manager\Environment"),
    "user": ("HKEY_CURRENT_USER", "Environment"),
}
Edit = TypedDict(
    "Edit",
    {
        "values": Mapping[str, str],  # by name
        "folders": List[str],  # that belong on PATH, before any entry inside `rivals`
        "rivals": List[str],
        "gone": List[str],  # the toolkits that nothing may name any more
    },
    total=False,
)
Changes = Dict[str, Optional[str]]


def plain(entry: str, variables: Mapping[str, str]) -> str:
    """Return an entry of PATH in the one spelling by which it is compared."""
    known = {name.upper(): value for name, value in variables.items()}
    expanded = re.sub(r"%([^%]+)%", lambda found: known.get(found.group(1).upper(), found.group()), entry)
    return ntpath.normcase(ntpath.normpath(expanded.strip().strip('"')))


def inside(entry: str, homes: List[str], variables: Mapping[str, str]) -> bool:
    return (plain(entry, variables) + "\\").startswith(tuple(plain(home, {}) + "\\" for home in homes))


def changes(stored: Mapping[str, str], expansions: Mapping[str, str], edit: Edit) -> Changes:
    """Return the variables that must be written, or with None deleted."""
    spelt = {name.upper(): name for name in stored}
    path_name, gone = spelt.get("PATH", "Path"), edit.get("gone", [])
    result = {name: None for name, value in stored.items() if name != path_name and inside(value, gone, expansions)}  # type: Changes
    for name, value in edit.get("values", {}).items():
        name = spelt.get(name.upper(), name)
        result.pop(name, None)
        if plain(stored.get(name, ""), expansions) != plain(value, expansions):
            result[name] = value
    # An entry such as %CUDA_PATH%\bin follows its variable to the new value.
    known = dict(expansions, **stored)
    known.update((name, value) for name, value in result.items() if value)

    before = stored[path_name].split(";") if stored.get(path_name) else []
    entries = [entry for entry in before if not inside(entry, gone, known)]
    rivals = [at for at, entry in enumerate(entries) if inside(entry, edit.get("rivals", []), known)]
    place = rivals[0] if rivals else len(entries) - (entries[-1:] == [""])
    ahead = {plain(entry, known) for entry in entries[:place]}
    late = [folder for folder in edit.get("folders", []) if plain(folder, {}) not in ahead]
    moved = {plain(folder, {}) for folder in late}
    entries = entries[:place] + late + [entry for entry in entries[place:] if plain(entry, known) not in moved]
    if entries != before:
        result[path_name] = ";".join(entries)
    return result


def read(hive: str) -> Dict[str, str]:
    winreg = registry()
    with winreg.OpenKey(getattr(winreg, _KEYS[hive][0]), _KEYS[hive][1]) as key:
        values = [winreg.EnumValue(key, at) for at in range(winreg.QueryInfoKey(key)[1])]
    return {name: value for name, value, _ in values if re.match(r"(?i)path$|cuda_path", name)}


def arrange(hive: str, edit: Edit) -> None:
    winreg, stored = registry(), read(hive)
    with winreg.OpenKey(getattr(winreg, _KEYS[hive][0]), _KEYS[hive][1], 0, winreg.KEY_ALL_ACCESS) as key:
        for name, value in changes(stored, os.environ, edit).items():
            if value is None:
                winreg.DeleteValue(key, name)
            else:
                new = winreg.REG_EXPAND_SZ if name == "Path" else winreg.REG_SZ
                winreg.SetValueEx(key, name, 0, winreg.QueryValueEx(key, name)[1] if name in stored else new, value)
