"""Fill a new generation from files in the store, with no network."""

import ast
import os
import re
import shlex
import shutil
import sys
from typing import Any, Dict, List

from ..lib import layout, modes
from ..lib.base import WINDOWS, must, write_text
from ..windows import installers, system
from . import conda_cache, startup

Recipe = Dict[str, Any]


def fill(where: layout.Layout, root: str, recipe: Recipe) -> List[str]:
    """Install what the recipe lists at `root`. Returns the files without which it would not start."""
    # A home of its own keeps the user's settings out, and the generation out of the user's list of environments.
    home = os.path.join(where.private, "home" if WINDOWS else "home-{}".format(os.geteuid()))
    os.makedirs(home, exist_ok=True)
    with modes.closed(root, [home] + [os.path.join(where.private, name) for name in ("pkgs", "uv")]):
        return _fill(where, root, home, recipe)


def _fill(where: layout.Layout, root: str, home: str, recipe: Recipe) -> List[str]:
    environment = {"HOME": home, "TMPDIR": home, "PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8"}
    tools = os.path.join(where.link(layout.TOOLS), "bin")
    if WINDOWS:
        environment, tools = system.bare_environment(home), os.path.dirname(sys.executable)
    if recipe.get("installer") and WINDOWS:
        installers.conda(recipe["installer"], root, recipe["everyone"], environment)
    elif recipe.get("installer"):
        _run_installer(root, recipe["installer"], environment)
    if recipe.get("conda"):
        micromamba = os.path.join(tools, "micromamba")
        if recipe.get("micromamba"):  # the tools themselves are being installed
            micromamba = shutil.copyfile(recipe["micromamba"], os.path.join(home, "micromamba"))
            os.chmod(micromamba, 0o755)
        with conda_cache.chosen(_unpacked(where, "pkgs"), recipe.get("longest_in_cache")) as (cache, more):
            _install_conda(cache, root, micromamba, recipe, dict(environment, **more))
    if " " in root and not WINDOWS:
        quote_launchers(root)
    if recipe.get("wheels"):
        _install_wheels(where, root, os.path.join(tools, "uv"), recipe, environment)
    for path, text in recipe.get("files", {}).items():
        write_text(os.path.join(root, path), text)
    write_text(os.path.join(root, layout.IN_USE), "")
    return startup.write(root, recipe) + [layout.IN_USE] + list(recipe["vital"])


def _unpacked(where: layout.Layout, store: str) -> str:
    """Linux lets nobody link another's read-only file, so in a group's prefix each member has a store."""
    folder = os.path.join(where.private, store)
    own = WINDOWS or os.geteuid() in (0, os.stat(folder).st_uid)
    return folder if own else os.path.join(folder, "member-{}".format(os.geteuid()))


def _run_installer(root: str, installer: str, environment: Dict[str, str]) -> None:
    # Flags: conda/constructor, docs/source/cli-options.md.
    must(["bash", installer, "-b", "-f", "-p", root], "run " + os.path.basename(installer), env=environment)


def _install_conda(cache: str, root: str, micromamba: str, recipe: Recipe, environment: Dict[str, str]) -> None:
    # From the package cache, the environment records the channel that its files came from, and a later
    # `conda install` by hand understands it.
    packages = recipe["conda"]
    conda_cache.fill(cache, packages, micromamba, environment)
    listing = os.path.join(environment["HOME"], "explicit.txt")
    write_text(listing, "@EXPLICIT\n" + "".join("{url}#{md5}\n".format(**package) for package in packages))
    must(
        [micromamba, "create", "--yes", "--no-rc", "--offline", "--prefix", root, "--file", listing]
        + ([] if recipe["compile"] else ["--no-pyc"]),
        "install the conda packages",
        env=dict(environment, MAMBA_ROOT_PREFIX=environment["HOME"], CONDA_PKGS_DIRS=cache),
    )


def quote_launchers(root: str) -> None:
    """The kernel ends a `#!` line's path at the first space, so such scripts start Python through the shell."""
    first_line = re.compile(b"#! ?(" + re.escape(os.fsencode(root)) + rb"/bin/python[\d.]*)( .*)?\n")
    for folder in (os.path.join(root, "bin"), os.path.join(root, "condabin")):
        for path in (os.path.join(folder, name) for name in layout.listdir(folder)):
            if os.path.islink(path) or not os.path.isfile(path):
                continue
            with open(path, "rb") as stream:
                found = first_line.fullmatch(stream.readline(8192))
                if not found:
                    continue
                rest = stream.read().decode("utf-8", "surrogateescape")
            python = shlex.quote(os.fsdecode(found.group(1))) + os.fsdecode(found.group(2) or b"")
            # The shell runs the second line; to Python it is a string.
            write_text(path, "#!/bin/sh\n'''exec' {} \"$0\" \"$@\" #'''\n{}".format(python, rest), 0o755)


def _install_wheels(where: layout.Layout, root: str, uv: str, recipe: Recipe, environment: Dict[str, str]) -> None:
    python = where.python(root)
    if ast.literal_eval(must([python, "-c", "import sys; print(list(sys.version_info[:2]))"], "start Python")) < [3, 7]:
        command = [python, "-m", "pip", "--isolated", "--no-cache-dir", "--disable-pip-version-check", "install"]
        command += [] if recipe["compile"] else ["--no-compile"]
    else:
        # uv unpacks each wheel once and hard-links it, so environments and generations share their CUDA on disk.
        command = [uv, "pip", "install", "--no-config", "--offline", "--python", python, "--link-mode", "hardlink"]
        command += ["--cache-dir", _unpacked(where, "uv")]
        if recipe["compile"]:
            command.append("--compile-bytecode")
    must(command + ["--no-index", "--no-deps"] + recipe["wheels"], "install the wheels", env=environment)
