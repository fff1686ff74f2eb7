"""Build aside, verify, switch in at once. Whatever stops this halfway, the link names a finished generation."""

import contextlib
import os
from typing import Any, Dict, List, Optional

from . import entrances, install, layout, rot, startup, verify
from .base import WINDOWS, HostError, must, read_json, remove_tree, set_link, write_json
from .flush import flush, flushing
from .mutex import locked
from .windows import fronts

if not WINDOWS:
    from . import container

Json = Dict[str, Any]


def build(prefix: str, name: str, record: Json, recipe: Json, check: Optional[Json], replaces: Optional[int]) -> Json:
    """Make `record["id"]` the current generation of `name`, in place of generation `replaces`."""
    where = layout.Layout(prefix)
    _refuse_shared_root(prefix)
    with locked(where.mutex):
        before = where.current(name)
        if before is None and os.path.lexists(where.link(name)):
            raise HostError(where.link(name) + " is not gpulab's.", "Move it away, or choose another name.")
        # Another run may have just built it, or all that this host lacks may be its image.
        may_serve = before != replaces or recipe.get("image", {}).get("restore")
        if before is not None and may_serve and (where.record(name, before) or {}).get("id") == record["id"]:
            return {"report": _adopt(where, name, before, recipe, check), "kept": []}
        if before != replaces and check is not None:
            message = "Another run has just put a different build of {} into this prefix.".format(name)
            raise HostError(message, "Run again. Hosts that share a prefix need one build: see docs/shared.md.")
        number = max(where.numbers(name), default=0) + 1
        root = where.generation(name, number)
        _prune(where, name, [n for n in where.numbers(name) if n != before and where.record(name, n) is None])
        os.makedirs(os.path.dirname(root), exist_ok=True)
        try:
            rot.begin_unpacking(where)
            vital = _fill(where, name, root, recipe)
            if check is not None and not WINDOWS:
                entrances.write(where, name, root, recipe["library_dirs"])
            if name == layout.CONDA and not WINDOWS:
                entrances.isolate_conda(root)
            with flushing(where.private):
                report = _verify(where, name, number, check)
                if recipe.get("smoke_test"):
                    must([os.path.join(root, recipe["smoke_test"]), "--version"], "start " + recipe["smoke_test"])
        except BaseException:
            remove_tree(root)
            if "image" in recipe:
                container.sweep(where, name)
            with contextlib.suppress(OSError, HostError):
                flush(where.private)
                rot.end_unpacking(where)
            raise
        rot.end_unpacking(where)
        write_json(root + ".json", dict(record, format=layout.FORMAT, packages=layout.packages(root), vital=vital))
        (fronts.switch if WINDOWS else set_link)(where.link(name), root)
        if check is not None and not WINDOWS:
            entrances.publish(where, name)
        kept = _prune(where, name, [n for n in where.numbers(name) if n not in (number, before)])
        return {"report": report, "kept": kept}


def reverify(prefix: str, name: str, number: int, recipe: Json, check: Json) -> Json:
    """The start-up hook is brought up to date first. That needs no new generation, and does not disturb a job."""
    where = layout.Layout(prefix)
    root = where.generation(name, number)
    if os.access(root, os.W_OK) and (WINDOWS or not container.settings_of(root)):
        startup.write(root, recipe)
    return {"report": _verify(where, name, number, check, resume=True), "kept": []}


def remove(prefix: str, name: str) -> Json:
    where = layout.Layout(prefix)
    with locked(where.mutex):
        if where.current(name) is not None:
            (fronts.remove if WINDOWS else os.unlink)(where.link(name))
        entrances.withdraw(where, name)
        for path in where.verifications(name).values():
            os.unlink(path)
        kept = _prune(where, name, where.numbers(name))
        with contextlib.suppress(OSError):
            os.rmdir(os.path.join(where.generations, name))
        return {"report": None, "kept": kept}


def _adopt(where: layout.Layout, name: str, number: int, recipe: Json, check: Optional[Json]) -> Optional[Json]:
    root = where.generation(name, number)
    if "image" not in recipe or container.settings_of(root).get("image") in (container.present() or ()):
        return _verify(where, name, number, check)
    container.attach(root, recipe)
    try:
        return _verify(where, name, number, check)
    except BaseException:
        container.detach(root)
        raise


def _fill(where: layout.Layout, name: str, root: str, recipe: Json) -> List[str]:
    try:
        return container.fill(where, name, root, recipe) if "image" in recipe else install.fill(where, root, recipe)
    except HostError as error:
        raise rot.discard(where, recipe, error) from None


def _verify(
    where: layout.Layout, name: str, number: int, check: Optional[Json], resume: bool = False
) -> Optional[Json]:
    """With `resume`, GPUs on which this generation has computed already are not tried again."""
    if check is None:
        return None
    root = where.generation(name, number)
    if not WINDOWS and container.settings_of(root):
        container.set_gpus(root, check.get("gpu_args", ()))
    circumstances = {"generation": number, "packages": layout.packages(root), "host": check["host"]}
    path = where.verification(name, guest=not os.access(where.prefix, os.W_OK))
    earlier = read_json(path) if resume else None
    same = isinstance(earlier, dict) and all(earlier.get(key) == value for key, value in circumstances.items())
    report = verify.interpreter(
        where.python(root),
        check["expect"],
        check["module"],
        check["libraries"],
        tools=where.link(layout.TOOLS),
        programs=check.get("programs"),
        packages=check.get("packages"),
        conda_packages=check.get("conda_packages", ()),
        proven=earlier.get("report", {}).get("proven") if earlier and same else None,
    )
    saved = dict(circumstances, format=layout.FORMAT, report=report)
    if read_json(path) != saved:
        write_json(path, saved)
    return report


def _prune(where: layout.Layout, name: str, numbers: List[int]) -> List[str]:
    """Delete generations, except those that a job runs from or that hold someone's own packages. Returns those."""
    kept = []
    contained = not WINDOWS and any(container.settings_of(where.generation(name, n)) for n in where.numbers(name))
    for number in numbers:
        root, record = where.generation(name, number), where.record(name, number)
        if layout.in_use(root) or (record is not None and set(layout.packages(root)) - set(record.get("packages", ()))):
            kept.append(root)
            continue
        with contextlib.suppress(FileNotFoundError):
            os.unlink(root + ".json")
        remove_tree(root)
    if contained:
        container.sweep(where, name)
    return kept


def _refuse_shared_root(prefix: str) -> None:
    """Root runs programs from the prefix, so no other user may be able to swap them."""
    if WINDOWS or os.geteuid() != 0:  # on Windows, PowerShell has checked before it started this Python
        return
    path = layout.open_to_others(os.path.realpath(prefix))
    if path:
        raise HostError(
            "Root would run programs from {}, but another user can change {}.".format(prefix, path),
            "Connect as that user with `gpulab_scope: user`, or choose a prefix that only root can write.",
        )
