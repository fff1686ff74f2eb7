"""How a user gets into an environment: the line for the login shell, and the scripts that it needs."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from ...module_utils._host import entrances, layout
from .builds import Builder
from .steps import Remote, Step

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
    outdated = prefix.build(name).old_activation and not (builder.root or prefix.writable)
    conda_fails = prefix.python_home and (outdated or builder.wishes.conda.kind == "existing")
    if conda and not kind and not conda_fails:
        return f"source {shlex.quote(conda + '/bin/activate')} {name}"
    verb, kind = "." if kind == "sh" else "source", kind or "sh"
    if outdated and (kind != "sh" or prefix.python_home):
        return "; ".join(entrances.commands(kind, [f"{link}/bin"]))
    return f"{verb} {entrances.quote(kind, f'{link}/{entrances.SCRIPTS[kind]}')}"


def update_steps(builder: Builder, role: str) -> Iterator[Step]:
    """For builds of earlier releases. A prefix that only its owner uses stays as it is while its activation works."""
    prefix = builder.host.prefix
    wanted = [each.name for each in builder.wishes.environments if not each.absent]
    shared = builder.root or builder.wishes.assume or any(prefix.build(name).sharers for name in wanted)
    needed = shared or prefix.python_home or _KINDS.get(prefix.shell, "sh") != "sh"
    for name in (layout.CONDA, *wanted):
        if needed and prefix.build(name).old_activation and (builder.root or prefix.writable):

            def run(remote: Remote, name: str = name) -> None:
                remote.call("entrances.update", root=builder.root, prefix=prefix.path, name=name)

            yield Step(role, f"update the activation of {name.lstrip('_')}", "outdated", "for every shell", run)
