"""PyTorch's CPU build from conda-forge."""

from __future__ import annotations

from dataclasses import replace

from packaging.requirements import InvalidRequirement, Requirement

from ..._config.environment import Environment
from ..._rules.model import Stack


def prefers_conda_forge(stack: Stack) -> bool:
    return stack.family == "torch" and stack.device == "cpu" and stack.source == "index"


def is_from_conda_forge(stack: Stack) -> bool:
    return not stack.requirements and stack.source != "wheel"


def from_conda_forge(stack: Stack, environment: Environment) -> Stack:
    """Take PyTorch's CPU build from conda-forge, which a lab must reach anyway. PyPI has none for Linux."""
    try:
        pinned = len(Requirement(environment.framework).specifier) > 0 or environment.as_of is not None
    except InvalidRequirement:
        pinned = True
    spec = f"pytorch-cpu={stack.version}" if pinned else "pytorch-cpu"
    reason, python = f"It is conda-forge's {'' if pinned else 'newest '}CPU build.", environment.python
    if environment.project:  # conda-forge skips some releases, and an earlier one in the project's range will do
        bounds = [str(each).partition("+")[0] for each in Requirement(environment.framework).specifier]
        bounds = [each.lstrip("=") if each.endswith("*") else each for each in bounds]
        spec, reason = (
            f"pytorch-cpu {','.join([*bounds, f'<={stack.version}'])}",
            f"{stack.reason} It gets conda-forge's CPU build.",
        )
        python = stack.python
    # Which release and which Python conda-forge has shows only in the lock.
    stack = replace(stack, python=python or (stack.python if stack.others else "3"))
    # conda-forge keeps the companions in step by itself.
    constraints = tuple(text for text in stack.constraints if Requirement(text).name not in stack.companions)
    stack = replace(stack, constraints=constraints)
    return replace(stack, requirements=(), source="pypi", location=None, conda_specs=(spec,), reason=reason)
