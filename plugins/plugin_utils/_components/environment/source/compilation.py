"""The step that compiles a wheel on one host of the run, and brings it into the controller's cache."""

from __future__ import annotations

import base64
import re
import time
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from .....module_utils._host.environment import source as host_source
from ...._artifacts.built_wheels import BuildHost, SharedBuild
from ...._artifacts.cache import FILE_NAME, SHA256, CachedFile, digest
from ...._core.findings import Finding, GpulabError
from ...._facts.wheels.gpu_code import in_order
from ...generations.installer import PrefixInstaller
from ...step import Action, Run

GRACE = 120  # seconds that a host leaves to a better builder for starting
LARGEST = 4 << 30
_PIECE = 8 << 20


@dataclass(frozen=True)
class CompileWheel(Action):
    """`resolve` names every file as needed on demand, since only one host of the run compiles."""

    installer: PrefixInstaller
    key: str  # of its BuiltWheels
    host: BuildHost
    upgrade: bool  # look whether the source has moved

    @property
    @abstractmethod
    def label(self) -> str: ...

    @abstractmethod
    def source(self, run: Run, fresh: bool) -> CachedFile: ...

    @abstractmethod
    def identity(self, source: CachedFile) -> str:
        """Name a source, so that a later one can be told from it."""

    @abstractmethod
    def job_name(self, source: CachedFile) -> str:
        """Name the build on a host. The name is the same for every controller."""

    @abstractmethod
    def orders(
        self, run: Run, source: CachedFile, capabilities: Sequence[str], joined: bool
    ) -> Iterator[host_source.Order]:
        """Send the files and yield the order, unless a build was `joined`. A further one is for a broken build tool."""

    @abstractmethod
    def refuse_wheel(self, name: str, made_by: BuildHost) -> None:
        """Raise unless this is the wheel that was wanted."""

    def without_compiler(self) -> Sequence[Finding]:
        return ()

    @property
    def kept_for(self) -> str:
        """The id of the lock for whose sake the cache keeps the wheel, if no lock names the wheel itself."""
        return ""

    def apply(self, run: Run) -> None:
        _Compilation(self, run).finish()


