"""A conda package as a dependency."""

from __future__ import annotations

import re

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from .declared import Dependency, refusal


def conda_dependency(text: str, where: str) -> Dependency:
    from rattler import MatchSpec  # slow to import
    from rattler.exceptions import InvalidMatchSpecError

    try:
        spec = MatchSpec(text)
        name = spec.name.normalized
    except InvalidMatchSpecError:
        name = None
    if not name or not re.fullmatch(r"[\w.-]+", name):
        raise refusal(where, text, "is not a conda package", "Write it like `numpy=1.24` or `numpy>=1.24`.")
    specifier, build = _as_range(str(spec.version or "")), str(spec.build or "")
    if build == "pypi_0":  # how `conda list` shows what pip has installed
        return Dependency(canonicalize_name(name), where, specifier)
    channel = str(spec.channel.name or "") if spec.channel else ""
    return Dependency(canonicalize_name(name), where, specifier, conda=name, build=build, channel=channel)


def _as_range(version: str) -> str:
    """Write conda's range as pip's. What pip cannot say, such as `9b` or `1|2`, leaves the version open."""
    clauses = (f"=={each}" if each[:1].isdigit() else each for each in version.split(","))
    try:
        return str(SpecifierSet(",".join(clauses)))
    except InvalidSpecifier:
        return ""
