"""What a resolver may learn about packages: the files of each project, and each wheel's metadata."""

from __future__ import annotations

import hashlib
import re
import zipfile
import zlib
from contextlib import suppress
from typing import IO
from urllib.parse import urlsplit

from packaging.utils import canonicalize_name
from packaging.version import Version
from pypi_simple import DistributionPackage

from .cache import CachedFile
from .download import Downloader
from .index import Index
from .question import METADATA_LIMIT, Metadata, Question
from .remote_file import TAIL, open_remote
from .web import DownloadError, FileInfo

_SMALL = 4 * TAIL  # a wheel up to this size is quicker to download than to read in parts
_SAMPLES = 3
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, StopIteration, ValueError)


class Catalog:
    """Serves one lock, and reads no page and no metadata twice."""

    def __init__(self, downloader: Downloader) -> None:
        self.downloader = downloader
        self.pypi = Index(downloader)
        self._metadata: dict[str, bytes] = {}
        self._samples: dict[str, list[FileInfo]] = {}  # what each server said of its first files

    def files(self, question: Question, name: str) -> list[DistributionPackage]:
        return question.vendor[name] if name in question.vendor else self.pypi.files(name)

    def fetch(self, file: DistributionPackage, *, fresh: bool = False) -> CachedFile:
        sha256 = file.digests.get("sha256")
        return self.downloader.fetch(file.url, sha256 and f"sha256:{sha256}", name=file.filename, fresh=fresh)

    def has_cheap_metadata(self, wheel: DistributionPackage) -> bool:
        """Tell whether the metadata can be read without downloading the wheel."""
        if wheel.has_metadata:
            return True
        samples = self._samples.setdefault(urlsplit(wheel.url).netloc, [])
        if len(samples) < _SAMPLES and not any(sample.size for sample in samples):  # a mirror may lack old files
            samples.append(self.downloader.web.describe(wheel.url))
        return any(sample.ranges for sample in samples)

    def metadata(self, wheel: DistributionPackage) -> bytes:
        """Return the wheel's METADATA file. It is empty for a wheel that was published broken; resolvers skip those."""
        if wheel.url not in self._metadata:
            self._metadata[wheel.url] = self._recall(wheel) or self._remember(wheel, self._read(wheel))
        return self._metadata[wheel.url]

    def _recall(self, wheel: DistributionPackage) -> bytes | None:
        if sha256 := wheel.digests.get("sha256"):
            checksum, _, text = (self.downloader.cache.read_note(f"metadata {sha256}") or "").partition(" ")
            if hashlib.sha256(text.encode()).hexdigest() == checksum:
                return text.encode()
        return None

    def _remember(self, wheel: DistributionPackage, data: bytes) -> bytes:
        text = data.decode(errors="replace").replace("\r\n", "\n").partition("\n\n")[0]  # without the description
        if data and (sha256 := wheel.digests.get("sha256")):
            note = f"{hashlib.sha256(text.encode()).hexdigest()} {text}"
            self.downloader.cache.write_note(f"metadata {sha256}", note)
        return text.encode()

    def _read(self, wheel: DistributionPackage) -> bytes:
        """Read the metadata in the cheap ways first. If they fail, download the whole wheel and check its checksum."""
        sha256 = wheel.digests.get("sha256")
        if not (sha256 and self.downloader.cache.find(sha256, wheel.filename)):
            for way in (self._beside, self._in_parts):
                try:
                    if (data := way(wheel)) and _describes(data, wheel):
                        return data
                except DownloadError as error:
                    if error.status is None:  # the server does not work, so the wheel would not come either
                        raise
                except _UNREADABLE:
                    pass
        for fresh in (False, True):
            with suppress(*_UNREADABLE), self.fetch(wheel, fresh=fresh).path.open("rb") as stream:
                return _extract(stream)
            if sha256:
                return b""
        raise DownloadError(wheel.url, "it is damaged or is no wheel, and the index gives no checksum for it")

    def _beside(self, wheel: DistributionPackage) -> bytes | None:
        """Read the metadata from the file that an index may keep beside a wheel (PEP 658)."""
        if not wheel.has_metadata:
            return None
        web, url = self.downloader.web, wheel.metadata_url

        def attempt() -> bytes:
            with web.open(url, {}) as response:
                return response.content

        data, wanted = web.retry(url, attempt), (wheel.metadata_digests or {}).get("sha256")
        return data if not wanted or hashlib.sha256(data).hexdigest() == wanted.lower() else None

    def _in_parts(self, wheel: DistributionPackage) -> bytes | None:
        remote = open_remote(self.downloader.web, wheel.url, larger_than=_SMALL)
        return _extract(remote) if remote else None


def _extract(wheel: IO[bytes]) -> bytes:
    with zipfile.ZipFile(wheel) as archive:
        member = next(name for name in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
        with archive.open(member) as stream:
            return stream.read(METADATA_LIMIT)


def _describes(data: bytes, wheel: DistributionPackage) -> bool:
    found = Metadata.parse(data)
    same_release = Version(found.version).public == Version(wheel.version or "").public
    return same_release and found.name == canonicalize_name(wheel.project or "")
