"""A host downloads files into its store, from their own addresses or from the controller. Each download resumes."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from typing import List, Optional, Sequence
from urllib.request import OpenerDirector, ProxyHandler, Request, build_opener

from .base import HostError
from .mutex import locked
from .shapes import TypedDict
from .store import File, finish, has, partial_path, partial_size

RemoteFile = TypedDict("RemoteFile", {"sha256": str, "name": str, "size": int, "url": str})
_TRIES = 3  # in a row that bring nothing new


def download(store: str, files: Sequence[RemoteFile]) -> List[Optional[str]]:
    """Fetch each file from its `url`. Return, for each, why that failed, or None."""
    problems = []  # type: List[Optional[str]]
    opener = build_opener()

    def one(file: RemoteFile) -> Optional[str]:
        if has(store, file):
            return None
        if len(problems) > 5:  # the host seems to have no internet: do not wait for every file's timeouts
            return problems[0]
        problem = _with_retries(opener, store, file)
        if problem:
            problems.append(problem)
        return problem

    with locked(os.path.join(store, ".mutex")), ThreadPoolExecutor(6) as pool:
        return list(pool.map(one, files))


def from_controller(store: str, url: str, files: Sequence[File]) -> Optional[str]:
    """Fetch files from the controller's file server, with no proxy and one try. Return why that failed, if it did."""
    opener = build_opener(ProxyHandler({}))
    with locked(os.path.join(store, ".mutex")):
        missing = (file for file in files if not has(store, file))
        problems = (_attempt(opener, url + "/" + file["sha256"], store, file, timeout=10) for file in missing)
        return next(filter(None, problems), None)


def _with_retries(opener: OpenerDirector, store: str, file: RemoteFile) -> Optional[str]:
    failures, best, problem = 0, 0, None
    while failures < _TRIES:
        try:
            problem = _attempt(opener, file["url"], store, file, timeout=20)
        except (HostError, OSError) as error:
            problem = str(error)
        if problem is None:
            break
        reached = partial_size(store, file)
        failures, best = (0, reached) if reached > best else (failures + 1, best)
    return problem


def _attempt(opener: OpenerDirector, url: str, store: str, file: File, timeout: int) -> Optional[str]:
    """Fetch the rest of a file. Return why that failed, if it did. Raise HostError for a wrong checksum."""
    offset, partial = partial_size(store, file), partial_path(store, file)
    headers = {"User-Agent": "gpulab"}  # some content networks refuse urllib's own name
    if offset:
        headers["Range"] = "bytes={}-".format(offset)
    try:
        with opener.open(Request(url, headers=headers), timeout=timeout) as source, open(partial, "ab") as stream:
            stream.truncate(offset if source.status == 206 else 0)
            shutil.copyfileobj(source, stream, 1 << 16)
    except (OSError, HTTPException, ValueError) as error:
        return str(error) or type(error).__name__
    if os.path.getsize(partial) < file["size"]:
        return "the download broke off"
    finish(store, file)
    return None
