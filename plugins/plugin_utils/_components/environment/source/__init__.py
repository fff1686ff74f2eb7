"""Environments with `build`. Until the cache has its wheel, one is planned by the wheel to come, and its step is to
compile that. From then on it is an environment with a given wheel, like any other."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...._artifacts.lock import LockRequest
from ...._config.environment import Environment
from ...._core.versions import minor, numbers
from ...._rules.model import Stack
from ...generations.builder import Builder
from ...step import Part, Step
from ..choice import EnvironmentChoice
from ..given_file import GivenFile
from .lookup import SourceWheel
from .recipe import Recipe
from .tensorflow import CompileTensorflow, no_compiler

ROLE = "framework"


class Sources:
    def __init__(self, builder: Builder, wheels: Mapping[str, GivenFile]) -> None:
        """`wheels` includes what `look_up_builds` has found."""
        self._builder = builder
        self._sources = {each.environment: each for each in wheels.values() if isinstance(each, SourceWheel)}
        self.wheels = {each.text: each for each in self._sources.values()}

    def as_wheel(self, environment: Environment) -> Environment:
        """Return the environment with a key of `wheels` as its framework."""
        if environment.build is None:
            return environment
        source = self._sources[environment.name]
        recipe = source.recipe
        return replace(environment, framework=source.text, python=recipe.python, cuda=recipe.cuda, cudnn=recipe.cudnn)

    def amended(self, choice: EnvironmentChoice) -> EnvironmentChoice:
        source = self._sources.get(choice.environment.name)
        if source is None or choice.stack is None:
            return choice
        reason, cutoff = f"It is compiled from {source.origin}.", choice.stack.cutoff or source.recipe.cutoff
        return replace(choice, stack=replace(choice.stack, reason=reason, cutoff=cutoff))

    def to_compile(self, choice: EnvironmentChoice) -> bool:
        source = self._sources.get(choice.environment.name)
        return source is not None and not source.compiled

    def toolkits(self, choices: Sequence[EnvironmentChoice]) -> list[Stack]:
        """List the stacks that are about to be compiled with a toolkit of the host's."""
        due = (choice for choice in choices if self.to_compile(choice))
        return [each.stack for each in due if each.stack and self._sources[each.environment.name].recipe.needs_toolkit]

    def plan(self, choice: EnvironmentChoice, homes: Sequence[str]) -> Part:
        name, builder = choice.environment.name, self._builder
        if (source := self._sources.get(name)) is None:
            return Part()
        recipe, gpus = source.recipe, ", ".join(source.capabilities)
        what = f"{recipe.label} for " + (f"compute capability {gpus}" if gpus else "the CPU")
        if source.compiled:
            return Part(summary=[f"{what}: {source.file.path}"])
        assert choice.stack is not None
        how = "" if recipe.bazel_is_packaged else " from its dist archive"
        tools = f"Bazel {recipe.bazel}{how} and JDK {recipe.bazel_rule.jdk}"
        part = Part(summary=[f"{what}: to be compiled with {tools}"])
        # Once a role runs, every host has been planned, and one of the others may have a compiler.
        if not source.any_compiler:
            part.findings.append(no_compiler(recipe, "error" if builder.running else "warning"))
        upgrade, compiler = name in builder.config.upgrade, recipe.compiler(builder.host)
        bazel, python = (builder.lock(request, upgrade) for request in self._requests(name, recipe, choice.stack))
        libraries = f", CUDA {recipe.cuda}, cuDNN {recipe.cudnn}" if recipe.cuda else ""
        details = (
            f"Compiles: {what}, Python {recipe.python}{libraries}.",
            f"From: {source.origin}, with {tools}.",
            f"One host of the run compiles it. Then {name} is built with that wheel, from a new lock.",
        )
        step = Step(
            ROLE,
            f"compile {recipe.label} for {name}",
            "",
            f"{what}, from {source.origin}\n{name} with that wheel",
            CompileTensorflow(
                builder.installer, source.key, source.host, upgrade, recipe, compiler, tuple(homes), bazel, python
            ),
            details,
            independent=True,
            replan_after=True,
        )
        part.steps += [*builder.tools(ROLE), step]
        return part

    def _requests(self, name: str, recipe: Recipe, stack: Stack) -> list[LockRequest]:
        """Ask for two locks, because an old Python and a new Bazel share no OpenSSL."""
        host = self._builder.host
        bazel = [f"bazel={recipe.bazel}"] if recipe.bazel_is_packaged else []
        specs = (*bazel, f"openjdk={recipe.bazel_rule.jdk}", *recipe.all("tools"))
        tools = LockRequest(
            f"_bazel-{name}", {"packages": list(specs)}, None, host.platform.subdir, host.glibc, None, specs
        )
        # With the pins and the cut-off of the environment, so that it is compiled against the NumPy that it will get.
        numpy = next((each for each in recipe.published.requires if each.startswith("numpy")), "numpy")
        packages = (numpy, *recipe.all("packages"))
        headers = ("zlib", *(["libffi"] if numbers(recipe.python) >= (3, 7) else []))
        specs = headers if recipe.wish.python.from_source else ()
        stack = replace(stack, source="pypi", device="cpu", requirements=packages, conda_specs=specs, extras=())
        wish = {"for": minor(recipe.wish.release), "python": recipe.python, "packages": [*packages, *specs]}
        return [tools, LockRequest(f"_python-{name}", wish, stack, host.platform.subdir, host.glibc)]
