"""Resolving wheels for the Pythons that uv refuses (2.7 and 3.5), with the library that pip's own resolver uses.

Their own pip could only answer for the controller's platform, knows no cut-off, and does not backtrack.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import resolvelib
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from .._core.versions import version_or_none
from .catalog import Catalog
from .question import ChosenFile, Conflict, Metadata, Question


@dataclass(frozen=True)
class _Candidate:
    name: str
    version: Version
    extras: frozenset[str]
    choice: ChosenFile | None  # None for what is given


def resolve(catalog: Catalog, question: Question) -> list[ChosenFile]:
    wanted = [
        requirement for requirement in map(Requirement, question.requirements) if question.target.wants(requirement)
    ]
    provider = _Provider(catalog, question)
    try:
        result = resolvelib.Resolver(provider, resolvelib.BaseReporter()).resolve(wanted, max_rounds=2000)
    except resolvelib.ResolutionImpossible as error:
        needs = {
            f"{f'{parent.name} {parent.version}' if parent else 'the environment'} needs {requirement}"
            for requirement, parent in error.causes
        }
        names = {canonicalize_name(requirement.name) for requirement, _ in error.causes}
        needs |= {f"a known pin is {pin}" for pin in provider.pins if canonicalize_name(pin.name) in names}
        raise Conflict(f"No release meets all of this: {'; '.join(sorted(needs))}.") from None
    except resolvelib.ResolutionTooDeep:
        raise Conflict("There are too many combinations to try. Pin the versions of the packages.") from None
    return list({candidate.choice for candidate in result.mapping.values() if candidate.choice})


class _Provider(resolvelib.AbstractProvider[Requirement, _Candidate, str]):
    def __init__(self, catalog: Catalog, question: Question) -> None:
        self._catalog = catalog
        self._question = question
        self._offers: dict[str, dict[Version, ChosenFile | None]] = {}
        self.pins = [pin for pin in map(Requirement, question.constraints) if question.target.wants(pin)]

    def identify(self, requirement_or_candidate: Requirement | _Candidate) -> str:
        item = requirement_or_candidate
        return " ".join([canonicalize_name(item.name), *sorted(item.extras)])

    def get_preference(self, identifier: str, *_: Any, **__: Any) -> tuple[bool, str]:
        return identifier not in self._question.preferred, identifier

    def find_matches(
        self,
        identifier: str,
        requirements: Mapping[str, Iterator[Requirement]],
        incompatibilities: Mapping[str, Iterator[_Candidate]],
    ) -> Sequence[_Candidate]:
        name, *extras = identifier.split()
        allowed = SpecifierSet()
        for requirement in (
            *requirements[identifier],
            *(pin for pin in self.pins if canonicalize_name(pin.name) == name),
        ):
            allowed &= requirement.specifier
        if name not in self._offers:
            self._offers[name] = self._offer(name)
        refused = {candidate.version for candidate in incompatibilities[identifier]}
        versions = [version for version in allowed.filter(self._offers[name]) if version not in refused]
        versions.sort(key=lambda version: (str(version) == self._question.preferred.get(name), version), reverse=True)
        return [_Candidate(name, version, frozenset(extras), self._offers[name][version]) for version in versions]

    def is_satisfied_by(self, requirement: Requirement, candidate: _Candidate) -> bool:
        return requirement.specifier.contains(candidate.version, prereleases=True)

    def get_dependencies(self, candidate: _Candidate) -> list[Requirement]:
        target = self._question.target
        if choice := candidate.choice:
            file = next(x for x in self._catalog.files(self._question, choice.name) if x.filename == choice.file)
            if choice.file.endswith(".whl"):
                metadata = Metadata.of_wheel(self._catalog.fetch(file))
            else:
                metadata = self._catalog.source_metadata(file, target)
        else:
            metadata = self._question.given[candidate.name]
        needs = [need for need in map(Requirement, metadata.requires) if target.wants(need, candidate.extras)]
        return [*needs, Requirement(f"{candidate.name}=={candidate.version}")] if candidate.extras else needs

    def _offer(self, name: str) -> dict[Version, ChosenFile | None]:
        """The best file of each release."""
        question = self._question
        if name in question.given:
            return {Version(question.given[name].version): None}
        ranked = []
        for file in self._catalog.files(question, name):
            rank = question.rank(file)
            if rank is None or (file.is_yanked and f"{name}=={file.version}" not in question.requirements):
                continue
            if version := version_or_none(file.version):
                choice = ChosenFile(name, str(version), file.filename, file.url, file.digests.get("sha256"), file.size)
                ranked.append((rank, version, choice))
        return {version: choice for _, version, choice in sorted(ranked, key=lambda entry: -entry[0])}
