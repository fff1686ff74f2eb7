"""A Jupyter kernel for each environment that has ipykernel. The folders are those of jupyter_core/paths.py."""

import contextlib
import os
from typing import Any, Dict, List, Optional

from ..lib import layout
from ..lib.base import WINDOWS, read_json, write_json

_EVERYONES = "/usr/local/share/jupyter"


def is_due(where: layout.Layout, name: str, everyone: bool) -> bool:
    """Whether the kernel is to be added, or to be taken away."""
    ours = _ours(where, name, everyone)
    if bool(ours) == _has_ipykernel(where, name):
        return False
    return bool(ours or _free(where, name, everyone)) and (
        everyone or os.access(layout.existing(_folder(everyone)), os.W_OK)
    )


def update(where: layout.Layout, name: str, everyone: bool) -> None:
    if not is_due(where, name, everyone):
        return
    folder = _free(where, name, everyone)
    if not _has_ipykernel(where, name):
        withdraw(where, name)
    elif folder:
        write_json(os.path.join(folder, "kernel.json"), _kernel(where, name))


def withdraw(where: layout.Layout, name: str) -> None:
    for folder in _ours(where, name, True) + _ours(where, name, False):
        with contextlib.suppress(OSError):
            os.unlink(os.path.join(folder, "kernel.json"))
            while folder != layout.home() and not folder.endswith("share"):
                os.rmdir(folder)
                folder = os.path.dirname(folder)


def _kernel(where: layout.Layout, name: str) -> Dict[str, Any]:
    return {
        "argv": [where.python(where.link(name)), "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        "display_name": "{} (gpulab)".format(name),
        "language": "python",
        "metadata": {"debugger": True, "gpulab": where.link(name)},
    }


def _has_ipykernel(where: layout.Layout, name: str) -> bool:
    number = where.current(name)
    if number is None or name.startswith("_"):
        return False
    sites = layout.site_packages(where.generation(name, number))
    return any(entry.startswith("ipykernel-") for site in sites for entry in layout.listdir(site))


def _ours(where: layout.Layout, name: str, everyone: bool) -> List[str]:
    found = ((folder, read_json(os.path.join(folder, "kernel.json"))) for folder in _places(where, name, everyone))
    marked = ((folder, kernel.get("metadata")) for folder, kernel in found if isinstance(kernel, dict))
    return [folder for folder, mark in marked if isinstance(mark, dict) and mark.get("gpulab") == where.link(name)]


def _free(where: layout.Layout, name: str, everyone: bool) -> Optional[str]:
    places = _places(where, name, everyone)
    return next((folder for folder in places if not os.path.lexists(os.path.join(folder, "kernel.json"))), None)


def _places(where: layout.Layout, name: str, everyone: bool) -> List[str]:
    """The second is for when the first is someone else's, or another prefix's."""
    first = os.path.join(_folder(everyone), "gpulab-" + name.lower())
    return [first, "{}-{}".format(first, layout.digest(where.link(name)))]


def _folder(everyone: bool) -> str:
    if WINDOWS:  # there, Jupyter does not trust a folder of all users
        return os.path.join(os.environ["APPDATA"], "jupyter", "kernels")
    own = os.path.join(os.environ.get("XDG_DATA_HOME") or os.path.join(layout.home(), ".local", "share"), "jupyter")
    return os.path.join(_EVERYONES if everyone else os.environ.get("JUPYTER_DATA_DIR") or own, "kernels")
