"""The registry, and reboots."""

import contextlib
import ctypes
import importlib
import os
from typing import Any, Iterator

from ..lib.base import must
from ..lib.systems.windows import library

THIS_BOOT = r"SOFTWARE\gpulab\ThisBoot"
_VOLATILE = 1


def registry() -> Any:
    return importlib.import_module("winreg")


@contextlib.contextmanager
def _this_boot() -> Iterator[Any]:
    """Open a volatile key. Windows forgets it at a reboot, but not at a shutdown with Fast Startup."""
    winreg, handle = registry(), ctypes.c_void_p()
    parent, name = THIS_BOOT.rsplit("\\", 1)
    with winreg.CreateKey(winreg.HKEY_LOCAL_MACHINE, parent) as key:
        create = library("advapi32").RegCreateKeyExW
        create(ctypes.c_void_p(int(key)), name, 0, None, _VOLATILE, winreg.KEY_READ, None, ctypes.byref(handle), None)
        winreg.CloseKey(handle.value or 0)
        with winreg.OpenKey(key, name, 0, winreg.KEY_ALL_ACCESS) as volatile:
            yield volatile


def note_reboot(product: str, reason: str) -> None:
    with _this_boot() as key:
        registry().SetValueEx(key, product, 0, registry().REG_SZ, reason)


def reboot() -> str:
    """Start a reboot. Return a value that `booted` no longer gives after it."""
    with _this_boot():
        # Any delay would also close other people's programs by force; that is what gpulab_reboot allows.
        shutdown = os.path.join(os.environ["SYSTEMROOT"], "System32", "shutdown.exe")
        must([shutdown, "/r", "/t", "5", "/c", "gpulab: a driver change needs a reboot"], "start a reboot")
    return "old"


def booted() -> str:
    try:
        registry().OpenKey(registry().HKEY_LOCAL_MACHINE, THIS_BOOT).Close()
    except FileNotFoundError:
        return "new"
    return "old"
