"""Installing cuDNN from an archive into its own folder, linking it into a toolkit, and repairing a manual copy."""

import filecmp
import glob
import os
import re
import sys
from typing import Dict, List

from ..lib import archive
from ..lib.base import HostError, read_text, run, set_link, write_text
from ..lib.family import is_enterprise
from ..lib.paths import discard, unused
from ..packages import dnf_locks
from . import loader_cache
from .cudnn_links import linked_from, wanted_links
from .toolkit_folders import changing, install_once, open_to_all

PIN = "/etc/apt/preferences.d/gpulab-cudnn"  # and the major version
ASK_CUDA = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).cudnnGetCudartVersion())"


def install(state: str, home: str, seen: str, path: str, version: str, cuda: str, any_minor: bool) -> List[str]:
    """Unpack an archive of any of NVIDIA's layouts as `home`, if it really is cuDNN `version` for this CUDA.

    With `any_minor`, a build for another release of the same CUDA major version serves.
    """
    name = os.path.basename(path)
    mark = {"cuda": cuda}

    def fill(stage: str) -> None:
        raw = os.path.join(stage, "unpacked")
        archive.extract(path, raw, name)
        _arrange(raw, stage, name)
        mark["version"] = real = _version(stage, name)
        if not (real + ".").startswith(".".join(version.split(".")[:3]) + "."):
            fix = "Download cuDNN {} for CUDA {}, or change the version in the inventory.".format(version, cuda)
            raise HostError("{} holds cuDNN {}, not {}.".format(name, real, version), fix, "cudnn-mismatch")
        libraries = os.path.join(stage, "lib64")
        _relink(libraries, wanted_links(dict.fromkeys(os.listdir(libraries), "file")))
        library = os.path.join(libraries, "libcudnn.so." + real.split(".")[0])
        _check_machine(library, name)
        _check_cuda(library, name, cuda, any_minor)

    return install_once(state, home, seen, mark, [path], fill)


def attach(state: str, home: str, toolkit: str, system: bool) -> None:
    """Link a cuDNN into a toolkit, where builds and the loader look for it, in place of the one linked before."""
    if not os.path.exists(os.path.join(toolkit, "bin", "nvcc")):
        raise HostError("There is no toolkit in {} yet.".format(toolkit), "Run the role cuda_toolkit before cudnn.")
    with changing(state):
        wanted = {folder: os.listdir(os.path.join(home, folder)) for folder in ("include", "lib64")}
        for link in sorted(os.path.join(toolkit, folder, name) for folder in wanted for name in wanted[folder]):
            if os.path.lexists(link) and not linked_from(link):
                raise HostError(link + " is in the way, and gpulab did not make it.", "Remove it, then run again.")
        with loader_cache.following(system):
            for folder, names in sorted(wanted.items()):
                for name in names:
                    set_link(os.path.join(toolkit, folder, name), os.path.join(home, folder, name))
                for link in glob.glob(os.path.join(glob.escape(toolkit), folder, "*cudnn*")):
                    if os.path.basename(link) not in names and linked_from(link):
                        os.unlink(link)


def pin_packages(major: str, names: List[str], version: str) -> None:
    """Pin cuDNN's packages to a version.

    The repository's newest version is for its newest CUDA and GPUs, so `apt upgrade` must not move to it.
    """
    if is_enterprise():
        locks = dnf_locks.lines_for(dict.fromkeys(names, version), any_release=False)
        dnf_locks.write(dnf_locks.OWN.format("cudnn" + major), locks)
        return
    text = "Package: {}\nPin: version {}\nPin-Priority: 1001\n".format(" ".join(names), version)
    others = without_pin(read_text(PIN + major) or "")
    write_text(PIN + major, text + ("\n" + others if others else ""))


def without_pin(text: str) -> str:
    """Return what someone has added to the file of gpulab's pin."""
    return re.sub(r"Package: libcudnn.*\nPin: version .*\nPin-Priority: 1001\n", "", text, count=1).lstrip("\n")


