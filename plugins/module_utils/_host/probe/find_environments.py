"""Find the Python environments that hold a framework, whoever made them. They are read, and never run."""

import contextlib
import errno
import glob
import heapq
import itertools
import os
import re
import sys
import threading
from typing import Any, Dict, Iterator, List, Optional, Sequence

from ..lib.base import WINDOWS, read_text
from ..windows import places as on_windows
from .probe_files import listing, within

if sys.platform != "win32":
    import pwd

USUAL_PLACES = on_windows.usual() if WINDOWS else ("~", "/home/*", "/root", "/opt", "/usr/local", "/srv")
MOST_FOLDERS = 500000
MOST_ENVIRONMENTS = 500
SECONDS = 30
_MOST_NAMED = 100  # of the folders that were not searched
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
_RECORD = re.compile(r"([^-]+)-\d.*\.(dist-info|egg-info|egg)$")
_OF_NVIDIA = ("nvidia-", "cuda", "cudnn", "jax")
_VERSION_FILES = ("torch/version.py", "tensorflow*/python/platform/build_info.py")


def find(frameworks: Sequence[str], packages: Sequence[str], places: Sequence[str], prefix: str) -> Dict[str, Any]:
    """`packages` are the others whose versions matter. Names are in pip's normal form."""
    environments = []  # type: List[Dict[str, Any]]
    wanted = set(frameworks) | set(packages)
    walk = Walk(list(places or USUAL_PLACES) + [os.path.join(glob.escape(prefix), "envs")])

    def search() -> None:
        for root in walk:
            for site in _sites(root):
                records = _named(walk.listing(site), wanted)
                if any(_normal(record.split("-")[0]) in frameworks for record in records):
                    environments.append(_described(root, site, records, wanted))
            if len(environments) >= MOST_ENVIRONMENTS:
                return

    # In a thread, because a dead NFS server never answers, and what was found until then still counts.
    thread = threading.Thread(target=search, daemon=True)
    thread.start()
    thread.join(SECONDS)
    complete, left, closed = walk.complete, walk.left(), list(walk.closed)
    # The usual places stand for what this account may read. Its home, and places that are named, must be read whole.
    own = os.path.join(os.path.expanduser("~"), "")
    return {
        "environments": list(environments),
        "complete": complete,
        "left": left[:_MOST_NAMED],
        "closed": closed[:_MOST_NAMED],
        "unread": [path for path in closed if places or path.startswith(own)][:_MOST_NAMED],
    }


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
        """The folders that have not been searched, the one that is being read first."""
        return self._current + self._places + [entry[2] for entry in heapq.nsmallest(_MOST_NAMED, self._queue[:])]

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
            if ("lib" in names or WINDOWS) and _sites(folder):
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
            listed = _text(os.path.join(top, ".conda/environments.txt"), 1 << 20).replace("\0", "").splitlines()
            for path in within(top, *_IN_A_HOME) + list(filter(os.path.isabs, listed)):
                self._add(2, path)

    def _add(self, rank: int, folder: str, real: str = "") -> None:
        """Lower ranks are searched first. `real` is the path without links, if that is known."""
        heapq.heappush(self._queue, (rank, next(self._order), folder, real))

    def _folders(self, folder: str, most: Optional[int]) -> Optional[Dict[str, bool]]:
        """The folders in it, each with whether it is a link; or None if it has more entries than `most`."""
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
        """Keeps the name of what is there, but cannot be read."""
        try:
            yield
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP) and path not in self.closed[-_MOST_NAMED:]:
                self.closed.append(path)


def _leads_up(link: str, real_parent: str) -> bool:
    """Whether it leads to a folder above it, like Wine's link to /."""
    return os.path.join(real_parent, "").startswith(os.path.join(os.path.realpath(link), ""))


def _sites(root: str) -> List[str]:
    if WINDOWS:
        return within(on_windows.real(root), "Lib\\site-packages")
    # conda's Python 3.10 and later link lib/python3.1 to the real folder.
    found = within(root, "lib/python[23]*/site-packages", "lib/python[23]*/dist-packages")
    return [folder for folder in found if not os.path.islink(os.path.dirname(folder))]


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _matters(name: str, wanted: Any) -> bool:
    return _normal(name) in wanted or _normal(name).startswith(_OF_NVIDIA)


def _named(names: List[str], wanted: Any) -> List[str]:
    matched = map(_RECORD.match, names)
    return sorted(match.group(0) for match in matched if match and _matters(match.group(1), wanted))


def _described(root: str, site: str, records: List[str], wanted: Any) -> Dict[str, Any]:
    real = on_windows.real(root) if WINDOWS else os.path.realpath(root)
    conda = [os.path.basename(path) for path in listing(os.path.join(real, "conda-meta")) if path.endswith(".json")]
    python = os.path.join(root, "bin/python")
    return {
        "path": root,
        "real": real,
        "owner": None if WINDOWS else _owner(root),
        "site": on_windows.site(real) if WINDOWS else os.path.relpath(site, root),
        "python_gone": os.path.islink(python) and _is_gone(python),
        "contained": os.path.isfile(os.path.join(root, "container.json")),
        "records": records,
        "conda": sorted(name for name in conda if _matters(name.rsplit("-", 2)[0], wanted)),
        "files": {
            os.path.relpath(path, site): "\n".join(re.findall(r"(?m)^(?!#).*(?:cuda|hip|__version__).*", _text(path)))
            for path in within(site, *_VERSION_FILES)
        },
    }


def _is_gone(link: str) -> bool:
    try:
        os.stat(link)
    except OSError as error:
        return isinstance(error, FileNotFoundError)  # not one in a home that this user may not read
    return False


def _owner(path: str) -> Optional[str]:
    with contextlib.suppress(OSError, KeyError):
        return pwd.getpwuid(os.stat(path).st_uid).pw_name
    return None


def _text(path: str, most: int = 1 << 15) -> str:
    # Only a regular file: opening a pipe would wait for ever.
    return (read_text(path, most) if os.path.isfile(path) else None) or ""