class _Compilation:
    """One host's share in the work: it compiles the wheel, or waits for the host that does."""

    def __init__(self, action: CompileWheel, run: Run) -> None:
        self.action, self.run, self.host = action, run, action.host
        self.built = SharedBuild(run.files.cache, run.locks.run_state, action.key)
        self.caller = run.remote.as_root(action.installer.root)
        self.prefix = action.installer.host.prefix

    def finish(self) -> None:
        built, label = self.built, self.action.label
        self.run.remote.say(f"{label} is compiled once, here or on another host")
        deadline, source = time.monotonic() + GRACE, None
        while True:
            with built.cache.only_one(built.key):
                if (built.told("done") or not self.action.upgrade) and built.wheel_for(self.host):
                    return
                if failed := built.told("failed"):
                    raise GpulabError(f"{label} could not be compiled on {failed}.", "See that host's error.")
                job = None
                if source is None:  # only once: a host that waits must leave the others time to get the mutex
                    self.caller.call(host_source.sweep, prefix=self.prefix.path)
                    source = self.action.source(self.run, self.action.upgrade and not built.told("fetched"))
                    built.tell("fetched", True)
                    if (found := built.wheel_for(self.host)) and found[1].source == self.action.identity(source):
                        built.tell("done", True)  # an upgrade, and the source has not moved
                        return
                    job = self.caller.call(
                        host_source.find,
                        *self._place(source),
                        capabilities=self.host.capabilities,
                        glibc=self.host.glibc,
                    )
                if job or not self._defers(waited=time.monotonic() > deadline):
                    self._compile(source, job)
                    return
            time.sleep(1)

    def _defers(self, waited: bool) -> bool:
        """Tell whether to wait for a host that has begun, has the only compiler, or whose wheel serves more hosts."""
        others = [other for other in self.built.hosts if other.able and other.name != self.host.name]
        begun = [other.name for other in others if other.name == self.built.builder]
        if waited and begun:
            message = f"{self.action.label} is being compiled on {begun[0]}, which this run has not reached yet."
            raise GpulabError(message, "Run again once that host has its wheel, or leave it out with --limit.")
        if not self.host.able and (waited or not others):
            raise GpulabError("No host has compiled the wheel yet.", findings=self.action.without_compiler())
        plain = replace(self.host, capabilities=())
        older = any(not plain.serves(replace(other, capabilities=())) for other in others)
        return bool(begun) or not self.host.able or (older and not waited and self.built.builder != self.host.name)

    def _compile(self, source: CachedFile, job: host_source.Job | None) -> None:
        built, capabilities = self.built, self.built.fleet(self.host)
        built.builder = self.host.name
        try:
            if job:
                self.run.remote.say("joining the build that was started earlier")
            orders = self.action.orders(self.run, source, capabilities, joined=bool(job))
            result = self._follow(source, job or self._start(source, capabilities, next(orders)))
            if result.get("no_bazel") and (order := next(orders, None)):
                result = self._follow(source, self._start(source, capabilities, order))
            built.builder = ""
            if "error" in result:
                message, fix, output = (str(result["error"][key])[:4000] for key in ("message", "fix", "output"))
                raise GpulabError(message, fix, output=output)
            built.put(*self._bring(source, result), self.action.kept_for)
            built.tell("done", True)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            built.tell("failed", self.host.name)
            raise GpulabError(
                f"The host's account of the build is unreadable ({error!r:.200}).", "Run again."
            ) from None
        except GpulabError:
            built.tell("failed", self.host.name)  # or each host would spend hours on the same mistake
            raise

    def _start(self, source: CachedFile, capabilities: Sequence[str], order: host_source.Order) -> host_source.Job:
        return self.caller.call(
            host_source.start, *self._place(source), capabilities=capabilities, glibc=self.host.glibc, order=order
        )

    def _follow(self, source: CachedFile, job: host_source.Job) -> host_source.Progress:
        self.run.remote.say(
            f"compiling {self.action.label}; it goes on if this run ends. Its log is {str(job['log'])[:500]}"
        )
        while "running" in (
            result := self.caller.call(host_source.follow, *self._place(source), variant=job["variant"])
        ):
            self.run.remote.say(str(result["running"])[:200])
        return result

    def _bring(self, source: CachedFile, result: host_source.Progress) -> tuple[CachedFile, BuildHost]:
        """Copy the wheel into the cache. No text of the host's is used as a path, and its stated size is the limit."""
        from ...._artifacts.build import scratch
        from ...._facts.wheels import read_wheel

        name, sha256, size, cache = result["name"], result["sha256"], result["size"], self.built.cache
        numbered = all(re.fullmatch(r"[0-9]{1,3}\.[0-9]{1,3}", v) for v in [result["glibc"], *result["capabilities"]])
        if not (FILE_NAME.fullmatch(name) and SHA256.fullmatch(sha256) and 0 < size <= LARGEST and numbered):
            raise ValueError("the wheel's name, checksum, size or targets")
        made_by = BuildHost(
            self.host.name, in_order(result["capabilities"]), result["glibc"], source=self.action.identity(source)
        )
        self.action.refuse_wheel(name, made_by)
        if known := cache.find(sha256, name):
            return known, made_by
        with scratch(cache) as folder:
            with (folder / name).open("wb") as stream:
                for offset in range(0, size, _PIECE):
                    length = min(_PIECE, size - offset)
                    text = self.caller.call(
                        host_source.read, *self._place(source), variant=result["variant"], offset=offset, length=length
                    )
                    stream.write(base64.b64decode(text)[:length])
            if digest(folder / name) != sha256:
                raise GpulabError(f"{name} came back with the wrong checksum.", "Run again.")
            read_wheel(folder / name)
            return cache.take(folder / name, name, sha256), made_by

    def _place(self, source: CachedFile) -> tuple[str, str]:
        return self.prefix.path, self.action.job_name(source)
