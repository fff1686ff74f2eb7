"""The environments that the search found, read into the builds that they hold."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from ..._core.versions import version_or_none
from ..._facts import Facts, Framework, Pin
from ..._hostinfo.parse_nvidia import first
from ..._hostinfo.raw import mapping, records, text


@dataclass(frozen=True)
class Installed:
    """One framework in an environment."""

    name: str
    version: str
    local: str | None = None  # cu118, cpu
    cpu: bool = False  # its own files say that it has no CUDA
    repackaged: bool = False  # built by a conda channel, so the facts about the vendor's build may not hold
    cuda: str | None = None
    sass: tuple[str, ...] = ()
    ptx: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.name}=={self.version}" + (f"+{self.local}" if self.local else "")


@dataclass(frozen=True)
class Found:
    path: str
    owner: str
    python: str | None
    python_gone: bool
    managed: bool  # by gpulab, which has given it its libraries and verified them
    frameworks: tuple[Installed, ...]
    packages: tuple[str, ...]  # the others that matter, as name==version
    cudas: tuple[str, ...]  # its own, from pip or conda
    cudnns: tuple[str, ...]
    contained: bool = False  # it runs in a container, and so on another system than the host's


def search_terms(facts: Facts) -> dict[str, list[str]]:
    """Return the arguments of find_environments.find that come from the facts."""
    frameworks = {name for framework in facts.frameworks for name in framework.names}
    others = {word for each in facts.frameworks for word in (*each.aliases, f"{each.family}-base")}
    return {"frameworks": sorted(frameworks), "packages": sorted(others | _colliding(facts))}


def read_found(search: Mapping[str, Any], facts: Facts) -> list[Found]:
    found = (_environment(raw, facts) for raw in records(search.get("environments")))
    return sorted((each for each in found if each.frameworks), key=lambda each: each.path)


@cache
def _colliding(facts: Facts) -> frozenset[str]:
    """The packages whose version can break a framework or an extension, and the extensions."""
    declared = {line for each in facts.frameworks for build in facts.builds(each.family) for line in build.requires}
    names = {Requirement(line).name for line in declared | {pin.bad for pin in facts.rows(Pin)}}
    names |= {name for each in facts.frameworks for name in each.companions}
    return frozenset(map(canonicalize_name, names | set(facts.extensions)))


def _environment(raw: Mapping[str, Any], facts: Facts) -> Found:
    pip: dict[str, Version] = {}
    for record in _texts(raw.get("records")):
        name, _, rest = re.sub(r"\.(dist-info|egg-info|egg)$", "", record).partition("-")
        if version := version_or_none(rest.partition("-")[0]):
            # An interrupted upgrade leaves the older record behind.
            pip[canonicalize_name(name)] = max(version, pip.get(canonicalize_name(name), version))
    parts = (record.removesuffix(".json").rsplit("-", 2) for record in _texts(raw.get("conda")))
    conda = {each[0]: (each[1], each[2]) for each in parts if len(each) == 3}
    versions = [(name, str(version)) for name, version in pip.items()] + [(n, v) for n, (v, _) in conda.items()]

    def own(names: str, form: str) -> tuple[str, ...]:
        found = (first(version, form) for name, version in versions if re.fullmatch(names, name))
        return tuple(dict.fromkeys(filter(None, found)))

    cudas = own(r"nvidia-cuda-runtime(-cu\d+)?|cudatoolkit|cuda-cudart", r"^(\d\d?\.\d\d?)")
    files = mapping(raw.get("files"))
    installed = []
    for framework in facts.frameworks:
        names = sorted((name for name in framework.names if name in pip), key=lambda name: not name.endswith("-gpu"))
        if names:
            about = "\n".join(text(item) for path, item in files.items() if path.startswith(framework.family))
            build = _build(framework, names[0], pip, about)
            installed.append(_as_conda_built(build, framework, conda, cudas, facts))
    # A channel builds its extensions for its own framework, so the facts about PyPI's do not hold for them.
    rebuilt = {name for name in map(canonicalize_name, conda) if facts.extension(name)}
    colliding = _colliding(facts) - {each.name for each in installed} - rebuilt
    return Found(
        path=text(raw.get("path")),
        owner=text(raw.get("owner")),
        python=first(text(raw.get("site")), r"python([23]\.\d\d?t?)/"),
        python_gone=raw.get("python_gone") is True,
        managed="/.gpulab/generations/" in text(raw.get("real")).replace("\\", "/"),
        contained=raw.get("contained") is True,
        frameworks=tuple(installed),
        packages=tuple(f"{name}=={version}" for name, version in sorted(pip.items()) if name in colliding),
        cudas=cudas,
        cudnns=own(r"nvidia-cudnn(-cu\d+)?|cudnn", r"^(\d\d?\.\d\d?(?:\.\d\d?)?)"),
    )


def _build(framework: Framework, name: str, pip: Mapping[str, Version], about: str) -> Installed:
    """`about` is torch/version.py, or TensorFlow's build_info.py."""
    cuda = first(about, r"""(?:^cuda\b[^=\n]*=|'cuda_version'[:,]) *['"](\d\d?\.\d\d?)""")
    cpu = bool(re.search(r"^cuda\b[^=\n]*= *None|is_cuda_build'?[ =:,]+False", about, re.MULTILINE))
    local = pip[name].local
    if framework.index:  # PyPI's and conda's records do not name the variant
        local = "cpu" if cpu else f"cu{cuda.replace('.', '')}" if cuda else local
    elif framework.links:  # the GPU support is in a second package
        plugins = (first(other, rf"^{name}-(cuda\d+)-plugin$") for other in sorted(pip, reverse=True))
        local = next(filter(None, plugins), None) or (pip[f"{name}lib"].local if f"{name}lib" in pip else None)
    code = re.findall(r"'(sm|compute)_(\d\d?)(\d[af]?)'", about)
    sass = tuple(f"{major}.{minor}" for _, major, minor in code)
    ptx = tuple(f"{major}.{minor}" for kind, major, minor in code if kind == "compute")
    return Installed(name, pip[name].public, local, cpu or local == "cpu", cuda=cuda, sass=sass, ptx=ptx)


def _as_conda_built(
    build: Installed, framework: Framework, conda: Mapping[str, tuple[str, str]], cudas: tuple[str, ...], facts: Facts
) -> Installed:
    labels = " ".join(
        label
        for name, (version, label) in conda.items()
        if facts.framework(name.removesuffix("-base")) == framework
        and version_or_none(version) == Version(build.version)
    )
    # Without a record of its version, pip put it there. PyTorch's own channel writes py3.10_cuda11.8_cudnn8.7.0_0.
    if not labels or re.search(r"py\d\.\d+_cuda", labels):
        return build
    cpu = build.cpu or not (build.cuda or re.search("cuda|gpu", labels))
    return replace(build, repackaged=True, cpu=cpu, cuda=None if cpu else build.cuda or next(iter(cudas), None))


def _texts(value: object) -> Iterator[str]:
    return map(text, value if isinstance(value, list) else ())
