"""Activation: a script for each kind of shell, a modulefile, and what lets conda start whatever the login has set.

Each takes PYTHONHOME away, as Python's venv does: with it, Python looks for its own library in another Python's.
"""

import contextlib
import os
import re
import shlex
from typing import List, Sequence

from ..lib.base import read_text, set_link, write_text
from ..lib.layout import CONDA, IN_USE, Layout, digest
from ..lib.paths import listdir

SCRIPTS = {"sh": "env.source", "csh": "env.csh", "fish": "env.fish"}
_SET = {"sh": "export {}={}", "csh": "setenv {} {}", "fish": "set -gx {} {}"}
_REST_OF_PATH = {"sh": '"${PATH:+:$PATH}"', "csh": ':"$PATH"', "fish": " $PATH"}
_UNSET_HOME = {"sh": "unset PYTHONHOME", "csh": "unsetenv PYTHONHOME", "fish": "set -eg PYTHONHOME"}
_HOLD = ".gpulab-hold"
# A script has no Python running between its steps, so something else must hold the lock; see layout.in_use.
_HOLD_TEXT = """#!/bin/bash -p
# Made by gpulab. It keeps this generation from being deleted until the process $1 ends.
# With $2, it also prints PATH with this generation in place of that folder.
root={root}
(
    cd / && trap '' INT QUIT
    for open in /proc/self/fd/*; do eval "exec ${{open##*/}}>&-"; done
    exec 0< "$root/{mark}" 1> /dev/null 2>&1
    PATH=/usr/bin:/bin:$root/bin
    flock --shared --nonblock 0
    exec tail --pid="$1" -f /dev/null
) < /dev/null > /dev/null 2>&1 &
path=:$PATH:
[[ -z $2 || $path != *":$2/bin:"* ]] || path=${{path%%":$2/bin:"*}}:$root/bin:${{path#*":$2/bin:"}}
[[ -z $2 ]] || printf '%s\\n' "${{path:1:-1}}"
"""
_SHELLS_ID = {"sh": "$$", "csh": "$$", "fish": "$fish_pid"}
# After `conda activate NAME`, the shell is as if the generation had been activated, so `conda deactivate` undoes it.
# A clone of the environment has these lines too, and must not follow them.
_PIN = {
    "sh": """if [ "$CONDA_PREFIX" -ef {root} ] && _GPULAB_PATH=$({hold} $$ "$CONDA_PREFIX"); then
    export PATH="$_GPULAB_PATH" CONDA_PREFIX={root}
fi
unset _GPULAB_PATH""",
    "csh": """set _gpulab = {root}
if ( {{ /usr/bin/test $CONDA_PREFIX:q -ef $_gpulab:q }} ) then
    set _gpulab_path = `$_gpulab:q/.gpulab-hold $$ $CONDA_PREFIX:q`
    setenv PATH "$_gpulab_path"
    setenv CONDA_PREFIX $_gpulab:q
endif
unset _gpulab _gpulab_path""",
    "fish": """if command test $CONDA_PREFIX -ef {root}
    set -gx PATH ({hold} $fish_pid $CONDA_PREFIX | string split :)
    set -gx CONDA_PREFIX {root}
end""",
}
# conda runs these, each in its kind of shell.
_HOOKS = (
    ("csh", "activate.d/gpulab.csh", _UNSET_HOME["csh"]),
    ("fish", "activate.d/gpulab.fish", _UNSET_HOME["fish"] + "; true"),
    ("sh", "activate.d/gpulab.sh", '[ -z "${PYTHONHOME-}" ] || _GPULAB_PYTHONHOME=$PYTHONHOME\nunset PYTHONHOME'),
    (
        None,
        "deactivate.d/gpulab.sh",
        '[ -z "${_GPULAB_PYTHONHOME-}" ] || export PYTHONHOME="$_GPULAB_PYTHONHOME"\nunset _GPULAB_PYTHONHOME',
    ),
)
# `conda init` would rewrite this very program, through sudo if need be. And to know an activated environment by its
# name, as `conda env export` must, conda needs the link in place of the generation.
_BEFORE_CONDA = r"""import os, re, sys
if sys.argv[1:2] == ["init"]:
    import conda.core.initialize
    conda.core.initialize.make_install_plan = lambda *_, **__: []
_active = os.environ.get("CONDA_PREFIX", "")
_link = re.sub(r"/\.gpulab/generations/([^/]+)/\d+$", r"/envs/\1", _active)
if _active and os.path.realpath(_link) == os.path.realpath(_active) and not "".join(sys.argv[1:2]).startswith("shell."):
    os.environ["CONDA_PREFIX"] = _link
"""
# A `#!` line that names Python, or two lines that start it through the shell.
_STARTS_PYTHON = re.compile(r"#!(/bin/sh\n'''exec' .*\n(' '''\n)?|.*\bpython[\d.]*( -.*)?\n)")


def write(where: Layout, name: str, root: str, library_dirs: Sequence[str]) -> None:
    toolkits = [os.path.dirname(each) for each in library_dirs if os.path.exists(os.path.dirname(each) + "/bin/nvcc")]
    _write(where, name, root, toolkits[:1])


