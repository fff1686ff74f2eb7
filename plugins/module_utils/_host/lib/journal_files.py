"""Where a host's journal is, and reading it. `prefix` is None for the journal of the whole machine."""

import contextlib
import json
import os
import socket
import time
from typing import Any, Dict, List, Optional

from . import layout
from .base import WINDOWS, read_json
from .paths import listdir

Json = Dict[str, Any]
SYSTEM = "/var/lib/gpulab/journal"

CLAIM_LASTS = 6 * 3600


def others_at_work(prefix: str) -> bool:
    """Whether another host that shares this prefix is changing it."""
    paths = (os.path.join(folder_of(prefix), name) for name in listdir(folder_of(prefix)))
    return any(
        path.endswith(".claim") and path != own_file(prefix, ".claim") and age_of(path) < CLAIM_LASTS for path in paths
    )


def driver_at_work() -> bool:
    return os.path.exists(own_file(None, ".claim")) and age_of(own_file(None, ".claim")) < CLAIM_LASTS


def notes(prefix: str) -> Json:
    found = {}
    for place in [prefix] if WINDOWS else [prefix, None]:
        folder = os.path.join(folder_of(place), "notes")
        for name in listdir(folder):
            if name.endswith(".json"):
                found[name[:-5]] = read_json(os.path.join(folder, name))
    return found


def folder_of(prefix: Optional[str]) -> str:
    return SYSTEM if prefix is None else os.path.join(layout.Layout(prefix).private, "journal")


def own_file(prefix: Optional[str], ending: str) -> str:
    """Return the path of one of this host's journal files. Hosts that share a prefix each have their own."""
    return os.path.join(folder_of(prefix), socket.gethostname() + ending)


def age_of(path: str) -> float:
    return time.time() - os.path.getmtime(path)


def entries(prefix: Optional[str], limit: Optional[int] = 1 << 20) -> List[Json]:
    """Return the entries in the last `limit` bytes of this host's journal. A line that a crash tore is left out."""
    found = []
    with contextlib.suppress(OSError), open(own_file(prefix, ".jsonl"), "rb") as stream:
        stream.seek(max(0, os.fstat(stream.fileno()).st_size - limit) if limit else 0)
        for line in stream:
            with contextlib.suppress(ValueError):
                found.append(json.loads(line.decode("ascii")))
    return [entry for entry in found if isinstance(entry, dict)]
