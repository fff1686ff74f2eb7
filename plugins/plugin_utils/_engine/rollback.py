"""Takes a host back to an earlier state. Each component says how its own things go back."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from ...module_utils._host import journal
from .._components import registry
from .._components.component import State, Undo
from .._components.environment.rollback import LOCK_OF, generation, gone
from .._components.holds import ENVIRONMENT
from .._components.step import Step
from .._config.values import suggest
from .._config.variables import Config
from .._core.findings import InputError, errors
from .._hostinfo.host import Host
from .._systems import system_of
from . import history
from .context import HostContext, Outcome
from .executor import converge, run_steps
from .journal import place_of
from .plan import Plan


def differences(context: HostContext, host: Host, target: State) -> dict[str, Undo]:
    """Return how each thing that differs goes back. What was absent before stays: a rollback removes nothing."""
    now, found = registry.state(host, context.config), {}
    for key, old in target.items():
        owner = registry.of_key(key) if old and key in now and now[key] != old else None
        if owner and (undo := owner.rollback(key, target, host, context.config)):
            found[key] = undo
    return found


def chosen(context: HostContext, host: Host) -> State:
    """Return the earlier state of what `gpulab_rollback` names, or else of what the last run changed."""
    if not system_of(host).has_python:
        return {}
    entries = context.remote.call(journal.history, prefix=host.prefix.path)
    target = _named(context, host, entries) if context.config.fleet.rollback else history.last_run(entries)
    lost = [key for key, old in target.items() if key.startswith(ENVIRONMENT) and not generation(host, key, old)]
    return target | {LOCK_OF + key: history.lock_of(entries, key, target[key]) for key in lost if target[key]}


def _named(context: HostContext, host: Host, entries: Sequence[history.Entry]) -> dict[str, Any]:
    now = registry.state(host, context.config)
    target: dict[str, Any] = {}
    for name in context.config.fleet.rollback:
        key, build = key_of(name), host.prefix.build(name)
        if key == name:
            target |= history.last_change(entries, key, now.get(key))
        elif build.linked is None:
            # It may be another group's, unless it looks misspelt.
            if fix := suggest(name, ["driver", "cuda", *(each for each in host.prefix.builds if each != name)], 0.75):
                raise InputError(f"This host has no environment {name} to roll back.", fix)
        elif all(each.number <= build.linked for each in build.generations):  # else it has gone back already
            older = max((each.number for each in build.generations if each.number < build.linked), default=None)
            target[key] = str(older) if older else history.last_change(entries, key, now[key]).get(key)
    return target


def key_of(name: str) -> str:
    """Return the key of what a user names: `driver`, `cuda` or an environment."""
    return name if registry.of_key(name) and not name.startswith(ENVIRONMENT) else ENVIRONMENT + name


def titles(context: HostContext, host: Host, target: State) -> list[str]:
    """Raises if any of it cannot be done, so that none of it is."""
    changes = differences(context, host, target)
    for key, undo in changes.items():
        _require_lock(context, host, key, undo, target)
    return [undo.title for undo in changes.values()]


def roll_back(context: HostContext, target: State, *, hold: bool) -> Iterator[Outcome]:
    """Take the components in reverse, and so the quick ones first. With `hold`, later runs leave the result alone."""
    host = context.probe()
    changes = differences(context, host, target)
    if hold:
        for key, undo in changes.items():  # first, so that a run which is cut off leaves the hold
            set_note(context, host, key, undo.hold)
    for component in reversed(registry.COMPONENTS):
        own = {key: undo for key, undo in changes.items() if component.owns(key)}
        if direct := [key for key, undo in own.items() if isinstance(undo.by, Step)]:
            yield run_steps(context, component.roles[0], partial(_steps, context, target, direct), job="rollback")
        for key, undo in own.items():
            if isinstance(undo.by, Config):
                _require_lock(context, host, key, undo, target)
                with _configured(context, undo.by):
                    yield converge(context, component.roles[0], job="rollback")


def _steps(context: HostContext, target: State, keys: Sequence[str], host: Host) -> Plan:
    """Plan again, now that no other run can change the host."""
    plan = Plan(host)
    for key, undo in differences(context, host, {key: target[key] for key in keys}).items():
        if not isinstance(undo.by, Step):
            raise gone(key, target)
        plan.steps.append(undo.by)
    return plan


def _require_lock(context: HostContext, host: Host, key: str, undo: Undo, target: State) -> None:
    """Raise unless the role would build just the lock that a generation which is gone had."""
    if undo.lock is None or not isinstance(undo.by, Config):
        return
    if target.get(LOCK_OF + key):
        with _configured(context, undo.by):
            plan = context.plan(replace(host, prefix=replace(host.prefix, notes={**host.prefix.notes, key: undo.hold})))
        if not errors(plan.findings) and any(each.lock and each.lock.id == undo.lock for each in plan.environments):
            return
    raise gone(key, target)


def held(host: Host) -> list[str]:
    return [key for key, note in host.prefix.notes.items() if "keeps" in note]


def set_note(context: HostContext, host: Host, key: str, note: Mapping[str, Any] | None) -> None:
    """A note that is no component's concerns the whole machine."""
    owner = registry.of_key(key)
    caller, prefix = place_of(context, host, machine_wide=owner is None or owner.machine_wide)
    caller.call(journal.set_note, prefix=prefix, name=key, note=None if note is None else dict(note))


@contextmanager
def _configured(context: HostContext, config: Config) -> Iterator[None]:
    own, context.config = context.config, config
    try:
        yield
    finally:
        context.config = own
