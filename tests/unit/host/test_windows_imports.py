"""What a Windows host runs must import without the modules and signals that only POSIX has."""

import subprocess
import sys

from tests.hosts.system import CHECKOUT

CALLED_ON_WINDOWS = (
    "journal lib.fetch lib.settings lib.store probe.find_environments probe.survey uninstall.prefix "
    "environment.generations environment.protect environment.prune environment.verify "
    "windows.cudnn windows.installers windows.system windows.toolkits windows.variables"
)
AS_ON_WINDOWS = """
import importlib, os, signal, sys, types
import concurrent.futures.thread, ctypes, shutil, subprocess, tarfile, urllib.request, zipfile
from _host.lib import base
base.WINDOWS, sys.platform = True, "win32"
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "resource"]), msvcrt=types.ModuleType("msvcrt"))
del signal.SIGHUP, signal.SIGKILL, os.geteuid, os.uname
os.environ.update(dict.fromkeys(["SYSTEMDRIVE", "USERPROFILE", "PROGRAMDATA", "PROGRAMFILES"], "C:"))
for name in sys.argv[1:]:
    importlib.import_module("_host." + name)
print(sys.modules["_host.lib.systems"].system.__name__)
"""


def test_each_module_that_is_called_there_imports():
    command = [sys.executable, "-B", "-c", AS_ON_WINDOWS, *CALLED_ON_WINDOWS.split()]
    done = subprocess.run(command, cwd=CHECKOUT / "plugins/module_utils", capture_output=True, text=True, check=False)
    assert done.stdout == "_host.lib.systems.windows\n", done.stderr
