"""The step that compiles a wheel on one host of the run, and brings it into the controller's cache."""

from __future__ import annotations

import base64
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from packaging.utils import parse_wheel_filename

from .....module_utils._host.environment import source as host_source
from .....module_utils._host.environment.source_stages import Order
from ...._artifacts.artifacts import Artifacts
from ...._artifacts.cache import FILE_NAME, SHA256, CachedFile, digest
from ...._artifacts.lock import Lock
from ...._artifacts.needs import Download, Need
from ...._core.findings import Code, Finding, GpulabError, Severity
from ...._core.versions import minor
from ...._systems.installers import need_of
from ...generations.installer import PrefixInstaller
from ...step import Action, Run
from .answers import answers, arguments
from .built_wheels import BuildHost, BuiltWheels
from .recipe import ANY_GCC, FAMILY, Recipe, in_order

GRACE = 120  # seconds that a host leaves to a better builder for starting
LARGEST = 4 << 30
_PIECE = 8 << 20


def no_compiler(recipe: Recipe, severity: Severity) -> Finding:
    if not (gccs := recipe.gccs):
        message = f"No gcc suits {recipe.label}, its CUDA and its Bazel alike."
    else:
        bounds = [f"{gccs[0]} or later"] * (gccs[0] > 0) + [f"{gccs[-1]} or earlier"] * (gccs[-1] < ANY_GCC)
        which = f" ({', and '.join(bounds)})" if bounds else ""
        message = f"{recipe.label} is compiled with gcc and g++{which}, and this host has none."
    fix = "Install one, or give its path as `compiler` under `build`. One host of the run is enough."
    return Finding(Code.COMPILER_MISMATCH, severity, message, fix, recipe.rules[0].source)


@dataclass(frozen=True)
class Checkout(Need[CachedFile]):
    """A git ref as an archive."""

    url: str
    ref: str
    fresh: bool  # look the branch up again

    def fetch(self, artifacts: Artifacts) -> CachedFile:
        from ...._artifacts.checkout import checkout

        return checkout(artifacts, self.url, self.ref, fresh=self.fresh)

    def size(self, artifacts: Artifacts) -> None:
        return None


@dataclass(frozen=True)
class CompileWheel(Action):
    installer: PrefixInstaller
    recipe: Recipe
    key: str  # of its BuiltWheels
    host: BuildHost
    compiler: str | None
    homes: tuple[str, ...]  # of the toolkit and of cuDNN
    bazel_lock: Lock | None  # None while it is still to be made
    python_lock: Lock | None
    upgrade: bool

    def resolve(self, artifacts: Artifacts) -> Sequence[Need[Any]]:
        """Name every file as needed on demand, since only one host of the run compiles."""
        if not (self.bazel_lock and self.python_lock):
            return []
        needs: list[Need[Any]] = [self.source(fresh=False), *self.archives(dist=True).values()]
        needs += [self.source(fresh=True)] if self.upgrade else []
        needs += [*self.installer.needs(self.bazel_lock), *self.installer.needs(self.python_lock)]
        return [replace(need, on_demand=True) for need in needs]

    def apply(self, run: Run) -> None:
        _Compilation(self, run).finish()

    def source(self, fresh: bool) -> Need[CachedFile]:
        wish = self.recipe.wish
        if wish.archive is None:
            return Checkout(wish.git or self.recipe.upstream(FAMILY).location, wish.ref or "", fresh)
        if wish.archive.is_url:
            return Download(wish.archive.location, wish.archive.checksum, fresh)
        return need_of(wish.archive)

    def archives(self, dist: bool) -> dict[str, Need[CachedFile]]:
        """Name the sources of the tools that are compiled too. With `dist`, Bazel is one of them."""
        recipe, wish, found = self.recipe, self.recipe.wish, {}
        assert self.python_lock is not None
        if dist:
            found["bazel"] = need_of(wish.bazel.archive or recipe.upstream("bazel", recipe.bazel))
        if wish.python.from_source:
            found["python"] = need_of(wish.python.archive or recipe.upstream("python", self.python_lock.python or ""))
        return found


