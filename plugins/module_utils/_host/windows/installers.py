"""Run a vendor's installer, and understand how it ended."""

import glob
import os
import time
from typing import List, Sequence

from ..lib import store
from ..lib.base import HostError, run, scratch_folder
from ..lib.paths import newest_log
from ..lib.shapes import TypedDict
from ..toolkit import toolkit_folders
from . import system

_TIMEOUT = 4 * 3600
# From the facts about a vendor's installers.
InstallerRecipe = TypedDict(
    "InstallerRecipe",
    {
        "product": str,
        "success": Sequence[str],  # exit statuses, unsigned
        "reboot": Sequence[str],  # those that mean success, with a reboot due
        "failures": Sequence[str],  # "STATUS: meaning"
        "logs": str,  # a pattern
    },
)


def install(path: str, arguments: List[str], recipe: InstallerRecipe, what: str) -> bool:
    due = execute(path, arguments, recipe, what)
    toolkit_folders.used_up([path])
    return due


def execute(path: str, arguments: List[str], recipe: InstallerRecipe, what: str) -> bool:
    """Return whether a reboot is due, which is also recorded. In `arguments`, {logs} stands for a folder for logs."""
    if not store.intact(path):
        os.unlink(path)
        raise HostError(path + " was damaged on the host, and has been removed.", "Run again.", transient=True)
    started = time.time()
    with scratch_folder() as logs:
        ran = run([path] + [word.replace("{logs}", logs) for word in arguments], _TIMEOUT, dict(os.environ))
        status = str(ran.status & 0xFFFFFFFF)
        if status not in list(recipe["success"]) + list(recipe["reboot"]):
            pattern = os.path.expandvars(recipe["logs"]).replace("{logs}", glob.escape(logs))
            meaning = dict(each.split(": ", 1) for each in recipe["failures"]).get(status)
            raise HostError(
                "The installer of {} failed (exit status {}){}".format(
                    what, status, ": " + meaning if meaning else "."
                ),
                "Fix what its log names, then run again.",
                output=ran.out + ran.err + newest_log(pattern, started),
            )
    if status in recipe["reboot"]:
        system.note_reboot(recipe["product"], what + " was installed")
    return status in recipe["reboot"]
