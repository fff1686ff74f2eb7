"""The order of versions."""

import re
from typing import Tuple


def order(version: str) -> Tuple[int, ...]:
    """Return a key that sorts the versions of kernels, drivers and libraries by their numbers."""
    return tuple(map(int, re.findall(r"\d+", version)))
