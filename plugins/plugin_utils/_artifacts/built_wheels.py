"""What the controller knows of one recipe: the wheels in its cache, and the hosts of this run that want one."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from .._core.run_state import RunState
from .._core.versions import numbers
from .._facts.wheels.gpu_code import in_order
from .cache import FILE_NAME, SHA256, Cache, CachedFile


@dataclass(frozen=True)
class BuildHost:
    """A host that needs a wheel, or the host that built one."""

    name: str
    capabilities: Sequence[str]
    glibc: str
    able: bool = True  # it has a compiler
    source: str = ""  # tells what it compiled

    def serves(self, other: BuildHost) -> bool:
        return set(other.capabilities) <= set(self.capabilities) and numbers(self.glibc) <= numbers(other.glibc)


def compiled_with(cache: Cache, tools: str) -> set[str]:
    """Return the checksums of the wheels that were compiled with the lock of this id."""
    return set((cache.read_note(f"compiled with {tools}") or "").split())


class BuiltWheels:
    """The wheels of one recipe in the cache."""

    def __init__(self, cache: Cache, key: str) -> None:
        self.cache, self.key = cache, f"compiled {key}"

    def wheel_for(self, host: BuildHost, locked: Collection[str] = ()) -> tuple[CachedFile, BuildHost] | None:
        """Find the newest wheel that serves it, so that hosts of one prefix agree. Those with a lock go first."""
        with self.cache.explained():
            for sha256, name, builder in sorted(self._wheels(), key=lambda each: each[0] in locked)[::-1]:
                if builder.serves(host) and (file := self.cache.find(sha256, name)):
                    return file, builder
        return None

    def put(self, file: CachedFile, builder: BuildHost, tools: str = "") -> None:
        """`tools` is the id of the lock for which the cache keeps it."""
        others = [each for each in self._wheels() if each[0] != file.sha256]
        listed = [[sha256, name, asdict(by)] for sha256, name, by in [*others, (file.sha256, file.name, builder)]]
        self.cache.write_note(self.key, json.dumps(listed))
        if tools:
            self.cache.write_note(f"compiled with {tools}", " ".join({*compiled_with(self.cache, tools), file.sha256}))

    def _wheels(self) -> list[tuple[str, str, BuildHost]]:
        with suppress(TypeError, ValueError):  # a damaged note: the builder's prefix still has the wheel
            listed = json.loads(self.cache.read_note(self.key) or "[]")
            return [(s, n, BuildHost(**by)) for s, n, by in listed if SHA256.fullmatch(s) and FILE_NAME.fullmatch(n)]
        return []


class SharedBuild(BuiltWheels):
    """The same, with what the hosts of one run tell each other."""

    def __init__(self, cache: Cache, run_state: RunState, key: str) -> None:
        super().__init__(cache, key)
        self._run_state = run_state

    def join(self, host: BuildHost) -> None:
        """Tell the run of this host. All hosts join before the first is changed, so the builder knows of them all."""
        if not self._run_state.folder.is_dir():  # an audit is no run
            return
        with self._run_state.only_one(self.key):
            if host not in (hosts := self.hosts):
                self.tell("hosts", [asdict(each) for each in (*hosts, host)])

    @property
    def hosts(self) -> list[BuildHost]:
        return [BuildHost(**each | {"capabilities": tuple(each["capabilities"])}) for each in self.told("hosts") or ()]

    def fleet(self, host: BuildHost) -> tuple[str, ...]:
        """List the compute capabilities of this run's hosts, and of those that earlier wheels served."""
        hosts = [host, *self.hosts, *(builder for _, _, builder in self._wheels())]
        return in_order(each for other in hosts for each in other.capabilities)

    @property
    def builder(self) -> str:
        """The host on which a build was last started, and not seen to end."""
        return self.cache.read_note(f"{self.key} on") or ""

    @builder.setter
    def builder(self, name: str) -> None:
        self.cache.write_note(f"{self.key} on", name)

    def tell(self, name: str, value: object) -> None:
        """Leave a value for the other hosts of this run."""
        self._run_state.write(f"{self.key} {name}", value)

    def told(self, name: str) -> Any:
        return self._run_state.read(f"{self.key} {name}")
