"""Removing credentials that tools have written into the cache."""

from __future__ import annotations

import re
import shutil
from contextlib import suppress
from pathlib import Path

from .._core.redact import redact

_SOURCE = re.compile(rb"https?://[!#-~]+")
_HEAD = 4096  # bytes of a file of rattler's in which it names its source


def remove_credentials(root: Path) -> None:
    """Delete what tools have cached under addresses with tokens or signed queries. It is fetched again."""
    shutil.rmtree(root / "uv", ignore_errors=True)
    folder = root / "repodata"
    for path in (*folder.glob("*.info.json"), *folder.glob("*.shards-cache-*")):
        with suppress(OSError):
            with path.open("rb") as stream:
                head = stream.read(_HEAD)
            if _has_credentials(head):
                path.unlink()
                path.with_name(path.name.partition(".")[0] + ".json").unlink(missing_ok=True)
    for records in root.glob("pythons/*/conda-meta"):
        with suppress(OSError):
            # Each record names the same channel, and pip's is a short one to read.
            if any(_has_credentials(path.read_bytes()) for path in records.glob("pip-*.json")):
                shutil.rmtree(records)  # the Python works without them


def _has_credentials(data: bytes) -> bool:
    return any(url != redact(url) for url in map(bytes.decode, _SOURCE.findall(data)))