def _write(where: Layout, name: str, root: str, toolkits: List[str]) -> List[str]:
    """Write the activation scripts and the modulefile.

    A script gets the generation that is current when it sources one of these, and stays with it.

    Lines that people have added stay. Return the files that have none.
    """
    folders, hold = [os.path.join(home, "bin") for home in toolkits + [root]], os.path.join(root, _HOLD)
    texts = {}
    for shell, script in SCRIPTS.items():
        lines = ["# Made by gpulab. Source this file to use the environment {}.".format(name)]
        lines += commands(shell, folders)
        lines += [_SET[shell].format("CUDA_HOME", quote(shell, home)) for home in toolkits]
        texts[script] = lines + ["{} {}".format(quote(shell, hold), _SHELLS_ID[shell])]

    # Tcl, which Environment Modules and Lmod both read. `unload` reads the modulefile of the generation of its own day.
    loaded = "GPULAB_" + digest(where.link(name)).upper()
    module = ["#%Module1.0", "module-whatis " + _tcl("The gpulab environment " + name), "unsetenv PYTHONHOME"]
    module += [
        "set gpulab_root " + _tcl(root),
        "if {{[module-info mode remove] && [info exists env({0})]}} {{set gpulab_root $env({0})}}".format(loaded),
    ]
    module += ["prepend-path PATH " + _tcl(folder) for folder in folders[:-1]]
    module += ["prepend-path PATH $gpulab_root/bin", "setenv {} $gpulab_root".format(loaded)]
    module += ["setenv CUDA_HOME " + _tcl(home) for home in toolkits]
    start = "puts stdout " + _tcl(quote("sh", hold) + " $$;")
    texts["modulefile"] = module + ['if {[module-info mode load] && [module-info shelltype] eq "sh"} {' + start + "}"]

    written = _write_hooks(root, pin=True)
    linked = os.path.join(where.link(name), "bin")  # as release 0.2 wrote them
    by_link = [commands(shell, [linked])[-1] for shell in SCRIPTS] + ["prepend-path PATH " + _tcl(linked)]
    for file, lines in texts.items():
        path = os.path.join(root, file)
        added = [line for line in (read_text(path) or "").splitlines() if line not in lines + by_link]
        write_text(path, "\n".join(lines + added) + "\n")
        written += [] if added else [path]
    return written


def commands(shell: str, folders: Sequence[str]) -> List[str]:
    """Return the commands that put these folders on PATH, the last one first. `shell` is a key of SCRIPTS."""
    paths = [quote(shell, folder) + _REST_OF_PATH[shell] for folder in folders]
    return [_UNSET_HOME[shell]] + [_SET[shell].format("PATH", path) for path in paths]


def quote(shell: str, text: str) -> str:
    if shell == "fish" and shlex.quote(text) != text:
        return "'" + re.sub(r"([\\'])", r"\\\1", text) + "'"
    return shlex.quote(text).replace("!", "\\!") if shell == "csh" else shlex.quote(text)


def isolate_conda(root: str) -> List[str]:
    """Make the conda at `root` ignore PYTHONHOME and PYTHONPATH, so that `conda activate` starts for every user."""
    python = shlex.quote(os.path.join(root, "bin", "python"))
    programs = [os.path.join(root, folder, "conda") for folder in ("bin", "condabin")]
    for path in programs:
        text = read_text(path) or ""
        found = _STARTS_PYTHON.match(text)
        if found and not os.path.islink(path):
            # The shell runs the second line; to Python it is a string.
            start = "#!/bin/sh\n'''exec' {} -I \"$0\" \"$@\" #'''\n".format(python)
            write_text(path, start + _BEFORE_CONDA + text[found.end() :].replace(_BEFORE_CONDA, ""), 0o755)
    return programs + _write_hooks(root, pin=False)


def update(where: Layout, name: str, root: str) -> List[str]:
    """Write a generation's activation again. Return the files that hold nothing of anyone else's."""
    if name == CONDA:
        return isolate_conda(root)
    homes = re.findall(r"(?m)^export CUDA_HOME=(.+)$", read_text(os.path.join(root, SCRIPTS["sh"])) or "")
    return _write(where, name, root, [shlex.split(home)[0] for home in homes[:1]])


def publish(where: Layout, name: str) -> None:
    if lacks_modulefile(where, name):
        set_link(_modulefile(where, name), os.path.join(where.link(name), "modulefile"))


def lacks_modulefile(where: Layout, name: str) -> bool:
    folder = os.path.dirname(_modulefile(where, name))
    free = not os.path.lexists(_modulefile(where, name)) and (os.path.isdir(folder) or not os.path.lexists(folder))
    return free and os.path.isfile(os.path.join(where.link(name), "modulefile"))


def foreign_modulefiles(where: Layout) -> List[str]:
    return [name for name in listdir(os.path.dirname(_modulefile(where, "any"))) if not _is_published(where, name)]


def withdraw(where: Layout, name: str) -> None:
    if _is_published(where, name):
        os.unlink(_modulefile(where, name))
        with contextlib.suppress(OSError):
            os.rmdir(os.path.dirname(_modulefile(where, name)))


def _is_published(where: Layout, name: str) -> bool:
    path = _modulefile(where, name)
    return os.path.islink(path) and os.readlink(path).endswith("/envs/{}/modulefile".format(name))


def _write_hooks(root: str, pin: bool) -> List[str]:
    hold = os.path.join(root, _HOLD)
    if pin:
        write_text(hold, _HOLD_TEXT.format(root=shlex.quote(root), mark=IN_USE), 0o755)
    for shell, path, text in _HOOKS:
        more = "\n" + _PIN[shell].format(hold=quote(shell, hold), root=quote(shell, root)) if pin and shell else ""
        write_text(os.path.join(root, "etc", "conda", path), text + more + "\n")
    return [os.path.join(root, "etc", "conda", path) for _, path, _ in _HOOKS]


def _modulefile(where: Layout, name: str) -> str:
    return os.path.join(where.prefix, "modulefiles", name)


def _tcl(text: str) -> str:
    return '"' + re.sub(r'([\\"$\[\]])', r"\\\1", text) + '"'
