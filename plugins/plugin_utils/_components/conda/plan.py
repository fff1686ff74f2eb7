"""The miniconda role's part: a conda, and the settings by which it knows gpulab's environments."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from packaging.version import Version

from ....module_utils._host.lib import layout
from ....module_utils._host.lib import settings as host_settings
from ....module_utils._host.lib.settings import CONDA_PROGRAM, SYSTEM_RC_FILES
from ..._core.findings import Code, Finding, InputError
from ..._core.redact import redact_data
from ..._facts import CondaInstaller, Facts
from ..._remote.calls import Remote
from ..environment.choice import Choice
from ..generations import kept
from ..generations.builder import GROWTH, Builder
from ..step import Closure, Part, Step
from . import activation
from . import windows as on_windows

ROLE = "miniconda"
_RECIPE = {"vital": ["bin/conda", "bin/python", ".condarc"], "smoke_test": "bin/conda"}


@dataclass(frozen=True)
class CondaPlan:
    part: Part
    root: str
    builder: Builder

    def activation(self, choice: Choice) -> str:
        return activation.line(self.builder, None if choice.container else self.root, choice.environment.name)


def plan_conda(builder: Builder, facts: Facts) -> CondaPlan:
    config, prefix = builder.config.conda, builder.host.prefix
    root = layout.Layout(prefix.path).link(layout.CONDA)
    settings = f"channels: [conda-forge]\nenvs_dirs: {json.dumps([prefix.path + '/envs'], ensure_ascii=False)}\n"
    if builder.host.windows:
        settings = on_windows.condarc(builder)
    if config.kind == "existing":
        root, part = _existing(builder), Part()
    elif prefix.build(layout.CONDA).foreign:
        fix = f"To use it, write `gpulab_conda: {root}`. Otherwise choose another gpulab_prefix."
        raise InputError(f"{root} exists, and gpulab did not make it.", fix)
    elif config.kind == "conda-forge":
        part = builder.conda_only(ROLE, layout.CONDA, "conda", ["conda"], _recipe(builder, settings))
        if part.steps:
            part.steps[:0] = builder.tools(ROLE).steps
    else:
        part = _from_installer(builder, facts, settings)
    part.steps += _settings(builder, root)
    if builder.host.windows:
        part.steps += on_windows.on_path(builder, root)
    part.steps += activation.update_steps(builder, "framework" if builder.running == "framework" else ROLE)
    part.findings += kept.waiting(prefix, layout.CONDA)
    return CondaPlan(part, root, builder)


def _recipe(builder: Builder, settings: str) -> dict[str, object]:
    return {**(on_windows.recipe(builder) if builder.host.windows else _RECIPE), "files": {".condarc": settings}}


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


def _from_installer(builder: Builder, facts: Facts, settings: str) -> Part:
    config, host = builder.config.conda, builder.host
    source, checksum = config.installer, config.checksum
    if host.windows:
        source, checksum = on_windows.installer(builder, facts)
    elif source is None:
        known = [each for each in facts.rows(CondaInstaller) if each.name == config.kind]
        fitting = [each for each in known if Version(each.glibc) <= Version(host.glibc or each.glibc)]
        if not fitting:
            message = f"No {config.kind} installer runs on glibc {host.glibc}; they need {known[-1].glibc}."
            return Part(findings=[Finding(Code.OS_UNSUPPORTED, "error", message, "Upgrade the OS.", known[-1].url)])
        source, checksum = fitting[0].url, checksum or fitting[0].checksum
    name = PurePosixPath(redact_data(source)).name
    current = host.prefix.build(layout.CONDA).current
    # A newer installer in the facts is no reason to replace a working conda.
    asked = "conda" in builder.config.upgrade or config.installer is not None
    same = current and (current.id == name if asked else current.framework == config.kind)
    if current and same and current.whole and "conda" not in builder.config.rebuild:
        return Part()
    builder.writes = True
    if " " in host.prefix.path and config.kind == "miniforge" and not host.windows:
        # conda/constructor's header.sh, with the check_path_spaces that Miniforge's construct.yaml leaves on.
        fix = "Write `gpulab_conda: conda-forge`, which takes any path, or choose a gpulab_prefix without a space."
        raise InputError(f"Miniforge's installer refuses {host.prefix.path}, because it has a space.", fix)

    def run(remote: Remote) -> list[Finding]:
        if "://" in source:
            file = remote.artifacts.download(source, checksum)
        else:
            file = remote.artifacts.add(builder.config.base_dir / source)
            if checksum not in (None, f"sha256:{file.sha256}"):
                raise InputError(f"{source} has the checksum sha256:{file.sha256}.", "Check gpulab_conda_checksum.")
        [path] = remote.send([file], host.prefix.store, root=builder.root, growth=2 * GROWTH)
        recipe = {**_recipe(builder, settings), "installer": path}
        return builder.build(remote, layout.CONDA, {"id": name, "lock": "", "framework": config.kind}, recipe)

    title = f"install {config.kind}{kept.deleting(host.prefix.build(layout.CONDA))}"
    return Part([Step(ROLE, title, current.id if current else "absent", name, Closure(run))])


def _settings(builder: Builder, root: str) -> Iterator[Step]:
    prefix = builder.host.prefix
    for path, block in (on_windows.blocks if builder.host.windows else _blocks)(builder, root).items():
        present = prefix.settings[path].block if path in prefix.settings else None
        if present != block:

            def run(remote: Remote, path: str = path, block: str | None = block) -> None:
                runs = [f"{root}/{part}" for part in ("etc/profile.d/conda.sh", "bin/conda") if block]
                remote.as_root(builder.root).call(
                    host_settings.set_block, path=path, label=prefix.path, block=block, runs=runs
                )

            yield Step(
                ROLE, f"{'write' if path == CONDA_PROGRAM else 'edit'} {path}", present or "", block or "", Closure(run)
            )


def _blocks(builder: Builder, root: str) -> dict[str, str | None]:
    """What gpulab's block in each settings file should be; None where there should be none."""
    config, prefix = builder.config.conda, builder.host.prefix
    script = shlex.quote(f"{root}/etc/profile.d/conda.sh")
    hook = None if config.init == "false" else f"if [ -r {script} ]; then . {script}; fi\n"
    # gpulab's folder comes last, so that `conda create` goes on using the folders that it used before.
    folders = json.dumps([f"{root}/envs", "~/.conda/envs", f"{prefix.path}/envs"], ensure_ascii=False)
    condarc = f"envs_dirs: {folders}\n" if config.kind == "existing" else None
    drop_in = f"condarc.d/{layout.condarc_name(prefix.path)}"
    files = prefix.settings
    if builder.root:
        blocks = {"/etc/profile.d/gpulab-conda.sh": hook, f"/etc/conda/{drop_in}": condarc}
        blocks |= {path: hook if config.init == "true" else None for path in SYSTEM_RC_FILES if path in files}
        if root != "/usr/local" and (CONDA_PROGRAM not in files or files[CONDA_PROGRAM].block is not None):
            blocks[CONDA_PROGRAM] = hook and f'exec {shlex.quote(root + "/bin/conda")} "$@"\n'
        return blocks

    bashrc, aliases, zshrc = (f"{prefix.home}/{name}" for name in (".bashrc", ".bash_aliases", ".zshrc"))
    blocks = {f"{prefix.home}/.conda/{drop_in}": condarc, bashrc: None, aliases: None, zshrc: None}
    if config.init == "true":
        blocks |= {bashrc: hook, zshrc: hook if zshrc in files else None}
    elif bashrc in files and files[bashrc].reads_aliases and not files[bashrc].starts_conda:
        # Unasked, gpulab edits nobody's file. Debian's and Ubuntu's .bashrc read this one if it exists.
        blocks[aliases] = hook if aliases not in files or files[aliases].block is not None else None
    return blocks
