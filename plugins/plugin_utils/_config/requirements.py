"""Checks that the controller's Python has the libraries in meta/requirements.txt. `ansible-galaxy` installs none.

Plugins import those libraries only where they use them, so that they load and can report what is missing.
"""

from __future__ import annotations

import shlex
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from .._core.findings import InputError

_FILE = Path(__file__).parents[3] / "meta" / "requirements.txt"


def require_libraries() -> None:
    """Raise InputError, with the pip command, if a library is missing or has the wrong version."""
    if unmet := unmet_requirements():
        command = shlex.join([sys.executable, "-m", "pip", "install", *unmet])
        raise InputError(f"gpulab needs more Python libraries on the controller: {' '.join(unmet)}", f"Run: {command}")


@cache
def unmet_requirements() -> tuple[str, ...]:
    lines = (line for line in _FILE.read_text("utf-8").splitlines() if not line.startswith("#"))
    return tuple(line for line in lines if not _is_met(Requirement(line)))


def _is_met(requirement: Requirement) -> bool:
    try:
        installed = metadata.distribution(requirement.name)
    except metadata.PackageNotFoundError:
        return False
    return not requirement.specifier or requirement.specifier.contains(installed.version, prereleases=True)
