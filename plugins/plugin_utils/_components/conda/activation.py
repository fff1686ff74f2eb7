"""How a user gets into an environment: the line for the login shell, and the scripts that it needs."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from ....module_utils._host.environment import activation, protect
from ....module_utils._host.lib import layout
from ..._remote.calls import Remote
from ..generations.builder import Builder
from ..step import Closure, Step

# By a shell's name, the kind of script that it reads. conda's own `activate` serves the others: bash and zsh.
_KINDS = {"csh": "csh", "bsd-csh": "csh", "tcsh": "csh", "fish": "fish"}
_KINDS |= dict.fromkeys(("sh", "ash", "dash", "ksh", "ksh93", "mksh"), "sh")


def line(builder: Builder, conda: str | None, name: str) -> str:
    """What the connecting user types. `conda` is the root of the conda that can activate this environment, if any."""
    prefix = builder.host.prefix
    kind, link = _KINDS.get(prefix.shell), layout.Layout(prefix.path).link(name)
    if builder.host.windows:
        return f'"{link}\\activate"'
    # A user who may only read the prefix cannot update what an earlier release wrote.
    outdated = prefix.build(name).unprotected and not (builder.root or prefix.writable)
    conda_fails = prefix.python_home and (outdated or builder.config.conda.kind == "existing")
    if conda and not kind and not conda_fails:
        return f"source {shlex.quote(conda + '/bin/activate')} {name}"
    verb, kind = "." if kind == "sh" else "source", kind or "sh"
    if outdated and (kind != "sh" or prefix.python_home):
        return "; ".join(activation.commands(kind, [f"{link}/bin"]))
    return f"{verb} {activation.quote(kind, f'{link}/{activation.SCRIPTS[kind]}')}"


def update_steps(builder: Builder, role: str) -> Iterator[Step]:
    """For builds of earlier releases. They keep their generation, so a rollback goes where it went before."""
    prefix = builder.host.prefix
    wanted = [each.name for each in builder.config.environments if not each.absent]
    for name in (layout.CONDA, *wanted):
        if prefix.build(name).unprotected and (builder.root or prefix.writable):

            def run(remote: Remote, name: str = name) -> None:
                remote.as_root(builder.root).call(protect.generations, prefix=prefix.path, name=name)

            title = f"protect people's files and jobs in {name.lstrip('_')}"
            yield Step(role, title, "made by an earlier release", "the same packages, updated in place", Closure(run))
