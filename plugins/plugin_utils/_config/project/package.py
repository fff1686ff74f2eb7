"""What a package's source says of itself, without running any of it."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from email.parser import HeaderParser
from pathlib import Path

from packaging.utils import canonicalize_name

from ..._core.findings import InputError
from ..._core.versions import numbers, version_or_none
from . import folder
from .declared import Declared, Dependency, dependency, read_text

_FRAMEWORKS = ("torch", "tensorflow")  # that have headers for extensions
_NATIVE = {".c", ".cc", ".cpp", ".cu"}


@dataclass(frozen=True)
class Package:
    name: str  # empty if only code tells it
    version: str  # likewise
    requires: tuple[str, ...]
    final: bool  # a build would give the same metadata
    build_requires: tuple[str, ...]
    frameworks: tuple[str, ...]  # that its build imports or requires
    has_cuda: bool  # among its sources


def is_package(root: Path) -> bool:
    return (root / "setup.py").is_file() or any(each.installable for each in _packaging(root))


def read_package(root: Path) -> Package:
    files, script = _packaging(root), root / "setup.py"
    build_requires = [each for file in files for each in file.build_requires if not each.url]
    code, kinds = script.read_bytes() if script.is_file() else b"", {path.suffix for path in root.rglob("*.c*")}
    if not kinds & _NATIVE:  # then an import inside a function or a `try` only asks whether the framework is there
        code = re.sub(rb"(?m)^[ \t].*", b"", code)
    imported = folder.imports_in(code, _FRAMEWORKS)
    frameworks = {*imported, *(each.name for each in build_requires if each.name in _FRAMEWORKS)}
    extras = (_for_extra(each, name) for file in files for name, listed in file.extras.items() for each in listed)
    found = Package(
        name=canonicalize_name(next((each.name for each in files if each.name), "")),
        version=next((each.version for each in files if version_or_none(each.version)), ""),
        requires=tuple(str(x) for x in (*(each for file in files for each in file.dependencies), *extras) if x.name),
        final=False,
        build_requires=tuple(dict.fromkeys(str(each) for each in build_requires if each.name not in _FRAMEWORKS)),
        frameworks=tuple(sorted(frameworks)),
        has_cuda=".cu" in kinds,
    )
    return _as_published(root, found) if (root / "PKG-INFO").is_file() else found


def _packaging(root: Path) -> list[Declared]:
    """Read the files that can be read. The package's own build is the judge of the others."""
    found = []
    for path in (root / name for name in folder.PACKAGING if (root / name).is_file()):
        with suppress(InputError):
            found.append(folder.read_file(path, root))
    return found


def _as_published(root: Path, found: Package) -> Package:
    """Prefer what a source distribution's maker recorded. From version 2.2 on, its metadata says what may change."""
    fields = HeaderParser().parsestr((root / "PKG-INFO").read_text("utf-8", "replace"))
    dynamic = "requires-dist" in (each.lower() for each in fields.get_all("Dynamic", []))
    final = numbers(fields.get("Metadata-Version", "1")) >= (2, 2) and not dynamic
    requires = fields.get_all("Requires-Dist", [])
    recorded = next(root.glob("*.egg-info/requires.txt"), None)
    if not (requires or final):
        requires = _egg_requires(recorded) if recorded else list(found.requires)
    name, version = canonicalize_name(fields.get("Name", "")), fields.get("Version", "")
    return replace(found, name=name, version=version, requires=tuple(requires), final=final)


def _egg_requires(path: Path) -> list[str]:
    """Read setuptools' list, in which a heading `[extra:marker]` applies to the lines below it."""
    found, extra, marker = [], "", ""
    for line in filter(None, map(str.strip, read_text(path, path.name).splitlines())):
        if heading := re.fullmatch(r"\[([^:]*):?(.*)\]", line):
            extra, marker = heading.groups()
        else:
            each = replace(dependency(line, path.name, path.parent), marker=marker)
            found.append(str(_for_extra(each, extra) if extra else each))
    return found


def _for_extra(each: Dependency, extra: str) -> Dependency:
    return replace(each, marker=(f"({each.marker}) and " if each.marker else "") + f'extra == "{extra}"')
