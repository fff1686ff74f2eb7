"""What the plan knows of a file or a folder that the inventory names."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..._artifacts.cache import CachedFile
from ..._config.environment import is_wheel, source_in
from ..._facts.wheels.needs import WheelNeeds


@dataclass(frozen=True)
class GivenFile:
    """A wheel, a source archive or a folder. A folder's checksum is of its content."""

    file: CachedFile
    needs: WheelNeeds | None = None  # read for a framework only


def portable(text: str, given: Mapping[str, GivenFile]) -> str:
    """Write a setting as a lock stores it, with no path of this controller."""
    return f"{given[text].file.name}#sha256={given[text].file.sha256}" if text in given else text


def for_the_rules(package: str, given: Mapping[str, GivenFile]) -> str | None:
    """Return a package as the rules read it. Of a wheel or a source, they need only the name of its distribution."""
    if source := source_in(package, Path()):
        return f"{source.name} @ file:given" if source.name else None
    if not is_wheel(package):
        return package
    name = package in given and re.match(r"[A-Za-z]\w{0,99}(?<!_)(?=-)", given[package].file.name)
    return f"{name[0]} @ file:given" if name else None