def repair(state: str, directory: str, links: Dict[str, str], toolkit: str, system: bool) -> None:
    """Repair what `cp` without -P, or a strict umask, did to a cuDNN."""
    with changing(state), loader_cache.following(system):
        _relink(directory, links)
        for folder in (directory, os.path.join(toolkit, "lib64"), os.path.join(toolkit, "include")):
            for path in glob.glob(os.path.join(glob.escape(folder), "*cudnn*")):
                if not os.path.islink(path):
                    open_to_all(path)


def _relink(directory: str, links: Dict[str, str]) -> None:
    for name, target in sorted(links.items(), reverse=True):  # the soname first: the bare .so leads to it
        path = os.path.join(directory, name)
        plain = os.path.isfile(path) and not os.path.islink(path)
        if plain and not filecmp.cmp(path, os.path.join(directory, target), shallow=False):
            os.rename(path, unused(os.path.join(directory, "replaced-" + name)))  # not a mere copy, so it is kept
        set_link(path, target)


def _arrange(raw: str, stage: str, name: str) -> None:
    """Gather the real files in include/ and lib64/. Links are made anew, since repacking often spoils them."""
    for folder in ("include", "lib64"):
        os.mkdir(os.path.join(stage, folder))
    aliases = {}
    for folder, _, files in os.walk(raw):
        for file in files:
            path = os.path.join(folder, file)
            place = "lib64" if file.startswith("libcudnn") else "include" if re.match(r"cudnn\w*\.h$", file) else ""
            if os.path.islink(path):
                if place == "include" or file.endswith(".a"):
                    aliases[os.path.join(stage, place, file)] = os.path.basename(os.path.realpath(path))
            elif place or re.search("LICENSE|SLA", file):
                os.rename(path, os.path.join(stage, place, file))
    for link, target in aliases.items():
        set_link(link, target)
    discard(raw)
    if not glob.glob(glob.escape(stage) + "/lib64/libcudnn.so.*") or not os.path.isfile(stage + "/include/cudnn.h"):
        raise HostError(name + " holds no cuDNN for Linux.", "Download the cuDNN library for Linux from NVIDIA.")


def _version(stage: str, name: str) -> str:
    text = "".join(read_text(os.path.join(stage, "include", file)) or "" for file in ("cudnn_version.h", "cudnn.h"))
    parts = [re.search(r"#define\s+CUDNN_{}\s+(\d+)".format(part), text) for part in ("MAJOR", "MINOR", "PATCHLEVEL")]
    version = ".".join(part.group(1) for part in parts if part)
    libraries = sorted(glob.glob(glob.escape(stage) + "/lib64/libcudnn.so.*"))
    named = [path.rpartition(".so.")[2] for path in libraries]
    if not all(parts) or not all((version + ".").startswith(each + ".") for each in named):
        message = "In {}, the header says cuDNN {} and the library {}.".format(name, version or "nothing", named[-1])
        raise HostError(message, archive.FETCH_AGAIN, "cudnn-mismatch")
    return version


def _check_machine(library: str, name: str) -> None:
    def machine(path: str) -> bytes:
        with open(path, "rb") as stream:
            head = stream.read(20)
        return head[:4] + head[18:]  # ELF's magic number and e_machine

    if machine(library) != machine("/proc/self/exe"):
        fix = "Download the archive for {}.".format(os.uname().machine)
        raise HostError(name + " is built for another processor.", fix, "os-unsupported")


def _check_cuda(library: str, name: str, cuda: str, any_minor: bool) -> None:
    """Raise unless this cuDNN is built for this CUDA.

    From cuDNN 6 on the library itself says which CUDA it was built for. Before that, only the file's name does.
    """
    answer = run([sys.executable, "-c", ASK_CUDA, library], timeout=120).out.strip()
    named = re.search(r"^cudnn-(\d+\.\d+)-linux|_cuda(\d+(?:\.\d+)?)-archive", name)
    if answer.isdigit() and int(answer):
        built = "{}.{}".format(int(answer) // 1000, int(answer) % 1000 // 10)
    elif named:
        built = named.group(1) or named.group(2)
    else:
        return
    if not (cuda + ".").startswith((built.split(".")[0] if any_minor else built) + "."):
        fix = "Download the same cuDNN for CUDA {}.".format(cuda)
        raise HostError("{} is built for CUDA {}, not {}.".format(name, built, cuda), fix, "cuda-mismatch")
