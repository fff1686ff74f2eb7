"""Taking a host back to an earlier state. The driver and the toolkit go through their roles, with the old wish."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ...module_utils._host import journal
from ...module_utils._host.environment import prune
from .._components import holds
from .._components.generations import kept
from .._components.holds import CUDA, DRIVER, ENVIRONMENT
from .._components.step import Closure, Step
from .._config.driver import DriverConfig
from .._config.toolkit import ToolkitsConfig
from .._config.values import suggest
from .._config.variables import Config
from .._core.findings import Finding, GpulabError, InputError, errors
from .._hostinfo.host import Host
from .._hostinfo.prefix import Generation
from .._remote.calls import Remote
from . import history
from .executor import HostContext, Outcome, converge, place_of, run_steps
from .plan import Plan

State = Mapping[str, Any]  # some of holds.state, the driver's `flavor`, and the lock of each generation that is gone
_LOCK_OF = "lock of "


def differences(context: HostContext, host: Host, target: State) -> dict[str, str]:
    """What was absent before is left in place: going back removes nothing."""
    now = holds.state(host, context.config)

    def built_again(key: str) -> bool:
        current = host.prefix.build(key.removeprefix(ENVIRONMENT)).current
        return bool(current and current.lock == target.get(_LOCK_OF + key))

    return {key: old for key, old in target.items() if old and key in now and now[key] != old and not built_again(key)}


def chosen(context: HostContext, host: Host) -> State:
    """What `gpulab_rollback` names, or else what the last run changed."""
    if host.windows and not host.windows.tools:
        return {}
    entries = context.remote.call(journal.history, prefix=host.prefix.path)
    target = _named(context, host, entries) if context.config.fleet.rollback else history.last_run(entries)
    gone = [key for key, old in target.items() if key.startswith(ENVIRONMENT) and not _generation(host, key, old)]
    return target | {_LOCK_OF + key: history.lock_of(entries, key, target[key]) for key in gone if target[key]}


def _named(context: HostContext, host: Host, entries: Sequence[history.Entry]) -> dict[str, Any]:
    now = holds.state(host, context.config)
    target: dict[str, Any] = {}
    for name in context.config.fleet.rollback:
        key = name if name in (DRIVER, CUDA) else ENVIRONMENT + name
        build = host.prefix.build(name)
        if key == name:
            target |= history.last_change(entries, key, now.get(key))
        elif build.linked is None:
            # It may be another group's, unless it looks misspelt.
            if fix := suggest(name, [DRIVER, CUDA, *(each for each in host.prefix.builds if each != name)], 0.75):
                raise InputError(f"This host has no environment {name} to roll back.", fix)
        elif all(each.number <= build.linked for each in build.generations):  # else it has gone back already
            older = max((each.number for each in build.generations if each.number < build.linked), default=None)
            target[key] = str(older) if older else history.last_change(entries, key, now[key]).get(key)
    return target


def titles(context: HostContext, host: Host, target: State) -> list[str]:
    """Raises if any of it cannot be done, so that none of it is."""
    now, found = holds.state(host, context.config), []
    for key, old in differences(context, host, target).items():
        if key in (DRIVER, CUDA):
            found.append(f"take {'the driver' if key == DRIVER else 'the default CUDA'} from {now[key]} back to {old}")
        else:
            earlier = _generation(host, key, old)
            found.append(_switch(context, host, key, earlier).title if earlier else _again(context, host, key, target))
    return found


def roll_back(context: HostContext, target: State, *, hold: bool) -> Iterator[Outcome]:
    """Environments first, since that takes no time. With `hold`, later runs leave the result alone."""
    host = context.probe()
    changes = differences(context, host, target)
    if hold:
        for key in changes:  # before going back, so that a run which is cut off leaves the hold
            set_note(context, host, key, _hold(context, host, key, target))
    gone = [key for key, old in changes.items() if key.startswith(ENVIRONMENT) and not _generation(host, key, old)]

    def switches(host: Host) -> Plan:
        wanted = (key for key in differences(context, host, target) if key.startswith(ENVIRONMENT))
        found = {key: _generation(host, key, target[key]) for key in wanted if key not in gone}
        if missing := next((key for key, earlier in found.items() if not earlier), None):
            raise _gone(missing, target)
        return Plan(host, [_switch(context, host, key, earlier) for key, earlier in found.items() if earlier])

    if any(key.startswith(ENVIRONMENT) for key in changes):
        yield run_steps(context, "framework", switches, job="rollback")
    for key in gone:
        _again(context, host, key, target)
        with _configured(context, _alone(context.config, key)):
            yield converge(context, "framework", job="rollback")
    if CUDA in changes:
        toolkits = holds.with_default(context.config.toolkits, changes[CUDA])
        with _configured(context, replace(_bare(context.config), toolkits=ToolkitsConfig(toolkits.present[:1]))):
            yield converge(context, "cuda_toolkit", job="rollback")
    if DRIVER in changes:
        with _configured(context, driver_alone(context.config, changes[DRIVER], target.get("flavor"))):
            yield converge(context, "nvidia_driver", job="rollback")


def driver_alone(config: Config, version: str, flavor: Any, update: bool = False) -> Config:
    flavor = flavor if flavor in ("open", "proprietary") else "auto"
    driver = replace(config.driver, driver=version, source="auto", flavor=flavor, update=update)
    return replace(_bare(config), driver=driver)


def _bare(config: Config) -> Config:
    return replace(config, environments=(), driver=DriverConfig(), toolkits=ToolkitsConfig())


def held(host: Host) -> list[str]:
    return [key for key, note in host.prefix.notes.items() if "keeps" in note]


def set_note(context: HostContext, host: Host, key: str, note: Mapping[str, Any] | None) -> None:
    caller, prefix = place_of(context, host, system=key != CUDA and not key.startswith(ENVIRONMENT))
    caller.call(journal.set_note, prefix=prefix, name=key, note=None if note is None else dict(note))


def _hold(context: HostContext, host: Host, key: str, target: State) -> dict[str, Any]:
    if key in (DRIVER, CUDA):
        return {"wish": holds.wish_for(key, context.config), "keeps": target[key]}
    name, earlier = key.removeprefix(ENVIRONMENT), _generation(host, key, target[key])
    current, before = host.prefix.build(name).current, holds.of_lock(host, name) or holds.LockHold("")
    lock = earlier.lock if earlier else str(target.get(_LOCK_OF + key))
    left = tuple({*before.left, *([current.lock] if current else [])} - {lock})
    # A host that is held does not have the build that the inventory asks for.
    asked = before.rolled_back or (current.id if current else None)
    return replace(before, lock=lock, rolled_back=asked, left=left).note(target[key])


def _generation(host: Host, key: str, number: str) -> Generation | None:
    generations = host.prefix.build(key.removeprefix(ENVIRONMENT)).generations
    return next((each for each in generations if str(each.number) == number and each.whole), None)


def _again(context: HostContext, host: Host, key: str, target: State) -> str:
    """The title of building a generation that is gone from its lock. Raises unless the plan would do just that."""
    name, wanted = key.removeprefix(ENVIRONMENT), target.get(_LOCK_OF + key)
    if wanted:
        notes = {**host.prefix.notes, key: _hold(context, host, key, target)}
        with _configured(context, _alone(context.config, key)):
            plan = context.plan(replace(host, prefix=replace(host.prefix, notes=notes)))
        for planned in plan.environments:
            if planned.lock and planned.lock.id == wanted and not errors(plan.findings):
                build = host.prefix.build(name)
                return f"build {name} again as {planned.stack.framework}, lock {wanted}{kept.deleting(build)}"
    raise _gone(key, target)


def _gone(key: str, target: State) -> GpulabError:
    fix = "Put the earlier wish and its lock back into the inventory, and run `gpulab apply`."
    return GpulabError(f"Generation {target[key]} of {key.removeprefix(ENVIRONMENT)} has been pruned or damaged.", fix)


def _alone(config: Config, key: str) -> Config:
    environments = tuple(each for each in config.environments if ENVIRONMENT + each.name == key and not each.absent)
    return replace(config, environments=environments, driver=DriverConfig(), upgrade=frozenset(), rebuild=frozenset())


def _switch(context: HostContext, host: Host, key: str, earlier: Generation) -> Step:
    name, old = key.removeprefix(ENVIRONMENT), earlier.number
    build = host.prefix.build(name)

    def run(remote: Remote) -> list[Finding]:
        arguments: dict[str, Any] = {
            "prefix": host.prefix.path,
            "name": name,
            "number": earlier.number,
            "replaces": build.linked,
        }
        return kept.findings(remote.as_root(context.config.scope == "system").call(prune.switch, **arguments))

    title = f"take {name} back to {earlier.framework}, lock {earlier.lock}"
    return Step(
        "framework",
        title,
        f"generation {build.linked}",
        f"generation {old}",
        Closure(run),
        independent=True,
        changes=key,
    )


@contextmanager
def _configured(context: HostContext, config: Config) -> Iterator[None]:
    own, context.config = context.config, config
    try:
        yield
    finally:
        context.config = own
