"""Wheels that the user names by path or URL, rather than by requirement."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from packaging.requirements import InvalidRequirement, Requirement

from .._core.findings import InputError
from .._core.redact import redact
from .cache import CachedFile, safe_name
from .download import Downloader, file_name

_DIRECT = re.compile(
    r"(?:[\w.-]+\s*(?P<extras>\[[\w\s,.-]*\])?\s*@\s*(?=\w+://))?(?P<place>.+?\.whl(?:[?#]\S*)?)(?P<after>\[[\w\s,.-]*\])?"
)


@dataclass(frozen=True)
class Place:
    address: str
    extras: str = ""

    @property
    def remote(self) -> bool:
        return self.address.startswith(("http://", "https://"))

    @property
    def file(self) -> str:
        return file_name(self.address) if "://" in self.address else safe_name(Path(self.address).name)

    def fetch(self, downloader: Downloader, base_dir: Path, sha256: str | None = None) -> CachedFile:
        if self.remote:
            stated = re.search(r"#(sha256|md5)=(\w+)", self.address)
            checksum = f"sha256:{sha256}" if sha256 else stated and f"{stated[1]}:{stated[2]}"
            return downloader.fetch(self.address.partition("#")[0], checksum or None)
        path = unquote(urlsplit(self.address).path) if self.address.startswith("file://") else self.address
        return downloader.cache.add(base_dir / os.path.expanduser(path))


def place_of(text: str) -> Place | None:
    found = _DIRECT.fullmatch(text.strip())
    return Place(found["place"], found["extras"] or found["after"] or "") if found else None


def plain_requirement(text: str) -> str:
    """The requirement in its normal form, which cannot be taken for an option."""
    try:
        requirement = Requirement(text)
        if not requirement.url:
            return str(requirement)
    except InvalidRequirement:
        pass
    raise InputError(
        f"{redact(text)!r} is neither a pip requirement nor a path or a URL.",
        "Write it like `numpy>=1.24`, `git+https://example.org/repository@v1` or `./folder`.",
    )


def places_in(data: Any) -> Iterator[Place]:
    if isinstance(data, str):
        yield from filter(None, [place_of(data)])
    elif isinstance(data, Mapping | list | tuple):
        for item in data.values() if isinstance(data, Mapping) else data:
            yield from places_in(item)
