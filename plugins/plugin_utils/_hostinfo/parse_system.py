"""Parsers for what the operating system's tools say. Like those for NVIDIA's, they take any text."""

from __future__ import annotations

import json
import re
from typing import Any

from .host import DkmsModule, Package

_DKMS = re.compile(
    r"^[ \t]*([\w.+-]{1,60})(?:/|, )([\w.+~-]{1,40})(?:, ([\w.+~-]{1,80}), \w{1,12})?: (added|built|installed|broken)",
    re.MULTILINE,
)
_DPKG = re.compile(
    r"^([uihrp][ncHUFWti])R?[ \t]+([a-z0-9][\w.+-]{1,99})(?::\w+)?[ \t]+(\d\S{0,99})(?:[ \t]+(\w+))?", re.MULTILINE
)
_CACHED = re.compile(r"^[ \t]*(lib\S{1,80}) \(([^)\n]{1,80})\) => (/[^\n]{1,400})", re.MULTILINE)


def assignments(text: str, sign: str = "=") -> dict[str, str]:
    """Read lines of KEY=value, as in os-release, `systemctl show` and (with a colon) modinfo."""
    pairs = (line.partition(sign) for line in text.splitlines())
    return {key.strip(): value.strip().strip("\"'") for key, found, value in pairs if found}


def json_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def dkms_status(text: str) -> tuple[DkmsModule, ...]:
    """Read only NVIDIA's driver modules; nvidia-fs and the like have versions of their own."""
    modules = (DkmsModule(name, version, kernel or None, state) for name, version, kernel, state in _DKMS.findall(text))
    return tuple(
        module for module in modules if module.name.startswith("nvidia") and re.match(r"\d{3}\.", module.version)
    )


def dpkg_list(text: str) -> tuple[Package, ...]:
    return tuple(Package(name, version, state, arch) for state, name, version, arch in _DPKG.findall(text))


def loader_cache(text: str) -> dict[str, list[str]]:
    """Read `ldconfig -p`, without the 32-bit libraries that desktop drivers bring."""
    cache: dict[str, list[str]] = {}
    for soname, kind, path in _CACHED.findall(text):
        if "64" in kind:
            cache.setdefault(soname, []).append(path.strip())
    return cache


def secure_boot_state(text: str) -> tuple[bool, bool] | None:
    """Read `mokutil --sb-state`: whether Secure Boot is on, and whether shim still checks signatures."""
    found = re.search(r"SecureBoot (en|dis)abled", text)
    return (found[1] == "en", "validation is disabled" not in text) if found else None
