"""Who still needs a generation: a job, a shell that has activated it, or a venv."""

import os
from typing import List, Optional

from ..lib import layout
from .dependents import Search, is_noted
from .systems import environment_system


def users(prefix: str, name: str) -> List[str]:
    """Return why this environment must stay, in plain words."""
    where = layout.Layout(prefix)
    roots = [where.generation(name, number) for number in where.used_numbers(name)]
    found = list(filter(None, (job(root) for root in roots if not os.path.islink(root))))
    return found + [each.reason for each in Search(where, name).found] if roots else []


def job(root: str) -> Optional[str]:
    """Return why someone may be working in this generation."""
    for mount in layout.mounts_in(root):
        return "a file system is mounted on its folder " + mount
    return environment_system.job(root)


def is_needed(root: str) -> bool:
    return bool(is_noted(root) or job(root))
