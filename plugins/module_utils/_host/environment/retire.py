"""Delete a generation's own files. What people made in it moves to PREFIX/kept, unless the next generation has it."""

import contextlib
import itertools
import os
import stat
from typing import Any, Callable, Dict, Iterator, List, Optional, Sequence, Tuple  # noqa: F401

from ..container import container
from ..lib import layout
from ..lib.base import WINDOWS, extended, remove_tree, rename
from ..lib.flush import flush
from ..lib.shapes import NotRequired, TypedDict
from . import dependents, forwarding, manifest, package_files, usage

Kept = TypedDict(
    "Kept",
    {
        "path": str,
        "why": str,
        "left": NotRequired[str],  # people's files and packages that stay there
        "moved": NotRequired[str],  # people's files that were moved there
    },
)

_DOUBT = "it is the last with {}, which venvs may need, and {}. If none does, delete {}"
_COMPARED = 1 << 24


def reasons(
    where: layout.Layout, name: str, numbers: Sequence[int], search_again: bool, dry: bool = False
) -> Dict[int, str]:
    """Return why each of these must stay, if it must."""
    roots = {number: where.generation(name, number) for number in numbers if not is_debris(where, name, number)}
    found = {number: why for number, why in ((n, usage.job(root)) for n, root in roots.items()) if why}
    removed = where.current(name) is None
    if WINDOWS and name == layout.CONDA and not removed:
        return dict.fromkeys(roots, "`conda init` may have recorded its program")
    others = set(where.numbers(name)) - set(numbers) | set(found)
    served = {layout.python_of(where.generation(name, number)) for number in others}
    pythons = set(map(layout.python_of, roots.values()))
    search = None  # type: Optional[dependents.Search]
    for number in sorted(set(roots) - set(found), reverse=True):
        root, python = roots[number], layout.python_of(roots[number])
        if name == layout.TOOLS or (python == "python" and not removed):
            continue
        # Its Python stays for as long as the environment does. The search is for what needs more than that.
        if not search_again and not removed and dependents.is_noted(root):
            found[number] = "venvs or programs of people's may need it"
        else:
            search = search or dependents.Search(where, name, thorough=not served >= pythons)
            last = python not in served
            alike = [each for each in roots.values() if layout.python_of(each) == python] if last else [root]
            needy = [each for old in alike for each in search.of(old) if removed or each.inherits]
            needy = [each for each in needy if last or each.is_venv]
            doubt, mark = search.blind or (not removed and search.cut_short), os.path.join(root, layout.IN_USE)
            if needy:
                found[number] = needy[0].reason
            elif doubt and last and python != "python" and os.path.exists(mark):
                found[number] = _DOUBT.format(python, doubt, mark)
            if number in found and not dry:
                dependents.note(root, needy[0] if needy else None)
        served |= {python} if number in found else set()
    return found


def delete(where: layout.Layout, name: str, numbers: Sequence[int], search_again: bool = False) -> List[Kept]:
    """Delete those of these generations that nobody uses. Return what is kept."""
    contained = any(layout.container_of(where.generation(name, n)) for n in where.numbers(name))
    staying = reasons(where, name, numbers, search_again)
    kept = [Kept(path=where.generation(name, number), why=why) for number, why in sorted(staying.items())]
    for number in sorted(set(numbers) - set(staying)):
        kept += _delete(where, name, number)
    if contained:
        container.sweep(where, name)
    return kept


def is_unfinished(where: layout.Layout, name: str, number: int) -> bool:
    """Whether its build was cut off. One that has only lost its record may hold people's files."""
    root = where.generation(name, number)
    if number == where.current(name) or layout.is_going(root) or where.record(name, number):
        return False
    ended = any(os.path.exists(os.path.join(root, mark)) for mark in (layout.IN_USE, layout.MANIFEST))
    return os.path.exists(root + layout.UNFINISHED) or not ended


def is_debris(where: layout.Layout, name: str, number: int) -> bool:
    """Whether an interrupted run has left this generation half built or half deleted."""
    return is_unfinished(where, name, number) or layout.is_going(where.generation(name, number))


def _delete(where: layout.Layout, name: str, number: int) -> List[Kept]:
    """Delete one generation. Each step can be interrupted, and the next run goes on from there."""
    root = where.generation(name, number)
    going, kept = root + layout.GOING, []
    if is_unfinished(where, name, number) or name == layout.TOOLS:
        remove_tree(root)
    elif os.path.isdir(root) and not layout.is_going(root):
        _note_what_is_peoples(where, name, number)
        stand_in = forwarding.prepare(where, name, number)
        flush(where.private)  # the stand-in, and what was carried over
        try:
            os.rename(root, going)
        except PermissionError:
            if not WINDOWS:
                raise
            return [{"path": root, "why": "a program has one of its files open"}]
        rename(stand_in, root)
    elif not os.path.lexists(root) and os.path.lexists(forwarding.stand_in(root)):
        rename(forwarding.stand_in(root), root)
    if os.path.isdir(going):
        kept = _empty(where, name, number, going)
    for path in (root + ".json", root + layout.UNFINISHED):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
    return kept


