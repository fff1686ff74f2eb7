"""Run a vendor's installer, and understand how it ended."""

import glob
import os
import shutil
import time
from typing import Any, Dict, List

from ..lib import store
from ..lib.base import HostError, extended, run, scratch_folder
from ..toolkit import toolkit_folders
from . import system

_PATIENCE = 4 * 3600
_LARGEST_SCRIPT = 1 << 20
Recipe = Dict[str, Any]  # a row of the facts' windows_installers


def install(path: str, arguments: List[str], recipe: Recipe, what: str) -> bool:
    due = execute(path, arguments, recipe, what)
    toolkit_folders.used_up([path])
    return due


def execute(path: str, arguments: List[str], recipe: Recipe, what: str) -> bool:
    """Returns whether a reboot is due, which is also recorded. In `arguments`, {logs} stands for a folder for logs."""
    if not store.intact(path):
        os.unlink(path)
        raise HostError(path + " was damaged on the host, and has been removed.", "Run again.", transient=True)
    started = time.time()
    with scratch_folder() as logs:
        ran = run([path] + [word.replace("{logs}", logs) for word in arguments], _PATIENCE, dict(os.environ))
        status = str(ran.status & 0xFFFFFFFF)
        if status not in list(recipe["success"]) + list(recipe["reboot"]):
            pattern = os.path.expandvars(recipe["logs"]).replace("{logs}", glob.escape(logs))
            meaning = dict(each.split(": ", 1) for each in recipe["failures"]).get(status)
            raise HostError(
                "The installer of {} failed (exit status {}){}".format(
                    what, status, ": " + meaning if meaning else "."
                ),
                "Put right what its log names, then run again.",
                output=ran.out + ran.err + _newest_log(pattern, started),
            )
    if status in recipe["reboot"]:
        system.note_reboot(recipe["product"], what + " was installed")
    return status in recipe["reboot"]


def conda(path: str, root: str, everyone: bool, environment: Dict[str, str]) -> None:
    """Run Miniconda's or Miniforge's installer, and leave its conda at `root`.

    They refuse a folder with a space, most punctuation (the ~ of a short name too), most letters beyond ASCII, or more
    than 46 characters. So they get a plain folder, whose files are then copied. Flags and checks: conda/constructor,
    docs/source/cli-options.md and nsis/main.nsi.tmpl.
    """
    command = [path, "/S", "/InstallationType=" + ("AllUsers" if everyone else "JustMe")]
    command += ["/AddToPath=0", "/RegisterPython=0", "/NoRegistry=1", "/NoShortcuts=1"]
    started = time.time()
    with scratch_folder(os.environ["PROGRAMDATA"]) as scratch:
        plain = os.path.join(scratch, "conda")
        # The path is the rest of the line, and may not be quoted.
        ran = run(command + ("/D=" + plain).split(" "), _PATIENCE, environment)
        if ran.status or not os.path.exists(os.path.join(plain, "Scripts", "conda.exe")):
            message = "{} did not install conda (exit status {}).".format(os.path.basename(path), ran.status)
            log = _newest_log(os.path.join(glob.escape(plain), "install.log"), started)
            fix = "Put right what its log names, or write `gpulab_conda: conda-forge`, which needs no installer."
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


def _newest_log(pattern: str, since: float) -> str:
    logs = [path for path in glob.glob(pattern) if os.path.isfile(path) and os.path.getsize(path)]
    logs = [path for path in logs if os.path.getmtime(path) > since - 2]
    if not logs:
        return ""
    with open(max(logs, key=os.path.getmtime), "rb") as stream:
        data = stream.read()
    return data.decode("utf-16" if data.startswith(b"\xff\xfe") or b"\0" in data[:100] else "utf-8", "replace")
