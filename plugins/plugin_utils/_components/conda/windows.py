"""conda on Windows."""

from __future__ import annotations

import json

from ....module_utils._host.lib import layout
from ....module_utils._host.lib.recipe import Recipe
from ..._config.toolkit import Installer
from ..._core.findings import InputError
from ..._facts import Facts
from ..._facts import windows as windows_facts
from ..step import Step
from ..windows_variables import variables_step
from .system import ROLE, CondaSystem


class WindowsConda(CondaSystem):
    def recipe(self) -> Recipe:
        vital = ["Scripts\\conda.exe", "python.exe", ".condarc"]
        # json.dumps writes ASCII, which reads the same in every code page.
        files = {".condarc": f"channels: [conda-forge]\nenvs_dirs: {json.dumps([self._environments])}\n"}
        return {"vital": vital, "smoke_test": vital[0], "files": files}

    def installer(self, facts: Facts) -> Installer:
        config = self.config.conda
        if config.installer is None:
            row = next(row for row in facts.rows(windows_facts.WindowsConda) if row.name == config.kind)
            return Installer(row.url, config.checksum or row.checksum)
        if not config.installer.partition("?")[0].lower().endswith(".exe"):
            fix = "Name the .exe for this host, or leave gpulab_conda_installer out."
            raise InputError("gpulab_conda_installer is no installer for Windows.", fix)
        if not config.checksum:
            fix = "Write `gpulab_conda_checksum: sha256:HEX`, with the checksum that its publisher gives."
            raise InputError("On Windows, gpulab runs conda's installer only with its checksum.", fix)
        return Installer(config.installer, config.checksum)

    def refuse_prefix(self) -> None:
        """Any prefix serves: where the installer refuses one, the host installs elsewhere and copies the result."""

    def blocks(self, root: str) -> dict[str, str | None]:
        """Tell an existing conda about gpulab's environments. Their folder comes last, as on Linux."""
        prefix = self.host.prefix
        folders = json.dumps([f"{root}\\envs", "~/.conda/envs", self._environments])
        path = f"{self.host.home}\\.conda\\condarc.d\\{layout.condarc_name(prefix.path)}"
        # The block's marks name the prefix in UTF-8, and conda reads its settings in the system's code page.
        wanted = self.config.conda.kind == "existing" and prefix.path.isascii()
        return {path: f"envs_dirs: {folders}\n" if wanted else None}

    def path_steps(self, root: str) -> list[Step]:
        """Put `conda` on PATH only when that is asked for. Nobody's PowerShell profile is edited."""
        assert self.host.windows is not None
        if self.config.conda.init != "true":
            return []
        hive = "machine" if self.config.scope == "system" else "user"
        return variables_step(ROLE, self.host.windows, hive, {"folders": [f"{root}\\condabin"]})

    @property
    def _environments(self) -> str:
        return f"{self.host.prefix.path}\\envs"
