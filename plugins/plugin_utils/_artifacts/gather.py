"""From a lock to its files. What the cache holds needs no network."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._core.findings import GpulabError, megabytes
from .._rules.model import Stack
from .build import build_wheel, built_key
from .cache import CachedFile
from .download import Downloader, in_parallel
from .lock import CondaPackage, Lock, PipPackage
from .named import places_in
from .target import OLDEST_GLIBC, WheelTarget

if TYPE_CHECKING:
    from .index import Index


class Gatherer:
    def __init__(self, downloader: Downloader, lock: Lock, wish: Mapping[str, Any], base_dir: Path) -> None:
        self._downloader = downloader
        self._lock = lock
        self._wish = wish
        self._base_dir = base_dir

    def all(self) -> list[CachedFile]:
        with self._downloader.cache.explained():
            files = {package: self.cached(package) for package in self._lock.packages}
            # The largest first, so that none of them is left to run alone at the end.
            missing = sorted((package for package, file in files.items() if not file), key=lambda item: -item.size)
            if missing:
                size = megabytes(sum(package.size for package in missing))
                self._downloader.say(f"Downloading {len(missing)} of {len(files)} files for {self._lock.name}, {size}")
            files.update(zip(missing, in_parallel(self.get, missing), strict=True))
        return [file for package in self._lock.packages if (file := files[package])]

    def get(self, package: CondaPackage | PipPackage) -> CachedFile:
        if known := self.cached(package):
            return known
        downloader = self._downloader
        if isinstance(package, CondaPackage):
            return downloader.fetch(self._in_channel(package), f"sha256:{package.sha256}")
        file = downloader.cache.find(package.sha256, package.file)
        file = file or (self._listed(package) if package.source in ("pypi", "vendor") else self._named(package))
        return file if file.name.endswith(".whl") else build_wheel(downloader, file, self._target)

    def url(self, package: CondaPackage | PipPackage) -> str | None:
        """Return the file's address in a channel or an index, if it can be installed as it is."""
        if isinstance(package, CondaPackage):
            return self._in_channel(package)
        return (
            self._in_index(package) if package.source in ("pypi", "vendor") and package.file.endswith(".whl") else None
        )

    def cached(self, package: CondaPackage | PipPackage) -> CachedFile | None:
        if isinstance(package, PipPackage) and not package.file.endswith(".whl"):
            return self._downloader.cache.recall(built_key(package.sha256, self._target))
        return self._downloader.cache.find(package.sha256, package.file)

    @cached_property
    def _target(self) -> WheelTarget:
        if not self._lock.python:
            raise GpulabError(f"The lock of {self._lock.name} has wheels but no Python.", "Delete it, and run again.")
        return WheelTarget(self._lock.platform, self._lock.glibc or OLDEST_GLIBC, self._lock.python)

    @cached_property
    def _vendor(self) -> Index:
        return self._index(self._lock.stack)

    def _index(self, stack: Stack | None = None) -> Index:
        from .index import Index  # slow to import, and of no use once the cache has the files

        return Index(self._downloader, stack)

    def _in_channel(self, package: CondaPackage) -> str:
        return f"{self._downloader.mirrors.conda_forge}/{package.subdir}/{package.file}"

    def _in_index(self, package: PipPackage) -> str | None:
        # PyPI's pages are large and each is needed once, so they are not kept.
        listed = (self._vendor if package.source == "vendor" else self._index()).files(package.name)
        return next((file.url for file in listed if file.filename == package.file), None)

    def _listed(self, package: PipPackage) -> CachedFile:
        cache = self._downloader.cache
        # Like hosts ask at the same moment, and a project's page may take megabytes: only one of them reads it.
        with cache.only_one(f"listed {package.sha256}"):
            if known := cache.find(package.sha256, package.file):
                return known
            if url := self._in_index(package):
                return self._downloader.fetch(url, f"sha256:{package.sha256}", name=package.file)
        raise GpulabError(
            f"The lock of {self._lock.name} names {package.file}, which the index does not list, or will not show.",
            "Check gpulab_mirrors and its credentials, or set gpulab_upgrade to lock the environment again.",
        )

    def _named(self, package: PipPackage) -> CachedFile:
        stack = self._lock.stack
        problem = "is not in the cache, and the environment does not say where it is"
        for place in places_in([self._wish, stack and stack.location]):
            if place.file == package.file:
                file = place.fetch(self._downloader, self._base_dir, package.sha256)
                if file.sha256 == package.sha256:
                    return file
                problem = "has changed since it was locked"
        raise GpulabError(
            f"{package.file} of {self._lock.name} {problem}.",
            "Put the locked file back, or set gpulab_upgrade to lock the one that is there.",
        )
