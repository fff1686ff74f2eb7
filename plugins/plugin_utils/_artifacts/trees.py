"""A package's source as one archive in the cache: packing a folder, and unpacking an archive."""

from __future__ import annotations

import gzip
import hashlib
import io
import json
import lzma
import os
import re
import shutil
import stat
import tarfile
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from .._config.project.folder import PACKAGING
from .._config.project.history import ask_git
from .._core.findings import InputError, megabytes, some
from .cache import SHA256, Cache, CachedFile, digest, safe_name
from .digests import SETTLED

UNDATED = 315532800  # the first moment that a wheel can record
_MOST_BYTES, _MOST_FILES = 2 << 30, 200_000
# An editable project is read in place, so its archive needs no data: no large file, and no folder of very many.
_DATA_BYTES, _DATA_FILES = 16 << 20, 2000
_NEVER = re.compile(r"(.*/)?(\.git|\.gpulab|__pycache__|[^/]+\.egg-info|[^/]+\.(lock|earlier)\.txt)(/.*)?")
_COMPILED = re.compile(r".*\.(c|cc|cpp|cxx|cu|cuh|h|hpp|pyx|pxd|rs|cmake)|(.*/)?CMakeLists\.txt")
_VERSION_FILE = ".git_archival.txt"  # setuptools-scm reads it where there is no repository


@dataclass(frozen=True)
class Source:
    archive: CachedFile
    digest: str  # what a lock records. For a tree it is of the content, since each zlib compresses in its own way
    subdirectory: str = ""  # that holds the package
    commit: str = ""


def folder_digest(cache: Cache, folder: Path, *, editable: bool) -> str:
    """Digest a folder's files. Of an editable one, only those count that change its metadata or its binaries."""
    names = _files(folder, editable)
    names = [name for name in names if not editable or name in PACKAGING or _COMPILED.fullmatch(name)]
    states = [(folder / name).lstat() for name in names]
    signature = [(name, each.st_size, each.st_ctime_ns) for name, each in zip(names, states, strict=True)]
    key = f"folder {folder} {editable} {signature}"
    if SHA256.fullmatch(known := cache.read_note(key) or ""):
        return known
    contents = [(name, _content(folder / name)) for name in names]
    found = hashlib.sha256(repr((editable, contents)).encode()).hexdigest()
    if all(each.st_ctime < time.time() - SETTLED for each in states):
        cache.write_note(key, found)
    return found


def snapshot(cache: Cache, folder: Path, *, editable: bool = False) -> Source:
    found = folder_digest(cache, folder, editable=editable)
    with cache.only_one(f"tree {found}"):
        if (archive := cache.recall(f"tree {found}")) is None:
            archive = pack(cache, folder, names := _files(folder, editable), folder.name, {})
            cache.write_note(f"files of {found}", json.dumps(sorted({*packed_files(cache, found), *names})))
        return Source(cache.remember(f"tree {found}", archive), found)


def packed_files(cache: Cache, digest: str) -> list[str]:
    """List the files that were packed under a folder's digest. An editable folder may have lost some since."""
    with suppress(ValueError, TypeError):
        return list(map(str, json.loads(cache.read_note(f"files of {digest}") or "")))
    return []


def pack(cache: Cache, folder: Path, names: Sequence[str], stem: str, times: Mapping[str, int]) -> CachedFile:
    """Put files into the cache as one archive. `times` has the time of some files, and under "" that of the others."""
    draft, usual = cache.slot("partial", f"pack {folder} {os.getpid()}"), times.get("", UNDATED)
    try:
        with (
            draft.open("wb") as raw,
            gzip.GzipFile("", "wb", 1, raw, 0) as packed,
            tarfile.open(fileobj=packed, mode="w") as archive,
        ):
            for name in names:
                path, member = folder / name, tarfile.TarInfo(f"source/{name}")
                member.mtime, member.mode = times.get(name, usual), 0o755 if path.lstat().st_mode & 0o100 else 0o644
                if path.is_symlink():
                    member.type, member.linkname = tarfile.SYMTYPE, os.readlink(path)
                    archive.addfile(member)
                    continue
                with path.open("rb") as stream:
                    member.size = os.fstat(stream.fileno()).st_size
                    archive.addfile(member, stream)
            if version := _version_note(folder):
                member = tarfile.TarInfo(f"source/{_VERSION_FILE}")
                member.mtime, member.size = usual, len(version)
                archive.addfile(member, io.BytesIO(version))
        return cache.take(draft, safe_name(f"{stem}.tar.gz"))
    finally:
        draft.unlink(missing_ok=True)


def unpack(source: Source, folder: Path) -> Path:
    """Unpack into an empty folder, and return the package's own. Nothing is written outside it."""
    name, links = source.archive.name, {}
    try:
        for path, mode, moment, content in _members(source.archive.path):
            parts = PurePosixPath(path).parts
            if ".." in parts or path.startswith("/"):
                raise ValueError(f"it has the path {path[:100]}")
            target = folder.joinpath(*parts)
            target.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                links[target] = content
                continue
            with target.open("wb") as stream:
                shutil.copyfileobj(content, stream)
            target.chmod(0o755 if mode & 0o100 else 0o644)
            os.utime(target, (max(moment, UNDATED),) * 2)
    except (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError, ValueError, OSError) as error:
        if getattr(error, "errno", None):  # of the disk; gzip's and bzip2's have none
            raise
        raise InputError(f"{name} cannot be unpacked: {error}.", "Give a whole tar or zip archive.") from None
    for target, destination in links.items():  # last, so that no file is written through one
        if not os.path.lexists(target) and target.parent.resolve().is_relative_to(folder.resolve()):
            target.symlink_to(destination)
    inside = list(folder.iterdir())
    top = inside[0] if len(inside) == 1 and inside[0].is_dir() else folder
    root = top / source.subdirectory
    if not (root.exists() and root.resolve().is_relative_to(folder.resolve())):
        raise InputError(f"{name} has no {source.subdirectory[:100]}.", "Correct `subdirectory`.")
    return root


