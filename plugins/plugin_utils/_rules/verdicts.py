"""From findings to a verdict."""

from __future__ import annotations

from collections.abc import Iterable

from .._core.findings import Finding, Verdict, errors
from .model import Answer, Stack

NOT_COVERED = "not-covered"

# The order in which a person would run into them: installing, importing, finding the GPU, running a kernel.
# A GPU that the build cannot use goes before the libraries, since no change of those would help.
_ORDER = (
    "python-mismatch",
    "os-unsupported",
    "package-conflict",
    "driver-dropped-gpu",
    "driver-flavor",
    "cpu-only-build",
    "gpu-too-new",
    "gpu-too-old",
    "cuda-mismatch",
    "driver-too-old",
    "cudnn-mismatch",
    "compiler-mismatch",
)


def not_covered(message: str, fix: str = "Upgrade gpulab, or add it to a facts file of your own (--facts).") -> Finding:
    return Finding(NOT_COVERED, "warning", message, fix, "gpulab's facts")


def verdict(findings: list[Finding]) -> Verdict:
    if errors(findings):
        return "broken"
    return "unknown" if any(finding.code == NOT_COVERED for finding in findings) else "ok"


def answer(findings: Iterable[Finding], stack: Stack | None = None) -> Answer:
    def rank(finding: Finding) -> tuple[bool, int]:
        return finding.severity != "error", _ORDER.index(finding.code) if finding.code in _ORDER else len(_ORDER)

    ordered = sorted(dict.fromkeys(findings), key=rank)
    return Answer(verdict(ordered), tuple(ordered), stack)
