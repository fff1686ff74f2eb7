"""conda on Linux."""

from __future__ import annotations

import json
import shlex

from packaging.version import Version

from ....module_utils._host.lib import layout
from ....module_utils._host.lib.recipe import Recipe
from ....module_utils._host.lib.settings import CONDA_PROGRAM, SYSTEM_RC_FILES
from ..._config.toolkit import Installer
from ..._core.findings import Code, Finding, InputError
from ..._facts import CondaInstaller, Facts
from ..step import Step
from .system import CondaSystem


class LinuxConda(CondaSystem):
    def recipe(self) -> Recipe:
        folders = json.dumps([f"{self.host.prefix.path}/envs"], ensure_ascii=False)
        files = {".condarc": f"channels: [conda-forge]\nenvs_dirs: {folders}\n"}
        return {"vital": ["bin/conda", "bin/python", ".condarc"], "smoke_test": "bin/conda", "files": files}

    def installer(self, facts: Facts) -> Installer | Finding:
        config, glibc = self.config.conda, self.host.glibc
        if config.installer is not None:
            return Installer(config.installer, config.checksum)
        known = [each for each in facts.rows(CondaInstaller) if each.name == config.kind]
        fitting = [each for each in known if Version(each.glibc) <= Version(glibc or each.glibc)]
        if not fitting:
            message = f"No {config.kind} installer runs on glibc {glibc}; they need {known[-1].glibc}."
            return Finding(Code.OS_UNSUPPORTED, "error", message, "Upgrade the OS.", known[-1].url)
        return Installer(fitting[0].url, config.checksum or fitting[0].checksum)

    def refuse_prefix(self) -> None:
        path = self.host.prefix.path
        if " " in path and self.config.conda.kind == "miniforge":
            # conda/constructor's header.sh, with the check_path_spaces that Miniforge's construct.yaml leaves on.
            fix = "Write `gpulab_conda: conda-forge`, which takes any path, or choose a gpulab_prefix without a space."
            raise InputError(f"Miniforge's installer refuses {path}, because it has a space.", fix)

    def path_steps(self, root: str) -> list[Step]:
        return []

    def blocks(self, root: str) -> dict[str, str | None]:
        config, prefix = self.config.conda, self.host.prefix
        script = shlex.quote(f"{root}/etc/profile.d/conda.sh")
        hook = None if config.init == "false" else f"if [ -r {script} ]; then . {script}; fi\n"
        # gpulab's folder comes last, so that `conda create` goes on using the folders that it used before.
        folders = json.dumps([f"{root}/envs", "~/.conda/envs", f"{prefix.path}/envs"], ensure_ascii=False)
        condarc = f"envs_dirs: {folders}\n" if config.kind == "existing" else None
        drop_in = f"condarc.d/{layout.condarc_name(prefix.path)}"
        files = prefix.settings
        if self.config.scope == "system":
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