class _Compilation:
    """One host's share in the work: it compiles the wheel, or waits for the host that does."""

    def __init__(self, action: CompileWheel, run: Run) -> None:
        self.action, self.run, self.recipe, self.host = action, run, action.recipe, action.host
        self.built = BuiltWheels(run.files.cache, run.locks.run_state, action.key)
        self.caller = run.remote.as_root(action.installer.root)
        self.prefix = action.installer.host.prefix

    def finish(self) -> None:
        built, label = self.built, self.recipe.label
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
                    source = self.run.files.get(self.action.source(self.action.upgrade and not built.told("fetched")))
                    built.tell("fetched", True)
                    if (found := built.wheel_for(self.host)) and found[1].source == self._identity(source):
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
            message = f"{self.recipe.label} is being compiled on {begun[0]}, which this run has not reached yet."
            raise GpulabError(message, "Run again once that host has its wheel, or leave it out with --limit.")
        if not self.action.compiler and (waited or not others):
            raise GpulabError("No host has compiled the wheel yet.", findings=[no_compiler(self.recipe, "error")])
        plain = replace(self.host, capabilities=())
        older = any(not plain.serves(replace(other, capabilities=())) for other in others)
        return (
            bool(begun) or not self.action.compiler or (older and not waited and self.built.builder != self.host.name)
        )

    def _compile(self, source: CachedFile, job: host_source.Job | None) -> None:
        recipe, built = self.recipe, self.built
        built.builder = self.host.name
        try:
            if job:
                self.run.remote.say("joining the build that was started earlier")
            result = self._follow(source, job or self._start(source, not recipe.bazel_is_packaged))
            if result.get("no_bazel") and self.action.compiler:
                self.run.remote.say(f"conda-forge's Bazel {recipe.bazel} does not run here, so it is compiled too")
                result = self._follow(source, self._start(source, dist=True))
            built.builder = ""
            if "error" in result:
                message, fix, output = (str(result["error"][key])[:4000] for key in ("message", "fix", "output"))
                raise GpulabError(message, fix, output=output)
            built.put(*self._bring(source, result))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            built.tell("failed", self.host.name)
            raise GpulabError(
                f"The host's account of the build is unreadable ({error!r:.200}).", "Run again."
            ) from None
        except GpulabError:
            built.tell("failed", self.host.name)  # or each host would spend hours on the same mistake
            raise

    def _start(self, source: CachedFile, dist: bool) -> host_source.Job:
        recipe, wish, action, installer = self.recipe, self.recipe.wish, self.action, self.action.installer
        assert action.bazel_lock and action.python_lock and action.compiler
        files = {"source": source} | {name: self.run.files.get(need) for name, need in action.archives(dist).items()}
        paths = self.run.remote.send(list(files.values()), self.prefix.store, root=installer.root)
        capabilities = self.built.fleet(self.host)
        order: Order = {
            "archives": dict(zip(files, paths, strict=True)),
            "tools": installer.send(self.run, action.bazel_lock),
            "python": installer.send(self.run, action.python_lock),
            "python_version": minor(recipe.python),
            "bootstrap": recipe.bazel_rule.bootstrap,
            "release": minor(wish.release),
            "answers": answers(recipe, capabilities, action.compiler, action.homes),
            "arguments": arguments(recipe),
            "wheel_house": recipe.one("wheel_house"),
            "jobs": wish.jobs,
            "scratch": wish.scratch,
        }
        return self.caller.call(
            host_source.start, *self._place(source), capabilities=capabilities, glibc=self.host.glibc, order=order
        )

    def _follow(self, source: CachedFile, job: host_source.Job) -> host_source.Progress:
        self.run.remote.say(
            f"compiling {self.recipe.label}; it goes on if this run ends. Its log is {str(job['log'])[:500]}"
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
            self.host.name, in_order(result["capabilities"]), result["glibc"], source=self._identity(source)
        )
        distribution, version, _, _ = parse_wheel_filename(name)
        framework = self.recipe.facts.framework(distribution)
        same = f"{version.major}.{version.minor}" == minor(self.recipe.wish.release)
        if not (framework and framework.family == FAMILY and same and made_by.serves(self.host)):
            fix = "Check `options` and `configure`, and that `framework` names the source's release."
            raise GpulabError(f"The build made {name}, which is not {self.recipe.label} for this host.", fix)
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

    def _identity(self, source: CachedFile) -> str:
        """Name a source. A checkout is named by its commit, because each git compresses in its own way."""
        return source.sha256[:12] if self.recipe.wish.archive else source.name.removeprefix(f"{FAMILY}-")[:12]

    def _place(self, source: CachedFile) -> tuple[str, str]:
        """Return the prefix and the build's name, which is the same for every controller."""
        name = f"{FAMILY}-{self.recipe.wish.release}-{self.recipe.settings[:8]}{self._identity(source)}"
        return self.prefix.path, name
