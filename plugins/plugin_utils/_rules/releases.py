"""Which release `check` judges: the one that pip would pick, or the one that stands in for a pre-release."""

from __future__ import annotations

from dataclasses import replace

from .._core.versions import older, version
from .._facts import Build, Facts
from .choices import of_variant, releases
from .judge import has_python
from .question import Question
from .requirement import FrameworkSpec


def release_for(spec: FrameworkSpec, question: Question, facts: Facts) -> list[Build]:
    """The builds of one release. Where a backend is named, its GPU code counts, under the framework's own release."""
    release = _release(spec, question, facts) if spec.exact or not spec.backend else []
    backed = _with_backend(spec, facts)
    if not release or not backed:
        return release or ([] if spec.exact else backed)
    own = release[0]
    return [replace(build, version=own.version, requires=own.requires) for build in backed]


def _with_backend(spec: FrameworkSpec, facts: Facts) -> list[Build]:
    """Apply a named backend's GPU code. One that no release pins is taken to be like its neighbours."""
    if not spec.backend:
        return []
    asked = version(spec.backend)
    alike = [(version(b.backend or b.version), b) for b in facts.builds(spec.name) if of_variant(b, spec.variant)]
    before = [build for backend, build in alike if backend <= asked]
    return before[-1:] if any(backend >= asked for backend, _ in alike) else []


def stand_in(spec: FrameworkSpec, question: Question, facts: Facts) -> FrameworkSpec | None:
    """Return the final release that followed a nightly or a release candidate.

    A nightly for some CUDA often has no such release, and then the series before or after it serves.
    """
    if not spec.exact or not version(spec.exact).is_prerelease:
        return None
    asked = version(spec.exact)
    candidates = {
        version(build.version)
        for build in facts.builds(spec.name)
        if spec.variant == "cpu"
        or (of_variant(build, spec.variant) and (not spec.variant or build.os == question.os.wheels))
    }
    near = [
        each
        for each in candidates
        if each.major == asked.major and abs(each.minor - asked.minor) <= bool(spec.variant) and not each.is_prerelease
    ]
    if not near:
        return None
    later = [each for each in near if each > asked and each.minor == asked.minor]
    earlier = [each for each in near if each < asked]
    final = str(min(later) if later else max(earlier) if earlier else min(near))
    return replace(spec, specifier=f"=={final}", exact=final)


def _release(spec: FrameworkSpec, question: Question, facts: Facts) -> list[Build]:
    """The builds of the release that pip would pick: the newest with a wheel for this Python and glibc."""
    builds, glibc, python = facts.builds(spec.name), question.os.glibc, question.python
    if not spec.exact:
        named = [build for build in builds if (build.name, build.os) == (spec.name, question.os.wheels)]
        named = named if spec.name.endswith("-gpu") else []
        builds = tuple(build for build in named or builds if spec.variant == "cpu" or of_variant(build, spec.variant))
    versions = releases(spec, builds)
    for each in versions[:1] if spec.exact else versions:
        release = [build for build in builds if build.version == each]
        usable = [build for build in release if build.os == question.os.wheels] or release
        usable = [build for build in usable if spec.variant or build.origin == "pypi"] or usable
        if any(
            (not python or has_python(b, python, facts)) and not older(glibc or "9", b.glibc or "0") for b in usable
        ):
            return release
    return [build for build in builds if build.version in versions[:1]]
