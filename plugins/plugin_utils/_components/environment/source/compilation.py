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
from ...._artifacts.cache import FILE_NAME, SHA256, CachedFile, digest
from ...._artifacts.lock import Lock
from ...._core.findings import Code, Finding, GpulabError, Severity
from ...._remote.calls import Remote
from ...generations.builder import Builder
from ...toolkit.site import obtain, release_of
from .answers import answers, arguments
from .built_wheels import BuiltWheels, Member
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
class Compilation:
    builder: Builder
    recipe: Recipe
    shelf: BuiltWheels
    host: Member
    compiler: str | None
    homes: Sequence[str]
    locks: Sequence[Lock | None]  # of Bazel, and of Python
    upgrade: bool

    def run(self, remote: Remote) -> None:
        shelf, label = self.shelf, self.recipe.label
        remote.say(f"{label} is compiled once, here or on another host")
        deadline, source = time.monotonic() + GRACE, None
        while True:
            with shelf.cache.only_one(shelf.key):
                if (shelf.told("done") or not self.upgrade) and shelf.wheel_for(self.host):
                    return
                if failed := shelf.told("failed"):
                    raise GpulabError(f"{label} could not be compiled on {failed}.", "See that host's error.")
                job = None
                if source is None:  # only once: a host that waits must leave the others room to take their turn
                    # Asked first, so that a rehearsal of this step ends before it fetches anything.
                    remote.as_root(self.builder.root).call(host_source.sweep, prefix=self.builder.host.prefix.path)
                    source = self._source(remote)
                    if (found := shelf.wheel_for(self.host)) and found[1].source == self._identity(source):
                        shelf.tell("done", True)  # an upgrade, and the source has not moved
                        return
                    job = remote.as_root(self.builder.root).call(
                        host_source.find,
                        *self._place(source),
                        capabilities=self.host.capabilities,
                        glibc=self.host.glibc,
                    )
                if job or not self._defers(waited=time.monotonic() > deadline):
                    self._compile(remote, source, job)
                    return
            time.sleep(1)

    def _defers(self, waited: bool) -> bool:
        """To a host that has begun, that has a compiler where this has none, or whose wheel would serve more hosts."""
        others = [member for member in self.shelf.members if member.able and member.name != self.host.name]
        begun = [member.name for member in others if member.name == self.shelf.builder]
        if waited and begun:
            message = f"{self.recipe.label} is being compiled on {begun[0]}, whose turn has not come."
            raise GpulabError(message, "Run again once that host has its wheel, or leave it out with --limit.")
        if not self.compiler and (waited or not others):
            raise GpulabError("No host has compiled the wheel yet.", findings=[no_compiler(self.recipe, "error")])
        plain = replace(self.host, capabilities=())
        older = any(not plain.serves(replace(member, capabilities=())) for member in others)
        return bool(begun) or not self.compiler or (older and not waited and self.shelf.builder != self.host.name)

    def _source(self, remote: Remote) -> CachedFile:
        from ...._artifacts.checkout import checkout

        wish, fresh = self.recipe.wish, self.upgrade and not self.shelf.told("fetched")
        if wish.archive is None:
            url = wish.git or self.recipe.upstream(FAMILY).location
            file = checkout(remote.artifacts, url, wish.ref or "", fresh=fresh)
        elif wish.archive.is_url:
            file = remote.artifacts.download(wish.archive.location, wish.archive.checksum, fresh=fresh)
        else:
            file = obtain(remote, wish.archive)
        self.shelf.tell("fetched", True)
        return file

    def _compile(self, remote: Remote, source: CachedFile, job: Any) -> None:
        recipe, shelf = self.recipe, self.shelf
        shelf.builder = self.host.name
        try:
            if job:
                remote.say("joining the build that was started earlier")
            result = self._follow(remote, source, job or self._start(remote, source, not recipe.bazel_is_packaged))
            if result.get("no_bazel") and self.compiler:
                remote.say(f"conda-forge's Bazel {recipe.bazel} does not run here, so it is compiled too")
                result = self._follow(remote, source, self._start(remote, source, dist=True))
            shelf.builder = ""
            if "error" in result:
                message, fix, output = (str(result["error"][key])[:4000] for key in ("message", "fix", "output"))
                raise GpulabError(message, fix, output=output)
            shelf.put(*self._bring(remote, source, result))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            shelf.tell("failed", self.host.name)
            raise GpulabError(
                f"The host's account of the build is unreadable ({error!r:.200}).", "Run again."
            ) from None
        except GpulabError:
            shelf.tell("failed", self.host.name)  # or each host would spend hours on the same mistake
            raise

    def _start(self, remote: Remote, source: CachedFile, dist: bool) -> Any:
        recipe, wish, builder, (tools, python) = self.recipe, self.recipe.wish, self.builder, self.locks
        assert tools and python and self.compiler
        files = {"source": source}
        if dist:
            files["bazel"] = obtain(remote, wish.bazel.archive or recipe.upstream("bazel", recipe.bazel))
        if wish.python.from_source:
            files["python"] = obtain(remote, wish.python.archive or recipe.upstream("python", python.python or ""))
        paths = remote.send(list(files.values()), builder.host.prefix.store, root=builder.root)
        capabilities = self.shelf.fleet(self.host)
        order = {
            "archives": dict(zip(files, paths, strict=True)),
            "tools": builder.send(remote, tools),
            "python": builder.send(remote, python),
            "python_version": release_of(recipe.python),
            "bootstrap": recipe.bazel_rule.bootstrap,
            "release": release_of(wish.release),
            "answers": answers(recipe, capabilities, self.compiler, self.homes),
            "arguments": arguments(recipe),
            "wheel_house": recipe.one("wheel_house"),
            "jobs": wish.jobs,
            "scratch": wish.scratch,
        }
        return remote.as_root(self.builder.root).call(
            host_source.start, *self._place(source), capabilities=capabilities, glibc=self.host.glibc, order=order
        )

    def _follow(self, remote: Remote, source: CachedFile, job: Any) -> Any:
        remote.say(f"compiling {self.recipe.label}; it goes on if this run ends. Its log is {str(job['log'])[:500]}")
        while "running" in (
            result := remote.as_root(self.builder.root).call(
                host_source.follow, *self._place(source), variant=job["variant"]
            )
        ):
            remote.say(str(result["running"])[:200])
        return result

    def _bring(self, remote: Remote, source: CachedFile, result: Any) -> tuple[CachedFile, Member]:
        """Nothing that the host says is used as a path, and no more is taken than it announced."""
        from ...._artifacts.build import scratch
        from ...._facts.wheels import read_wheel

        name, sha256, size, cache = result["name"], result["sha256"], result["size"], self.shelf.cache
        numbered = all(re.fullmatch(r"[0-9]{1,3}\.[0-9]{1,3}", v) for v in [result["glibc"], *result["capabilities"]])
        if not (FILE_NAME.fullmatch(name) and SHA256.fullmatch(sha256) and 0 < size <= LARGEST and numbered):
            raise ValueError("the wheel's name, checksum, size or targets")
        made_by = Member(
            self.host.name, in_order(result["capabilities"]), result["glibc"], source=self._identity(source)
        )
        distribution, version, _, _ = parse_wheel_filename(name)
        framework = self.recipe.facts.framework(distribution)
        same = f"{version.major}.{version.minor}" == release_of(self.recipe.wish.release)
        if not (framework and framework.family == FAMILY and same and made_by.serves(self.host)):
            fix = "Check `options` and `configure`, and that `framework` names the source's release."
            raise GpulabError(f"The build made {name}, which is not {self.recipe.label} for this host.", fix)
        if known := cache.find(sha256, name):
            return known, made_by
        with scratch(cache) as folder:
            with (folder / name).open("wb") as stream:
                for offset in range(0, size, _PIECE):
                    length = min(_PIECE, size - offset)
                    text = remote.as_root(self.builder.root).call(
                        host_source.read, *self._place(source), variant=result["variant"], offset=offset, length=length
                    )
                    stream.write(base64.b64decode(text)[:length])
            if digest(folder / name) != sha256:
                raise GpulabError(f"{name} came back with the wrong checksum.", "Run again.")
            read_wheel(folder / name)
            return cache.take(folder / name, name, sha256), made_by

    def _identity(self, source: CachedFile) -> str:
        """A checkout goes by its commit, which is in its name: each git compresses in its own way."""
        return source.sha256[:12] if self.recipe.wish.archive else source.name.removeprefix(f"{FAMILY}-")[:12]

    def _place(self, source: CachedFile) -> tuple[str, str]:
        """The name depends on nothing of this controller's, so another one finds the same build."""
        name = f"{FAMILY}-{self.recipe.wish.release}-{self.recipe.settings[:8]}{self._identity(source)}"
        return self.builder.host.prefix.path, name
