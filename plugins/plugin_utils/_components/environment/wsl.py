"""Say so where a framework's newer releases have a GPU build under WSL2 only."""

from __future__ import annotations

from collections.abc import Sequence

from packaging.version import Version

from ..._facts import Facts
from ..._hostinfo.host import Host
from ..._rules import Setup, solve
from ..step import Part
from .choice import Choice


def wsl_notes(host: Host, choices: Sequence[Choice], facts: Facts) -> Part:
    assert host.windows is not None
    part = Part()
    for choice in choices:
        wish, stack = choice.environment, choice.stack
        if stack is None or stack.device != "gpu" or choice.wheel or wish.as_of or wish.cuda:
            continue
        here, there = (solve(Setup(wish.framework, os=os), facts).stack for os in (host.os.name, "wsl2"))
        if not (here and there and Version(there.version) > Version(here.version)):
            continue
        # Otherwise the facts merely lack that release for Windows.
        if solve(Setup(f"{there.family}=={there.version}", os=host.os.name), facts).verdict == "broken":
            distribution = ", ".join(host.windows.wsl2) or "a WSL2 distribution (`wsl --install`)"
            part.summary.append(
                f"{wish.name}: {stack.family} after {here.version} has no GPU build for native Windows. "
                f"For {there.version}, list {distribution} in the inventory as a Linux host."
            )
    return part
