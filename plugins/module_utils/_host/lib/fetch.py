"""A host that downloads for itself, into its store and by the lock's checksums."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from typing import List, Optional
from urllib.request import Request, urlopen

from .base import HostError
from .mutex import locked
from .store import File, _finish, _partial, _partial_size, _size, path_of

_TRIES = 3  # in a row that bring nothing new


def download(store: str, files: List[File]) -> List[Optional[str]]:
    """Fetch each file from its `url`. Returns, for each, why that failed, or None."""
    problems = []  # type: List[Optional[str]]

    def one(file: File) -> Optional[str]:
        if _size(path_of(store, file)) == file["size"]:
            return None
        if len(problems) > 5:  # no way out, it seems: do not wait for every file's timeouts
            return problems[0]
        problem = _persist(store, file)
        if problem:
            problems.append(problem)
        return problem

    with locked(os.path.join(store, ".mutex")), ThreadPoolExecutor(6) as pool:
        return list(pool.map(one, files))


def _persist(store: str, file: File) -> Optional[str]:
    failures, best, problem = 0, 0, ""
    while failures < _TRIES:
        try:
            _attempt(store, file)
            if _size(_partial(store, file)) >= file["size"]:
                _finish(store, file)
                return None
            problem = "the download broke off"
        except (OSError, HTTPException, HostError, ValueError) as error:
            problem = str(error)
        reached = _partial_size(store, file)
        failures, best = (0, reached) if reached > best else (failures + 1, best)
    return problem


def _attempt(store: str, file: File) -> None:
    offset = _partial_size(store, file)
    headers = {"User-Agent": "gpulab"}  # some content networks turn urllib's own name away
    if offset:
        headers["Range"] = "bytes={}-".format(offset)
    with urlopen(Request(file["url"], headers=headers), timeout=20) as source, open(_partial(store, file), "ab") as out:
        out.truncate(offset if source.status == 206 else 0)
        shutil.copyfileobj(source, out, 1 << 16)
