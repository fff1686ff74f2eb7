"""Migrates the generations of release 0.2, which have no list of their own files."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ....module_utils._host.environment import protect
from ....module_utils._host.lib import layout
from ..step import Action, Run, Step
from .builder import Builder


@dataclass(frozen=True)
class Protect(Action):
    prefix: str
    name: str
    root: bool

    def apply(self, run: Run) -> None:
        run.remote.as_root(self.root).call(protect.generations, prefix=self.prefix, name=self.name)


def migration_steps(builder: Builder, role: str) -> Iterator[Step]:
    """Each keeps its generation, so a rollback goes where it went before."""
    prefix = builder.host.prefix
    wanted = [each.name for each in builder.config.environments if not each.absent]
    for name in (layout.CONDA, *wanted):
        if prefix.build(name).unprotected and (builder.root or prefix.writable):
            title = f"protect people's files and jobs in {name.lstrip('_')}"
            action = Protect(prefix.path, name, builder.root)
            yield Step(role, title, "no list of gpulab's files", "the same packages, updated in place", action)
