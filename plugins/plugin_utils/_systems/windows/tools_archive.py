"""Python, micromamba and uv for a Windows host, as one zip archive that PowerShell can unpack."""

from __future__ import annotations

import re
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

from ....module_utils._host.lib.layout import TOOLS
from ..._artifacts.cache import Cache, CachedFile
from ..._artifacts.lock import Lock, LockRequest
from ..._core.findings import GpulabError

# The launcher that windows_launchers.py copies is Lib/venv/scripts/nt/python.exe up to this Python.
_PYTHON = "3.12"
_ASKED = {"python": _PYTHON, "conda_packages": ["micromamba"], "packages": ["uv"]}
REQUEST = LockRequest(TOOLS, _ASKED, None, "win-64", python=_PYTHON, conda_specs=("micromamba",), requirements=("uv",))
_WANTED = re.compile(
    r"python\.exe|[^/]+\.dll|DLLs/[^/]+\.pyd|Library/bin/([^/]+\.dll|micromamba\.exe)"
    r"|Lib/venv/scripts/nt/pythonw?\.exe|Lib/(?!(test|idlelib|tkinter|lib2to3|pydoc_data|site-packages)/).+\.py"
)
# Windows 10 has its own C runtime.
_SKIPPED = ("tk", "ucrt", "pip", "setuptools", "wheel", "tzdata", "libsqlite")


def archive(lock: Lock, files: Sequence[CachedFile], cache: Cache) -> CachedFile:
    from rattler.package_streaming import extract

    key = f"windows tools {lock.id} {_WANTED.pattern}"
    with cache.only_one(key):
        if known := cache.recall(key):
            return known
        with tempfile.TemporaryDirectory() as scratch:
            members: dict[str, Path] = {}
            for package, file in zip(lock.conda, files, strict=False):
                if package.name in _SKIPPED:
                    continue
                folder = Path(scratch, package.name)
                try:
                    extract(file.path, folder)
                except Exception as error:  # rattler's errors have no common base
                    raise GpulabError(f"Could not unpack {file.name}: {error}", "Check the space in TMPDIR.") from None
                for path in folder.rglob("*"):
                    if _WANTED.fullmatch(name := path.relative_to(folder).as_posix()):
                        # Beside python.exe, a DLL is found with no PATH.
                        members[name.removeprefix("Library/bin/")] = path
            with zipfile.ZipFile(files[-1].path) as wheel:
                program = next(name for name in wheel.namelist() if name.endswith("/uv.exe"))
                members["uv.exe"] = Path(wheel.extract(program, scratch))
            packed = Path(scratch, "tools.zip")
            with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as bundle:
                for name, path in sorted(members.items()):
                    bundle.write(path, name)
            return cache.remember(key, cache.add(packed))
