"""`check` for the extensions: what is wrong with each, and the nearest releases that work."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from ..._core.findings import Code, Finding, Proposal, errors
from ..._core.versions import version
from ..._facts import Build, Facts
from ..choices import Choice
from ..model import Setup
from ..named_extensions import Named, Pick
from ..nearest import Suits, nearest_build, take
from ..proposals import proposals_of, proposing
from ..question import Question, read_cuda, with_frameworks_of
from ..requirement import FrameworkSpec
from ..verdicts import NOT_COVERED
from .judge import Judge
from .selection import Bases, as_pip_would, narrowed
from .sources import address, command, is_easy

_TRIED = 12  # releases, for each of which all builds of the framework are searched
_judge = lru_cache(maxsize=8)(Judge)


def with_their_frameworks(setup: Setup, question: Question, facts: Facts) -> Question:
    """Give each framework the release that pip installs with the extensions, also where only they ask for it."""
    judge = Judge(question, facts)
    # On Windows, PyPI's builds bring no CUDA, so people have taken theirs from elsewhere.
    tied = [
        each for each in question.extensions if judge.picks(each)[0].build.built_for and question.os.wheels == "linux"
    ]
    question = with_frameworks_of(setup, question, tied, facts)
    if question.packages_read:
        return question
    others = tuple(narrowed(each, judge) for each in question.others)
    return replace(question, spec=question.spec and narrowed(question.spec, judge), others=others)


def extension_findings(builds: Sequence[Choice], question: Question, facts: Facts) -> list[Finding]:
    """Judge the releases that pip would install beside these builds of the frameworks."""
    specs = (each for each in (question.spec, *question.others) if each)
    stand_ins = filter(None, map(_by_its_name, specs))
    bases: Bases = {each.framework.family: each for each in (*stand_ins, *builds)}
    judge = _judge(question, facts)
    chosen = as_pip_would(bases, judge)
    return [each for pick in chosen for each in findings_of(pick, chosen, bases, judge, judge.question.python)]


def findings_of(pick: Pick, chosen: Sequence[Pick], bases: Bases, judge: Judge, python: str | None) -> list[Finding]:
    question = judge.question
    found = judge.findings(pick, bases.get(pick.extension.family), chosen, python)
    if any(each.severity == "error" or not each.fix for each in found):
        found = _with_fixes(found, pick, chosen, bases, judge, python)
    if not question.packages_read:
        return found
    # A lock reads the packages themselves, and a run proves them. Of a source, nobody here knows how it was compiled.
    certain = question.installed and (pick.kind != "source" or pick.named.tag.is_understood)
    return [
        each if certain and each.code != Code.OS_UNSUPPORTED else replace(each, severity="warning")
        for each in found
        if each.code != NOT_COVERED
    ]


def machine_refusal(bases: Bases, judge: Judge) -> list[Finding]:
    """Find why an extension cannot work with any build of its framework. The `bases` serve only for the fixes."""
    chosen, python = as_pip_would({}, judge), judge.question.python
    wrong = ((pick, errors(judge.alone(pick, python))) for pick in chosen)
    return [each for pick, found in wrong if found for each in _with_fixes(found, pick, chosen, bases, judge, python)]


def extensions_suit(choice: Choice, question: Question, facts: Facts) -> bool:
    return _suit(choice, _judge(question, facts))


def _by_its_name(spec: FrameworkSpec) -> Choice | None:
    """Describe a framework that the facts may lack. Its version alone can rule an extension out."""
    if not (spec.framework and spec.exact):
        return None
    cuda = read_cuda(spec.variant) if re.fullmatch(r"cu\d{2,3}", spec.variant or "") else None
    build = Build(name=spec.name, version=spec.exact, cuda=cuda, source="")
    return Choice(
        spec.framework, replace(build, variant=spec.variant or "", local=spec.variant), "bundled", from_wheel=True
    )


def _suit(choice: Choice, judge: Judge) -> bool:
    """Tell whether the extensions, as they are named, work with this build of their framework."""
    chosen = as_pip_would({choice.framework.family: choice}, judge)
    own = (each for each in chosen if each.extension.family == choice.framework.family)
    return all(is_sound(judge.beside(each, choice, judge.question.python)) for each in own)


def _with_fixes(
    found: list[Finding], pick: Pick, chosen: Sequence[Pick], bases: Bases, judge: Judge, python: str | None
) -> list[Finding]:
    question, facts, extension = judge.question, judge.facts, pick.extension
    base = bases.get(extension.family)
    releases, builds = [], []
    if other := _nearest_release(pick, chosen, base, judge, python):
        words = f"Take {other.label}: `{command(other, base, question, facts)}`."
        releases.append(Proposal(words, packages=(other.label,)))
    beside = judge.beside(pick, base, python) if base else []
    if base and errors(beside):
        releases = [*_other_wheel(pick, base, judge, python), *releases]
        if not question.wheel and not errors(judge.alone(pick, python)):
            build = _nearest_build(base, judge, lambda each: _suit(each, judge))
            builds += [take(build, question)] if build else []
    if base and not releases and not builds and not question.wheel and errors(found):
        releases = _both(pick, chosen, base, judge, python)
    last = Proposal(extension.otherwise or f"Do without {extension.name} here, or give it an environment of its own.")
    fixed = []
    for finding in found:
        own = [each for each in proposals_of(finding) if each.words]
        if finding.severity == "error" or not own:
            switch = [*releases, *(builds if finding in beside else ())]
            local = finding.code in (Code.CUDA_MISMATCH, Code.PACKAGE_CONFLICT, Code.PYTHON_MISMATCH)
            fixes = [*own, *switch] if local else [*switch, *own]
            finding = proposing(finding, *fixes, *([last] if not fixes or extension.otherwise else ()))
        fixed.append(finding)
    return fixed


def _other_wheel(pick: Pick, base: Choice, judge: Judge, python: str | None) -> list[Proposal]:
    """Propose the same release, built for this framework: from the index that has a wheel for each CUDA."""
    extension = pick.extension
    if extension.index and base.build.local:
        tagged = replace(pick, named=replace(pick.named, tag=replace(pick.named.tag, text="x", cuda=base.build.cuda)))
        if not errors(judge.beside(tagged, base, python)):
            line = f"pip install {extension.name}=={pick.build.version} --index-url {address(extension.index, base)}"
            return [Proposal(f"Take its build for {base.build.variant}, if there is one: `{line}`.")]
    return []


def _nearest_release(
    pick: Pick, chosen: Sequence[Pick], base: Choice | None, judge: Judge, python: str | None
) -> Pick | None:
    """Find the closest release that works. One that needs no compiling goes before all others."""
    ordered = list(_alternatives(pick, chosen, judge, python))
    if base is None:
        return next(iter(ordered), None)
    question = replace(judge.question, python=python)
    ordered.sort(key=lambda each: not is_easy(each, base, question, judge.facts))
    return next((each for each in ordered if is_sound(judge.beside(each, base, python))), None)


def _both(pick: Pick, chosen: Sequence[Pick], base: Choice, judge: Judge, python: str | None) -> list[Proposal]:
    """Propose another release of the extension together with the build of the framework that it needs."""
    for other in islice(_alternatives(pick, chosen, judge, python), _TRIED):
        if build := _nearest_build(base, judge, lambda each, other=other: is_sound(judge.beside(other, each, python))):  # type: ignore[misc]
            commands = f"`{build.command(python)}`, then `{command(other, build, judge.question, judge.facts)}`"
            return [Proposal(f"Take {build.label} with {other.label}: {commands}.")]
    return []


def _alternatives(pick: Pick, chosen: Sequence[Pick], judge: Judge, python: str | None) -> Iterator[Pick]:
    """List the other releases that suit the machine and the other extensions: the closest first, then the newer."""
    own = version(pick.build.version)
    every = [each for each in judge.picks(Named(pick.extension)) if each.listed and each.label != pick.label]
    place = sum(version(each.build.version) > own for each in every)
    others = [each for each in chosen if each.named != pick.named]
    closest = [every[at] for at in sorted(range(len(every)), key=lambda at: abs(at - place + 0.6))]
    for each in sorted(closest, key=lambda each: not is_sound(judge.alone(each, python))):
        found = judge.alone(each, python)
        if not errors(found) and all(one.code != NOT_COVERED for one in found) and judge.agree(each, others):
            yield each


def _nearest_build(base: Choice, judge: Judge, suits: Suits) -> Choice | None:
    """Find another build of the framework. Its companions change with it."""
    kept = tuple(each for each in judge.question.packages if each.name.lower() not in base.framework.companions)
    return nearest_build(base, replace(judge.question, packages=kept), judge.facts, suits)


def is_sound(found: Sequence[Finding]) -> bool:
    doubts = (NOT_COVERED, Code.EXTENSION_MISMATCH, Code.GPU_TOO_NEW)
    return not any(each.severity == "error" or each.code in doubts for each in found)
