"""How much a plan downloads. Locks know their size; other steps are rehearsed, once for each kind of host."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from ....module_utils._host.lib.base import read_json, write_json
from ..._artifacts.artifacts import Artifacts
from ..._artifacts.cache import CachedFile
from ..._artifacts.lock import Lock
from ..._components.step import Step
from ..._core.findings import GpulabError
from ..._engine.executor import HostContext
from ..._engine.plan import Plan
from ..bundle.archive import key_of
from ..bundle.rehearsal import NoApt, Steady, rehearsing

if TYPE_CHECKING:
    from ..._artifacts.download import Downloader

# What a step reads to learn its other downloads: a manifest, or one of apt's indexes.
_LISTS_OTHERS = re.compile(r"\.json$|/by-hash/")
_NOWHERE = Path("/nonexistent")


def measure(context: HostContext, kind: str, plan: Plan) -> tuple[int | None, list[str]]:
    """The bytes, whatever is cached, and the steps that are not counted. None while a lock is still to be made."""
    if context.config.fleet.bundle:
        return 0, []
    if plan.pending_locks:
        return None, []
    size = sum(step.lock.size for step in plan.steps if step.lock)
    steps = [step for step in plan.steps if not step.lock]
    if not steps:
        return size, []
    scales = _Scales(context.config, lambda _: None, context.run_dir)
    key = key_of([kind, [(each.title, each.before) for each in steps]])
    note = str(context.run_dir / f"gpulab-size-{key}")
    try:
        with scales.cache.only_one(f"size {key}"):
            if not (known := read_json(note)):
                write_json(note, known := _rehearsed(context, steps, scales))
    except GpulabError:  # of the cache, which these steps may never need
        return size, [step.title for step in steps]
    return size + known["size"], known["unsized"]


def _rehearsed(context: HostContext, steps: Sequence[Step], scales: _Scales) -> dict[str, Any]:
    unsized = []
    with rehearsing(scales, context.package_state, fetching=False) as rehearsal:
        for step in steps:
            try:
                rehearsal.run(step)
            except (Exception, NoApt):  # the host may reach what the controller cannot, and a step may open a file
                unsized.append(step.title)
        packages = rehearsal.sandbox.packages if rehearsal.sandbox else {}
    return {"size": sum((scales.sizes | packages).values()), "unsized": unsized}


def _impatient(downloader: Downloader) -> Downloader:
    """A plan must not wait long for a figure."""
    downloader.web.tries, downloader.web.timeout = 1, 10
    return downloader


class _Scales(Steady):
    """Asks for a file's size in place of the file."""

    @cached_property
    def sizes(self) -> dict[str, int]:
        return {}

    @cached_property
    def _downloader(self) -> Downloader:
        from ..._artifacts.download import Downloader

        return _impatient(Downloader(self.cache, self.mirrors, self.say))

    def for_host(self) -> Artifacts:
        wary = super().for_host()
        _impatient(wary._downloader)
        return wary

    def download(self, url: str, checksum: str | None, *, fresh: bool = False) -> CachedFile:
        if fresh or _LISTS_OTHERS.search(url):
            return super().download(url, checksum, fresh=fresh)
        web, address = self._downloader.web, self.mirrors.rewrite(url)
        with web.retry(address, lambda: web.open(address, {"Accept-Encoding": "identity"}, "HEAD")) as response:
            length = response.headers.get("Content-Length", "")
        if not length.isdecimal():
            raise GpulabError("The server does not tell the size.")
        self.sizes[url] = int(length)
        return CachedFile(_NOWHERE, (checksum or "").partition(":")[2], int(length), "file")

    def add(self, path: Path) -> CachedFile:
        return CachedFile(path, "", 0, path.name)

    def lock(self, *_: object, **__: object) -> NoReturn:
        raise GpulabError("The step has a lock of its own, which is not made for a figure.")

    gatherer = lock

    def examine(self, *_: object, **__: object) -> dict[str, tuple[str, ...]]:
        """It reads only files that the environment was built from."""
        return {}

    def gather(self, lock: Lock, **_: object) -> list[CachedFile]:
        self.sizes[lock.id] = lock.size
        return [CachedFile(_NOWHERE, each.sha256, 0, each.file) for each in lock.packages]
