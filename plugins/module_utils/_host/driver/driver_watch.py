"""A systemd unit that settles a change of driver when no controller does. It exists only as long as the change."""

import contextlib
import os
import shlex
import shutil
import sys

from ..lib.base import PACKAGE, remove_tree, run, set_link, source_of, write_text
from ..packages.apt_undo import ENVIRONMENT
from .driver_record import FOLDER

NAME = "gpulab-driver-change.service"
_UNIT = "/etc/systemd/system/" + NAME
_WANTED = "/etc/systemd/system/multi-user.target.wants/" + NAME
_TEXT = """\
# Written by gpulab, which takes it away when the change has ended.
[Unit]
Description=Bring the old NVIDIA driver back if gpulab's change is cut off or fails
[Service]
ExecStart=-{}
"""
_MAIN = """\
from {}.driver.driver_change import settle
record = settle() or {{}}
print(record.get("failure", {{}}).get("message", ""), record.get("outcome") or record.get("state"))
"""


def start() -> None:
    """Call this with the change's lock held: the unit waits for that."""
    if not os.path.isdir("/run/systemd/system"):
        return
    write_text(_UNIT, _TEXT.format(install_program(FOLDER + "/program", _MAIN)))
    set_link(_WANTED, _UNIT)
    run(["systemctl", "--no-block", "restart", NAME], timeout=60, env=ENVIRONMENT)


def install_program(program: str, main: str) -> str:
    """Replace the folder `program` with one that holds the loaded modules. Return the command that runs `main`.

    The new folder is written beside the old one, so that a hook or a boot never runs a mix of both.
    """
    new, old = program + ".new", program + ".old"
    for folder in (new, old):
        remove_tree(folder)
    write_text(new + "/__main__.py", main.format(PACKAGE))
    write_text(os.path.join(new, PACKAGE, "__init__.py"), "")
    for name, module in list(sys.modules.items()):
        parts = name.split(".")
        if parts[0] == PACKAGE and parts[1:]:
            path = os.path.join(new, *parts) + ("/__init__.py" if hasattr(module, "__path__") else ".py")
            write_text(path, source_of(".".join(parts[1:])))
    with contextlib.suppress(FileNotFoundError):
        os.rename(program, old)
    os.rename(new, program)
    remove_tree(old)
    python = shutil.which("python3", path="/usr/bin") or sys.executable
    return "{} -I -S -B {}".format(shlex.quote(python), program)


def stop() -> None:
    for path in (_WANTED, _UNIT):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
