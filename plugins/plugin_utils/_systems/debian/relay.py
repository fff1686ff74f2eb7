"""Fetching for a host that cannot reach its sources. The controller's cache serves similar hosts from one download."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from ....module_utils._host.packages.apt import Download
from ..._core.findings import GpulabError
from ..._core.redact import redact, without_login

if TYPE_CHECKING:
    from ..._artifacts.artifacts import Artifacts
    from ..._artifacts.cache import CachedFile
    from .commands import AptCommands


# The host names the URLs, so the controller fetches only what looks like part of an apt archive.
_ARCHIVE_FILE = re.compile(r"/(InRelease|Release(\.gpg)?|Packages(\.\w+)?|by-hash/\w+/[0-9a-f]+|[^/]+\.deb)$")
# How an index begins: signed, a signature, plain (or empty), or compressed with xz, gzip, bzip2, zstd, lz4 or lzma.
_INDEX = re.compile(
    rb"\s*-----BEGIN PGP SIGN|[\x88\x89\xc2]|(?s:.*)^(Package|SHA256|SHA512|MD5Sum):|\Z"
    rb"|\xfd7zXZ|\x1f\x8b|BZh|\x28\xb5\x2f\xfd|\x04\x22\x4d\x18|\x5d\x00|!<arch>",
    re.MULTILINE,
)
_ROUNDS = 12


def relay_indexes(apt: AptCommands, artifacts: Artifacts, unreachable: Sequence[str]) -> list[str]:
    """Update the indexes of the sources `unreachable` through the controller. Return what is still wrong with them."""
    sources = tuple(_place(url) + "/" for url in unreachable)
    files: dict[str, str | None] = {}
    reasons: dict[str, str] = {}
    for _ in range(_ROUNDS):
        answer = apt.update(files)
        wanted = [url for url in answer["asked"] if _place(url).startswith(sources)]
        if not wanted:
            break
        fetched = {}
        for url in wanted:
            files[url] = None
            by_hash = re.search(r"/by-hash/SHA256/(\w+)$", url)
            try:
                fetched[url] = fetch_archive_file(artifacts, url, by_hash[1] if by_hash else "")
            except GpulabError as error:
                reasons[url] = error.message
        files.update(_send(apt, fetched))
    apt.discard([path for path in files.values() if path])
    complaints = [line for line in answer["complaints"] if any(source[:-1] in line for source in sources)]
    blamed = [source for source in sources if any(source[:-1] in line for line in complaints)]
    return complaints + [why for url, why in reasons.items() if _place(url).startswith(tuple(blamed))][:3]


def relay_packages(apt: AptCommands, artifacts: Artifacts, downloads: Sequence[Download]) -> dict[str, str]:
    """Bring packages to the host, and return their paths there by each spelling of their URL that apt may use."""
    files = {item["url"]: fetch_archive_file(artifacts, item["url"], item["sha256"]) for item in downloads}
    paths = _send(apt, files)
    return {spelling: path for url, path in paths.items() for spelling in (url, unquote(url))}


def fetch_archive_file(artifacts: Artifacts, url: str, sha256: str) -> CachedFile:
    """Download an index or a package that a host's apt has named."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or parts.query or not _ARCHIVE_FILE.search(parts.path):
        fix = "Make that source reachable from the host, or list an http or https mirror of it."
        raise GpulabError(
            f"The controller fetches only an apt archive's own files for a host, and not {redact(url)}.", fix
        )
    file = artifacts.for_host().download(url, f"sha256:{sha256}" if sha256 else None, fresh=not sha256)
    with file.path.open("rb") as stream:
        # A redirect may have led anywhere. A host that gave the checksum knew the content already.
        if not sha256 and not _INDEX.match(stream.read(1 << 16)):
            raise GpulabError(f"{redact(url)} is not a file of an apt archive.", "Check that source on the host.")
    return file


def _send(apt: AptCommands, files: Mapping[str, CachedFile]) -> dict[str, str]:
    return dict(zip(files, apt.send(list(files.values())), strict=True))


def _place(url: str) -> str:
    parts = without_login(urlsplit(url))
    return parts.netloc + parts.path.rstrip("/")
