"""Free space on a host's disks."""

import os
import shutil
from typing import Dict, List, Mapping  # noqa: F401

from .base import FREE_SPACE, HostError
from .paths import existing


def free_bytes(path: str) -> int:
    """Return the free space of the file system that this path is on, or will be on."""
    return shutil.disk_usage(existing(path)).free


def require_room(needs: Mapping[str, int]) -> None:
    """Raise unless each folder's file system has room for all the bytes that are to go there."""
    disks = {}  # type: Dict[int, List[str]]
    for folder in sorted(needs):
        disks.setdefault(os.stat(existing(folder)).st_dev, []).append(folder)
    for folders in disks.values():
        needed, free = sum(needs[folder] for folder in folders), free_bytes(folders[0])
        if needed > free:
            message = "The disk that holds {} is too full: {} MB are needed, and {} MB are free."
            raise HostError(message.format(folders[0], -(-needed // 10**6), free // 10**6), FREE_SPACE, "disk-full")
