"""Files that the controller sent, as STORE/SHA256/NAME. A file gets its name only once its checksum is right."""

import contextlib
import hashlib
import os
import shutil
import sys
from typing import Any, Dict, List, Optional

from .base import FREE_SPACE, HostError, rename
from .mutex import locked

File = Dict[str, Any]  # sha256, name, size

_BLOCK = 1 << 20


def path_of(store: str, file: File) -> str:
    return os.path.join(store, file["sha256"], file["name"])


def offsets(store: str, files: List[File], growth: int) -> List[int]:
    """How many bytes of each file are here already; -1 for a file that is complete."""
    found = [-1 if _size(path_of(store, file)) == file["size"] else _partial_size(store, file) for file in files]
    needed = growth * sum(file["size"] - offset for file, offset in zip(files, found) if offset >= 0)
    if needed:
        os.makedirs(store, exist_ok=True)
        free = shutil.disk_usage(store).free
        if needed > free:
            message = "{} MB are needed in {}, which has {} MB free.".format(needed >> 20, store, free >> 20)
            raise HostError(message, FREE_SPACE, "disk-full")
    return found


def receive(store: str, pieces: List[File]) -> None:
    """Take the pieces (a file with `offset` and `length`) that follow the request on standard input."""
    room = memoryview(bytearray(max(piece["length"] for piece in pieces)))
    source = sys.stdin.buffer  # type: Any
    for piece in pieces:
        # Before the lock: on a connection that has died without a word, this waits for hours.
        data = room[: source.readinto(room[: piece["length"]])]
        with locked(os.path.join(store, ".mutex")):
            if _size(path_of(store, piece)) == piece["size"]:
                continue  # another host that shares this store was quicker
            with os.fdopen(os.open(_partial(store, piece), os.O_WRONLY | os.O_CREAT, 0o666), "wb") as stream:
                stream.seek(piece["offset"])
                stream.write(data)
            if piece["offset"] + len(data) == piece["size"]:
                _finish(store, piece)
        if len(data) < piece["length"]:
            raise HostError("The transfer of {} broke off.".format(piece["name"]), "Run again.", transient=True)


def pull(store: str, url: str, files: List[File]) -> Optional[str]:
    """Download files from the controller, going on where earlier pieces ended. Returns why that failed, if it did."""
    from http.client import HTTPException
    from urllib.request import ProxyHandler, Request, build_opener

    direct = build_opener(ProxyHandler({}))
    with locked(os.path.join(store, ".mutex")):
        for file in files:
            if _size(path_of(store, file)) == file["size"]:
                continue
            offset = _partial_size(store, file)
            request = Request(url + "/" + file["sha256"], headers={"Range": "bytes={}-".format(offset)})
            try:
                with direct.open(request, timeout=10) as source, open(_partial(store, file), "ab") as stream:
                    stream.truncate(offset)
                    shutil.copyfileobj(source, stream, _BLOCK)
            except (OSError, HTTPException) as error:
                return str(error)
            if _size(_partial(store, file)) < file["size"]:
                return "the download broke off"
            _finish(store, file)
    return None


def copy(store: str, files: List[File]) -> bool:
    """Take files from their `source` when the controller is this machine. False when this user cannot read them."""
    if not all(os.access(file["source"], os.R_OK) for file in files):
        return False
    with locked(os.path.join(store, ".mutex")):
        for file in files:
            partial = _partial(store, file)
            with contextlib.suppress(FileNotFoundError):
                os.unlink(partial)
            # A hard link saves the disk, but must not let another user change what this one installs.
            if os.stat(file["source"]).st_uid == os.geteuid():
                with contextlib.suppress(OSError):
                    os.link(file["source"], partial)
            if not os.path.exists(partial):
                shutil.copyfile(file["source"], partial)
            _finish(store, file)
    return True


def intact(path: str) -> bool:
    """Whether a stored file still has the checksum that it is filed under."""
    return sha256(path) == os.path.basename(os.path.dirname(path))


def sha256(path: str) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as stream:
        for block in iter(lambda: stream.read(_BLOCK), b""):
            digest.update(block)
    return digest.hexdigest()


def _finish(store: str, file: File) -> None:
    partial = _partial(store, file)
    if sha256(partial) != file["sha256"]:
        os.unlink(partial)
        message = file["name"] + " arrived with the wrong checksum, and was discarded."
        raise HostError(message, "Run again.", damaged=file["sha256"], transient=True)
    os.makedirs(os.path.dirname(path_of(store, file)), exist_ok=True)
    rename(partial, path_of(store, file))


def _partial(store: str, file: File) -> str:
    return os.path.join(store, file["sha256"] + ".part")


def _partial_size(store: str, file: File) -> int:
    # One byte short of complete, so that the last piece is sent again and the file is checked.
    return max(0, min(_size(_partial(store, file)), int(file["size"]) - 1))


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else -1
