"""The framework role's part: for each environment, build it, verify it again, remove it, or leave it alone."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ....module_utils._host.environment import generations
from ....module_utils._host.lib import layout
from ..._artifacts.gpu_needs import lock_findings
from ..._artifacts.lock import WINDOWS_RUNTIME, Hardware, Lock, LockRequest
from ..._config.environment import Environment, is_wheel
from ..._core.findings import Code, Finding, GpulabError, InputError
from ..._facts import Facts
from ..._hostinfo.prefix import Generation, Verification
from ..._remote.calls import Remote
from ..._rules.model import Stack
from ..._rules.question import read_driver
from ..._rules.runtime import with_tools
from .. import holds
from ..generations import kept
from ..generations.builder import Builder
from ..step import Closure, Part, Step
from .choice import Choice, Container, label
from .container.image import LIBRARY_DIRS, Image
from .proof import REVISION, Proof, unproved
from .verification import explained

ROLE = "framework"


@dataclass(frozen=True)
class Planned:
    """An environment as it will be, and what is known of it as it is."""

    name: str
    stack: Stack
    lock: Lock | None
    python: str
    verification: Verification | None  # None until it is built and verified as planned
    container: Container | None = None
    image: str | None = None  # None until it is built as planned
    # Reads the lock's packages if it has no record of them, and refuses them if they cannot work.
    examine: Callable[[Remote], object] | None = field(default=None, compare=False, repr=False)


def plan_environment(
    builder: Builder,
    facts: Facts,
    choice: Choice,
    expect: str,
    library_dirs: Sequence[str],
    gpu_args: Sequence[str] = (),
) -> tuple[Part, Planned]:
    """`gpu_args` give a container the GPUs."""
    host, config, environment, stack = builder.host, builder.config, choice.environment, choice.stack
    assert stack is not None
    name, build = environment.name, host.prefix.build(environment.name)
    link = layout.Layout(host.prefix.path).link(name)
    if build.foreign:
        raise InputError(f"{link} exists, and gpulab did not make it.", "Move it away, or choose another name.")

    container = choice.container
    if container:
        library_dirs = LIBRARY_DIRS if stack.runtime == "toolkit" else ()
    gpu_args = gpu_args if container and stack.device == "gpu" else ()
    glibc = container.glibc if container else host.glibc
    stack = with_tools(stack, facts, locked=bool(choice.relative and choice.relative.answers(choice.wish)))
    gpus = tuple(dict.fromkeys(filter(None, map(facts.gpu, choice.target.gpus))))
    hardware = Hardware(gpus, read_driver(choice.target.driver), facts)
    request = LockRequest(name, choice.wish, stack, host.platform.subdir, glibc, wheel=choice.wheel, hardware=hardware)
    specs = (*environment.conda_packages, *([WINDOWS_RUNTIME] if host.windows else []))
    request = replace(request, conda_specs=specs, requirements=environment.packages, base_dir=config.base_dir)
    fallback = replace(request, stack=choice.fallback) if choice.fallback else None
    lock = builder.lock(request, name in config.upgrade, choice.relative, fallback)
    stack = lock.stack if lock and lock.stack else stack
    # An image's start-up hook cannot be brought up to date in place. PyTorch alone needs nothing of the hook.
    hooked = stack.device == "gpu" and (stack.family != "torch" or environment.packages)
    inside = [container.base, *([REVISION] if hooked else [])] if container else []
    identity = hashlib.sha256(repr((lock and lock.id, *library_dirs, *inside)).encode()).hexdigest()[:12]
    proof = Proof(host, facts, choice, stack, expect, library_dirs, gpu_args)
    current, verified = build.current, build.verification
    part, planned = Part(), Planned(name, stack, lock, host.prefix.python(name), None, container)
    # A lock that was made for another host may have packages that do not serve this one.
    found = lock_findings(lock, hardware) if lock else []
    part.findings += [replace(each, message=f"{name}: {each.message}") for each in found]
    given = [text for text in (environment.framework, *environment.packages) if is_wheel(text) or "://" in text]

    def named(remote: Remote) -> Mapping[str, Sequence[str]]:
        """Each further package, with the libraries that it loads."""
        assert lock is not None
        return remote.artifacts.examine(lock, hardware, wish={**lock.wish, "given": given}, base_dir=config.base_dir)

    planned = replace(planned, examine=named if lock else None)

    def install(remote: Remote) -> list[Finding]:
        assert lock is not None
        packages = named(remote)
        recipe, check = proof.recipe(lock, packages), proof.check(lock, packages)
        record = {"id": identity, "lock": lock.id, "framework": stack.framework}
        vital = ["python.exe", "msvcp140.dll"] if host.windows else ["bin/python"]

        said: list[Finding] = []

        def finish(sources: Mapping[str, Any]) -> None:
            said.extend(builder.build(remote, name, record, {**sources, **recipe, "vital": vital}, check))

        if image:
            said += image.install(remote, lock, identity, given, finish)
        else:
            finish(builder.send(remote, lock, given=given))
        return part.findings + said

    def publish(remote: Remote) -> None:
        remote.as_root(builder.root).call(
            generations.publish, prefix=host.prefix.path, name=name, everyone=builder.root
        )

    def verify_again(remote: Remote) -> None:
        remote.say(f"verifying {name}")
        assert lock is not None
        packages = named(remote)
        arguments: dict[str, Any] = {"prefix": host.prefix.path, "name": name, "number": build.linked}
        arguments |= {"recipe": proof.recipe(lock, packages), "check": proof.check(lock, packages)}
        remote.as_root(builder.root).call(generations.reverify, **arguments)

    def step(title: str, before: str, after: str, run: Callable[[Remote], Sequence[Finding] | None]) -> Step:
        def run_and_explain(remote: Remote) -> Sequence[Finding] | None:
            try:
                return explained(lambda: run(remote), facts, name)
            except GpulabError as error:
                if run is not verify_again or not (current and current.added):
                    raise
                findings = [*error.findings, *kept.by_hand(host.prefix, name, dropped=False)]
                fix = f"Packages were added to it by hand. Run with `-e gpulab_rebuild={name}` to go back to the lock."
                raise GpulabError(error.message, fix, findings, error.output) from None

        return Step(ROLE, title, before, after, Closure(run_and_explain), independent=True)

    # Packages that went missing are put back, unless that would take away some that a person added.
    damaged = current and (not current.whole or (current.missing and not current.added))
    rebuilt = bool(current is None or current.id != identity or damaged or name in config.rebuild)
    key = holds.ENVIRONMENT + name
    if (
        current
        and current.id != identity
        and not damaged
        and name not in config.rebuild
        and holds.kept(host, config, key, identity)
    ):
        part.findings.append(
            holds.notice(f"{name} was rolled back, and stays at {current.framework}, lock {current.lock}")
        )
        return part, planned
    if current and current.framework != stack.framework and name not in config.upgrade:
        _refuse_to_take_over(builder, choice, current)
    image = Image(builder, name, container) if container and rebuilt else None
    if current and not rebuilt:
        planned = replace(planned, image=current.image)
    if current is None or rebuilt:
        before = f"{current.framework}, lock {current.lock}{', damaged' if damaged else ''}" if current else "absent"
        after = f"{label(stack, lock)}, " + (f"lock {lock.id}" if lock else "a new lock")
        building = replace(step(f"build {name}{kept.deleting(build)}", before, after, install), changes=key, lock=lock)
        if container:  # it needs more than one lock's files, and says so when it is rehearsed
            building = replace(building, after=f"{after}, in a container of {container.base}", lock=None)
        if current and current.lacks_only_image and current.id == identity and name not in config.rebuild:
            building = replace(building, title=f"bring back the image of {name}", before="no image", changes=None)
        part.steps += [*builder.tools(ROLE).steps, building]
    elif verified and (verified.generation, verified.packages, verified.host) == (
        current.number,
        current.packages,
        proof.circumstances,
    ):
        planned = replace(planned, verification=verified)
        part.findings += unproved(environment, verified)
        if verified.retry:
            part.steps.append(step(f"verify {name} on the GPUs that were busy", "not tried", expect, verify_again))
    else:
        part.steps.append(step(f"verify {name}", verified.result if verified else "unverified", expect, verify_again))
    if lock is None and name not in config.upgrade and (lost := builder.lost_lock(name)):
        fix = "To keep them, restore the lock from version control, or name its folder in gpulab_locks."
        part.findings.append(Finding(Code.DRIFT, "warning", lost, fix, link))
    if build.unpublished and not rebuilt:
        part.steps.append(step(f"update the Jupyter kernel and the modulefile of {name}", "outdated", link, publish))
    if name in host.prefix.foreign_modulefiles:
        path = f"{host.prefix.path}/modulefiles/{name}"
        message = f"gpulab did not make {path}, and leaves it alone. So `module load {name}` does not load {link}."
        part.findings.append(
            Finding(Code.DRIFT, "warning", message, f"Load {link}/modulefile, or move {path} away.", path)
        )
    part.findings += kept.by_hand(host.prefix, name, dropped=name in config.rebuild) + kept.waiting(host.prefix, name)
    return part, planned


def _refuse_to_take_over(builder: Builder, choice: Choice, current: Generation) -> None:
    """Hosts with unlike GPUs in one prefix would replace each other's build on every run."""
    name, host = choice.environment.name, builder.host
    sharers = host.prefix.build(name).sharers
    locks = builder.lock_store.usable(name, host.platform.subdir, None) if sharers and not builder.config.assume else []
    if any(lock.id == current.lock and lock.answers(choice.wish) for lock in locks):
        raise InputError(
            f"{name} is shared with {', '.join(sharers[:5])}, whose {current.framework} does not fit this host.",
            "Name every GPU and the oldest driver of these hosts in gpulab_assume, or give this host its own prefix.",
        )


def plan_removal(builder: Builder, environment: Environment) -> Part:
    name, prefix = environment.name, builder.host.prefix
    build = prefix.build(name)
    part = Part(findings=kept.by_hand(prefix, name, dropped=True) + kept.waiting(prefix, name))
    part.summary = [f"{name}: absent"]
    if build.foreign:
        part.summary = [f"{name}: left alone, because gpulab did not make {prefix.path}/envs/{name}"]
    if build.linked is None and all(each.in_use for each in build.generations):
        return part

    def run(remote: Remote) -> list[Finding]:
        answer = remote.as_root(builder.root).call(generations.remove, prefix=prefix.path, name=name)
        return part.findings + kept.findings(answer)

    title = f"remove {name}" + (f", and delete its {kept.named(build.generations)}" if build.generations else "")
    after = f"absent; files that people made in it move to {layout.Layout(prefix.path).kept}"
    part.steps.append(Step(ROLE, title, build.current.framework if build.current else "unused", after, Closure(run)))
    return part
