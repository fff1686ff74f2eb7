"""Put one generation's file into another, with its owner and mode."""

import contextlib
import os
import shutil
import stat
from typing import Any, Iterator, List, Tuple  # noqa: F401

from ..lib import layout
from ..lib.base import WINDOWS, rename
from .manifest import whole


class Placer:
    def __init__(self, source: str, target: str) -> None:
        self._source, self._target = source, target
        self._made = []  # type: List[Tuple[str, os.stat_result]]

    def put(self, path: str, place: str, status: os.stat_result, copy: bool) -> None:
        """Place a file by a hard link, which takes no room, and lets a job that has it open go on writing to both."""
        if stat.S_ISDIR(status.st_mode):
            self._make_folder(path, place)
            return
        self._make_folder(os.path.dirname(path), os.path.dirname(place))
        with self._opened(os.path.dirname(place)) as folder:
            source, new = whole(self._source, path), os.path.join(folder, ".gpulab-carried")
            with contextlib.suppress(FileNotFoundError):
                os.unlink(new)
            if (copy and stat.S_ISREG(status.st_mode)) or not _link(source, new, status):
                self._copy(source, new, status)
            rename(new, os.path.join(folder, os.path.basename(place)))

    def finish(self) -> None:
        """Give the new folders their modes. That comes last, since the modes may not allow writing."""
        while self._made:
            place, status = self._made.pop()
            with self._opened(place) as folder:
                _give(folder, status)

    def _make_folder(self, path: str, place: str) -> None:
        if place and not os.path.isdir(whole(self._target, place)):
            self._make_folder(os.path.dirname(path), os.path.dirname(place))
            status = os.lstat(whole(self._source, path))
            with self._opened(os.path.dirname(place)) as parent:
                os.mkdir(os.path.join(parent, os.path.basename(place)), 0o777 if WINDOWS else 0o700)
            self._made.append((place, status))

    @contextlib.contextmanager
    def _opened(self, place: str) -> Iterator[str]:
        """Yield a path to this folder of the target.

        Its owner cannot lead root elsewhere by replacing it with a link.
        """
        if WINDOWS:
            yield whole(self._target, place)
            return
        with contextlib.ExitStack() as stack:
            folder = self._target
            for name in ["."] + list(filter(None, place.split("/"))):
                descriptor = os.open(os.path.join(folder, name), os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
                stack.callback(os.close, descriptor)
                folder = "/proc/self/fd/{}".format(descriptor)
            yield folder

    def _copy(self, source: str, target: str, status: os.stat_result) -> None:
        if stat.S_ISLNK(status.st_mode):
            os.symlink(os.readlink(source), target)
            return
        if not stat.S_ISREG(status.st_mode):
            raise PermissionError(source)
        with open(source, "rb") as reader, open(target, "xb", opener=_private) as writer:
            if not os.path.samestat(os.fstat(reader.fileno()), status):
                raise FileNotFoundError(source)
            head = reader.read(4096)
            if head.startswith(b"#!"):  # a package's program starts this generation's Python
                head = head.replace(os.fsencode(self._source + "/"), os.fsencode(self._target + "/"))
            writer.write(head)
            shutil.copyfileobj(reader, writer)
            writer.flush()
            file = target if WINDOWS else writer.fileno()  # type: Any
            _give(file, status)
            # By its time, layout.packages tells a package that was installed by hand.
            later = os.stat(os.path.join(self._target, layout.IN_USE)).st_mtime_ns + 2 * 10**9
            os.utime(file, ns=(status.st_atime_ns, later if source.endswith("RECORD") else status.st_mtime_ns))


def _link(source: str, target: str, status: os.stat_result) -> bool:
    try:
        os.link(source, target, **({} if WINDOWS else {"follow_symlinks": False}))
    except FileNotFoundError:
        raise
    except OSError:  # another member's file, or a file system without hard links
        return False
    if not WINDOWS and not os.path.samestat(os.lstat(target), status):
        os.unlink(target)
        raise FileNotFoundError(source)
    return True


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _give(file: Any, status: os.stat_result) -> None:
    """Give a file the owner, group and mode of the original, as far as this user may."""
    mode = stat.S_IMODE(status.st_mode)
    if not WINDOWS:
        if os.geteuid() not in (0, status.st_uid):  # in a group's prefix, its maker must still be able to write it
            mode = mode & ~stat.S_ISUID | (mode & stat.S_IRWXU) >> 3
        try:
            os.chown(file, status.st_uid if os.geteuid() == 0 else -1, status.st_gid)
        except PermissionError:  # a group's rights go to no other group
            mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    os.chmod(file, mode)
