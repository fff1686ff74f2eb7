"""Remembers what a wheel needs, so that a run does not unpack a gigabyte to plan nothing."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import tempfile
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .needs import Part, WheelNeeds

# Raise this whenever the reader's answers change. It is part of an entry's name, so releases that share
# a cache never meet each other's entries.
FORMAT = 2


def remembered(cache_dir: Path, key: str, identity: Callable[[], object], read: Callable[[], WheelNeeds]) -> WheelNeeds:
    """Return the cached needs of a wheel, or read them. `identity` gives JSON that changes when the wheel does."""
    entry = cache_dir / "wheel-needs" / f"{hashlib.sha256(os.fsencode(key)).hexdigest()}.v{FORMAT}.json"
    before = identity()
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        stored = json.loads(entry.read_bytes())
        if stored["format"] == FORMAT and stored["wheel"] == before:
            fields = {name: _frozen(value) for name, value in stored["needs"].items()}
            fields["parts"] = tuple(Part(*part) for part in fields["parts"])
            return WheelNeeds(**fields)

    needs = read()
    if before is not None and identity() == before:
        # A cache that cannot be written costs time, not correctness.
        with contextlib.suppress(OSError):
            entry.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=entry.parent) as scratch:
                draft = Path(scratch, entry.name)
                draft.write_text(json.dumps({"format": FORMAT, "wheel": before, "needs": asdict(needs)}))
                draft.replace(entry)
    return needs


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def file_identity(path: Path) -> list[int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    # `cp -p` and rsync restore the modification time, but nothing can restore the change time.
    return [status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
