"""The releases of micromamba and uv that hosts get: the newest that gpulab was tested with.

gpulab relies on their options and on the layout of micromamba's cache. The limits are no part of a request, so locks
and bundles that were made under other limits still serve.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ...module_utils._host.lib import layout
from .lock import Lock, LockRequest
from .question import Conflict

LIMITS = {"micromamba": "<2.10", "uv": "<0.15"}
COMPILER = "nvcc's compiler"
_OWN_LOCKS = (layout.TOOLS, layout.IMAGE, COMPILER)  # a user's environment may have any release of either


def with_tested_tools(request: LockRequest, make: Callable[[LockRequest], Lock], say: Callable[[str], None]) -> Lock:
    """Make the lock, within the limits if it is one of gpulab's own and the channel has such releases."""
    if request.name not in _OWN_LOCKS:
        return make(request)
    with suppress(Conflict):
        return make(
            replace(request, conda_specs=_limited(request.conda_specs), requirements=_limited(request.requirements))
        )
    lock = make(request)
    found = ", ".join(f"{each.name} {each.version}" for each in lock.packages if each.name in LIMITS)
    say(f"The mirror lacks the releases of gpulab's tools that were tested, so hosts get {found}")
    return lock


def _limited(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{name} {LIMITS[name]}" if name in LIMITS else name for name in names)
