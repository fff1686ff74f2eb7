"""The known errors and their causes, kept as data beside this file."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from ..._core.findings import Code, Severity
from ..diagnose_driver import VGPU_FIX
from ..search import find_all, search
from .extensions import Extension, extension_near
from .tables import of_all_topics, table
from .text import lower

# An error that names its cause silences the symptoms that follow from it, those silence hints, and so on.
LEVELS = ("cause", "symptom", "hint", "likeness")
_CUDA_ERROR = r"cu(?:da|init)[^.;]{0,60}?(?:error|returned|code|status|result|failure)[:= (]{1,4}NUMBER\b(?![.,]\d)"
# These end a program whatever the state of its GPU, so a more serious line before the traceback does not explain them.
_APART = (Code.PACKAGE_CONFLICT, Code.PYTHON_MISMATCH, Code.EXTENSION_MISMATCH, Code.BUILD_TOOLS_MISSING)
_LIKENESS_REACH = 50_000  # characters from the end; in a longer log, some words always stand close together
_MOST_HARMLESS = 100


@dataclass(frozen=True)
class Cause:
    id: str
    code: Code
    why: str
    fix: str
    severity: Severity = "error"
    pin: str | None = None  # the `error` of the facts' pin that the fix names
    installs_driver: bool = False  # the fix brings a public driver

    def fix_for(self, vgpu: bool) -> str:
        return VGPU_FIX if vgpu and self.installs_driver else self.fix


@dataclass(frozen=True)
class Signature:
    patterns: tuple[str, ...]
    context: str | None  # must be found too, anywhere
    exception: str | None  # must not be
    in_extension: bool  # counts only if a known PyTorch extension is named beside it
    causes: tuple[Cause, ...]
    level: str
    source: str


@dataclass(frozen=True)
class Match:
    signature: Signature
    causes: tuple[Cause, ...]  # the signature's, with the error's own numbers
    quote: str
    extension: Extension
    library: str | None = None


@cache
def causes() -> dict[str, Cause]:
    entries: list[dict[str, Any]] = [
        entry | {"code": Code(entry.get("code") or entry["id"])} for entry in of_all_topics("causes")
    ]
    return {entry["id"]: Cause(**entry) for entry in entries}


@cache
def signatures() -> tuple[Signature, ...]:
    return tuple(
        Signature(
            (*entry["match"], *(_CUDA_ERROR.replace("NUMBER", number) for number in entry.get("cuda_errors", ()))),
            entry.get("with"),
            entry.get("unless"),
            "in_extension" in entry,
            tuple(causes()[name] for name in entry["causes"]),
            entry.get("level", LEVELS[0]),
            entry["source"],
        )
        for entry in of_all_topics("signatures")
    )


def matches(flat: str) -> list[Match]:
    """Return the signatures that the flattened text shows, from the first of LEVELS that has any."""
    lowered = _without_harmless(lower(flat))
    found = _first_level(flat, lowered)
    start = lowered.rfind("traceback (most recent call last)")
    if found and start > 0:
        last = _first_level(flat[start:], lowered[start:])
        fatal = [match for match in last if match.causes[0].code in _APART]
        found = fatal + [match for match in found if all(match.signature is not each.signature for each in fatal)]
    return found


def _first_level(flat: str, lowered: str) -> list[Match]:
    for level in LEVELS:
        if level == "likeness":
            flat, lowered = flat[-_LIKENESS_REACH:], lowered[-_LIKENESS_REACH:]
        found = [match for each in signatures() if each.level == level and (match := _match(each, flat, lowered))]
        if found:
            return found
    return []


def _match(signature: Signature, flat: str, lowered: str) -> Match | None:
    found = next(filter(None, (search(pattern, lowered) for pattern in signature.patterns)), None)
    if found is None or (signature.context and not search(signature.context, lowered)):
        return None
    if signature.exception and search(signature.exception, lowered):
        return None
    extension = extension_near(lowered, *found.span())
    if signature.in_extension and not extension.match:
        return None
    library = flat[slice(*found.span("library"))].rstrip(".") if "library" in found.re.groupindex else None
    detailed = tuple(_detailed(cause, lowered) for cause in signature.causes)
    return Match(signature, detailed, quote(flat, *found.span()), extension, library)


def _detailed(cause: Cause, lowered: str) -> Cause:
    for entry in of_all_topics("details"):
        if entry["cause"] == cause.id and (found := search(entry["match"], lowered)):
            return replace(cause, **{key: entry[key].format(*found.groups()) for key in ("why", "fix") if key in entry})
    return cause


def quote(flat: str, start: int, end: int) -> str:
    """Return the matched words, whole. The middle of a long match is left out."""
    before, after = flat[max(0, start - 40) : start], flat[end : end + 40]
    words = (before.rpartition(" ")[2] + flat[start:end] + after.partition(" ")[0]).strip(" .,:")
    return words if len(words) <= 140 else f"{words[:60]}...{words[-70:]}"


def harmless(lowered: str) -> tuple[str, ...]:
    return tuple(entry["note"] for entry in table("harmless", "harmless") if search(entry["match"], lowered))


def _without_harmless(lowered: str) -> str:
    for entry in table("harmless", "harmless"):
        for words in {found[0] for found in find_all(entry["match"], lowered)[:_MOST_HARMLESS]}:
            lowered = lowered.replace(words, "~" * len(words))  # positions stay the same
    return lowered
