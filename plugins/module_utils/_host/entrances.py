"""Activation: a script for each kind of shell, a modulefile, and what lets conda start whatever the login has set.

Each takes PYTHONHOME away, as Python's venv does: with it, Python looks for its own library in another Python's.
"""

import contextlib
import os
import re
import shlex
from typing import List, Sequence

from .base import WINDOWS, read_text, set_link, write_text
from .layout import CONDA, TOOLS, Layout
from .mutex import locked
from .windows import fronts

SCRIPTS = {"sh": "env.source", "csh": "env.csh", "fish": "env.fish"}
_SET = {"sh": "export {}={}", "csh": "setenv {} {}", "fish": "set -gx {} {}"}
_REST_OF_PATH = {"sh": '"${PATH:+:$PATH}"', "csh": ':"$PATH"', "fish": " $PATH"}
_UNSET_HOME = {"sh": "unset PYTHONHOME", "csh": "unsetenv PYTHONHOME", "fish": "set -eg PYTHONHOME"}
# conda runs these, each in its kind of shell.
_HOOKS = (
    ("activate.d/gpulab.csh", _UNSET_HOME["csh"]),
    ("activate.d/gpulab.fish", _UNSET_HOME["fish"] + "; true"),
    ("activate.d/gpulab.sh", '[ -z "${PYTHONHOME-}" ] || _GPULAB_PYTHONHOME=$PYTHONHOME\nunset PYTHONHOME'),
    (
        "deactivate.d/gpulab.sh",
        '[ -z "${_GPULAB_PYTHONHOME-}" ] || export PYTHONHOME="$_GPULAB_PYTHONHOME"\nunset _GPULAB_PYTHONHOME',
    ),
)
# A `#!` line that names Python, or two lines that start it through the shell.
_STARTS_PYTHON = re.compile(r"#!(/bin/sh\n'''exec' .*\n(' '''\n)?|.*\bpython[\d.]*( -.*)?\n)")


def write(where: Layout, name: str, root: str, library_dirs: Sequence[str]) -> None:
    toolkits = [os.path.dirname(each) for each in library_dirs if os.path.exists(os.path.dirname(each) + "/bin/nvcc")]
    _write(where, name, root, toolkits[:1])


def _write(where: Layout, name: str, root: str, toolkits: List[str]) -> None:
    """They name the environment's link, so that a job script which is queued now gets the generation of its day."""
    folders = [os.path.join(home, "bin") for home in toolkits + [where.link(name)]]
    for shell, script in SCRIPTS.items():
        lines = ["# Made by gpulab. Source this file to use the environment {}.".format(name)]
        lines += commands(shell, folders)
        lines += [_SET[shell].format("CUDA_HOME", quote(shell, home)) for home in toolkits]
        write_text(os.path.join(root, script), "\n".join(lines) + "\n")

    # Tcl, which Environment Modules and Lmod both read.
    module = ["#%Module1.0", "module-whatis " + _tcl("The gpulab environment " + name), "unsetenv PYTHONHOME"]
    module += ["prepend-path PATH " + _tcl(folder) for folder in folders]
    module += ["setenv CUDA_HOME " + _tcl(home) for home in toolkits]
    write_text(os.path.join(root, "modulefile"), "\n".join(module) + "\n")
    _write_hooks(root)


def commands(shell: str, folders: Sequence[str]) -> List[str]:
    """The commands that put these folders on PATH, the last one first. `shell` is a key of SCRIPTS."""
    paths = [quote(shell, folder) + _REST_OF_PATH[shell] for folder in folders]
    return [_UNSET_HOME[shell]] + [_SET[shell].format("PATH", path) for path in paths]


def quote(shell: str, text: str) -> str:
    if shell == "fish" and shlex.quote(text) != text:
        return "'" + re.sub(r"([\\'])", r"\\\1", text) + "'"
    return shlex.quote(text).replace("!", "\\!") if shell == "csh" else shlex.quote(text)


def isolate_conda(root: str) -> None:
    """Make the conda at `root` ignore PYTHONHOME and PYTHONPATH, so that `conda activate` starts for every user."""
    python = shlex.quote(os.path.join(root, "bin", "python"))
    for path in (os.path.join(root, folder, "conda") for folder in ("bin", "condabin")):
        text = read_text(path) or ""
        found = _STARTS_PYTHON.match(text)
        if found and not os.path.islink(path):
            # The shell runs the second line; to Python it is a string.
            start = "#!/bin/sh\n'''exec' {} -I \"$0\" \"$@\" #'''\n".format(python)
            write_text(path, start + text[found.end() :], 0o755)
    _write_hooks(root)


def outdated(where: Layout, name: str) -> bool:
    """Whether the current generation lacks a part of its activation, as those of earlier releases do."""
    number = where.current(name)
    if number is None or name == TOOLS or where.record(name, number) is None:
        return False
    if WINDOWS:
        return fronts.outdated(where.link(name))
    return not os.path.exists(os.path.join(where.link(name), "etc", "conda", _HOOKS[-1][0]))


def update(prefix: str, name: str) -> None:
    """Write the current generation's activation again. No package and no running job is touched."""
    where = Layout(prefix)
    with locked(where.mutex):
        number = where.current(name)
        if number is None:
            return
        root = where.generation(name, number)
        if WINDOWS:
            fronts.switch(where.link(name), root)
        elif name == CONDA:
            isolate_conda(root)
        else:
            homes = re.findall(r"(?m)^export CUDA_HOME=(.+)$", read_text(os.path.join(root, SCRIPTS["sh"])) or "")
            _write(where, name, root, [shlex.split(home)[0] for home in homes[:1]])


def publish(where: Layout, name: str) -> None:
    set_link(_modulefile(where, name), os.path.join(where.link(name), "modulefile"))


def withdraw(where: Layout, name: str) -> None:
    if os.path.islink(_modulefile(where, name)):
        os.unlink(_modulefile(where, name))
    with contextlib.suppress(OSError):
        os.rmdir(os.path.dirname(_modulefile(where, name)))


def _write_hooks(root: str) -> None:
    for path, text in _HOOKS:
        write_text(os.path.join(root, "etc", "conda", path), text + "\n")


def _modulefile(where: Layout, name: str) -> str:
    return os.path.join(where.prefix, "modulefiles", name)


def _tcl(text: str) -> str:
    return '"' + re.sub(r'([\\"$\[\]])', r"\\\1", text) + '"'
