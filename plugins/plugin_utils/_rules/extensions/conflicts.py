"""The versions of other packages that an extension asks for, checks, or is known to fail with."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from packaging.utils import canonicalize_name

from ..._core.findings import Code, Finding
from ..._core.versions import admits, requirement
from ..._facts import Facts, Pin
from ..choices import Choice
from ..named_extensions import Pick
from ..packages import pins, shares
from ..proposals import install, proposing
from ..question import Question

# For each name, what the environment has of it: a requirement, and the words for it.
Present = dict[str, list[tuple[str, str]]]


def of_packages(question: Question, facts: Facts) -> Present:
    """List the packages that are neither extensions nor their frameworks."""
    families = {each.extension.family for each in question.extensions}
    found: Present = defaultdict(list)
    for package in question.packages:
        name = canonicalize_name(package.name)
        if package.specifier and not facts.extension(name) and name not in families:
            found[name].append((f"{name}{package.specifier}",) * 2)
    return dict(found)


def of_framework(base: Choice, question: Question, facts: Facts) -> Present:
    """List the framework, and the extension that it installs unless that is named."""
    build = base.build
    found = {build.name: [(f"{build.name}=={build.version}", base.label)]}
    named = {each.extension.name for each in question.extensions}
    for extension in facts.extensions.values():
        if extension.pinned_by == build.name and extension.name not in named and base.runtime != "none":
            for each in facts.extension_builds(extension.name):
                if each.os == question.os.wheels and each.comes_with and admits(each.comes_with, build.version):
                    line = f"{each.name}=={each.version}"
                    found.setdefault(each.name, [(line, f"{line}, which {base.label} installs")])
    return found


def of_picks(chosen: Iterable[Pick]) -> Present:
    names = ((pick, pick.extension.module or pick.build.name) for pick in chosen if pick.listed or pick.named.exact)
    return {name: [(f"{name}=={pick.build.version}", pick.label)] for pick, name in names}


def declared_conflicts(pick: Pick, present: Present) -> Iterator[Finding]:
    """Find what pip itself would refuse."""
    for line, words in _outside(pick.build.requires, present):
        yield _conflict(pick, f"needs {line}, which rules out {words}.", line)


def hidden_conflicts(pick: Pick, present: Present, question: Question, facts: Facts) -> Iterator[Finding]:
    """Find what pip installs without a word, and what fails later."""
    for line, words in _outside(pick.build.asserts, present):
        yield _conflict(pick, f"refuses to be imported without {line}, and this is {words}.", installable(line, facts))
    for pin in pins_of(pick, question, facts):
        name = requirement(pin.bad).name
        for words in (words for line, words in present.get(name, ()) if _shared(line, pin.bad) == {True}):
            compiled = name == pick.extension.family and pick.kind in ("wheel", "source")
            message = f"{pick.label} fails with {words}: {pin.effect}" + (f' ("{pin.error}").' if pin.error else ".")
            code = Code.EXTENSION_MISMATCH if compiled else Code.PACKAGE_CONFLICT
            finding = Finding(code, pin.severity, message, "", pin.source)
            yield proposing(finding, install(pin.good)) if _is_free(name, pick, facts) else finding


def installable(line: str, facts: Facts) -> str:
    """Name the distribution that serves a check for a module: mmcv<2 is mmcv-full, and mmseg is mmsegmentation."""
    wanted = requirement(line)
    own = facts.extension(wanted.name)
    if own and (own.plain is None or _shared(line, wanted.name + own.plain) != {True}):
        return line
    other = next((each.name for each in facts.extensions.values() if each.module == wanted.name), wanted.name)
    return other + line.removeprefix(wanted.name)


def pins_of(pick: Pick, question: Question, facts: Facts) -> list[Pin]:
    if pick.named.by_address or not (pick.listed or pick.named.exact):
        return []
    return pins(
        Choice(pick.extension.as_framework(), pick.build, "bundled"), question.os.wheels, question.python, facts
    )


def _is_free(name: str, pick: Pick, facts: Facts) -> bool:
    """Tell whether another release of a package can be installed without changing the framework."""
    other = facts.extension(name)
    return name != pick.extension.family and not (other and other.pinned_by)


def _outside(lines: Iterable[str], present: Present) -> Iterator[tuple[str, str]]:
    for line in lines:
        yield from (
            (line, words) for own, words in present.get(requirement(line).name, ()) if _shared(own, line) == {False}
        )


@cache
def _shared(own: str, line: str) -> set[bool]:
    return shares(requirement(own), requirement(line))


def _conflict(pick: Pick, why: str, line: str) -> Finding:
    finding = Finding(Code.PACKAGE_CONFLICT, "error", f"{pick.label} {why}", "", pick.build.source)
    return finding if requirement(line).name == pick.extension.family else proposing(finding, install(line))
