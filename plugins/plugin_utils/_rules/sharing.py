"""Whether two frameworks can live in one environment, which has one Python and one set of NVIDIA's libraries."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from .._core.findings import Code, Finding, errors
from .._core.versions import admits, major, minor, older, requirement
from .._facts import Build, CudaWheels, Facts
from .._facts.frameworks import ToolWheel
from .choices import Choice
from .judge import accepts_cudnn, judge
from .packages import exclude_each_other, pins
from .question import Question
from .runtime import runtime_needs
from .verdicts import NOT_COVERED


def brings_cuda(choice: Choice) -> bool:
    return choice.runtime in ("bundled", "wheels")


def same_cuda(one: Choice, other: Choice) -> bool:
    """Tell whether two builds use the same CUDA. It is true too if one uses none, or the facts do not say which."""
    if "none" in (one.runtime, other.runtime) or not (one.build.cuda and other.build.cuda):
        return True
    return major(one.build.cuda) == major(other.build.cuda)


def nvidia_wheels(choice: Choice, facts: Facts) -> tuple[str, ...]:
    """NVIDIA's wheels that pip installs with it, as far as they are known."""
    build = choice.build
    if build.os != "linux" or not (choice.runtime == "bundled" or (choice.runtime == "wheels" and choice.extra)):
        return ()
    if listed := _listed(build, facts):
        return listed
    if choice.runtime != "bundled" or not build.cuda or major(build.cuda) != 12 or not build.cudnn:
        return ()
    # The builds in the vendor's index pin them as those on PyPI do.
    return f"nvidia-cuda-runtime-cu12=={minor(build.cuda)}.*", f"nvidia-cudnn-cu12=={minor(build.cudnn)}.*"


def missing_tools(choice: Choice, facts: Facts) -> list[str]:
    """Return the wheel with ptxas, for a build that runs on another framework's CUDA, which lacks that tool."""
    if choice.extra or choice.runtime in ("bundled", "none") or choice.build.os != "linux":
        return []
    build = choice.build
    needs = runtime_needs(choice.framework.family, build.version, None, build.os, facts)
    wheels = (row for row in facts.rows(ToolWheel) if build.cuda and admits(row.cuda, minor(build.cuda)))
    by_cuda = [row.requirement for row in wheels if set(needs.tools) & set(row.provides)]
    return [line for line in _listed(build, facts) if "nvcc" in line] or by_cuda


def judge_beside(first: Choice, second: Choice, question: Question, facts: Facts) -> list[Finding]:
    """Judge the second build against the machine. Without a CUDA of its own, it uses the first's or the given one."""
    if second.runtime != "system" or first.runtime == "none" or not first.build.cuda:
        return judge(second, question, facts)
    cuda, cudnn = first.build.cuda, first.build.cudnn
    if first.runtime != "bundled":  # these are only the oldest that it takes
        cuda, cudnn = str(major(cuda)) if major(cuda) > 10 else cuda, cudnn and str(major(cudnn))
    if first.runtime == "system":
        cuda, cudnn = question.cuda or cuda, question.cudnn or cudnn
    found = [
        replace(each, message=f"{each.message} That is the one that {first.label} uses.", fix="", proposals=())
        if each.code in (Code.CUDA_MISMATCH, Code.CUDNN_MISMATCH)
        else each
        for each in judge(second, replace(question, cuda=cuda, cudnn=cudnn), facts)
    ]
    if question.cuda and errors(found) and not errors(own := judge(second, question, facts)):
        return own
    return found


def clashes(first: Choice, second: Choice, question: Question, facts: Facts) -> list[Finding]:
    """Find the first reason why the two cannot be installed together."""
    for code, why in _reasons(first, second, question, facts):
        message = f"{first.label} and {second.label} cannot share an environment: {why}."
        source = "; ".join(dict.fromkeys(f"{first.build.source}; {second.build.source}".split("; ")))
        return [Finding(Code(code), "error", message, "", source)]
    return []


def declared_collision(first: Choice, second: Choice, facts: Facts) -> tuple[str, str] | None:
    """Find two requirements that exclude each other. pip sees these too, and tries an older release."""
    return _collision(*((*each.build.requires, *nvidia_wheels(each, facts)) for each in (first, second)))


def without_doubts(found: list[Finding], question: Question) -> list[Finding]:
    """Drop the `not-covered` findings if the packages themselves will be read."""
    return [each for each in found if each.code != NOT_COVERED or not question.packages_read]


def _reasons(first: Choice, second: Choice, question: Question, facts: Facts) -> Iterator[tuple[str, str]]:
    one, other = first.build, second.build
    if one.python and other.python and not question.python and not set(one.python) & set(other.python):
        yield Code.PYTHON_MISMATCH, "there is no Python that both have wheels for"
    if not same_cuda(first, second) and brings_cuda(second):
        both = f"one is for CUDA {one.cuda} and the other for {other.cuda}"
        if brings_cuda(first):
            yield Code.PACKAGE_CONFLICT, f"{both}, and NVIDIA's wheels for the two own the same files"
        elif one.cudnn and other.cudnn and major(one.cudnn) == major(other.cudnn):
            yield (
                Code.CUDA_MISMATCH,
                f"{both}, and each needs its own cuDNN {major(one.cudnn)} under the same file name",
            )
    if brings_cuda(first) and brings_cuda(second):
        for lender, user in ((first, second), (second, first)):
            cudnn = lender.build.cudnn
            if cudnn and not accepts_cudnn(user.build, cudnn if lender.runtime == "bundled" else str(major(cudnn))):
                yield (
                    Code.CUDNN_MISMATCH,
                    f"{user.build.name} needs cuDNN {user.build.cudnn}, and {lender.build.name} brings {cudnn}",
                )
    if pair := declared_collision(first, second, facts) or _collision(
        *(_needs(each, question, facts) for each in (first, second))
    ):
        yield Code.PACKAGE_CONFLICT, f"one needs {pair[0]} and the other {pair[1]}"


def is_older_than(lender: Choice, borrower: Choice) -> bool:
    """Whether the libraries of one are older than those that the other was built with."""
    return older(lender.build.cuda or "999", borrower.build.cuda or "0")


def _needs(choice: Choice, question: Question, facts: Facts) -> tuple[str, ...]:
    known = pins(choice, question.os.wheels, question.python, facts)
    return (*choice.build.requires, *(pin.good for pin in known if pin.severity == "error"))


@cache
def _collision(ones: tuple[str, ...], others: tuple[str, ...]) -> tuple[str, str] | None:
    return next(((a, b) for a in ones for b in others if exclude_each_other(requirement(a), requirement(b))), None)


def _listed(build: Build, facts: Facts) -> tuple[str, ...]:
    rows = (row for row in facts.rows(CudaWheels) if (row.name, row.variant) == (build.name, build.variant))
    return next((row.requires for row in rows if admits(row.versions, build.version)), ())
