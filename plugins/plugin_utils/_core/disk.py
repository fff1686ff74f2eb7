"""Reporting a full disk on the controller."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .findings import GpulabError

_FIX = "Free some space in TMPDIR, in ~/.ansible/tmp and in gpulab_cache, then run again."


@contextmanager
def full_disk_explained(place: Path | None = None, fix: str = _FIX) -> Iterator[None]:
    """Turn a write that fails for lack of space or quota into an error that says where, and what to do."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        where = place or error.filename
        raise GpulabError(f"[disk-full] The controller's disk is full{f' at {where}' if where else ''}.", fix) from None


def raise_if_disk_was_full(output: str) -> None:
    """Raise the OSError that another program, such as uv or git, has reported only in its output."""
    for number in (errno.ENOSPC, errno.EDQUOT):
        if os.strerror(number) in output:
            raise OSError(number, os.strerror(number))
