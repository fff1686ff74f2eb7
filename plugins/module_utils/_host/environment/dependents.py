"""What people have made from a generation, elsewhere on the host: venvs, and programs in ~/.local."""

import glob
import os
import re
import socket
import threading
from typing import List, NamedTuple, Optional

from ..lib import layout
from ..lib.base import WINDOWS, read_json, write_json
from ..lib.mutex import mount_of
from ..lib.paths import existing, head, listdir
from ..lib.systems import system
from .walk import SECONDS, USUAL_PLACES, Walk

# `uses` is the real path of the folder whose Python it starts. A venv that does not `inherit` needs only that Python.
Dependent = NamedTuple(
    "Dependent", [("path", str), ("uses", str), ("is_venv", bool), ("inherits", bool), ("reason", str)]
)

_QUICK = 3  # seconds, where a venv that is missed only gets newer packages
_NOTE = ".gpulab-needed"
_OF_THE_SYSTEM = re.compile(r"bin|boot|dev|etc|lib.*|proc|run|sbin|snap|sys|usr|var")
_OF_ONE_HOST = re.compile(r"ext[234]|xfs|btrfs|zfs|f2fs|tmpfs|overlay")


class Search:
    def __init__(self, where: layout.Layout, name: str, thorough: bool = True) -> None:
        self._own, self._found = _folder(os.path.join(where.generations, name)), []  # type: str, List[Dependent]
        others = [] if WINDOWS else [each for each in listdir("/") if not _OF_THE_SYSTEM.fullmatch(each)]
        places = [os.path.dirname(where.prefix)] + ["/" + each for each in others]
        walk = Walk([*USUAL_PLACES, *map(glob.escape, places)])
        thread = threading.Thread(target=self._search, args=(walk,), daemon=True)  # a dead NFS server never answers
        thread.start()
        thread.join(SECONDS if thorough else _QUICK)
        self.found = sorted(each for each in self._found if not _folder(each.path).startswith(self._own))
        # Why there may be more.
        self.cut_short = None if walk.complete else "the search for them did not end in time"
        self.blind = None  # type: Optional[str]
        if walk.closed and (WINDOWS or os.geteuid() == 0 or layout.umask_for(where.prefix) == 0o002):
            self.blind = "{} could not be searched for them".format(walk.closed[0])
        if _is_shared(where, name):
            self.blind = "those of other hosts cannot be seen from here"

    def of(self, root: str) -> List[Dependent]:
        return [each for each in self.found if each.uses.startswith(_folder(root))]

    def _search(self, walk: Walk) -> None:
        for path in walk:
            self._found += [each for each in _dependents_at(path) if each.uses.startswith(self._own)]


def note(root: str, dependent: Optional[Dependent]) -> None:
    """Record why a search has kept this generation, so that not every run searches again. None means a doubt."""
    write_json(os.path.join(root, _NOTE), {"path": dependent and dependent.path})


def is_noted(root: str) -> bool:
    """Whether what a search has noted still holds."""
    noted = read_json(os.path.join(root, _NOTE))
    if not isinstance(noted, dict):
        return False
    path = noted.get("path")
    if not isinstance(path, str):
        return os.path.exists(os.path.join(root, layout.IN_USE))
    # The probe may run as a user who cannot look where root has looked.
    return bool(_dependents_at(path)) or not os.access(existing(path), os.X_OK)


def _dependents_at(path: str) -> List[Dependent]:
    settings = dict(re.findall(r"(?m)^([\w-]+) *= *([^\0]*?)\s*$", head(os.path.join(path, "pyvenv.cfg"))))
    if "home" in settings and "gpulab" not in settings:  # see windows_launchers
        inherits = settings.get("include-system-site-packages", "").lower() == "true"
        return [Dependent(path, _folder(settings["home"]), True, inherits, "the venv {} was made from it".format(path))]
    found = []
    for program in glob.glob(os.path.join(glob.escape(path), "bin", "*")) if path.endswith("/.local") else ():
        for python in re.findall(r"\A#!(?:/bin/sh\n'{3}exec' )?[\"']?(/[^\0\n]*)/bin/python", head(program, 1 << 12)):
            found.append(Dependent(path, _folder(python), False, True, "{} was installed with it".format(program)))
    return found


def _is_shared(where: layout.Layout, name: str) -> bool:
    if set(where.verifications(name)) - {socket.gethostname()}:
        return True
    at_home = where.prefix.startswith(os.path.join(system.home(), ""))
    return not WINDOWS and not at_home and not _OF_ONE_HOST.fullmatch(mount_of(where.private, system.mounts())[0])


def _folder(path: str) -> str:
    return os.path.normcase(os.path.realpath(path) + os.sep)
