"""cuDNN: each version in a folder of its own, and a copy of one of them in the toolkit."""

import contextlib
import mmap
import os
import re
import shutil
from typing import Any, Dict, List, Optional  # noqa: F401

from ..lib import layout
from ..lib.base import HostError, read_text, write_json
from ..lib.paths import listdir
from ..toolkit import toolkit_folders
from ..toolkit.toolkit_contents import COPIED_CUDNN, copied_cudnn
from .toolkits import unzip

# Where each kind of file belongs, whichever of the layouts from 5 to 9 the archive has.
_PLACES = {".dll": "bin", ".h": "include", ".lib": "lib\\x64"}


def install(state: str, home: str, path: str, version: str, cuda: str, companions: List[str]) -> List[str]:
    """Unpack cuDNN as `home`. Return those of `companions`, DLLs from elsewhere, that it loads."""
    mark = {"cuda": cuda, "version": version, "needs": []}  # type: Dict[str, Any]
    with toolkit_folders.changing(state):
        with toolkit_folders.building(home, mark, [path], state) as stage:
            unzip(path, stage, _place)
            found = _version(stage)
            if (found or "").split(".")[:2][: version.count(".") + 1] != version.split(".")[:2]:
                message = "{} holds cuDNN {}, not {}.".format(os.path.basename(path), found, version)
                absent = os.path.basename(path) + " holds no cuDNN for Windows."
                raise HostError(message if found else absent, "Name the right archive.", "cudnn-mismatch")
            dlls = [os.path.join(stage, "bin", name) for name in listdir(os.path.join(stage, "bin"))]
            needs = [name for name in companions if any(_mentions(dll, name) for dll in dlls)]
            mark["needs"] = needs
        toolkit_folders.used_up([path])
    return needs


def add_companion(home: str, path: str, name: str) -> None:
    unzip(path, home, lambda parts: ["bin", name] if parts[-1] == name else None)


def attach(state: str, toolkit: str, home: Optional[str]) -> None:
    """Put this cuDNN, or with None no cuDNN, into a toolkit in place of the one that gpulab put there before."""
    record = os.path.join(toolkit, COPIED_CUDNN)
    with toolkit_folders.changing(state):
        old = copied_cudnn(toolkit)
        new = [
            os.path.join(folder, name)
            for folder in (_PLACES.values() if home else ())
            for name in listdir(os.path.join(home or "", folder))
        ]
        new = [name for name in new if name in old or not os.path.exists(os.path.join(toolkit, name))]
        # Recorded first, so that after a cut the files are still known to be gpulab's.
        write_json(record, {"format": layout.FORMAT, "files": sorted(set(old + new))})
        for name in old:
            try:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(os.path.join(toolkit, name))
            except PermissionError:
                fix = "Run again when the programs that use it have ended."
                raise HostError(os.path.join(toolkit, name) + " is in use.", fix, "gpu-busy") from None
        for name in new:
            os.makedirs(os.path.dirname(os.path.join(toolkit, name)), exist_ok=True)
            # A copy, because a hard link would keep the permissions of a private prefix.
            shutil.copyfile(os.path.join(home or "", name), os.path.join(toolkit, name))
        if home:
            write_json(record, {"format": layout.FORMAT, "files": sorted(new), "from": home})
        else:
            for folder in sorted({os.path.dirname(name) for name in old}):
                with contextlib.suppress(OSError):  # unless it holds more
                    os.rmdir(os.path.join(toolkit, folder))
            os.unlink(record)


def _place(parts: List[str]) -> Optional[List[str]]:
    folder = _PLACES.get(os.path.splitext(parts[-1])[1].lower())
    return folder.split("\\") + parts[-1:] if folder else None


def _version(folder: str) -> Optional[str]:
    text = "".join(read_text(os.path.join(folder, "include", name)) or "" for name in ("cudnn_version.h", "cudnn.h"))
    numbers = re.findall(r"#define CUDNN_(?:MAJOR|MINOR|PATCHLEVEL)\s+(\d+)", text)[:3]
    whole = numbers and os.path.exists(os.path.join(folder, "bin", "cudnn64_{}.dll".format(numbers[0])))
    return ".".join(numbers) if whole else None


def _mentions(path: str, name: str) -> bool:
    """Whether a DLL holds this name. cuDNN opens a DLL by name when it needs it, so the import table does not tell."""
    with open(path, "rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.find(name.encode()) >= 0
