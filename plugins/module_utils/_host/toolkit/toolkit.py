"""Installing and removing CUDA toolkits, and making one the default.

`state` is the folder of gpulab's records. Files that the controller sent are deleted once they have served.
"""

import contextlib
import glob
import os
from typing import Dict, List, Optional

from ..environment import install
from ..lib import archive
from ..lib.base import HostError, must, run, set_link, write_json, write_text
from ..lib.family import is_enterprise
from ..lib.layout import Layout
from ..lib.paths import discard
from ..lib.recipe import Recipe
from ..lib.shapes import TypedDict
from . import loader_cache, toolkit_runfile
from .toolkit_compiler import check_release
from .toolkit_contents import MARK
from .toolkit_folders import beside, changing, install_once, refuse_busy, seal, used_up
from .toolkit_folders import remove as remove_folder
from .toolkit_wrapper import unwrap

ALTERNATIVE = "/etc/alternatives/cuda"

Repository = TypedDict("Repository", {"path": str, "keys": List[str]})


def install_archives(state: str, home: str, release: str, version: str, seen: str, archives: List[str]) -> List[str]:
    """Flatten NVIDIA's redistributable archives into the layout that its installers make."""

    def fill(stage: str) -> None:
        os.mkdir(os.path.join(stage, "lib"))
        os.symlink("lib", os.path.join(stage, "lib64"))
        for path in archives:
            archive.extract(path, stage, os.path.basename(path), strip=1)
        # Builds look for CUPTI, and for the version, where the installers put them.
        for name in ("include", "lib64"):
            if not os.path.lexists(os.path.join(stage, "extras", "CUPTI", name)):
                set_link(os.path.join(stage, "extras", "CUPTI", name), "../../" + name)
        write_json(os.path.join(stage, "version.json"), {"cuda": {"name": "CUDA SDK", "version": version}})
        check_release(os.path.join(stage, "bin", "nvcc"), release, "what the manifest of {} lists".format(version))

    return install_once(state, home, seen, {"version": version, "source": "archives"}, archives, fill)


def install_runfile(
    state: str, home: str, release: str, version: str, seen: str, runfile: str, recipe: toolkit_runfile.RunfileRecipe
) -> List[str]:
    name = os.path.basename(runfile)

    def fill(stage: str) -> None:
        toolkit_runfile.unpack(runfile, name, stage, home, recipe)
        check_release(os.path.join(stage, "bin", "nvcc"), release, name)

    return install_once(state, home, seen, {"version": version, "source": "runfile"}, [runfile], fill)


def install_compiler(state: str, home: str, recipe: Recipe) -> None:
    """Install conda-forge's g++. Its packages cannot be moved, so they are installed in place and marked last."""
    with changing(state):
        if not os.path.exists(os.path.join(home, MARK)):
            begun = beside(home, "new")
            if os.path.lexists(home) and not os.path.isdir(begun):
                raise HostError(home + " exists, and gpulab did not make it.", "Move it away, then run again.")
            os.makedirs(begun, exist_ok=True)
            discard(home)
            install.fill_aside(Layout(os.path.dirname(state)), home, recipe)
            seal(home, {"source": "conda-forge"})
            discard(begun)


def open_repository(deb: str, folder: str, package: str) -> Repository:
    """Unpack the apt repository in NVIDIA's local .deb, and return its path and keys.

    Installing the .deb would leave its driver packages on offer to every later `apt upgrade`.
    """
    name = os.path.basename(deb)
    discard(folder)
    os.makedirs(folder)
    must(["dpkg-deb", "--extract", deb, folder], "unpack " + name, "Download it again from NVIDIA.")
    offered = glob.glob(os.path.join(folder, "var", "*", "cuda-toolkit-[0-9]*-[0-9]*_*.deb"))
    found = [path for path in offered if os.path.basename(path).startswith(package + "_")]
    if not found:
        held = ", ".join(sorted(os.path.basename(path).split("_")[0] for path in offered)) or "no toolkit"
        fix = "Give the `deb (local)` installer of this version."
        raise HostError("{} holds {}, not {}.".format(name, held, package), fix, "cuda-mismatch")
    repository = os.path.dirname(found[0])
    keys = glob.glob(repository + "/*.pub") + glob.glob(repository + "/*-keyring.gpg")
    if not keys:
        raise HostError(name + " holds no signing key.", "Download it again from NVIDIA.")
    return {"path": repository, "keys": sorted(keys)}


def close_repository(folder: str, served: List[str]) -> None:
    discard(folder)
    used_up(served)


def let_go(home: str, keep: List[str]) -> None:
    """Prepare for the removal of a toolkit's packages: check that nobody uses it, and restore the package's own nvcc.

    The driver packages `keep` may have come with `apt install cuda`, and must not fall to the next autoremove.
    """
    refuse_busy(home)
    if keep:
        must(
            (["dnf", "mark", "install"] if is_enterprise() else ["apt-mark", "manual"]) + keep,
            "mark the driver as wanted",
        )
    unwrap(home)


def remove(state: str, homes: List[str], system: bool) -> List[str]:
    """Remove these folders. Return the folders to which people's files were moved."""
    with changing(state):
        for home in homes:
            if os.path.lexists(home):
                refuse_busy(home)
        with loader_cache.following(system):
            kept = [place for home in homes for place in remove_folder(home, state)]
            if system:
                for home in homes:
                    run(["update-alternatives", "--remove", "cuda", home])
    return kept


def publish(state: str, link: str, target: Optional[str], files: Dict[str, Optional[str]], system: bool) -> None:
    """Point `link` at the default toolkit, if `target` names one, and write gpulab's settings (None: delete)."""
    with changing(state), loader_cache.following(system):
        if target:
            select(link, target)
        elif os.path.islink(link) and not os.path.exists(link):
            os.unlink(link)
        for path, text in files.items():
            if text is None:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(path)
            else:
                write_text(path, text)


def refresh_loader(state: str) -> None:
    with changing(state):
        loader_cache.refresh()


def select(link: str, target: str) -> None:
    if os.path.lexists(link) and not os.path.islink(link):
        raise HostError(link + " is no link, and gpulab did not make it.", "Move it away, then run again.")
    if not (os.path.islink(link) and os.readlink(link) == ALTERNATIVE):
        set_link(link, os.path.basename(target) if os.path.dirname(target) == os.path.dirname(link) else target)
    else:
        _set_alternative(link, target)


def keep_default(link: str) -> None:
    """Keep the link where it leads while a toolkit's packages are installed. They would move it at once."""
    if os.path.islink(link) and os.path.isdir(link):
        _set_alternative(link, os.path.realpath(link))


def _set_alternative(link: str, target: str) -> None:
    """NVIDIA's packages manage the link. A manual choice is the only one that outlasts their next installation."""
    if target not in run(["update-alternatives", "--list", "cuda"]).out.splitlines():
        must(["update-alternatives", "--install", link, "cuda", target, "0"], "register " + target)
    must(["update-alternatives", "--set", "cuda", target], "select " + target)
