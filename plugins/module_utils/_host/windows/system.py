"""The few things that Windows does differently from POSIX: locks, process environments, the registry, reboots."""

import contextlib
import ctypes
import importlib
import os
from typing import Any, Dict, Iterator

from ..lib.base import must

THIS_BOOT = r"SOFTWARE\gpulab\ThisBoot"
_NEEDED = (
    *("SystemRoot", "SystemDrive", "ComSpec", "PATHEXT", "OS", "PROCESSOR_ARCHITECTURE", "NUMBER_OF_PROCESSORS"),
    *("ProgramFiles", "ProgramFiles(x86)", "ProgramData", "USERNAME"),
)
_GENERIC_READ, _OPEN_EXISTING, _SHARING_VIOLATION, _VOLATILE = 0x80000000, 3, 32, 1


def registry() -> Any:
    return importlib.import_module("winreg")


def library(name: str) -> Any:
    return getattr(ctypes, "WinDLL")(name, use_last_error=True)  # noqa: B009 (typeshed has it for Windows only)


def bare_environment(home: str) -> Dict[str, str]:
    """What no Windows program starts without, and nothing of the user's."""
    environment = {name: os.environ[name] for name in _NEEDED if name in os.environ}
    environment.update(dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP"), home))
    return dict(environment, PATH="{0}\\System32;{0}".format(os.environ["SYSTEMROOT"]), PYTHONIOENCODING="utf-8")


def is_open(path: str) -> bool:
    """Whether any process has this file open."""
    kernel = library("kernel32")
    kernel.CreateFileW.restype = ctypes.c_ssize_t
    handle = kernel.CreateFileW(path, ctypes.c_ulong(_GENERIC_READ), 0, None, _OPEN_EXISTING, 0, None)
    if handle == -1:
        return bool(getattr(ctypes, "get_last_error")() == _SHARING_VIOLATION)  # noqa: B009
    kernel.CloseHandle(ctypes.c_ssize_t(handle))
    return False


@contextlib.contextmanager
def _this_boot() -> Iterator[Any]:
    """A volatile key: Windows forgets it at a reboot, but not at a shutdown with Fast Startup, which is none."""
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
    """As power.reboot."""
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
