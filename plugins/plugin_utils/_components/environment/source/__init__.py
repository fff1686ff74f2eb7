"""Environments with `build`. Until the cache has its wheel, one is planned by the wheel to come, and its step is to
compile that. From then on it is an environment with a given wheel, like any other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...._artifacts.cache import Cache, CachedFile
from ...._artifacts.lock import LockRequest
from ...._config.build import PLAIN_PATH
from ...._config.environment import Environment
from ...._core.findings import InputError
from ...._core.redact import redact
from ...._facts import Facts, numbers
from ...._rules.model import Device, Stack
from ... import holds
from ...generations.builder import Builder
from ...step import Closure, Part, Step
from ...toolkit.site import release_of
from ..choice import Choice, GivenWheel
from .built_wheels import BuiltWheels, Member
from .compilation import Compilation, no_compiler
from .recipe import Recipe, digest, make_recipe

ROLE = "framework"


@dataclass(frozen=True)
class _Source:
    recipe: Recipe
    shelf: BuiltWheels
    member: Member
    origin: str
    capabilities: Sequence[str]
    wheel: CachedFile | None  # None: it is yet to be compiled


class Sources:
    def __init__(self, builder: Builder, facts: Facts, gpus: Sequence[str]) -> None:
        self._builder, self._facts, self._gpus = builder, facts, gpus
        self._sources: dict[str, _Source] = {}
        self.wheels: dict[str, GivenWheel] = {}

    def as_wheel(self, environment: Environment, device: Device) -> Environment:
        """The environment with a key of `wheels` as its framework."""
        if environment.build is None:
            return environment
        try:
            source = self._sources[environment.name] = self._source(environment, device)
        except InputError as error:
            raise InputError(f"Environment {environment.name}: {error.message}", error.fix) from None
        recipe, read = source.recipe, None
        file = source.wheel or CachedFile(Path(f"{environment.name}.whl"), recipe.settings, 0, "to-come.whl")
        if source.wheel:
            from ...._facts.wheels import read_wheel_cached

            read = read_wheel_cached(file.path, self._builder.config.cache)
        text = f"{file.path}#sha256={file.sha256}"
        self.wheels[text] = GivenWheel(file, recipe.needs(source.capabilities, read))
        return replace(environment, framework=text, python=recipe.python, cuda=recipe.cuda, cudnn=recipe.cudnn)

    def amended(self, choice: Choice) -> Choice:
        source = self._sources.get(choice.environment.name)
        if source is None or choice.stack is None:
            return choice
        reason, cutoff = f"It is compiled from {source.origin}.", choice.stack.cutoff or source.recipe.cutoff
        return replace(choice, stack=replace(choice.stack, reason=reason, cutoff=cutoff))

    def to_compile(self, choice: Choice) -> bool:
        source = self._sources.get(choice.environment.name)
        return source is not None and source.wheel is None

    def toolkits(self, choices: Sequence[Choice]) -> list[Stack]:
        """The stacks that are about to be compiled with a toolkit of the host's."""
        due = (choice for choice in choices if self.to_compile(choice))
        return [each.stack for each in due if each.stack and self._sources[each.environment.name].recipe.needs_toolkit]

    def plan(self, choice: Choice, homes: Sequence[str]) -> Part:
        name, builder = choice.environment.name, self._builder
        if (source := self._sources.get(name)) is None:
            return Part()
        recipe, gpus = source.recipe, ", ".join(source.capabilities)
        what = f"{recipe.label} for " + (f"compute capability {gpus}" if gpus else "the CPU")
        if source.wheel:
            return Part(summary=[f"{what}: {source.wheel.path}"])
        assert choice.stack is not None
        how = "" if recipe.bazel_is_packaged else " from its dist archive"
        part = Part(summary=[f"{what}: to be compiled with Bazel {recipe.bazel}{how} and JDK {recipe.bazel_rule.jdk}"])
        compiler = recipe.compiler(builder.host)
        # Once a role runs, every host has been planned, and one of the others may have a compiler.
        if compiler is None and not any(member.able for member in source.shelf.members):
            part.findings.append(no_compiler(recipe, "error" if builder.running else "warning"))
        upgrade = name in builder.config.upgrade
        locks = [builder.lock(request, upgrade) for request in self._requests(name, recipe, choice.stack)]
        job = Compilation(builder, recipe, source.shelf, source.member, compiler, homes, locks, upgrade)
        after = f"{what}, from {source.origin}\n{name} with that wheel"
        title = f"compile {recipe.label} for {name}"
        part.steps += [
            *builder.tools(ROLE).steps,
            Step(ROLE, title, "", after, Closure(job.run), independent=True, replan_after=True),
        ]
        return part

    def _source(self, environment: Environment, device: Device) -> _Source:
        host, config = self._builder.host, self._builder.config
        if host.windows:
            raise InputError("`build` is for Linux.", "Build the wheel yourself, and name it as `framework`.")
        if not PLAIN_PATH.fullmatch(host.prefix.path):
            raise InputError(f"TensorFlow's build cannot bear the path {host.prefix.path}.", "Set gpulab_prefix.")
        recipe, cache = make_recipe(environment, device, self._facts), Cache(config.cache)
        wish = recipe.wish
        for archive in filter(None, (wish.archive, wish.bazel.archive, wish.python.archive)):
            if archive.missing:
                fix = "Give its path on the controller, absolute or from the inventory's folder."
                raise InputError(f"The archive {archive.location} is missing.", fix)
        if wish.archive is None:
            origin = identity = f"{wish.ref} of {redact(wish.git or recipe.upstream('tensorflow').location)}"
        elif wish.archive.is_url:
            origin, identity = redact(wish.archive.location), wish.archive.checksum or wish.archive.location
        else:
            origin, identity = Path(wish.archive.location).name, cache.add(Path(wish.archive.location)).sha256
        shelf = BuiltWheels(cache, self._builder.lock_store.run_dir, digest(recipe.settings, identity))
        capabilities, able = recipe.capabilities(self._gpus), recipe.compiler(host) is not None
        member = Member(host.hostname, capabilities, host.glibc or "0", able)
        shelf.join(member)
        if shelf.told("done"):
            found = shelf.wheel_for(member)
        else:
            upgrade = environment.name in config.upgrade
            found = None if upgrade else shelf.wheel_for(member, self._locked(environment.name))
        if found:
            return _Source(recipe, shelf, member, origin, found[1].capabilities, found[0])
        return _Source(recipe, shelf, member, origin, shelf.fleet(member), None)

    def _locked(self, name: str) -> set[str]:
        """The checksums in its locks. The wheel of an upgrade that failed is in none, or in one that failed here."""
        host, hold = self._builder.host, holds.of_lock(self._builder.host, name)
        locks = self._builder.lock_store.usable(name, host.platform.subdir, None)
        return {each.sha256 for lock in locks if not (hold and lock.id in hold.failed) for each in lock.pip}

    def _requests(self, name: str, recipe: Recipe, stack: Stack) -> list[LockRequest]:
        """Bazel and Python are locked apart, because an old Python and a new Bazel share no OpenSSL."""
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
        wish = {"for": release_of(recipe.wish.release), "python": recipe.python, "packages": [*packages, *specs]}
        return [tools, LockRequest(f"_python-{name}", wish, stack, host.platform.subdir, host.glibc)]
