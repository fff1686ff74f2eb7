"""Whether an installation fits into Windows' limit on the length of a path, which is in force unless it was lifted.

The limits are from learn.microsoft.com/windows/win32/fileio/maximum-file-path-limitation. micromamba, pip and Python
are bound by them. uv is not, so a wheel's headers and licences may lie beyond: nothing opens those at run time.
"""

from __future__ import annotations

import ntpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from packaging.version import Version

from ....module_utils._host.lib import layout
from ....module_utils._host.lib.base import LONGEST_PATH
from ..._artifacts.artifacts import Artifacts
from ..._artifacts.cache import CachedFile
from ..._artifacts.lock import Lock
from ..._config.variables import Config
from ..._core.findings import GpulabError
from ..._hostinfo.host import Host
from ..step import Step

_LONGEST_FOLDER = 247
# Below the prefix, a stored file's folder takes 80 characters. This leaves 69 for its name.
_LONGEST_PREFIX = 110
_CODE = re.compile(r"(?i)\.(py|pyd|dll|exe)$")
_NEVER_OPENED = re.compile(r"(^|/)include/|\.dist-info/|\.map$")
_WHEEL_DATA = {"data": "", "scripts": "Scripts/", "headers": "Include/"}
_SITE = "Lib/site-packages/"
_LIFT = (
    r"Or have an administrator set LongPathsEnabled to 1 in HKLM\SYSTEM\CurrentControlSet\Control\FileSystem, "
    "and run again."
)


@dataclass(frozen=True)
class Measure:
    in_cache: int | None  # the longest path below conda's package cache; None if a package could not be read
    beyond: tuple[str, ...] = ()  # wheels' data files that can be installed, but that Python could not open


def refuse_prefix(host: Host) -> None:
    """Raise if the prefix itself is too long. This needs no download, so check mode can tell."""
    path = host.prefix.path
    if _limited(host) and _length(path) > _LONGEST_PREFIX:
        raise GpulabError(
            f"{path} has {_length(path)} characters, so its files would pass Windows' limit of {LONGEST_PATH}.",
            rf"Choose a gpulab_prefix of at most {_LONGEST_PREFIX} characters, such as C:\gpulab. {_LIFT}",
        )


def refuse_steps(host: Host, config: Config, steps: Sequence[Step], artifacts: Artifacts) -> None:
    """Before the first change: download what these steps install, and refuse if it does not fit."""
    locks = (step.lock for step in steps if step.lock and step.lock.name != layout.TOOLS)
    for lock in locks if _limited(host) and not config.fleet.host_downloads else ():
        try:
            files = artifacts.gather(lock, base_dir=config.base_dir)
        except GpulabError:
            continue  # the step knows more places to look, and measures again
        measure(host, lock, files)


def measure(host: Host, lock: Lock, files: Sequence[CachedFile]) -> Measure:
    """Raises GpulabError if a file that is needed would not fit. `files` are those of `lock.packages`."""
    where, build = layout.Layout(host.prefix.path), host.prefix.build(lock.name)
    root = where.generation(lock.name, max((each.number for each in build.generations), default=0) + 1)
    by_pip = bool(lock.python and Version(lock.python).release < (3, 7))  # as in _host/environment/install.py
    needed = [where.join(where.store, file.sha256, file.name) for file in files]
    listings, data = [_conda_paths(file.path) for file in files[: len(lock.conda)]], []
    in_cache = 0
    for file, names in zip(files, listings, strict=False):
        folder = re.sub(r"\.(conda|tar\.bz2)$", "", file.name)
        in_cache = max([in_cache, *(_length(f"{folder}/{name}") for name in names or ())])
        needed += (where.join(root, re.sub(r"^site-packages/", _SITE, name)) for name in names or ())
    for file in files[len(lock.conda) :]:
        for name in _wheel_paths(file.path):
            if by_pip or _CODE.search(name):
                needed.append(where.join(root, name))
            elif not _NEVER_OPENED.search(name):
                data.append(where.join(root, name))
    worst = max(needed, key=_excess, default="")
    if _limited(host) and _excess(worst) > 0:
        raise GpulabError(
            f"{lock.name.lstrip('_')} does not fit into Windows' limit on the length of a path: "
            f"{ntpath.normpath(worst)} is {_excess(worst)} characters too long.",
            rf"Make gpulab_prefix or the environment's name that much shorter; C:\gpulab is a short prefix. {_LIFT}",
        )
    beyond = tuple(ntpath.normpath(path) for path in data if _limited(host) and _length(path) > LONGEST_PATH)
    return Measure(None if None in listings else in_cache, beyond)


def _limited(host: Host) -> bool:
    return bool(host.windows and not host.windows.long_paths)


def _length(path: str) -> int:
    return len(path.encode("utf-16-le", "surrogatepass")) // 2


def _excess(path: str) -> int:
    return max(_length(path) - LONGEST_PATH, _length(path.replace("/", "\\").rpartition("\\")[0]) - _LONGEST_FOLDER)


@cache
def _conda_paths(path: Path) -> tuple[str, ...] | None:
    """List a package's files. Return None if it is not on the controller or is damaged; installing it says so."""
    from rattler import PathsJson

    with suppress(Exception):  # rattler's errors have no common base
        return tuple(Path(each.relative_path).as_posix() for each in PathsJson.from_package_archive(path).paths)
    return None


def _wheel_paths(path: Path) -> Iterator[str]:
    """List where a wheel's files go, from the environment's root."""
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as wheel:
        for name in wheel.namelist():
            found = re.fullmatch(r"[^/]+\.data/([^/]+)/(.*)", name)
            yield _WHEEL_DATA.get(found[1], _SITE) + found[2] if found else _SITE + name
