"""How a plan describes the build of an environment to the person who must approve it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._artifacts.lock import Lock
from ..._core.redact import redact_data
from ..._hostinfo.prefix import Generation
from ..._rules.model import Stack
from ..generations.builder import Builder
from ..generations.wording import lock_detail, package_changes
from .choice import EnvironmentChoice, label

_CUDA = r"cudatoolkit|nvidia-cuda-runtime(-cu\d+)?"
_CUDNN = r"cudnn|nvidia-cudnn(-cu\d+)?"


def versions(stack: Stack, lock: Lock | None) -> str:
    """List the framework, Python, CUDA and cuDNN, as exactly as they are known."""
    python = (lock and lock.python) or stack.python
    parts = [label(stack, lock), "versions to be chosen when it is locked" if python == "3" else f"Python {python}"]
    # A build names the oldest libraries that it accepts; the lock knows which it got.
    for title, wanted, names in (("CUDA", stack.cuda, _CUDA), ("cuDNN", stack.cudnn, _CUDNN)):
        locked = (package.version for package in (lock.packages if lock else ()) if re.fullmatch(names, package.name))
        parts += [f"{title} {next(locked, wanted)}"] if wanted else []
    return ", ".join(parts)


def build_title(name: str, stack: Stack, lock: Lock | None, current: Generation | None) -> str:
    new = label(stack, lock)
    if current is None:
        return f"build {name} with {new}"
    return f"build {name} with {new} " + ("again" if current.framework == new else f"in place of {current.framework}")


def build_details(
    builder: Builder, choice: EnvironmentChoice, stack: Stack, lock: Lock | None, damaged: bool
) -> Iterator[str]:
    name = choice.environment.name
    current = builder.host.prefix.build(name).current
    yield from choice.project.notes if choice.project else ()
    yield f"Installs: {versions(stack, lock)}."
    yield f"Why this build: {stack.reason}"
    if choice.container:
        yield f"Container: based on {choice.container.base}. {choice.container.why}"
    yield lock_detail(lock)
    yield from lock.notes if lock else ()
    if current is None:
        return
    old = builder.lock_store.by_id(name, current.lock)
    had = versions(old.stack, old) if old and old.stack else current.framework
    yield f"Replaces: {had}, lock {current.lock}. That stays on the host as generation {current.number}."
    if old and lock:
        yield from package_changes(old, lock)
    if damaged:
        yield "Why it is replaced: files or packages are missing from it."
    elif name in builder.config.rebuild:
        yield "Why it is replaced: gpulab_rebuild names it."
    elif name in builder.config.upgrade:
        yield "Why it is replaced: gpulab_upgrade names it."
    elif lock and lock.id == current.lock:
        yield "Why it is replaced: its packages stay the same, but its CUDA toolkit or its container changes."
    elif old and not old.answers(choice.wish):
        new = redact_data(choice.wish)  # as a lock stores it
        changed = sorted(key for key in {*old.wish, *new} if old.wish.get(key) != new.get(key))
        yield f"Why it is replaced: the inventory has changed its {', '.join(f'`{key}`' for key in changed)}."
    else:
        yield "Why it is replaced: another lock is the one for this host."
