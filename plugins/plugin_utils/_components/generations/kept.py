"""What a change of an environment deletes, and what it keeps for the people who made or use it."""

from __future__ import annotations

from collections.abc import Sequence

from packaging.utils import canonicalize_name

from ....module_utils._host.environment.generations import Outcome
from ....module_utils._host.environment.prune import Pruned, Switched
from ....module_utils._host.environment.retire import Kept
from ....module_utils._host.lib import layout
from ..._core.findings import About, Code, Finding, Subject
from ..._hostinfo.prefix import Generation, Installation, Prefix

_TAKE = "Take what is still needed, and delete that folder."


def warning(message: str, fix: str, path: str) -> Finding:
    """Make the finding for something at `path` that a person made or uses."""
    return Finding(Code.DRIFT, "warning", message, fix, path, Subject(About.PEOPLES_WORK, path))


def to_delete(build: Installation) -> list[Generation]:
    """Return the generations that a new build deletes, unless jobs use them. The current one stays for a rollback."""
    previous = build.linked or max((each.number for each in build.generations), default=None)
    return [each for each in build.generations if each.number != previous]


def deleting(build: Installation) -> str:
    """Return the end of the title of a step that makes a new build."""
    return f", and delete its {named(old)}" if (old := to_delete(build)) else ""


def named(generations: Sequence[Generation]) -> str:
    names = []
    for each in generations:
        notes = ", ".join(filter(None, [each.framework, "once its jobs have ended" if each.in_use else ""]))
        names.append(f"{each.number} ({notes})" if notes else str(each.number))
    return f"generation{'s' if generations[1:] else ''} {', '.join(names)}"


def findings(answer: Outcome | Switched | Pruned) -> list[Finding]:
    """Report what a host has kept in a build, a rollback, a removal or a prune."""
    return [warning(*_worded(each), str(each["path"])) for each in answer["kept"]]


def _worded(kept: Kept) -> tuple[str, str]:
    path = kept["path"]
    if "moved" in kept:
        return f"Files that people made or edited were moved to {path}: {kept['moved']}.", _TAKE
    if "left" in kept:
        return f"Not carried over: {kept['left']}. Reason: {kept['why']}.", f"Take what is still needed from {path}."
    return f"{path} is kept: {kept['why']}.", "Once nobody needs it, `gpulab prune` deletes it."


def waiting(prefix: Prefix, name: str) -> list[Finding]:
    """Report the folders that hold people's files from deleted generations, until someone deletes them."""
    where, name = layout.Layout(prefix.path), name.lstrip("_")
    if not prefix.kept.get(name):
        return []
    folder = where.join(where.kept, name)
    message = f"Files that people made in earlier generations of {name} are kept in {folder}."
    return [warning(message, _TAKE, folder)]


def by_hand(prefix: Prefix, name: str, dropped: bool) -> list[Finding]:
    """Report the packages that people added. With `dropped`, this run takes them out of the environment."""
    build, where, found = prefix.build(name), layout.Layout(prefix.path), []
    now = set(map(layout.package_name, build.current.packages)) if build.current else set()
    for generation in build.generations:
        path, current = where.generation(name, generation.number), generation is build.current
        added = ", ".join(each for each in generation.added if current or _name(each) not in now)
        if added and current and not dropped:
            lost = f", in place of the lock's {', '.join(generation.missing)}" if generation.missing else ""
            message = f"{name} has packages that were added by hand: {added}{lost}."
            fix = f"List them under `packages` to lock them, or run with `-e gpulab_rebuild={name}` to take them out."
            found.append(warning(message, fix, where.link(name)))
        elif added:
            message = f"Packages that were added to {name} by hand stay behind in {path}: {added}."
            fix = "List those that are wanted under `packages`, or install them again. Then run `gpulab prune`."
            found.append(warning(message, fix, path))
    return found


def _name(requirement: str) -> str:
    return canonicalize_name(requirement.partition("==")[0])
