"""Finds the PyTorch extension that an error comes from, and how to install a build of it that fits."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from ..search import find_all
from .tables import table

_BEFORE, _AFTER = 400, 100  # characters around the error's words


@dataclass(frozen=True)
class Extension:
    name: str
    reinstall: str
    source: str
    match: str | None = None  # None stands for every package that is not listed


@cache
def extensions() -> tuple[Extension, ...]:
    return tuple(Extension(**entry) for entry in table("extensions", "extensions"))


def extension_near(lowered: str, start: int, end: int) -> Extension:
    """Return the extension that is named closest to an error's words.

    A traceback's earlier frames only called the package that failed, so the search begins at the last installed file.
    """
    first = max(0, start - _BEFORE)
    first = max(first, lowered.rfind("-packages", first, start))
    window, start, end = lowered[first : end + _AFTER], start - first, end - first
    named = [
        (max(0, start - found.end(), found.start() - end), extension)
        for extension in extensions()
        if extension.match
        for found in find_all(extension.match, window)
    ]
    return min(named, key=lambda pair: pair[0])[1] if named else extensions()[-1]
