"""Where conda differs on Windows."""

from __future__ import annotations

import json
from typing import Any

from ....module_utils._host.lib import layout
from ..._core.findings import InputError
from ..._facts import Facts
from ..._facts.windows import WindowsConda
from ..generations.builder import Builder
from ..step import Step
from ..toolkit.windows.publish import variables_step


def recipe(builder: Builder) -> dict[str, Any]:
    vital = ["Scripts\\conda.exe", "python.exe", ".condarc"]
    return {"vital": vital, "smoke_test": vital[0], "everyone": builder.root}


def condarc(builder: Builder) -> str:
    """In ASCII, which reads the same in every code page."""
    return f"channels: [conda-forge]\nenvs_dirs: {json.dumps([_environments(builder)])}\n"


def installer(builder: Builder, facts: Facts) -> tuple[str, str]:
    """Its URL or path, and its checksum."""
    config = builder.config.conda
    if config.installer is None:
        row = next(row for row in facts.rows(WindowsConda) if row.name == config.kind)
        return row.url, config.checksum or row.checksum
    if not config.installer.partition("?")[0].lower().endswith(".exe"):
        fix = "Name the .exe for this host, or leave gpulab_conda_installer out."
        raise InputError("gpulab_conda_installer is no installer for Windows.", fix)
    if not config.checksum:
        fix = "Write `gpulab_conda_checksum: sha256:HEX`, with the checksum that its publisher gives."
        raise InputError("On Windows, gpulab runs conda's installer only with its checksum.", fix)
    return config.installer, config.checksum


def blocks(builder: Builder, root: str) -> dict[str, str | None]:
    """Tells a conda that was there about gpulab's environments. Their folder comes last, as on Linux."""
    prefix = builder.host.prefix
    folders = json.dumps([f"{root}\\envs", "~/.conda/envs", _environments(builder)])
    path = f"{builder.host.home}\\.conda\\condarc.d\\{layout.condarc_name(prefix.path)}"
    # The block's marks name the prefix in UTF-8, and conda reads its settings in the system's code page.
    wanted = builder.config.conda.kind == "existing" and prefix.path.isascii()
    return {path: f"envs_dirs: {folders}\n" if wanted else None}


def on_path(builder: Builder, root: str) -> list[Step]:
    """`conda` goes on PATH only when that is asked for, and nobody's PowerShell profile is edited."""
    assert builder.host.windows is not None
    if builder.config.conda.init != "true":
        return []
    hive = "machine" if builder.root else "user"
    return variables_step("miniconda", builder.host.windows, hive, {"folders": [f"{root}\\condabin"]})


def _environments(builder: Builder) -> str:
    return f"{builder.host.prefix.path}\\envs"
