"""Say so where a framework's newer releases have a GPU build under WSL2 only."""

from __future__ import annotations

from collections.abc import Sequence

from packaging.version import Version

from ..._facts import Facts
from ..._hostinfo.host import Host
from ..._rules import Setup, solve
from ..generations import prefix_system
from ..step import Part
from .choice import EnvironmentChoice


def wsl_notes(host: Host, choices: Sequence[EnvironmentChoice], facts: Facts) -> Part:
    part, distributions = Part(), prefix_system(host).wsl_distributions
    if distributions is None:
        return part
    for choice in choices:
        environment, stack = choice.environment, choice.stack
        if stack is None or stack.device != "gpu" or choice.wheel or environment.as_of or environment.cuda:
            continue
        here, there = (solve(Setup(environment.framework, os=os), facts).stack for os in (host.os.name, "wsl2"))
        if not (here and there and Version(there.version) > Version(here.version)):
            continue
        # Otherwise the facts merely lack that release for Windows.
        if solve(Setup(f"{there.family}=={there.version}", os=host.os.name), facts).verdict == "broken":
            distribution = ", ".join(distributions) or "a WSL2 distribution (`wsl --install`)"
            part.summary.append(
                f"{environment.name}: {stack.family} after {here.version} has no GPU build for native Windows. "
                f"For {there.version}, list {distribution} in the inventory as a Linux host."
            )
    return part
