"""The path of a deleted generation goes on working, because venvs, kernels and `#!` lines have recorded it.

It becomes a link to `pythonX.Y`, which names the generation that serves that release of Python now. If there is none,
a bare Python stays behind: it runs the venvs that need it, and hands all other work to the environment's own.
Windows has no such links, so there each deleted generation leaves its own bare Python, made of hard links.
"""

import contextlib
import os
import shutil
from typing import List

from ..lib import layout
from ..lib.base import WINDOWS, remove_tree, rename, set_link, write_text
from ..lib.paths import listdir
from . import dependents, manifest, package_files, startup, usage

_BARE = ".bare"
_RUNTIME = ("python", "libstdcxx", "libstdcxx-ng", "vc14_runtime")  # wheels count on finding C++'s library


def stand_in(root: str) -> str:
    return os.path.join(os.path.dirname(root), ".gpulab-for-" + os.path.basename(root))


def prepare(where: layout.Layout, name: str, number: int) -> str:
    """Make what is to take this generation's place, beside it, and return its path."""
    root = where.generation(name, number)
    python, new = layout.python_of(root), stand_in(root)
    if WINDOWS:
        _make_bare(root, new, root, where.link(name))
        return new
    alias = os.path.join(os.path.dirname(root), python)
    others = [each for each in _serving(where, name, python) if each != number]
    if others:
        set_link(alias, str(others[0]))
    elif python == "python" or where.current(name) is None:  # its Python is in a container, or is not wanted
        set_link(alias, where.link(name))
    else:
        if not os.path.isdir(alias + _BARE):
            _make_bare(root, alias + ".part", alias + _BARE, where.link(name))
            rename(alias + ".part", alias + _BARE)
        set_link(alias, python + _BARE)
    set_link(new, python)
    return new


def follow(where: layout.Layout, name: str) -> None:
    """After a switch, point the deleted generations at the current one, if it has their Python."""
    number = where.current(name)
    if number is None or WINDOWS:
        return
    alias = os.path.join(where.generations, name, layout.python_of(where.generation(name, number)))
    if os.path.islink(alias):
        set_link(alias, str(number))
    if os.path.isdir(alias + _BARE) and not usage.job(alias + _BARE):
        remove_tree(alias + _BARE)


def remove(where: layout.Layout, name: str) -> List[str]:
    """Delete what stands in for the generations of a removed environment. Return why something had to stay."""
    folder = os.path.join(where.generations, name)
    paths = [os.path.join(folder, entry) for entry in listdir(folder)]
    bare = [path for path in paths if layout.forwards(path) and not os.path.islink(path)]
    search = dependents.Search(where, name) if bare else None
    users = list(filter(None, map(usage.job, bare)))
    users += [each.reason for path in bare if search for each in search.of(path)]
    if users or where.numbers(name):
        return users
    for path in filter(layout.forwards, paths):
        os.unlink(path) if os.path.islink(path) else remove_tree(path)
    with contextlib.suppress(OSError):
        os.rmdir(folder)
    return []


def _serving(where: layout.Layout, name: str, python: str) -> List[int]:
    """Return the finished generations with this Python: the current one first, then the newest."""
    numbers = [
        number
        for number in where.numbers(name)
        if where.record(name, number) and layout.python_of(where.generation(name, number)) == python
    ]
    return sorted(numbers, key=lambda number: (number == where.current(name), number), reverse=True)


def _make_bare(root: str, folder: str, final: str, link: str) -> None:
    """Make a Python with no packages in `folder`, which will be renamed to `final`."""
    remove_tree(folder)
    records = (label for label in layout.packages(root) if label.endswith(".json"))
    packages = {package.record.rsplit("-", 2)[0]: package for package in package_files.read(root, records)}
    waiting = list(_RUNTIME)
    while waiting:
        package = packages.pop(waiting.pop(), None)
        if package and package.name not in ("pip", "setuptools", "wheel"):
            waiting += package.depends
            for path in package.files:
                if not path.startswith(("conda-meta/", "include/")):
                    _share(manifest.whole(root, path), manifest.whole(folder, path))
    write_text(os.path.join(folder, layout.IN_USE), "")
    write_text(os.path.join(folder, layout.FORWARDS), "")
    startup.write_code(folder, final, layout.Layout(link).python(link))
    for below in () if WINDOWS else ("", "bin", "etc", "share"):  # programs, conda's shell hook and people's files
        for entry in () if os.path.islink(os.path.join(folder, below)) else listdir(os.path.join(root, below)):
            path = os.path.join(folder, below, entry)
            if not entry.startswith(".gpulab-") and entry != "conda-meta" and not os.path.lexists(path):
                os.symlink(os.path.join(link, below, entry), path)


def _share(source: str, target: str) -> None:
    if not os.path.lexists(source) or os.path.lexists(target):
        return
    os.makedirs(os.path.dirname(target), exist_ok=True)
    if os.path.islink(source):
        os.symlink(os.readlink(source), target)
        return
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
