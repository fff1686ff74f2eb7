"""Filling micromamba's package cache from the store, where it looks before it would download."""

import contextlib
import functools
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from typing import Callable, Dict, Iterator, Optional, Sequence, Tuple

from ..lib.base import LONGEST_PATH, WINDOWS, read_json, remove_tree, rename, run, scratch_folder, write_json
from ..lib.recipe import CondaPackage

_OLD_FORMAT = ".tar.bz2"
_LARGE = 16 << 20
_UNFINISHED = ".part"


@contextlib.contextmanager
def chosen(own: str, longest: Optional[int]) -> Iterator[Tuple[str, Dict[str, str]]]:
    """Yield the cache to use, and micromamba's variables for it. `longest` is the longest path below it, if known.

    On Windows, micromamba cannot use one whose path is too long or is not ASCII. It then gets a short one for a while.
    """
    if not WINDOWS or (max(own) <= "~" and longest is not None and len(own + _UNFINISHED) + longest < LONGEST_PATH):
        yield own, {}
        return
    with scratch_folder(os.environ["PROGRAMDATA"]) as folder:
        yield folder, {"MAMBA_ALWAYS_COPY": "true"}  # a link would keep this folder's rights


def fill(cache: str, packages: Sequence[CondaPackage], micromamba: str, environment: Dict[str, str]) -> None:
    for package in packages:
        add(cache, package)
    if WINDOWS:
        # By itself, micromamba unpacks into a folder that is named after the channel's URL, 44 characters deeper.
        def extract(archive: str, folder: str) -> bool:
            return not run([micromamba, "package", "extract", archive, folder], env=environment).status

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(functools.partial(_unpack, cache, extract), packages))


def add(cache: str, package: CondaPackage) -> None:
    cached = os.path.join(cache, os.path.basename(package["path"]))
    os.makedirs(cache, exist_ok=True)
    if os.path.lexists(cached):
        os.unlink(cached)
    try:
        os.link(package["path"], cached)
    except OSError:
        shutil.copyfile(package["path"], cached)
    # The cuDNN and CUDA of older frameworks come in this format, on which micromamba spends minutes of one core.
    if cached.endswith(_OLD_FORMAT) and os.path.getsize(cached) > _LARGE and not WINDOWS:
        _unpack(cache, _extract_on_all_cores, package)


def _unpack(cache: str, extract: Callable[[str, str], bool], package: CondaPackage) -> None:
    """Unpack a package into the cache. If that fails, micromamba does it later, or says what is wrong."""
    archive = os.path.join(cache, os.path.basename(package["path"]))
    suffix = len(_OLD_FORMAT if archive.endswith(_OLD_FORMAT) else ".conda")
    folder = archive[:-suffix]
    by_channel = os.path.join(cache, package["url"].replace("://", "/")[:-suffix])  # micromamba's own
    if os.path.exists(folder) or os.path.exists(by_channel):
        return
    unfinished = folder + _UNFINISHED
    try:
        with contextlib.suppress(OSError, ImportError):
            remove_tree(unfinished)
            os.mkdir(unfinished)
            if extract(archive, unfinished):
                _write_record(package, unfinished)
                rename(unfinished, folder)
    finally:
        remove_tree(unfinished)


def _extract_on_all_cores(archive: str, folder: str) -> bool:
    from ..lib.bzip2 import decompressed  # a Python may be built without bz2

    command = ["tar", "-xf", "-", "--ignore-zeros", "--no-same-owner", "--no-same-permissions"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, cwd=folder, env={}) as tar:
        assert tar.stdin
        tar.stdin.writelines(decompressed(archive))
    return not tar.returncode


def _write_record(package: CondaPackage, folder: str) -> None:
    index = read_json(os.path.join(folder, "info", "index.json"))
    if not isinstance(index, dict):
        raise OSError("not a conda package")
    # By this record micromamba knows the folder for that file's, and the environment knows its channel.
    channel, _, name = package["url"].rsplit("/", 2)
    sha256 = os.path.basename(os.path.dirname(package["path"]))
    origin = {"url": package["url"], "channel": channel, "fn": name, "md5": package["md5"], "sha256": sha256}
    record = dict(index, size=os.path.getsize(package["path"]), **origin)
    write_json(os.path.join(folder, "info", "repodata_record.json"), record)
