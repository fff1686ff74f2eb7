"""The arguments and replies of the scripts in module_utils/_powershell, which run before Windows has a Python.

Each function stands for the script of its name. It is given to `Remote.call`, and never runs on the controller.
"""

from __future__ import annotations

from typing import Any, Literal, TypedDict


class Signature(TypedDict):
    status: str
    signer: str


class Removal(TypedDict):
    due: bool  # nothing but gpulab's Python is left among the records
    there: bool


def conda_at(path: str) -> str | None:
    """Return the root of the conda at a path."""
    raise NotImplementedError


def signature(path: str) -> Signature:
    """Tell who signed a file, and whether Windows trusts that."""
    raise NotImplementedError


def tools(sha256: str, id: str, shared: bool, url: str | None = None) -> str | None:
    """Unpack gpulab's Python, from `url` or from the call's data. Return why the download failed, if it did."""
    raise NotImplementedError


def nvidia_smi() -> str:
    """Return what nvidia-smi prints, or an empty string if the host has none."""
    raise NotImplementedError


def driver_backup(
    action: Literal["save", "check"],
    old: str | None = None,
    new: str | None = None,
    booted: bool = False,
    failed: bool = False,
) -> dict[str, Any] | None:
    """Save the working driver, or check the new one and roll back. Return the account of a failure, if any."""
    raise NotImplementedError


def uninstall(dry: bool) -> Removal:
    """Delete gpulab's Python, once nothing else is left."""
    raise NotImplementedError
