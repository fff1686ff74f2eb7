"""Who still needs a generation: a job, a shell that has activated it, or a venv."""

import contextlib
import os
import re
import sys
from typing import List, Optional, Sequence

from ..lib import layout
from ..lib.base import WINDOWS, read_text
from ..lib.mutex import locks_stay_local
from .dependents import Search, is_noted

if sys.platform != "win32":
    import pwd


def users(prefix: str, name: str) -> List[str]:
    """Why this environment must stay, in plain words."""
    where = layout.Layout(prefix)
    roots = [where.generation(name, number) for number in where.used_numbers(name)]
    found = list(filter(None, (job(root) for root in roots if not os.path.islink(root))))
    return found + [each.reason for each in Search(where, name).found] if roots else []


def job(root: str) -> Optional[str]:
    """Why someone may be working in this generation."""
    for mount in layout.mounts_in(root):
        return "a file system is mounted on its folder " + mount
    pid = None if WINDOWS else _process_in(root)
    if pid:
        return "{}'s process {} is using it".format(_owner(pid), pid)
    if layout.in_use(root):
        return "a job of another user or host is using it" if not WINDOWS else "a job is using it"
    mark = os.path.join(root, layout.IN_USE)
    if not WINDOWS and os.path.exists(mark) and locks_stay_local(mark, read_text("/proc/mounts") or ""):
        return "this file system does not show jobs on other hosts. When none uses it, delete " + mark
    return None


def is_needed(root: str) -> bool:
    return bool(is_noted(root) or job(root))


def _process_in(root: str) -> Optional[str]:
    """One that runs its program, works in its folder, or has it on PATH. Only root sees other users' processes."""
    inside, on_path = os.path.realpath(root) + "/", os.path.join(root, "bin")
    for pid in sorted(filter(str.isdigit, layout.listdir("/proc")), key=int):
        if int(pid) != os.getpid() and (_leads_into(pid, inside) or on_path in _search_path(pid)):
            return pid
    return None


def _leads_into(pid: str, folder: str) -> bool:
    with contextlib.suppress(OSError):
        return any((os.readlink("/proc/{}/{}".format(pid, link)) + "/").startswith(folder) for link in ("exe", "cwd"))
    return False


def _search_path(pid: str) -> Sequence[str]:
    found = re.search(r"(?:^|\0)PATH=([^\0]*)", read_text("/proc/{}/environ".format(pid)) or "")
    return found.group(1).split(":") if found else ()


def _owner(pid: str) -> str:
    with contextlib.suppress(OSError, KeyError):
        return pwd.getpwuid(os.stat("/proc/" + pid).st_uid).pw_name
    return "someone"
