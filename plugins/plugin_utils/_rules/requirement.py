"""Reading a framework as people type it: `pytorch 2.5.1 cu118`, `tensorflow_gpu==1.15`, `jax[cuda12]`."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from difflib import get_close_matches

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from .._core.findings import InputError
from .._core.versions import version_or_none
from .._facts import Facts, Framework

_MAX_LENGTH = 300


@dataclass(frozen=True)
class FrameworkSpec:
    """A requirement for a framework, such as `torch==2.5.1+cu124`, in its parts."""

    name: str  # the distribution
    framework: Framework | None
    specifier: str = ""  # without any local part
    exact: str | None = None  # the version after ==
    variant: str | None = None  # the local part: cu118, cpu
    extras: frozenset[str] = frozenset()
    backend: str | None = None  # the release of jaxlib, where that is named

    def __str__(self) -> str:
        extras = f"[{','.join(sorted(self.extras))}]" if self.extras else ""
        local = f"+{self.variant}" if self.variant else ""
        if self.framework and self.backend and not self.exact:
            return f"{self.framework.backend}=={self.backend}{local}"
        return f"{self.name}{extras}{self.specifier}{local}"


def read_requirement(text: str) -> Requirement:
    """Parse a pip requirement, or conda's `numpy=1.19`, or just `numpy 1.19`."""
    spelled = re.sub(r"^([A-Za-z][\w.-]*(?:\[[^\]]*\])?)(?: +| *= *)v?(?=\d)", r"\1==", text.strip()[:_MAX_LENGTH])
    try:
        if len(text) > _MAX_LENGTH or re.search(r"\d{20}", text):
            raise InvalidRequirement(text)
        return Requirement(re.sub(r"(?<=\d)\.x$", ".*", spelled))
    except InvalidRequirement:
        raise InputError(
            f"{text[:80]!r} is not a pip requirement.",
            "Write it as for pip: torch, tensorflow==2.15.1, 'jax[cuda12]', torch==2.5.1+cu118, 'numpy<2'.",
        ) from None


def read_framework(text: str, facts: Facts) -> FrameworkSpec:
    spelled, variant = _as_for_pip(text.strip().lower()), None
    # After a0 comes the commit of someone's own build.
    if match := re.search(r"[+ -](cu\d{2,3})$|[+ ](cpu)$|\+([a-z][\w.]*)$|(?<=a0)\+(\w[\w.]*)$", spelled[:_MAX_LENGTH]):
        before = spelled[: match.start()]
        # In mxnet-cu101 the suffix is part of the name.
        if match[0][0] != "-" or facts.framework(before):
            spelled, variant = before, match[match.lastindex or 0]
    glued = re.fullmatch(r"([a-z_-]+?)[-@]?(\d+\.\d[\w.]*)", spelled[:_MAX_LENGTH])
    if glued and facts.framework(canonicalize_name(glued[1])):
        spelled = f"{glued[1]}=={glued[2]}"
    wanted = read_requirement(re.sub(r"(?<=[a-z]) (?=[gc]pu\b)", "-", spelled))
    if wanted.url:
        raise InputError(f"{text[:80]!r} names a URL.", "Download the wheel, and give its path.")
    name: str = canonicalize_name(wanted.name)
    framework = facts.framework(name)
    if framework is None and not facts.extension(name):
        _refuse_misspelling(name, facts)
    elif framework and name not in framework.names:
        name = next(
            (known for known in framework.names if known.endswith("-gpu") == name.endswith("-gpu")), framework.names[0]
        )
    extras = {canonicalize_name(extra) for extra in wanted.extras}
    indexes = {extra for extra in extras if re.fullmatch(r"cu\d{2,3}", extra)}
    pinned = [clause.version for clause in wanted.specifier if clause.operator in ("==", "===")]
    exact = pinned[0] if pinned and "*" not in pinned[0] else None
    if exact:
        if not (parsed := version_or_none(exact)):
            raise InputError(f"{exact!r} is not a version.", f"Write it like {name}==2.5.1.")
        exact = parsed.public
    variant = variant or min(indexes, default=None)
    spec = FrameworkSpec(name, framework, str(wanted.specifier), exact, variant, frozenset(extras - indexes))
    # The early releases of a backend have numbers of their own.
    if framework and framework.backend == wanted.name and exact and variant:
        return replace(spec, specifier="", exact=None, backend=exact)
    return spec


def _as_for_pip(text: str) -> str:
    """Translate conda's `pytorch=1.12.1=py3.9_cuda11.3_cudnn8.3.2_0`, JAX's plugin and other vendors' builds."""
    if len(text) > _MAX_LENGTH:
        return text
    if match := re.fullmatch(r"([a-z-]+)[= ]+(\d[\w.]*)[= ]+((?:py\d|cuda\d|cpu_|gpu_)[\w.]*)", text):
        cuda = re.search(r"cuda(\d+)\.?(\d)(?!\d)", match[3])
        local = "+cpu" if "cpu" in match[3] else f"+cu{cuda[1]}{cuda[2]}" if cuda and "torch" in match[1] else ""
        return f"{match[1]}=={match[2]}{local}"
    return re.sub(
        r"\+(rocm[\d.]*|xpu|cpu\.[\w.]+)$", "+cpu", re.sub(r"^jax.(cuda\d+).(?:plugin|pjrt)", r"jax[\1]", text)
    )


def _refuse_misspelling(name: str, facts: Facts) -> None:
    if any(f"{name}-".startswith(f"{framework.family.split('-')[0]}-") for framework in facts.frameworks):
        return
    known = [word for framework in facts.frameworks for word in (*framework.names, *framework.aliases)]
    close = get_close_matches(name, known, 1, 0.8) or [word for word in known if sorted(word) == sorted(name)]
    if close:
        raise InputError(f"No framework is called {name!r}.", f"Did you mean {close[0]}?")
    if not name[0].isalpha():
        raise InputError(f"{name!r} is not the name of a framework.", "Write it like torch==2.5.1.")
