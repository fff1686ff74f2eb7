"""CUDA toolkits: from NVIDIA's installer or its archives, their proof, and their removal."""

import os
import subprocess
import zipfile
import zlib
from typing import Callable, List, Optional

from ..lib import layout
from ..lib.archive import FETCH_AGAIN
from ..lib.base import HostError, read_json, run, write_json
from ..toolkit import toolkit_folders
from . import installers, system, variables

UNINSTALL = r"SOFTWARE\Microsoft\Windows\CurrentVersion\Uninstall"
DEVICE_QUERY = r"extras\demo_suite\deviceQuery.exe"


def from_installer(
    state: str,
    home: str,
    release: str,
    path: str,
    arguments: List[str],
    doubtful: List[str],
    recipe: installers.InstallerRecipe,
) -> bool:
    """Run NVIDIA's installer, and return whether a reboot is due.

    An installer that does not know one of its arguments installs nothing, so it gets a try without `doubtful`.
    """

    def attempt(words: List[str]) -> bool:
        due = installers.execute(path, words, recipe, "CUDA " + release)
        _nvcc(home, release)
        return due

    with toolkit_folders.changing(state):
        default = variables.read("machine").get("CUDA_PATH")
        try:
            due = attempt(arguments)
        except HostError:
            if not (doubtful and os.path.exists(path)):
                raise
            due = attempt([word for word in arguments if word not in doubtful])
        finally:
            # The installer makes its toolkit the default one. That is for the inventory to say.
            if default and not variables.inside(default, [home], os.environ):
                named = {name: value for name, value in variables.read("machine").items() if "_V" in name}
                variables.arrange("machine", {"gone": [home], "values": dict(named, CUDA_PATH=default)})
        toolkit_folders.used_up([path])
    return due


def from_archives(state: str, home: str, release: str, version: str, archives: List[str]) -> None:
    with toolkit_folders.changing(state):
        with toolkit_folders.building(home, {"version": version}, archives, state) as stage:
            for path in archives:
                unzip(path, stage, lambda parts: parts[1:])
            _nvcc(stage, release)
        toolkit_folders.used_up(archives)


def unzip(path: str, folder: str, place: Callable[[List[str]], Optional[List[str]]]) -> None:
    """Unpack a zip archive. `place` gives the parts of each file's path in the folder, or None to leave it out."""
    name = os.path.basename(path)
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                parts = member.filename.replace("\\", "/").split("/")
                if ".." in parts or ":" in member.filename or not parts[0]:
                    raise HostError("{} holds {!r}, which leads outside its folder.".format(name, member.filename))
                wanted = parts[-1] and place(parts)
                if wanted:
                    member.filename = "/".join(wanted)
                    archive.extract(member, folder)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        message = name + " is not a whole zip archive. A login page, or the archive for Linux?"
        raise HostError(message, FETCH_AGAIN, output=str(error)) from None


def prove(state: str, home: str, release: str, gpu: bool, proof: str) -> None:
    """Start nvcc, and with `gpu` also deviceQuery if the toolkit has it. Records `proof` for the next probe."""
    _nvcc(home, release)
    if gpu and os.path.exists(os.path.join(home, DEVICE_QUERY)):
        ran = run([os.path.join(home, DEVICE_QUERY)], timeout=300)
        if "Result = PASS" not in ran.out:
            raise HostError("deviceQuery of CUDA {} did not pass.".format(release), output=ran.out + ran.err)
    path = os.path.join(state, "proofs.json")
    proofs = (read_json(path) or {}).get("toolkits", {})
    write_json(path, {"format": layout.FORMAT, "toolkits": dict(proofs, **{home: proof})})


def remove(state: str, home: str, keys: List[str], flags: List[str]) -> List[str]:
    """Remove a toolkit.

    With `keys`, NVIDIA's uninstallers do it; without, the folder is gpulab's. Return where people's files went.
    """
    with toolkit_folders.changing(state):
        kept = [] if keys else toolkit_folders.remove(home, state)
        winreg, said = system.registry(), ""
        for name in keys:
            try:
                with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, UNINSTALL + "\\" + name) as key:
                    command = winreg.QueryValueEx(key, "UninstallString")[0]
            except FileNotFoundError:  # it went along with another
                continue
            # A command line of the installer's own making, which only administrators can change.
            status = subprocess.call(" ".join([command] + flags), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
            said += "{}: exit status {}\n".format(command, status)
        if os.path.exists(os.path.join(home, "bin", "nvcc.exe")):
            fix = "Close the programs that use it and run again, or remove it in Windows' settings."
            raise HostError("NVIDIA's uninstaller left {} in place.".format(home), fix, output=said)
    return kept


def _nvcc(home: str, release: str) -> None:
    ran = run([os.path.join(home, "bin", "nvcc.exe"), "-V"], timeout=300)
    if "release {},".format(release) not in ran.out:
        message = "After its installation, `nvcc -V` in {} does not say release {}.".format(home, release)
        raise HostError(message, "Check that the installer is this release's.", output=ran.out + ran.err)
