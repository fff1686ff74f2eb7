"""Keeps conda packages from taking the place of a framework's wheels, or of its CUDA libraries."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

import rattler
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version

from .._core.versions import major, minor
from .._facts import Facts
from .._rules.model import Stack
from . import conda
from .contents import Contents
from .download import Downloader
from .index import Index
from .nvidia_libraries import LIBRARIES, library_in, library_of, major_of
from .question import Conflict


def framework_names(stack: Stack, own: str, facts: Facts) -> dict[str, str]:
    """Map each conda name of the framework, or of a part of it, to the wheel to take instead."""
    framework = facts.framework(stack.family)
    names = dict.fromkeys((stack.family, own, *((*framework.names, *framework.aliases) if framework else ())), own)
    parts = (*stack.companions, *([framework.backend] if framework and framework.backend else []))
    return names | {name: name for name in parts}


def specs_that_bring(unwanted: Iterable[str], specs: Sequence[str], records: Sequence[conda.Record]) -> list[str]:
    needs = {record.name.normalized: {re.split(r"[^\w.-]", need)[0] for need in record.depends} for record in records}
    bringing = set(unwanted) & set(needs)
    while more := {name for name in needs if needs[name] & bringing} - bringing:
        bringing |= more
    return [spec for spec in specs if name_in(spec) in bringing]


def name_in(spec: str) -> str:
    return re.split(r"[^\w.-]", spec.strip().removeprefix("conda-forge::"))[0].lower()


def pypi_equal(downloader: Downloader, spec: str, records: Sequence[conda.Record], names: Mapping[str, str]) -> str:
    """Translate a conda spec into the requirement for the same package on PyPI."""
    record = next(record for record in records if record.name.normalized == name_in(spec))
    name = names.get(record.name.normalized)
    if name is None and conda.is_for_python(record):
        # The same release must be there, or else the name on PyPI may be another project's.
        for metadata in conda.distributions(downloader, conda.describe(downloader, record))[:1]:
            if metadata.name in names:
                name = names[metadata.name]
            elif any(file.version == metadata.version for file in Index(downloader).files(metadata.name)):
                name = metadata.name
    if name is None:
        raise Conflict(
            f"The conda package {name_in(spec)} brings conda-forge's build of the framework, which would replace the "
            "chosen one, and PyPI does not have it. Take it out of `conda_packages`, and list a wheel of it under "
            "`packages`."
        )
    bounds = str(rattler.MatchSpec(re.sub(r"^([\w.-]+)=([\w.!+]+)=\S+$", r"\1 ==\2", spec)).version or "*")
    try:
        return name if bounds == "*" else name + str(SpecifierSet(re.sub(r"(^|,)(?=\d)", r"\1==", bounds)))
    except InvalidSpecifier:
        return f"{name}=={Version(str(record.version))}"


def same_release_specs(contents: Contents) -> list[str]:
    """Return specs that pin conda's copies of the framework's libraries to the framework's own releases.

    A process loads one file of each name, so whichever package is imported first decides for all.
    """
    stack, offered = contents.stack, {package.name: package.version for package in contents.lock.conda}
    if not contents.cuda or stack.runtime == "conda":
        return []
    own = {file: name for file, name in contents.shared_libraries.items() if name in contents.of_framework}
    releases = {
        library.stem: minor(contents.wheels[name].version) for name in own.values() if (library := library_in(name))
    }
    cuda = releases.get("cudart", minor(contents.cuda))
    if stack.cudnn and "." in stack.cudnn:
        releases.setdefault("cudnn", minor(stack.cudnn))
    wanted = {"cudatoolkit": cuda}
    for library in (each for each in LIBRARIES if offered.keys() & each.conda):
        loaded = {major_of(file) for file in (*own, *stack.libraries) if library_of(file) == library}
        name = next(name for name in library.conda if name in offered)
        if library.stem in ("cudart", "nvrtc") or major(offered[name]) not in loaded:
            continue  # these two come with every nvcc, whose release is the user's to choose
        if library.in_toolkit:
            wanted["cuda-version"] = cuda
        elif library.stem in releases:
            wanted[name] = releases[library.stem]
    return [
        f"{name} {release}.*"
        for name, release in wanted.items()
        if name in offered and major(offered[name]) == major(release) and minor(offered[name]) != release
    ]
