"""Resolving when the date limit cannot hold for every package. It then still holds for all that can keep it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

from packaging.requirements import Requirement
from pypi_simple import DistributionPackage

from .._core.findings import some
from .._core.versions import version, version_or_none
from .._rules.choices import ITS_DAY
from .catalog import Catalog
from .question import ChosenFile, Conflict, Question, is_exact, name_of

Ask = Callable[[Question], list[ChosenFile]]


def releases(catalog: Catalog, question: Question, wanted: Requirement) -> list[DistributionPackage]:
    """List the files that a requirement allows, the newest release first. Those past the date limit are left out."""
    found = [
        file
        for file in catalog.files(question, name_of(wanted.name))
        if version_or_none(file.version) and not question.is_late(file)
        if (is_exact(wanted) or not (file.is_yanked or version(file.version).is_prerelease))
        and wanted.specifier.contains(file.version or "", prereleases=True)
    ]
    return sorted(found, key=lambda file: version(file.version), reverse=True)


def past_cutoff(
    catalog: Catalog, question: Question, own: Sequence[str], ask: Ask
) -> tuple[list[ChosenFile], list[str]]:
    """`own` are the framework's requirements, whose dependencies are the last to move."""
    of_the_day: dict[str, str] = {}
    with suppress(Conflict):
        of_the_day = (
            {each.name: each.version for each in ask(replace(question, requirements=tuple(own)))} if own else {}
        )
    pins = tuple(f"{name}=={release}" for name, release in of_the_day.items())
    later = replace(question, preferred={**of_the_day, **question.preferred})
    attempts = [
        replace(later, cutoff=day, constraints=question.constraints + held)
        for day in dict.fromkeys((_day_of_the_latest(catalog, question), None))
        for held in dict.fromkeys((pins, ()))
    ]
    for attempt in attempts:
        try:
            choices = _mostly_in_time(catalog, question, attempt, ask)
            break
        except Conflict:
            if attempt is attempts[-1]:
                raise
    late = [f"{each.name} {each.version}" for each in choices if _is_late(catalog, question, each)]
    note = f"Only these were released after {question.cutoff}, as the requirements need: {some(sorted(late), 12)}."
    return choices, [note] if late else []


def _day_of_the_latest(catalog: Catalog, question: Question) -> date | None:
    """Return the date limit that suits the requirements which no release met in time."""
    days = []
    for wanted in (
        each for each in map(Requirement, question.requirements) if name_of(each.name) not in question.given
    ):
        if not releases(catalog, question, wanted):
            later = releases(catalog, replace(question, cutoff=None), wanted)
            days += [file.upload_time.date() for file in later[:1] if file.upload_time]
    return max(days) + ITS_DAY if days else None


def _mostly_in_time(catalog: Catalog, dated: Question, later: Question, ask: Ask) -> list[ChosenFile]:
    """Resolve again and again, each time preferring the last release in time of what came out late."""
    while True:
        choices, more = ask(later), {}
        for name in (x.name for x in choices if x.name not in later.preferred and _is_late(catalog, dated, x)):
            fitting = [file for file in releases(catalog, dated, Requirement(name)) if dated.rank(file) is not None]
            is_binary = any(each.name == name and not each.file.endswith(("-any.whl", ".gz")) for each in choices)
            if found := next((file for file in fitting if file.filename.endswith(".whl") or not is_binary), None):
                more[name] = found.version or ""
        if not more:
            return choices
        later = replace(later, preferred={**later.preferred, **more})


def _is_late(catalog: Catalog, question: Question, choice: ChosenFile) -> bool:
    return any(question.is_late(file) for file in catalog.files(question, choice.name) if file.filename == choice.file)
