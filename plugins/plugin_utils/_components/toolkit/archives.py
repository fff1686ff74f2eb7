"""The archives in which NVIDIA redistributes a toolkit, one for each of its components."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

from ..._artifacts.artifacts import Artifacts
from ..._artifacts.cache import CachedFile
from ..._artifacts.needs import Download, Need
from ..._core.findings import GpulabError
from ..._core.versions import major
from ..._facts import Facts, Redistribution
from ..._systems.packages import matches


def redistribution(facts: Facts) -> Redistribution:
    return next(row for row in facts.rows(Redistribution) if row.product == "cuda")


@dataclass(frozen=True)
class ToolkitArchives(Need[list[CachedFile]]):
    """All archives that a release's manifest lists for one platform, without those of the driver."""

    source: Redistribution
    manifest: str
    platform: str  # in NVIDIA's words, such as linux-x86_64
    release: str

    def fetch(self, artifacts: Artifacts) -> list[CachedFile]:
        return [each.fetch(artifacts) for each in self._downloads(artifacts)]

    def size(self, artifacts: Artifacts) -> int | None:
        sizes = [each.size(artifacts) for each in self._downloads(artifacts)]
        return None if None in sizes else sum(filter(None, sizes))

    def _downloads(self, artifacts: Artifacts) -> list[Download]:
        def read(fresh: bool) -> list[tuple[str, str]]:
            file = artifacts.download(f"{self.source.url}/{self.manifest}", None, fresh=fresh)
            return read_manifest(file.path.read_bytes(), self.source, self.platform, self.release)

        try:
            listed = read(fresh=False)
        except BadManifest:  # the cached file may be a proxy's error page
            listed = read(fresh=True)
        return [Download(f"{self.source.url}/{path}", f"sha256:{digest}") for path, digest in listed]


class BadManifest(GpulabError):
    """The manifest does not describe a toolkit."""


def read_manifest(manifest: bytes, source: Redistribution, platform: str, release: str) -> list[tuple[str, str]]:
    """Return the path and the SHA-256 of each archive that belongs in a toolkit."""
    fix = "Check the `nvidia` mirror, or write `source: runfile` to use NVIDIA's installer."
    listed = []
    try:
        for component, entry in json.loads(manifest).items():
            if isinstance(entry, dict) and platform in entry and matches(component, source.components):
                file = entry[platform].get(f"cuda{major(release)}", entry[platform])
                path, digest = file["relative_path"], file["sha256"]
                if not (re.fullmatch(r"\w[\w.+-]*(/\w[\w.+-]*)*", path) and re.fullmatch(r"[0-9a-f]{64}", digest)):
                    raise ValueError(component)
                listed.append((path, digest))
    except (AttributeError, KeyError, TypeError, ValueError):
        raise BadManifest(f"The manifest of CUDA {release} is not in NVIDIA's format.", fix) from None
    if not any(path.startswith("cuda_nvcc/") for path, _ in listed):
        raise BadManifest(f"The manifest of CUDA {release} lists no nvcc for {platform}.", fix)
    return listed
