"""The miniconda role's part: a conda, and the settings by which it knows gpulab's environments."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from ....module_utils._host.lib import layout
from ....module_utils._host.lib import settings as host_settings
from ....module_utils._host.lib.recipe import Recipe
from ..._artifacts.artifacts import Artifacts
from ..._artifacts.cache import CachedFile
from ..._artifacts.needs import Download, LocalFile, Need
from ..._core.findings import Finding, InputError
from ..._core.redact import redact_data
from ..._facts import Facts
from ..generations import kept
from ..generations.builder import Builder
from ..generations.installer import PrefixInstaller
from ..generations.migration import migration_steps
from ..generations.sending import GROWTH
from ..step import Action, Part, Run, Step
from .linux import LinuxConda
from .system import ROLE, CondaSystem
from .windows import WindowsConda


@dataclass(frozen=True)
class RunCondaInstaller(Action):
    installer: PrefixInstaller
    file: Need[CachedFile]
    record: Mapping[str, str]
    recipe: Recipe

    def resolve(self, artifacts: Artifacts) -> Sequence[Need[Any]]:
        return [self.file]

    def apply(self, run: Run) -> list[Finding]:
        store, root = self.installer.host.prefix.store, self.installer.root
        [path] = run.remote.send([run.files.get(self.file)], store, root=root, growth=2 * GROWTH)
        return self.installer.build(run, layout.CONDA, None, self.record, {**self.recipe, "installer": path})


@dataclass(frozen=True)
class SetBlock(Action):
    """Write gpulab's block into a settings file, or with None, take it out."""

    path: str
    block: str | None
    prefix: str
    conda: str  # its root
    root: bool

    def apply(self, run: Run) -> None:
        runs = [f"{self.conda}/{part}" for part in ("etc/profile.d/conda.sh", "bin/conda") if self.block]
        run.remote.as_root(self.root).call(
            host_settings.set_block, path=self.path, label=self.prefix, block=self.block, runs=runs
        )


@dataclass(frozen=True)
class CondaPlan:
    part: Part
    root: str


def plan_conda(builder: Builder, facts: Facts) -> CondaPlan:
    config, prefix = builder.config.conda, builder.host.prefix
    system = (WindowsConda if builder.host.windows else LinuxConda)(builder.host, builder.config)
    root = layout.Layout(prefix.path).link(layout.CONDA)
    if config.kind == "existing":
        root, part = _existing(builder), Part()
    elif prefix.build(layout.CONDA).foreign:
        fix = f"To use it, write `gpulab_conda: {root}`. Otherwise choose another gpulab_prefix."
        raise InputError(f"{root} exists, and gpulab did not make it.", fix)
    elif config.kind == "conda-forge":
        part = builder.conda_packages(ROLE, layout.CONDA, "conda", ["conda"], system.recipe())
        if part.steps:
            part.steps[:0] = builder.tools(ROLE)
    else:
        part = _from_installer(builder, system, facts)
    part.steps += [*_settings(builder, system, root), *system.path_steps(root)]
    part.steps += migration_steps(builder, "framework" if builder.running == "framework" else ROLE)
    part.findings += kept.waiting(prefix, layout.CONDA)
    return CondaPlan(part, root)


def _existing(builder: Builder) -> str:
    host, path = builder.host, builder.config.conda.path
    found = [conda.path for conda in host.condas if not conda.path.startswith(host.prefix.path + "/")]
    if path is None and found:
        return found[0]
    if path and host.prefix.adopted:
        return host.prefix.adopted
    fix = f"This host has: {', '.join(found)}." if found else "Take gpulab_conda out, and gpulab installs its own."
    raise InputError(
        f"gpulab_conda asks for an existing conda, but there is none {f'at {path}' if path else 'here'}.", fix
    )


def _from_installer(builder: Builder, system: CondaSystem, facts: Facts) -> Part:
    config, installed = builder.config.conda, builder.host.prefix.build(layout.CONDA)
    found = system.installer(facts)
    if isinstance(found, Finding):
        return Part(findings=[found])
    name, current = PurePosixPath(redact_data(found.location)).name, installed.current
    # A newer installer in the facts is no reason to replace a working conda.
    asked = "conda" in builder.config.upgrade or config.installer is not None
    same = current and (current.id == name if asked else current.framework == config.kind)
    if current and same and current.whole and "conda" not in builder.config.rebuild:
        return Part()
    builder.writes = True
    system.refuse_prefix()
    file: Need[CachedFile] = Download(found.location, found.checksum)
    if "://" not in found.location:
        file = LocalFile(builder.config.base_dir / found.location, found.checksum, "Check gpulab_conda_checksum.")
    action = RunCondaInstaller(builder.installer, file, {"id": name, "framework": config.kind}, system.recipe())
    replaces = [f"Replaces: {current.id if current.framework else 'the conda from conda-forge'}."] if current else []
    title, details = f"install {config.kind}{kept.deleting(installed)}", (f"Installer: {name}.", *replaces)
    return Part([Step(ROLE, title, current.id if current else "absent", name, action, details)])


def _settings(builder: Builder, system: CondaSystem, root: str) -> Iterator[Step]:
    prefix = builder.host.prefix
    for path, block in system.blocks(root).items():
        present = prefix.settings[path].block if path in prefix.settings else None
        if present != block:
            title = _settings_title(path, block, exists=path in prefix.settings)
            yield Step(ROLE, title, present or "", block or "", SetBlock(path, block, prefix.path, root, builder.root))


def _settings_title(path: str, block: str | None, exists: bool) -> str:
    if block is None:
        return f"remove gpulab's lines from {path}"
    aim = "conda finds the environments by name" if "/condarc.d/" in path else "new shells have `conda`"
    aim = "scripts can run `conda`" if path == host_settings.CONDA_PROGRAM else aim
    return f"{'edit' if exists else 'create'} {path}, so that {aim}"