def _note_what_is_peoples(where: layout.Layout, name: str, number: int) -> None:
    """Take the files of packages that were added by hand off the list, so that those packages are kept whole."""
    root = where.generation(name, number)
    listed, labels = manifest.load(root), set(layout.packages(root))
    added = labels - set((where.record(name, number) or {}).get("packages", labels))
    for path in (path for package in package_files.read(root, added) for path in package.files):
        listed.files.pop(path, None)
    if added or not os.path.exists(os.path.join(root, layout.MANIFEST)):
        listed.save()


def _empty(where: layout.Layout, name: str, number: int, going: str) -> List[Kept]:
    listed, current = manifest.load(going), where.current(name)
    successor = None if current is None else where.generation(name, current)

    def may_go(path: str, status: os.stat_result) -> bool:
        if path == layout.MANIFEST:
            return False
        if manifest.is_nobodys(going, path) or listed.is_gpulabs(path, status) or listed.was_passed_on(path, status):
            return True
        with contextlib.suppress(OSError):
            return successor is not None and _has_too(successor, going, path, status)
        return False

    _delete_files(going, may_go)
    found = sorted(
        path for path, status in manifest.leaves(going) if _is_closed(going, path) or not may_go(path, status)
    )
    if not found:
        remove_tree(going)
        if os.path.isdir(going):  # what only another member of the group may delete, such as byte code
            os.makedirs(where.trash, exist_ok=True)
            rename(going, os.path.join(where.trash, os.urandom(4).hex()))
        return []
    os.makedirs(os.path.join(where.kept, name.lstrip("_")), exist_ok=True)
    names = (str(number) + ("-{}".format(count) if count > 1 else "") for count in itertools.count(1))
    place = next(
        p for p in (os.path.join(where.kept, name.lstrip("_"), each) for each in names) if not os.path.lexists(p)
    )
    rename(going, place)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(os.path.join(place, layout.MANIFEST))
    return [{"path": place, "moved": brief(found), "why": "people made or edited its files"}]


def _is_closed(root: str, path: str) -> bool:
    """Whether this is a folder that cannot be read. It looks empty, but may not be."""
    folder = manifest.whole(root, path)
    return os.path.isdir(folder) and not os.path.islink(folder) and not os.access(folder, os.R_OK | os.X_OK)


def _has_too(successor: str, going: str, path: str, status: os.stat_result) -> bool:
    """Whether the successor has the same file, or a copy that differs only by the generation that it starts."""
    other = os.lstat(manifest.whole(successor, path))
    if os.path.samestat(other, status):
        return True
    if not all(stat.S_ISREG(each.st_mode) and each.st_size < _COMPARED for each in (other, status)):
        return False
    with open(manifest.whole(successor, path), "rb") as theirs, open(manifest.whole(going, path), "rb") as ours:
        root = going[: -len(layout.GOING)]
        return ours.read().replace(os.fsencode(root + "/"), os.fsencode(successor + "/")) == theirs.read()


def _delete_files(root: str, may_go: Callable[[str, os.stat_result], bool]) -> None:
    """Delete the files that may go, and the folders that are empty afterwards."""
    for below, folder, names in _walk(root):
        for name in names:
            with contextlib.suppress(OSError):
                status = os.lstat(os.path.join(folder, name))
                if stat.S_ISDIR(status.st_mode):
                    os.rmdir(os.path.join(folder, name))
                elif may_go(below + name, status):
                    os.unlink(os.path.join(folder, name))


def _walk(root: str) -> Iterator[Tuple[str, str, List[str]]]:
    """Walk from the bottom up. A folder is reached by its descriptor, so its owner cannot replace it with a link."""
    top = extended(root)
    steps = os.walk(top, topdown=False) if WINDOWS else os.fwalk(top, topdown=False)  # type: Any
    for step in steps:
        below = (step[0][len(top) + 1 :].replace(os.sep, "/") + "/").lstrip("/")
        yield below, step[0] if WINDOWS else "/proc/self/fd/{}".format(step[3]), step[1] + step[2]


def brief(paths: Sequence[str], most: int = 6) -> str:
    """Name paths in a few words. Many files of one folder are named by that folder."""
    names = list(paths)
    for depth in (5, 4, 2, 1):
        if len(names) > most:
            parts = (path.split("/") for path in paths)
            names = sorted({"/".join(each[:depth]) + ("/" if each[depth:] else "") for each in parts})
    return ", ".join(names[:most]) + (" and {} more".format(len(names) - most) if names[most:] else "")
