"""Compiling TensorFlow: the files that its build needs, and the order that a host gets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from packaging.utils import parse_wheel_filename

from .....module_utils._host.environment.source_tensorflow import Order
from ...._artifacts.artifacts import Artifacts
from ...._artifacts.built_wheels import BuildHost
from ...._artifacts.cache import CachedFile
from ...._artifacts.lock import Lock
from ...._artifacts.needs import Download, Need
from ...._core.findings import Code, Finding, GpulabError, Severity
from ...._core.versions import minor
from ...._systems.installers import need_of
from ...step import Run
from .answers import answers, arguments
from .compilation import CompileWheel
from .recipe import ANY_GCC, FAMILY, Recipe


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
        return artifacts.checkout(self.url, self.ref, fresh=self.fresh, shallow=FAMILY)

    def size(self, artifacts: Artifacts) -> None:
        return None


@dataclass(frozen=True)
class CompileTensorflow(CompileWheel):
    recipe: Recipe
    compiler: str | None
    homes: tuple[str, ...]  # of the toolkit and of cuDNN
    bazel_lock: Lock | None  # None while it is still to be made
    python_lock: Lock | None

    @property
    def label(self) -> str:
        return self.recipe.label

    def resolve(self, artifacts: Artifacts) -> Sequence[Need[Any]]:
        if not (self.bazel_lock and self.python_lock):
            return []
        needs: list[Need[Any]] = [self._source(fresh=False), *self._archives(dist=True).values()]
        needs += [self._source(fresh=True)] if self.upgrade else []
        needs += [*self.installer.needs(self.bazel_lock), *self.installer.needs(self.python_lock)]
        return [replace(need, on_demand=True) for need in needs]

    def source(self, run: Run, fresh: bool) -> CachedFile:
        return run.files.get(self._source(fresh))

    def identity(self, source: CachedFile) -> str:
        """A checkout is named by its commit, because each git compresses in its own way."""
        return source.sha256[:12] if self.recipe.wish.archive else source.name.removeprefix(f"{FAMILY}-")[:12]

    def job_name(self, source: CachedFile) -> str:
        return f"{FAMILY}-{self.recipe.wish.release}-{self.recipe.settings[:8]}{self.identity(source)}"

    def orders(self, run: Run, source: CachedFile, capabilities: Sequence[str], joined: bool) -> Iterator[Order]:
        if not joined:
            yield self._order(run, source, capabilities, dist=not self.recipe.bazel_is_packaged)
        if self.compiler:
            run.remote.say(f"conda-forge's Bazel {self.recipe.bazel} does not run here, so it is compiled too")
            yield self._order(run, source, capabilities, dist=True)

    def without_compiler(self) -> Sequence[Finding]:
        return [no_compiler(self.recipe, "error")]

    def refuse_wheel(self, name: str, made_by: BuildHost) -> None:
        distribution, version, _, _ = parse_wheel_filename(name)
        framework = self.recipe.facts.framework(distribution)
        same = f"{version.major}.{version.minor}" == minor(self.recipe.wish.release)
        if not (framework and framework.family == FAMILY and same and made_by.serves(self.host)):
            fix = "Check `options` and `configure`, and that `framework` names the source's release."
            raise GpulabError(f"The build made {name}, which is not {self.recipe.label} for this host.", fix)

    def _order(self, run: Run, source: CachedFile, capabilities: Sequence[str], dist: bool) -> Order:
        recipe, wish, installer = self.recipe, self.recipe.wish, self.installer
        assert self.bazel_lock and self.python_lock and self.compiler
        files = {"source": source} | {name: run.files.get(need) for name, need in self._archives(dist).items()}
        paths = run.remote.send(list(files.values()), installer.host.prefix.store, root=installer.root)
        return {
            "archives": dict(zip(files, paths, strict=True)),
            "tools": installer.send(run, self.bazel_lock),
            "python": installer.send(run, self.python_lock),
            "python_version": minor(recipe.python),
            "bootstrap": recipe.bazel_rule.bootstrap,
            "release": minor(wish.release),
            "answers": answers(recipe, capabilities, self.compiler, self.homes),
            "arguments": arguments(recipe),
            "wheel_house": recipe.one("wheel_house"),
            "jobs": wish.jobs,
            "scratch": wish.scratch,
        }

    def _source(self, fresh: bool) -> Need[CachedFile]:
        wish = self.recipe.wish
        if wish.archive is None:
            return Checkout(wish.git or self.recipe.upstream(FAMILY).location, wish.ref or "", fresh)
        if wish.archive.is_url:
            return Download(wish.archive.location, wish.archive.checksum, fresh)
        return need_of(wish.archive)

    def _archives(self, dist: bool) -> dict[str, Need[CachedFile]]:
        """Name the sources of the tools that are compiled too. With `dist`, Bazel is one of them."""
        recipe, wish, found = self.recipe, self.recipe.wish, {}
        assert self.python_lock is not None
        if dist:
            found["bazel"] = need_of(wish.bazel.archive or recipe.upstream("bazel", recipe.bazel))
        if wish.python.from_source:
            found["python"] = need_of(wish.python.archive or recipe.upstream("python", self.python_lock.python or ""))
        return found
