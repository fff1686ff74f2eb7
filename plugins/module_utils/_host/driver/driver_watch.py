"""A systemd unit that settles a change of driver when no controller does. It exists only as long as the change."""

import contextlib
import os
import shlex
import shutil
import sys

from ..lib.base import PACKAGE, run, set_link, source_of, write_text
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
    """Write the loaded modules into the folder `program`. Returns the command that runs `main`."""
    write_text(program + "/__main__.py", main.format(PACKAGE))
    write_text(os.path.join(program, PACKAGE, "__init__.py"), "")
    for name, module in list(sys.modules.items()):
        parts = name.split(".")
        if parts[0] == PACKAGE and parts[1:]:
            path = os.path.join(program, *parts) + ("/__init__.py" if hasattr(module, "__path__") else ".py")
            write_text(path, source_of(".".join(parts[1:])))
    python = shutil.which("python3", path="/usr/bin") or sys.executable
    return "{} -I -S -B {}".format(shlex.quote(python), program)


def stop() -> None:
    for path in (_WANTED, _UNIT):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
