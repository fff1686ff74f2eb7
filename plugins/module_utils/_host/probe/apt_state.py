"""All that decides which packages a host's apt would download. It needs no root, and writes nothing."""

import base64
import re
import zlib
from typing import Any, Dict, Optional

from ..driver import driver_build
from ..lib.base import read_text, run
from ..lib.paths import matches
from ..packages import apt, apt_sources
from .probe_files import without_passwords

FORMAT = 1
_SOLVERS_FIELDS = re.compile(
    r"^(?:(?:Package|Status|Priority|Essential|Protected|Important|Architecture|Multi-Arch|Version|Installed-Size"
    r"|Provides|Depends|Pre-Depends|Conflicts|Breaks|Replaces):.*)?\n",
    re.M,
)


def collect() -> Optional[Dict[str, Any]]:
    status = read_text("/var/lib/dpkg/status", 1 << 26)
    native = run(["dpkg", "--print-architecture"]).out.split()
    if not (status and native):
        return None
    sources = [
        [path, without_passwords(entry.url), entry.suite, entry.components, _architectures(entry.options)]
        for path, text in sorted(apt_sources.seen().items())
        for entry in apt_sources.parse(path, text)
    ]
    release = re.search("'(.*)'", run(["apt-config", "shell", "R", "APT::Default-Release"]).out)
    preferences = matches("/etc/apt/preferences", apt_sources.PREFERENCES + "/*")
    return {
        "format": FORMAT,
        "architectures": native + run(["dpkg", "--print-foreign-architectures"]).out.split(),
        "default_release": release.group(1) if release else "",
        "https": apt.speaks_https(),
        "sources": sources,
        "preferences": {path: read_text(path) or "" for path in preferences},
        "status": _packed("".join(_SOLVERS_FIELDS.findall(status))),
        "extended_states": _packed(read_text("/var/lib/apt/extended_states") or ""),
        "kernels": driver_build.survey(),
    }


def _architectures(options: str) -> str:
    given = re.search(r"\barch=([\w,-]+)", options)
    return given.group(1) if given else ""


def _packed(text: str) -> str:
    return base64.b64encode(zlib.compress(text.encode("utf-8"))).decode("ascii")
