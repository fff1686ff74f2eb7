"""Reads what a wheel needs from its own binaries. Nothing in the wheel is run or installed."""

from __future__ import annotations

from pathlib import Path

from .needs import WheelNeeds

__all__ = ["WheelNeeds", "read_wheel", "read_wheel_cached"]

# The rules import this package for its type alone, so the parsers load only when a wheel is read.


def read_wheel(path: Path | str) -> WheelNeeds:
    """Read what a wheel needs. Raise InputError for a file that is missing, damaged or too large."""
    from .reader import read_file

    return read_file(Path(path))


def read_wheel_cached(path: Path | str, cache_dir: Path) -> WheelNeeds:
    """As read_wheel, but a file that has not changed since the last call is not opened again."""
    from .cache import file_identity, remembered

    file = Path(path).absolute()
    return remembered(cache_dir, str(file), lambda: file_identity(file), lambda: read_wheel(file))
