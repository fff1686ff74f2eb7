"""Choosing a release of each extension: the one that pip would install, or one that works."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from ..._core.findings import Code, errors
from ..._core.versions import admits, requirement
from ..choices import Choice, releases
from ..named_extensions import Named, Pick
from ..requirement import FrameworkSpec
from . import conflicts
from .binaries import prebuilt
from .judge import Judge

Bases = Mapping[str | None, Choice]  # the build of each framework, by family


def narrowed(spec: FrameworkSpec, judge: Judge) -> FrameworkSpec:
    """Limit a framework that has no exact version to the releases that its extensions are made for."""
    if spec.exact or not spec.framework:
        return spec
    left = every = releases(spec, judge.facts.builds(spec.name))
    for named in _in_order(judge):
        if named.extension.family == spec.framework.family:
            usable = (each for each in judge.picks(named) if _installs(each, judge))
            ordered = chain(usable, judge.picks(named))
            kept = ([each for each in left if _is_made_for(pick, spec.name, each)] for pick in ordered)
            left = next(filter(None, kept), left)
    return spec if left[:1] == every[:1] else replace(spec, specifier=f"{spec.specifier},<={left[0]}".lstrip(","))


def as_pip_would(bases: Bases, judge: Judge) -> list[Pick]:
    """Take the newest release of each extension whose declared requirements hold."""
    chosen: list[Pick] = []

    def holds(pick: Pick) -> bool:
        base = bases.get(pick.extension.family)
        pairs = [*((pick, each) for each in chosen), *((each, pick) for each in chosen)]
        collides = any(any(conflicts.declared_conflicts(one, conflicts.of_picks([other]))) for one, other in pairs)
        if base and pick.build.origin == "links" and not prebuilt(pick, base, judge.question, judge.facts):
            return False  # pip sees only the list of wheels for this build
        return not (base and judge.declared(pick, base)) and not collides and _installs(pick, judge)

    for named in _in_order(judge):
        chosen.append(next(filter(holds, judge.picks(named)), judge.picks(named)[0]))
    return chosen


def working(judge: Judge, suits: Callable[[Pick], bool], extensions: Sequence[Named] = ()) -> list[Pick] | None:
    """Take the newest release of each extension that `suits`, and that leaves the others one that does."""
    ordered = [each for each in _in_order(judge) if not extensions or each in extensions]
    known: dict[int, bool] = {}

    def candidates(named: Named, beside: Sequence[Pick]) -> Iterator[Pick]:
        for pick in judge.picks(named):
            if id(pick) not in known:
                known[id(pick)] = suits(pick)
            if known[id(pick)] and judge.agree(pick, beside):
                yield pick

    if not all(any(candidates(named, ())) for named in ordered):
        return None
    chosen: list[Pick] = []
    for at, named in enumerate(ordered):
        rest = ordered[at + 1 :]
        fitting = (each for each in candidates(named, chosen) if all(any(candidates(n, [*chosen, each])) for n in rest))
        if (pick := next(fitting, None)) is None:
            return None
        chosen.append(pick)
    return chosen


def _in_order(judge: Judge) -> list[Named]:
    """Sort the extensions: the exact ones, and then those that put most limits on others."""

    def rank(named: Named) -> tuple[bool, int]:
        newest = judge.picks(named)[0].build
        return not named.exact, -len(newest.requires) - len(newest.asserts)

    return sorted(judge.question.extensions, key=rank)


def _installs(pick: Pick, judge: Judge) -> bool:
    """Tell whether pip finds a file for this Python, and whether the named packages meet its requirements."""
    found = errors(judge.alone(pick, judge.question.python))
    return not any(each.code == Code.PYTHON_MISMATCH for each in found) and not judge.refused_by_packages(pick)


def _is_made_for(pick: Pick, name: str, release: str) -> bool:
    build, series = pick.build, pick.named.tag.series
    ranges = [str(each.specifier) for each in map(requirement, build.requires) if each.name == name]
    ranges += filter(None, [series and f"=={series}.*", build.comes_with])
    return all(admits(each, release) for each in ranges)
