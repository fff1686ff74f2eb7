"""Checksums of the user's own files, remembered so that a gigabyte is not read again for every host and plan."""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path

from .._facts.wheels.cache import file_identity
from .cache import SHA256, Cache, digest

SETTLED = 3  # seconds; a file system's clock may be too coarse to show a write that follows another sooner


def sha256_of(path: Path, cache: Cache) -> str:
    identity, settled = file_identity(path), path.stat().st_ctime < time.time() - SETTLED
    key = f"sha256 {path.absolute()} {identity}"
    with suppress(OSError):  # a cache that cannot be used only costs time
        if SHA256.fullmatch(known := cache.read_note(key) or ""):
            return known
    found = digest(path)
    if settled and file_identity(path) == identity:
        with suppress(OSError):
            cache.write_note(key, found)
    return found
