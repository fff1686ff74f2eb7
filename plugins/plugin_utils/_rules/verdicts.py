"""From findings to a verdict."""

from __future__ import annotations

from collections.abc import Iterable

from .._core.findings import About, Code, Finding, Verdict, errors
from .model import Answer, Stack

NOT_COVERED = Code.NOT_COVERED

# The order in which a person would run into them: installing, importing, finding the GPU, running a kernel.
# A GPU that the build cannot use goes before the libraries, since no change of those would help.
_ORDER = (
    Code.PYTHON_MISMATCH,
    Code.OS_UNSUPPORTED,
    Code.PACKAGE_CONFLICT,
    Code.DRIVER_DROPPED_GPU,
    Code.DRIVER_FLAVOR,
    Code.CPU_ONLY_BUILD,
    Code.EXTENSION_MISMATCH,
    Code.GPU_TOO_NEW,
    Code.GPU_TOO_OLD,
    Code.CUDA_MISMATCH,
    Code.DRIVER_TOO_OLD,
    Code.CUDNN_MISMATCH,
    Code.COMPILER_MISMATCH,
)


def not_covered(message: str, fix: str = "Upgrade gpulab, or add it to a facts file of your own (--facts).") -> Finding:
    return Finding(NOT_COVERED, "warning", message, fix, "gpulab's facts")


def verdict(findings: list[Finding]) -> Verdict:
    if errors(findings):
        return "broken"
    return "unknown" if any(finding.code == NOT_COVERED for finding in findings) else "ok"


def answer(findings: Iterable[Finding], stack: Stack | None = None) -> Answer:
    def rank(finding: Finding) -> tuple[bool, int]:
        if finding.subject and finding.subject.kind == About.TOOLKIT:  # it stops the compiler, so nothing is installed
            return finding.severity != "error", 0
        return finding.severity != "error", _ORDER.index(finding.code) if finding.code in _ORDER else len(_ORDER)

    ordered = sorted(dict.fromkeys(findings), key=rank)
    return Answer(verdict(ordered), tuple(ordered), stack)
