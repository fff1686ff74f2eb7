"""Names and versions of packages, as both the host and the controller read them."""

import re
from fnmatch import fnmatchcase
from typing import Iterable, Optional, Tuple

DRIVER_PINS = "/etc/apt/preferences.d/00gpulab-driver"  # the first pin that matches decides
_PREBUILT = re.compile(r"(linux-(?:modules|objects)-nvidia-\d{3}(?:-server)?(?:-open)?|linux-signatures-nvidia)-(.+)")


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Whether the name matches. The last pattern that fits decides; one that starts with `!` says no."""
    fitting = [pattern for pattern in patterns if fnmatchcase(name.partition(":")[0], pattern.lstrip("!"))]
    return bool(fitting) and not fitting[-1].startswith("!")


def upstream_version(version: str) -> str:
    """Return 535.183.01 for 1:535.183.01-0ubuntu1."""
    return re.sub(r"^\d+:|[-+~].*", "", version)


def driver_version(package_version: str) -> Optional[str]:
    """Return the driver's version in a package's, or None. Prebuilt modules are numbered after their kernel."""
    version = upstream_version(package_version)
    return version if re.fullmatch(r"\d{3}(\.\d+){1,2}", version) else None


def prebuilt_parts(name: str) -> Tuple[str, str]:
    """Return the family of one of Canonical's module packages, and its kernel. A metapackage has no kernel.

    Both are empty for any other package.
    """
    found = _PREBUILT.fullmatch(name)
    return (found.group(1), found.group(2) if found.group(2)[0].isdigit() else "") if found else ("", "")
