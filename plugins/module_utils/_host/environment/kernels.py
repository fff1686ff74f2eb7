"""A Jupyter kernel for each environment that has ipykernel."""

import contextlib
import os
from typing import Any, Dict, List, Optional

from ..lib import layout
from ..lib.base import read_json, write_json
from ..lib.paths import existing, listdir
from ..lib.systems import system
from .systems import environment_system


def is_due(where: layout.Layout, name: str, everyone: bool) -> bool:
    """Whether the kernel is to be added, or to be taken away."""
    ours = _ours(where, name, everyone)
    if bool(ours) == _has_ipykernel(where, name):
        return False
    return bool(ours or _free(where, name, everyone)) and (
        everyone or os.access(existing(environment_system.kernels_folder(everyone)), os.W_OK)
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
            while folder != system.home() and not folder.endswith("share"):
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
    sites = system.site_packages(where.generation(name, number))
    return any(entry.startswith("ipykernel-") for site in sites for entry in listdir(site))


def _ours(where: layout.Layout, name: str, everyone: bool) -> List[str]:
    found = ((folder, read_json(os.path.join(folder, "kernel.json"))) for folder in _places(where, name, everyone))
    marked = ((folder, kernel.get("metadata")) for folder, kernel in found if isinstance(kernel, dict))
    return [folder for folder, mark in marked if isinstance(mark, dict) and mark.get("gpulab") == where.link(name)]


def _free(where: layout.Layout, name: str, everyone: bool) -> Optional[str]:
    places = _places(where, name, everyone)
    return next((folder for folder in places if not os.path.lexists(os.path.join(folder, "kernel.json"))), None)


def _places(where: layout.Layout, name: str, everyone: bool) -> List[str]:
    """Return the two possible folders of a kernel. The second is used when the first is someone else's."""
    first = os.path.join(environment_system.kernels_folder(everyone), "gpulab-" + name.lower())
    return [first, "{}-{}".format(first, layout.digest(where.link(name)))]
