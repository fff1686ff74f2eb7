"""Reads from the index for which Pythons the common compiled packages have wheels."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from .._core.files import replace_at_once
from .._core.versions import admits, version
from .._facts import files
from .._facts.wheel_pythons import WheelPythons
from .index import Index, Release


def spans(releases: Sequence[Release], pythons: Sequence[str]) -> str:
    """Write the `spans` of a package. `releases` has the newest first."""
    offered = [each for each in reversed(releases) if each.os == "linux" and not each.yanked]
    found: dict[str, list[str]] = {}
    latest: Sequence[str] = ()
    for release in offered:
        stable = release.stable_abi
        latest = [each for each in pythons if each in release.pythons or (stable and admits(stable, each))]
        for python in latest:
            found.setdefault(python, []).append(version(release.version).base_version)
    return " ".join(
        f"{python}:{found[python][0]}-{'' if python in latest else found[python][-1]}"
        for python in sorted(found, key=version)
    )


def refresh(path: Path, index: Index, pythons: Sequence[str], today: date) -> None:
    """Read every package of the file again. To add one, give it an entry with only its name."""
    document = files.read(path)
    document["sources"] = {}
    source = files.cite(document, "the package index's list of files", today.isoformat())
    for entry in document[WheelPythons.TABLE]:
        entry.update(spans=spans(index.releases(entry["name"]), pythons), source=source)
    with replace_at_once(path) as stream:
        stream.write(files.dump(document).encode())
