"""Search a host's folders for Python environments, whoever made them."""

import contextlib
import errno
import glob
import heapq
import itertools
import os
import re
from typing import Any, Dict, Iterator, List, Optional, Sequence  # noqa: F401

from ..lib.base import WINDOWS
from ..lib.paths import head, within
from .systems import environment_system

USUAL_PLACES = environment_system.usual_places()
MOST_FOLDERS = 500000
SECONDS = 30
MOST_NAMED = 100  # of the folders that were not searched
_DATA_SET = 500  # a folder with more entries is searched last
_LAST = 100
# These are searched first.
_IN_A_HOME = (
    ".local",
    ".conda/envs",
    ".virtualenvs",
    ".pyenv/versions",
    ".local/share/virtualenvs",
    ".local/share/mamba/envs",
    ".cache/pypoetry/virtualenvs",
    "AppData/Local/Programs/Python",
    "AppData/Local/*conda*",
    "AppData/Local/miniforge*",
)
# These hold no environment in use, but packages, history, copies, containers' files or other languages' tools.
_NEVER = re.compile(
    r"/(site-packages|dist-packages|node_modules|__pycache__|\.git|\.ssh|\.gnupg|lost\+found|\.gpulab|\.snapshots?|\.zfs"
    r"|\.Trash[^/]*|\.cache/(uv|pip)|\.conda/pkgs|\.local/share/(Trash|containers|docker)|AppData"
    r"|\.cargo|\.rustup|\.npm|\.nvm|\.m2|\.gradle|go/pkg|\.vscode-server|\.cache/(bazel|go-build))$"
)
_OF_AN_ENVIRONMENT = ("bin", "lib", "lib64", "include", "share", "conda-meta", "Lib", "Library")
# In these, a framework tells what it was built for.
VERSION_FILES = ("torch/version.py", "tensorflow*/python/platform/build_info.py")


class Walk:
    """Folders that are environments, the likely ones first, and each once however many links lead to it."""

    def __init__(self, places: Sequence[str]) -> None:
        self.closed = []  # type: List[str]
        self.complete = False
        self._places = list(places)  # that are not in the queue yet
        self._queue = []  # type: List[Any]
        self._order = itertools.count()
        self._current = []  # type: List[str]

    def left(self) -> List[str]:
        """Return the folders that have not been searched, the one that is being read first."""
        return self._current + self._places + [entry[2] for entry in heapq.nsmallest(MOST_NAMED, self._queue[:])]

    def __iter__(self) -> Iterator[str]:
        while self._places:
            self._start(os.path.expanduser(self._places[0]))
            del self._places[0]
        seen = set()  # type: Any
        while self._queue and len(seen) < MOST_FOLDERS:
            rank, _, folder, real = heapq.heappop(self._queue)
            self._current = [folder]
            real = real or os.path.realpath(folder)
            if real in seen or (real + "/").startswith(("/proc/", "/sys/", "/dev/")):
                continue
            names = self._folders(folder, _DATA_SET if 0 < rank < _LAST else None)
            if names is None:
                self._add(rank + _LAST, folder, real)
                continue
            seen.add(real)
            if ("lib" in names or WINDOWS) and environment_system.find_sites(folder):
                if "info" in names and os.path.isfile(os.path.join(folder, "info/index.json")):
                    continue  # an unpacked conda package
                yield folder
                # /usr/local and ~/.local have a site-packages too, and anything else beside it.
                whole = "conda-meta" in names or os.path.isfile(os.path.join(folder, "pyvenv.cfg"))
                for name in ("pkgs",) + (_OF_AN_ENVIRONMENT if whole else ()):
                    names.pop(name, None)
            for name, is_link in sorted(names.items()):
                path = os.path.join(folder, name)
                if not _NEVER.search(path.replace(os.sep, "/")) and not (is_link and _leads_up(path, real)):
                    later = 3 if name.startswith(".") and "env" not in name else 1
                    self._add(rank + later, path, "" if is_link or WINDOWS else os.path.join(real, name))
        self._current = []
        self.complete = not self._queue

    def listing(self, folder: str) -> List[str]:
        with self._noting(folder):
            return os.listdir(folder)
        return []

    def _start(self, place: str) -> None:
        # glob says nothing of a folder that it may not read.
        above = place
        while os.path.dirname(above) != above:
            above, name = os.path.split(above)
            for folder in glob.glob(above):
                if glob.has_magic(name):
                    self.listing(folder)
                else:
                    with self._noting(os.path.join(folder, name)):
                        os.stat(os.path.join(folder, name))
        for top in sorted(glob.glob(place)):
            self._add(0, top)
            listed = head(os.path.join(top, ".conda/environments.txt"), 1 << 20).replace("\0", "").splitlines()
            for path in within(top, *_IN_A_HOME) + list(filter(os.path.isabs, listed)):
                self._add(2, path)

    def _add(self, rank: int, folder: str, real: str = "") -> None:
        """Queue a folder. Lower ranks are searched first. `real` is the path without links, if that is known."""
        heapq.heappush(self._queue, (rank, next(self._order), folder, real))

    def _folders(self, folder: str, most: Optional[int]) -> Optional[Dict[str, bool]]:
        """Return the folders in it, each with whether it is a link; or None if it has more entries than `most`."""
        names = {}
        with self._noting(folder):
            for count, entry in enumerate(os.scandir(folder)):
                if count == most:
                    return None
                if entry.is_dir(follow_symlinks=False):
                    names[entry.name] = False
                elif entry.is_symlink():
                    with self._noting(entry.path):
                        if entry.is_dir():
                            names[entry.name] = True
        return names

    @contextlib.contextmanager
    def _noting(self, path: str) -> Iterator[None]:
        """Note the path if it exists but cannot be read."""
        try:
            yield
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP) and path not in self.closed[-MOST_NAMED:]:
                self.closed.append(path)


def _leads_up(link: str, real_parent: str) -> bool:
    """Whether it leads to a folder above it, like Wine's link to /."""
    return os.path.join(real_parent, "").startswith(os.path.join(os.path.realpath(link), ""))
