"""What the controller knows of one recipe: the wheels in its cache, and the hosts of this run that want one."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .....module_utils._host.lib.base import read_json, write_json
from ...._artifacts.cache import FILE_NAME, SHA256, Cache, CachedFile
from ...._facts import numbers
from .recipe import digest, in_order


@dataclass(frozen=True)
class Member:
    """A host, or the builder of a wheel."""

    name: str
    capabilities: Sequence[str]
    glibc: str
    able: bool = True  # it has a compiler
    source: str = ""  # tells what it compiled

    def serves(self, other: Member) -> bool:
        return set(other.capabilities) <= set(self.capabilities) and numbers(self.glibc) <= numbers(other.glibc)


class BuiltWheels:
    def __init__(self, cache: Cache, run_dir: Path, key: str) -> None:
        self.cache, self.key = cache, f"compiled {key}"
        self._run = run_dir / f"gpulab-source-{key}"

    def wheel_for(self, host: Member, locked: Collection[str] = ()) -> tuple[CachedFile, Member] | None:
        """The newest that serves it, so that hosts which share a prefix agree. Those with a lock go first."""
        with self.cache.explained():
            for sha256, name, builder in sorted(self._wheels(), key=lambda each: each[0] in locked)[::-1]:
                if builder.serves(host) and (file := self.cache.find(sha256, name)):
                    return file, builder
        return None

    def put(self, file: CachedFile, builder: Member) -> None:
        others = [each for each in self._wheels() if each[0] != file.sha256]
        listed = [[sha256, name, asdict(by)] for sha256, name, by in [*others, (file.sha256, file.name, builder)]]
        self.cache.write_note(self.key, json.dumps(listed))
        self.tell("done", True)

    def join(self, host: Member) -> None:
        """Every host is planned before the first is changed, so whichever builds knows of them all."""
        self.tell(f"host-{digest(asdict(host))}", asdict(host))

    @property
    def members(self) -> list[Member]:
        return [Member(**read_json(str(path))) for path in sorted(self._run.glob("host-*"))]

    def fleet(self, host: Member) -> tuple[str, ...]:
        """The compute capabilities of this run's hosts, and of those that earlier wheels served."""
        members = [host, *self.members, *(builder for _, _, builder in self._wheels())]
        return in_order(each for member in members for each in member.capabilities)

    @property
    def builder(self) -> str:
        """The host on which a build was last started, and not seen to end."""
        return self.cache.read_note(f"{self.key} on") or ""

    @builder.setter
    def builder(self, name: str) -> None:
        self.cache.write_note(f"{self.key} on", name)

    def tell(self, name: str, value: object) -> None:
        """To the other hosts of this run. An audit is no run."""
        if self._run.parent.is_dir() and not (self._run / name).exists():
            write_json(str(self._run / name), value)

    def told(self, name: str) -> Any:
        return read_json(str(self._run / name))

    def _wheels(self) -> list[tuple[str, str, Member]]:
        with suppress(TypeError, ValueError):  # a damaged note: the builder's prefix still has the wheel
            listed = json.loads(self.cache.read_note(self.key) or "[]")
            return [(s, n, Member(**by)) for s, n, by in listed if SHA256.fullmatch(s) and FILE_NAME.fullmatch(n)]
        return []
