"""The releases that a package index publishes, and what their wheels need."""

from __future__ import annotations

import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import InvalidVersion, Version
from pypi_simple import DistributionPackage

from .._artifacts import index
from .._artifacts.cache import Cache
from .._artifacts.catalog import Catalog
from .._artifacts.download import Downloader
from .._artifacts.remote_file import open_remote
from .._artifacts.web import DownloadError
from .._config.mirrors import Mirrors
from .._core.findings import GpulabError
from .._facts.wheels import WheelNeeds, declared, read_wheel
from .._facts.wheels.cache import remembered
from .._facts.wheels.reader import read_stream


@dataclass(frozen=True)
class Release:
    """The wheels of one version for one OS."""

    distribution: str
    version: str
    os: str
    pythons: tuple[str, ...]
    released: date | None
    yanked: bool
    sample: DistributionPackage  # the one wheel that is read: the one for the newest Python
    stable_abi: str | None = None  # the further Pythons that a wheel for the stable ABI serves, as a range


class Index:
    def __init__(self, url: str | None, cache_dir: Path, say: Callable[[str], None]) -> None:
        self._downloader = Downloader(Cache(cache_dir), Mirrors({"pypi": url} if url else {}), say)
        self._pages = index.Index(self._downloader)
        self._cache_dir = cache_dir

    def releases(self, distribution: str) -> list[Release]:
        """List the final releases for x86-64, newest first."""
        try:
            packages = self._pages.files(canonicalize_name(distribution))
            if self._pages.refusal:  # or a wrong password would look like an index with no news
                raise self._pages.refusal
        except DownloadError as error:
            fix = "Check the connection and the credentials, or name a mirror with --index-url."
            raise GpulabError(error.message, fix) from None

        groups = defaultdict(list)
        for package in packages:
            try:
                _, version, _, tags = parse_wheel_filename(package.filename)
            except (InvalidWheelFilename, InvalidVersion):
                continue
            if (system := declared.os_of(tags)) and not version.is_prerelease:
                groups[version, system].append((package, tags))
        releases = []
        for (version, system), wheels in sorted(groups.items(), reverse=True):
            offered = [wheel for wheel in wheels if not wheel[0].is_yanked] or wheels
            sample, _ = max(offered, key=lambda wheel: (_newest(declared.pythons_of(wheel[1])), wheel[0].filename))
            pythons = declared.pythons_of(tag for _, tags in offered for tag in tags)
            uploaded = min((package.upload_time.date() for package, _ in wheels if package.upload_time), default=None)
            stable = declared.python_range((tag for _, tags in offered for tag in tags), None)
            yanked = sample.is_yanked
            releases.append(Release(distribution, str(version), system, pythons, uploaded, yanked, sample, stable))
        return releases

    def read(self, release: Release) -> WheelNeeds:
        """Read what a release's wheel needs. The result is cached, so an interrupted run goes on where it stopped."""
        wheel = release.sample
        try:
            return remembered(self._cache_dir, wheel.filename, lambda: wheel.digests or None, lambda: self._read(wheel))
        except OSError as error:
            raise GpulabError(f"Cannot read {wheel.filename}: {error}", "Run the command again.") from error

    def _read(self, wheel: DistributionPackage) -> WheelNeeds:
        if remote := open_remote(self._downloader.web, wheel.url):
            return read_stream(remote, wheel.filename)
        with tempfile.TemporaryDirectory() as scratch:  # the wheels of a whole run would fill the lab's cache
            once = Downloader(Cache(Path(scratch)), self._downloader.mirrors, self._downloader.say)
            return read_wheel(Catalog(once).fetch(wheel).path)


def _newest(pythons: tuple[str, ...]) -> Version:
    return max((Version(python) for python in pythons if not python.endswith("t")), default=Version("0"))
