"""Which release `check` judges: the one that pip would pick, or the one that stands in for a pre-release."""

from __future__ import annotations

from dataclasses import replace

from .._core.versions import older, version
from .._facts import Build, Facts
from .choices import of_variant, releases
from .judge import has_python
from .question import Question
from .requirement import Wish


def release_for(wish: Wish, question: Question, facts: Facts) -> list[Build]:
    """The builds of one release. Where a backend is named, its GPU code counts, under the framework's own release."""
    release = _release(wish, question, facts) if wish.exact or not wish.backend else []
    backed = _with_backend(wish, facts)
    if not release or not backed:
        return release or ([] if wish.exact else backed)
    own = release[0]
    return [replace(build, version=own.version, requires=own.requires) for build in backed]


def _with_backend(wish: Wish, facts: Facts) -> list[Build]:
    """A backend that no release pins was built like those on both sides of it."""
    if not wish.backend:
        return []
    asked = version(wish.backend)
    alike = [(version(b.backend or b.version), b) for b in facts.builds(wish.name) if of_variant(b, wish.variant)]
    before = [build for backend, build in alike if backend <= asked]
    return before[-1:] if any(backend >= asked for backend, _ in alike) else []


def stand_in(wish: Wish, question: Question, facts: Facts) -> Wish | None:
    """For a nightly or release candidate, the release that came of it.

    A nightly for some CUDA often has no such release, and then the series before or after it serves.
    """
    if not wish.exact or not version(wish.exact).is_prerelease:
        return None
    asked = version(wish.exact)
    candidates = {
        version(build.version)
        for build in facts.builds(wish.name)
        if wish.variant == "cpu"
        or (of_variant(build, wish.variant) and (not wish.variant or build.os == question.os.wheels))
    }
    near = [
        each
        for each in candidates
        if each.major == asked.major and abs(each.minor - asked.minor) <= bool(wish.variant) and not each.is_prerelease
    ]
    if not near:
        return None
    later = [each for each in near if each > asked and each.minor == asked.minor]
    earlier = [each for each in near if each < asked]
    final = str(min(later) if later else max(earlier) if earlier else min(near))
    return replace(wish, specifier=f"=={final}", exact=final)


def _release(wish: Wish, question: Question, facts: Facts) -> list[Build]:
    """The builds of the release that pip would pick: the newest with a wheel for this Python and glibc."""
    builds, glibc, python = facts.builds(wish.name), question.os.glibc, question.python
    if not wish.exact:
        named = [build for build in builds if (build.name, build.os) == (wish.name, question.os.wheels)]
        named = named if wish.name.endswith("-gpu") else []
        builds = tuple(build for build in named or builds if wish.variant == "cpu" or of_variant(build, wish.variant))
    versions = releases(wish, builds)
    for each in versions[:1] if wish.exact else versions:
        release = [build for build in builds if build.version == each]
        usable = [build for build in release if build.os == question.os.wheels] or release
        usable = [build for build in usable if wish.variant or build.origin == "pypi"] or usable
        if any(
            (not python or has_python(b, python, facts)) and not older(glibc or "9", b.glibc or "0") for b in usable
        ):
            return release
    return [build for build in builds if build.version in versions[:1]]