def tracked(folder: Path) -> list[str]:
    """List what git has or would add, with the files of submodules."""
    listed = ask_git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    found = []
    for name in (each.rstrip("/") for each in dict.fromkeys(listed) if each and each != "./"):
        path = folder / name
        if path.is_symlink() or path.is_file():
            found.append(name)
        elif (path / ".git").exists():
            found += [f"{name}/{inner}" for inner in tracked(path)]
    return sorted(found)


def _files(folder: Path, editable: bool) -> list[str]:
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.", "Give its path on the controller.")
    names = tracked(folder) or sorted(islice(_walk(folder, editable), _MOST_FILES + 1))
    sizes = {name: (folder / name).lstat().st_size for name in names if not _NEVER.fullmatch(name)}
    sizes = {name: size for name, size in sizes.items() if not editable or size <= _DATA_BYTES}
    if len(sizes) > _MOST_FILES or sum(sizes.values()) > _MOST_BYTES:
        largest = some(sorted(sizes, key=sizes.__getitem__, reverse=True)[:3])
        limits = f"{_MOST_FILES} files or {megabytes(_MOST_BYTES)}"
        raise InputError(f"{folder} has more than {limits}, such as {largest}.", "List its data in .gitignore.")
    return list(sizes)


def _walk(folder: Path, editable: bool) -> Iterator[str]:
    ignored = _ignored(folder)
    for place, folders, files in os.walk(folder):
        folders[:], files = ([x for x in names if Path(place, x) not in ignored] for names in (folders, files))
        below = Path(place) != folder
        if below and ({"pyvenv.cfg", "conda-meta"} & {*files, *folders} or (editable and len(files) > _DATA_FILES)):
            folders.clear()
            continue
        links = [name for name in folders if Path(place, name).is_symlink()]
        folders[:] = [name for name in folders if not _NEVER.fullmatch(name) and (below or name != "build")]
        plain = [name for name in files if Path(place, name).is_file() or Path(place, name).is_symlink()]
        yield from (os.path.relpath(Path(place, name), folder) for name in (*plain, *links))


def _ignored(folder: Path) -> set[Path]:
    """List what .gitignore names in a folder that is no repository, or is one that git will not read."""
    if not (folder / ".gitignore").is_file():
        return set()
    with tempfile.TemporaryDirectory() as empty:
        if not ask_git(Path(empty), "init", "--bare"):
            raise InputError(f"{folder} has a .gitignore, and git is needed to follow it.", "Install git.")
        asked = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        listed = ask_git(folder, f"--git-dir={empty}", "--work-tree=.", *asked)
    return {folder / name for name in listed.split("\0") if name}


def _content(path: Path) -> str:
    try:
        return os.readlink(path) if path.is_symlink() else digest(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Make it readable, or have git ignore it.") from None


def _version_note(folder: Path) -> bytes:
    """Tell a package that takes its version from git what git would say."""
    texts = (path.read_bytes() for name in PACKAGING if (path := folder / name).is_file())
    if not any(re.search(rb"[-_](scm|vcs)\b", text) for text in texts):
        return b""
    commit, described = ask_git(folder, "rev-parse", "HEAD"), ask_git(folder, "describe", "--tags", "--match=*[0-9]*")
    return os.fsencode(f"node: {commit}\n" + f"describe-name: {described}\n" * bool(described)) if commit else b""


def _members(path: Path) -> Iterator[tuple[str, int, float, str | IO[bytes]]]:
    """Yield each file's path, mode, time and content. A link's content is its destination."""
    total = 0

    def count(size: int) -> None:
        nonlocal total
        if (total := total + max(size, _MOST_BYTES // _MOST_FILES)) > 4 * _MOST_BYTES:
            raise ValueError(f"it holds more than {megabytes(4 * _MOST_BYTES)}")

    if path.name.endswith(".zip") or not tarfile.is_tarfile(path):
        with zipfile.ZipFile(path) as zipped:
            for entry in (each for each in zipped.infolist() if not each.is_dir()):
                count(entry.file_size)
                mode, moment = entry.external_attr >> 16, time.mktime((*entry.date_time, 0, 0, -1))
                with zipped.open(entry) as stream:
                    yield entry.filename, mode, moment, os.fsdecode(stream.read(4096)) if stat.S_ISLNK(mode) else stream
        return
    with tarfile.open(path) as archive:
        for member in archive:
            count(member.size)
            if member.issym():
                yield member.name, member.mode, member.mtime, member.linkname
            elif (member.isfile() or member.islnk()) and (content := archive.extractfile(member)):
                yield member.name, member.mode, member.mtime, content
