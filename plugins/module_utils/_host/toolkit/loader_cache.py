"""Keeps the dynamic loader's cache up to date with the toolkits that are installed for all users."""

import contextlib
import os
from typing import Iterator

from ..lib.base import must, write_text

# The cache is this host's own, and a prefix may be shared. ldconfig reads only the *.conf of this folder.
DUE = "/etc/ld.so.conf.d/zz-gpulab-cuda.due"


@contextlib.contextmanager
def following(system: bool) -> Iterator[None]:
    """Refresh the cache after the block. If that is cut off or fails, the file DUE tells the next run."""
    if system:
        write_text(DUE, "")  # empty, so that a toolkit can be removed from a full disk
    yield
    if system:
        refresh()


def refresh() -> None:
    # -X: only the cache. Links in other people's folders stay as they are.
    must(["/sbin/ldconfig", "-X"], "refresh the loader's cache")
    with contextlib.suppress(FileNotFoundError):
        os.unlink(DUE)
