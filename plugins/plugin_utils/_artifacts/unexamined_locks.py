"""Examines a lock that has no record of its packages' needs. It cannot be repaired, since its files are fixed."""

from __future__ import annotations

from dataclasses import replace

from .._core.findings import GpulabError
from .contents import Contents, Files
from .gpu_needs import lock_again
from .lock import Examined, Hardware, Lock
from .named import place_of
from .repairs import Repairer, family_of


def examined(lock: Lock, files: Files, hardware: Hardware) -> tuple[Examined, ...]:
    asked = []
    for text in lock.wish.get("packages", ()):
        place = place_of(text)
        file = place and place.file.partition(".whl")[0] + ".whl"
        asked += [each.name + place.extras for each in lock.pip if each.file == file] if place else [text]
    with_python = [package for package in lock.conda if "py" in package.build]
    contents = Contents(lock, files, hardware.facts, asked, with_python)
    for problem in Repairer(contents, hardware, lambda _: ()).problems():
        repair = next(iter(problem.repairs), None)
        # Whichever OpenCV was written last works, so an environment that has two is not thrown away.
        harmless = repair and any(family_of(each.name, hardware.facts) == "opencv" for each in repair.left_out)
        if problem.finding.severity == "error" and not harmless:
            fix = lock_again(lock) if repair else f"{problem.finding.fix} {lock_again(lock)}"
            raise GpulabError(f"The lock of {lock.name} cannot work.", findings=[replace(problem.finding, fix=fix)])
    return contents.stored()
