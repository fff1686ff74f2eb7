"""Going back to an earlier generation, and clearing away what nothing uses."""

import os
import re
import stat
from typing import Any, Dict, Iterator, Sequence

from . import journal, layout
from .base import WINDOWS, HostError, extended, remove_tree, set_link
from .generations import _prune, _refuse_shared_root
from .mutex import locked
from .windows import fronts


def switch(prefix: str, name: str, number: int, replaces: int) -> None:
    """Running jobs stay on the generation that they started from."""
    where = layout.Layout(prefix)
    _refuse_shared_root(prefix)
    with locked(where.mutex):
        if where.current(name) == number:  # a host that shares the prefix was quicker
            return
        if where.current(name) != replaces or where.record(name, number) is None:
            raise HostError("Another run has just changed {}.".format(name), "Run again.")
        (fronts.switch if WINDOWS else set_link)(where.link(name), where.generation(name, number))


def prune(prefix: str, stores: Sequence[str], dry: bool) -> Dict[str, Any]:
    """Delete the environments' other generations, and the downloads in the prefix and in `stores`."""
    where = layout.Layout(prefix)
    if dry or not os.path.isdir(where.private):
        return _prune_all(where, stores, dry)
    _refuse_shared_root(prefix)
    with locked(where.mutex):
        return _prune_all(where, stores, dry)


def _prune_all(where: layout.Layout, stores: Sequence[str], dry: bool) -> Dict[str, Any]:
    generations, kept = [], []
    # Conda's are left: a shell that has activated one holds no lock on it.
    for name in sorted(set(layout.listdir(where.generations)) - {layout.CONDA}):
        for number in where.numbers(name):
            root, record = where.generation(name, number), where.record(name, number)
            if number == where.current(name):
                continue
            if layout.in_use(root) or (record and set(layout.packages(root)) - set(record.get("packages", ()))):
                kept.append(root)
            else:
                generations.append((name, number))

    downloads = []
    if not journal.others_at_work(where.prefix):
        for store in [where.store] + ([] if journal.driver_at_work() else list(stores)):
            names = (name for name in layout.listdir(store) if re.match(r"[0-9a-f]{64}(\.part)?$|apt-lists$", name))
            downloads += [os.path.join(store, name) for name in names]
        # Environments have hard links to what is unpacked here, and so lose nothing.
        downloads += filter(os.path.isdir, (os.path.join(where.private, name) for name in ("pkgs", "uv")))

    roots = [where.generation(name, number) for name, number in generations]
    freed = _freed(roots + downloads)
    if not dry:
        for name, number in generations:
            kept += _prune(where, name, [number])  # which looks again: a job may have started since
        for path in downloads:
            os.unlink(path) if os.path.isfile(path) else remove_tree(path)
    removed = [root for root in roots if root not in kept]
    return {"generations": removed, "downloads": len(downloads), "kept": kept, "bytes": freed}


def _freed(paths: Sequence[str]) -> int:
    """A file counts only if all of its hard links go."""
    links = {}  # type: Dict[Any, int]
    total = 0
    for status in map(os.lstat, _files(paths)):
        key = (status.st_dev, status.st_ino)
        links[key] = links.get(key, 0) + 1
        total += status.st_size if stat.S_ISREG(status.st_mode) and links[key] == status.st_nlink else 0
    return total


def _files(paths: Sequence[str]) -> Iterator[str]:
    for path in map(extended, paths):
        if os.path.isfile(path):
            yield path
        for folder, _, names in os.walk(path):
            yield from (os.path.join(folder, name) for name in names)
