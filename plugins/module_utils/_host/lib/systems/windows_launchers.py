"""What stands in for a link on Windows: a small folder whose programs start those of one generation.

Its python.exe is the launcher that Python's `venv` uses, which starts the python.exe that pyvenv.cfg names. So a switch
replaces one text file. That needs no privilege and no NTFS, and files in use cannot get in its way.
"""

import os
import re
import shutil
import sys
from typing import Dict, Optional

from ..base import read_text, rename, write_text

_SETTINGS = "pyvenv.cfg"
_UNSET_HOME = '@set "PYTHONHOME="\n'  # with it, neither conda nor an environment's Python starts
_ON_PATH = ("", r"\Library\mingw-w64\bin", r"\Library\usr\bin", r"\Library\bin", r"\Scripts")

# `conda activate NAME` activates the link and then runs one of these, which leaves the shell as if the generation
# had been activated. So `conda deactivate` undoes it, and the shell stays with that generation.
_HOOK = r"etc\conda\activate.d\gpulab"
_HOOK_BAT = r"""@for %%F in ("%~dp0..\..\..\{}") do @set "GPULAB_ROOT=%%~fF"
@call set "PATH=%%PATH:%CONDA_PREFIX%;=%GPULAB_ROOT%;%%"
@call set "PATH=%%PATH:%CONDA_PREFIX%\=%GPULAB_ROOT%\%%"
@set "CONDA_PREFIX=%GPULAB_ROOT%"
@set "GPULAB_ROOT="
@set "PYTHONHOME="
@exit /b 0
"""
_HOOK_PS1 = r"""$env:PYTHONHOME = $null
$front = $env:CONDA_PREFIX
$env:CONDA_PREFIX = [IO.Path]::GetFullPath("$front\{}")
$env:PATH = $env:PATH.Replace("$front;", "$env:CONDA_PREFIX;").Replace("$front\", "$env:CONDA_PREFIX\")
"""


def target(link: str) -> Optional[str]:
    found = re.match(r"home = (.+)\n.*\ngpulab = 1\n", read_text(os.path.join(link, _SETTINGS)) or "")
    return found.group(1) if found else None


def switch(link: str, root: str) -> None:
    folder = link if os.path.isdir(link) else _beside(link)
    # Relative, so that the scripts are ASCII whatever the prefix is called: cmd.exe reads them in the OEM code page.
    for name, text in _scripts(os.path.relpath(root, link), os.path.basename(link) == "conda").items():
        write_text(os.path.join(folder, *name.split("\\")), text.replace("\n", "\r\n"))
    for name in ("python.exe", "pythonw.exe"):
        if not os.path.exists(os.path.join(folder, name)):
            launcher = os.path.join(os.path.dirname(sys.executable), "Lib", "venv", "scripts", "nt", name)
            rename(shutil.copyfile(launcher, os.path.join(folder, ".gpulab-new")), os.path.join(folder, name))
    settings = "home = {}\ninclude-system-site-packages = true\ngpulab = 1\n".format(root)
    write_text(os.path.join(folder, _SETTINGS), settings)
    if folder != link:
        rename(folder, link)


def remove(link: str) -> None:
    """A launcher that runs cannot be deleted, but it can be moved."""
    aside = _beside(link)
    os.makedirs(aside, exist_ok=True)
    for name in sorted(os.listdir(link), key=lambda name: name == _SETTINGS):
        rename(os.path.join(link, name), os.path.join(aside, "{}-{}".format(os.getpid(), name)))
    os.rmdir(link)
    shutil.rmtree(aside, ignore_errors=True)


def _beside(link: str) -> str:
    folder = os.path.join(os.path.dirname(link), ".gpulab-" + os.path.basename(link))
    shutil.rmtree(folder, ignore_errors=True)
    return folder


def _scripts(root: str, conda: bool) -> Dict[str, str]:
    # Only conda's own link is not under envs.
    if conda and not root.startswith("..\\..\\"):
        return {"condabin\\conda.bat": _UNSET_HOME + '@"%~dp0..\\{}\\condabin\\conda.bat" %*\n'.format(root)}
    path = "".join("{{0}}{};".format(folder) for folder in _ON_PATH)
    return {
        "activate.bat": _UNSET_HOME
        + '@for %%F in ("%~dp0{}") do @set "CONDA_PREFIX=%%~fF"\n'.format(root)
        + '@set "PATH={}%~dp0..\\..\\conda\\condabin;%PATH%"\n'.format(path.format("%CONDA_PREFIX%")),
        "Activate.ps1": "$env:PYTHONHOME = $null\n"
        + '$env:CONDA_PREFIX = [IO.Path]::GetFullPath("$PSScriptRoot\\{}")\n'.format(root)
        + '$env:PATH = "{}$PSScriptRoot\\..\\..\\conda\\condabin;$env:PATH"\n'.format(path.format("$env:CONDA_PREFIX")),
        _HOOK + ".bat": _HOOK_BAT.format(root),
        _HOOK + ".ps1": _HOOK_PS1.format(root),
    }
