"""The releases that a package index publishes, and what their wheels need."""

from __future__ import annotations

import tempfile
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pypi_simple
import requests
from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import InvalidVersion, Version
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from .._core.findings import GpulabError
from .._facts.wheels import WheelNeeds, declared, read_wheel
from .._facts.wheels.cache import remembered
from .._facts.wheels.reader import read_stream
from .remote import TIMEOUT, NoRanges, RemoteFile


@dataclass(frozen=True)
class Release:
    """The wheels of one version for one OS."""

    distribution: str
    version: str
    os: str
    pythons: tuple[str, ...]
    released: date | None
    yanked: bool
    sample: pypi_simple.DistributionPackage  # the one wheel that is read: the one for the newest Python


class Index:
    def __init__(self, url: str | None, cache_dir: Path) -> None:
        self._session = requests.Session()
        for scheme in ("http://", "https://"):
            retry = Retry(total=3, backoff_factor=0.2, status_forcelist=(429, 502, 503, 504))
            self._session.mount(scheme, HTTPAdapter(max_retries=retry))
        self._client = pypi_simple.PyPISimple(url or pypi_simple.PYPI_SIMPLE_ENDPOINT, session=self._session)
        self._cache_dir = cache_dir

    def releases(self, distribution: str) -> list[Release]:
        """Final releases for x86-64, newest first."""
        try:
            page = self._client.get_project_page(distribution, timeout=TIMEOUT)
        except pypi_simple.NoSuchProjectError:
            return []
        except (requests.RequestException, pypi_simple.UnsupportedRepoVersionError, ValueError) as error:
            raise GpulabError(
                f"Cannot list {distribution} on the package index: {error}",
                "Check the connection, or name a mirror with --index-url.",
            ) from error

        groups = defaultdict(list)
        for package in page.packages:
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
            releases.append(Release(distribution, str(version), system, pythons, uploaded, sample.is_yanked, sample))
        return releases

    def read(self, release: Release) -> WheelNeeds:
        """Answers are kept by checksum, so a survey that was interrupted goes on where it stopped."""
        wheel = release.sample
        try:
            return remembered(self._cache_dir, wheel.filename, lambda: wheel.digests or None, lambda: self._read(wheel))
        except (OSError, pypi_simple.DigestMismatchError) as error:
            raise GpulabError(f"Cannot fetch {wheel.filename}: {error}", "Run the command again.") from error

    def _read(self, wheel: pypi_simple.DistributionPackage) -> WheelNeeds:
        try:
            with RemoteFile(self._session, wheel.url) as file:
                return read_stream(file, wheel.filename)
        except NoRanges:
            with tempfile.TemporaryDirectory() as scratch:
                path = Path(scratch, Path(wheel.filename).name)
                self._client.download_package(wheel, path, verify=bool(wheel.digests), timeout=TIMEOUT)
                return read_wheel(path)


def _newest(pythons: tuple[str, ...]) -> Version:
    return max((Version(python) for python in pythons if not python.endswith("t")), default=Version("0"))
