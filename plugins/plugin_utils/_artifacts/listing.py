"""Which binaries a package installs. Of a large wheel, only its list of files and its metadata are downloaded."""

from __future__ import annotations

import json
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import IO

import zstandard

from .._core.findings import InputError
from .cache import Cache, CachedFile
from .download import Downloader
from .lock import CondaPackage, PipPackage
from .question import METADATA_LIMIT, Metadata
from .remote_file import open_remote
from .web import DownloadError

_BINARY = re.compile(r".*\.(so(\.\d+)*|dll|pyd)", re.IGNORECASE)
_SMALL = 1 << 20  # bytes: one request for all of the wheel is cheaper than several for its parts
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, StopIteration, ValueError)


@dataclass(frozen=True)
class Listing:
    metadata: Metadata
    binaries: tuple[str, ...]  # paths under site-packages


def wheel_listing(
    downloader: Downloader, package: PipPackage, url: Callable[[], str | None], whole: Callable[[], CachedFile]
) -> Listing:
    """List a wheel's metadata and binaries. `url` gives its address on an index, and `whole` fetches all of it."""
    cache, key = downloader.cache, f"listing {package.sha256}"
    # What a source archive installs depends on the Python that built it.
    is_wheel = package.file.endswith(".whl")
    with cache.only_one(key):
        with suppress(ValueError, TypeError, AttributeError):
            return _parsed(cache.read_note(key) or "")
        text = None
        if is_wheel and package.size > _SMALL and not cache.find(package.sha256, package.file) and (address := url()):
            # Where the server sends no parts, or wrong ones, the whole file and its checksum decide.
            with suppress(DownloadError, *_DAMAGE):
                remote = open_remote(downloader.web, address)
                text = _listed(remote) if remote else None
        if text is None:
            try:
                with whole().path.open("rb") as stream:
                    text = _listed(stream)
            except _DAMAGE:
                raise InputError(f"{package.file} is not a wheel, or is damaged.", "Fetch or build it again.") from None
        if is_wheel:
            cache.write_note(key, text)
        return _parsed(text)


def conda_binaries(cache: Cache, package: CondaPackage, whole: Callable[[], CachedFile]) -> tuple[str, ...]:
    """List the binaries that a conda package puts under site-packages."""
    key = f"binaries {package.sha256}"
    with cache.only_one(key):
        with suppress(ValueError, TypeError):
            return tuple(json.loads(cache.read_note(key) or ""))
        inside = (path.partition("site-packages/")[2] for path in _conda_paths(whole()))
        found = tuple(filter(_BINARY.fullmatch, inside))
        cache.write_note(key, json.dumps(found))
        return found


def _listed(stream: IO[bytes]) -> str:
    with zipfile.ZipFile(stream) as archive:
        names = archive.namelist()
        with archive.open(next(name for name in names if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))) as member:
            head = re.split(r"\r?\n\r?\n", member.read(METADATA_LIMIT).decode(errors="replace"), maxsplit=1)[0]
    Metadata.parse(head.encode())
    binaries = [re.sub(r"^[^/]+\.data/(pure|plat)lib/", "", name) for name in names if _BINARY.fullmatch(name)]
    return json.dumps([head, binaries])


def _parsed(text: str) -> Listing:
    head, binaries = json.loads(text)
    return Listing(Metadata.parse(head.encode()), tuple(binaries))


def _conda_paths(file: CachedFile) -> Iterable[str]:
    with ExitStack() as opened:
        if not file.name.endswith(".conda"):
            return opened.enter_context(tarfile.open(file.path, "r:*")).getnames()
        outer = opened.enter_context(zipfile.ZipFile(file.path))
        inner = opened.enter_context(outer.open(next(name for name in outer.namelist() if name.startswith("info-"))))
        info = opened.enter_context(tarfile.open(fileobj=zstandard.ZstdDecompressor().stream_reader(inner), mode="r|"))
        for member in info:
            if member.name == "info/paths.json" and (stream := info.extractfile(member)):
                return [entry["_path"] for entry in json.load(stream)["paths"]]
    return []
