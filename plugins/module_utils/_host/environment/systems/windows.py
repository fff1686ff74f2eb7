"""`EnvironmentSystem` on Windows."""

import glob
import os
import re
import shutil
import sys
import time
from typing import Dict, List, Optional, Sequence

from ...lib import layout
from ...lib.base import HostError, extended, read_text, run, scratch_folder
from ...lib.layout import Layout
from ...lib.paths import below, listdir, newest_log, within
from ...lib.systems import system

_INSTALLER_TIMEOUT = 4 * 3600
_LARGEST_SCRIPT = 1 << 20


def installer_home(where: Layout) -> str:
    return os.path.join(where.private, "home")


def installer_variables(home: str) -> Dict[str, str]:
    return system.bare_environment(home)


def tools_folder(where: Layout) -> str:
    return os.path.dirname(sys.executable)


def own_cache(folder: str) -> str:
    return folder


def run_conda_installer(installer: str, root: str, everyone: bool, variables: Dict[str, str]) -> None:
    """Install into a plain folder, and copy the result.

    The installers refuse a folder with a space, most punctuation (the ~ of a short name too), most letters beyond
    ASCII, or more than 46 characters. Flags and checks: conda/constructor,
    docs/source/cli-options.md and nsis/main.nsi.tmpl.
    """
    command = [installer, "/S", "/InstallationType=" + ("AllUsers" if everyone else "JustMe")]
    command += ["/AddToPath=0", "/RegisterPython=0", "/NoRegistry=1", "/NoShortcuts=1"]
    started = time.time()
    with scratch_folder(os.environ["PROGRAMDATA"]) as scratch:
        plain = os.path.join(scratch, "conda")
        # The path is the rest of the line, and may not be quoted.
        ran = run(command + ("/D=" + plain).split(" "), _INSTALLER_TIMEOUT, variables)
        if ran.status or not os.path.exists(os.path.join(plain, "Scripts", "conda.exe")):
            message = "{} did not install conda (exit status {}).".format(os.path.basename(installer), ran.status)
            log = newest_log(os.path.join(glob.escape(plain), "install.log"), started)
            fix = "Fix what its log names, or write `gpulab_conda: conda-forge`, which needs no installer."
            raise HostError(message, fix, output=ran.out + ran.err + log)
        copy_conda(plain, root)


def copy_conda(old: str, new: str) -> None:
    """Copy a conda without its package cache. On Windows, conda writes its own folder only into text files."""
    spellings = [
        (old.replace("\\", slash).encode(), new.replace("\\", slash).encode()) for slash in ("\\", "/", "\\\\")
    ]

    def copy(source: str, target: str) -> None:
        # conda-meta only records where the packages came from, and conda may read it in another encoding.
        if os.path.getsize(source) < _LARGEST_SCRIPT and os.path.basename(os.path.dirname(source)) != "conda-meta":
            with open(source, "rb") as stream:
                before = after = stream.read()
            for pair in spellings if b"\0" not in before else ():
                after = after.replace(*pair)
            if after != before:
                with open(target, "wb") as written:
                    written.write(after)
                return
        shutil.copy2(source, target)

    top = extended(old)
    shutil.copytree(top, extended(new), copy_function=copy, ignore=lambda folder, _: ["pkgs"] if folder == top else [])


def quote_launchers(root: str) -> None:
    """Programs have no `#!` line here."""


def library_folders(root: str, site: str) -> List[str]:
    wheels = below(site, "nvidia", "*", "bin") + below(site, "nvidia", "*", "bin", "x86_64")
    return [root, os.path.join(root, "Library", "bin")] + wheels


def write_activation(where: Layout, name: str, root: str, library_dirs: Optional[Sequence[str]]) -> None:
    """The activation files are in the environment's link, and each switch writes them."""


def update_activation(where: Layout, name: str, root: str) -> List[str]:
    if str(where.current(name)) == os.path.basename(root):
        system.switch_link(where.link(name), root)
    return []


def publish(where: Layout, name: str) -> None:
    """Windows has no modulefiles."""


def kernels_folder(everyone: bool) -> str:
    """Jupyter does not trust a folder of all users here."""
    return os.path.join(os.environ["APPDATA"], "jupyter", "kernels")


def scratch_parent() -> Optional[str]:
    return None


def job(root: str) -> Optional[str]:
    return "a job is using it" if layout.in_use(root) else None


def usual_places() -> List[str]:
    drive, homes = os.environ["SYSTEMDRIVE"] + "\\", os.path.dirname(os.environ["USERPROFILE"])
    # The others are links for old programs, such as "All Users".
    found = [home for home in glob.glob(os.path.join(glob.escape(homes), "*")) if os.path.realpath(home) == home]
    places = ["~"] + [glob.escape(home) for home in found]
    for parent in (drive, os.environ["PROGRAMDATA"], os.environ["PROGRAMFILES"]):
        places += [os.path.join(glob.escape(parent), name) for name in ("*conda*", "*forge*", "Python*")]
    return places


def find_sites(folder: str) -> List[str]:
    return within(real_root(folder), "Lib\\site-packages")


def real_root(folder: str) -> str:
    return system.read_link(folder) or os.path.realpath(folder)


def site_name(folder: str, site: str) -> str:
    root = real_root(folder)
    said = " ".join(listdir(root)) + "\n" + (read_text(os.path.join(root, "pyvenv.cfg"), 1 << 12) or "")
    found = re.search(r"(?m)(?:\bpython(?=\d\d+\.dll)|^version(?:_info)? = )([23])\.?(\d+)", said)
    return "lib/python{}/site-packages".format(".".join(found.groups()) if found else "")
