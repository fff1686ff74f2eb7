"""Looking through a project's folder: for its dependency files, and for the framework that its code imports."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ..._core.findings import InputError
from .conda_file import read_conda_file
from .declared import FILE_LIMIT, Declared, read_text
from .pyproject import read_pyproject
from .requirements_file import read_requirements
from .setup_script import read_setup_cfg, read_setup_script

_Read = Callable[[Declared], None]
# In the order in which they are preferred. A conda file says most: it also has the Python and the CUDA.
_READERS: dict[str, _Read] = {
    ".yml": read_conda_file,
    ".yaml": read_conda_file,
    ".toml": read_pyproject,
    ".txt": read_requirements,
    ".in": read_requirements,
    ".cfg": read_setup_cfg,
    ".py": read_setup_script,
}
PACKAGING = ("pyproject.toml", "setup.cfg", "setup.py")  # what makes a folder a package
_USUAL = re.compile(r"(environment|env|conda)\.ya?ml|requirements?\.txt|pyproject\.toml|setup\.(cfg|py)")
_FOLDERS = re.compile(r"requirements?|envs?|environments?|conda")  # that hold only such files
_SKIPPED = re.compile(r"\..*|docs?|node_modules|third.party|.*\.egg-info")
_FOR_DEVELOPERS = re.compile(r"(\b|_)(dev|docs?|tests?|lint|ci|build|optional)(\b|_)")
_LOADS = re.compile(rb"cpp_extension(\.| import [\w, ]*?\b)load(_inline)?\b")
_DEPTH, _ENTRIES, _SOURCES = 3, 20_000, 300


def read_file(path: Path, root: Path) -> Declared:
    declared = Declared(path, root)
    _READERS.get(path.suffix.lower(), read_requirements)(declared)
    return declared


def root_of(file: Path) -> Path:
    return file.parent.parent if _FOLDERS.fullmatch(file.parent.name.lower()) else file.parent


def candidates(root: Path) -> tuple[list[Path], list[Path]]:
    """List the project's own dependency files, the best first, and then those of folders further down."""

    def rank(path: Path) -> tuple[bool, int, int, str]:
        kind = list(_READERS.values()).index(_READERS[path.suffix.lower()])
        return not _USUAL.fullmatch(path.name.lower()) or path.parent != root, kind, len(path.name), str(path)

    found = sorted(filter(_is_candidate, _files(root)), key=rank)
    own = [path for path in found if root in (path.parent, root_of(path))]
    return own, [path for path in found if path not in own]


def imported(root: Path, modules: Sequence[str]) -> str | None:
    """Return the one of these modules that most of the project's files import."""
    statement = re.compile(rf"^[ \t]*(?:import|from)[ \t]+({'|'.join(modules)})\b".encode(), re.MULTILINE)
    counts = Counter(name for _, code in _code(root) for name in sorted(set(statement.findall(code))))
    return counts.most_common(1)[0][0].decode() if counts else None


def compiles_when_run(root: Path) -> str | None:
    """Name a file of the project that compiles an extension of PyTorch when it runs."""
    found = (path for path, code in _code(root) if path.name != "setup.py" and _LOADS.search(code))
    return next((os.path.relpath(path, root) for path in found), None)


def _code(root: Path) -> Iterator[tuple[Path, bytes]]:
    for path in islice((path for path in _files(root) if path.suffix == ".py" and path.is_file()), _SOURCES):
        with suppress(OSError), path.open("rb") as stream:
            yield path, stream.read(FILE_LIMIT)


def _is_candidate(path: Path) -> bool:
    name, suffix = path.name.lower(), path.suffix.lower()
    if name in PACKAGING or _FOR_DEVELOPERS.search(name):
        return name in PACKAGING
    in_its_folder = bool(_FOLDERS.fullmatch(path.parent.name.lower()))
    if suffix in (".txt", ".in"):
        return "requirement" in name or (in_its_folder and not name.startswith(("readme", "constraint")))
    if suffix in (".yml", ".yaml") and not name.startswith("."):
        with suppress(InputError):
            return bool(_USUAL.fullmatch(name) or re.search("(?m)^dependencies:", read_text(path, name)))
    return False


def _files(root: Path) -> Iterator[Path]:
    """List files level by level, but not those of an environment, and not all of a large data set."""
    level, count = [root], 0
    for _ in range(_DEPTH + 1):
        below = []
        for folder in level:
            with suppress(OSError), os.scandir(folder) as listing:
                entries = sorted(islice(listing, max(_ENTRIES - count, 0)), key=lambda entry: entry.name)
                count += len(entries)
                if not {"pyvenv.cfg", "conda-meta"} & {entry.name for entry in entries}:
                    yield from (Path(entry) for entry in entries if not entry.is_dir())
                    folders = (entry for entry in entries if entry.is_dir(follow_symlinks=False))
                    below += [Path(entry) for entry in folders if not _SKIPPED.fullmatch(entry.name)]
        level = below
