"""What conda, the tools and environments share: from a lock to a generation on the host."""

from __future__ import annotations

from ..._hostinfo.host import Host
from .linux import LinuxPrefix
from .system import PrefixSystem
from .windows import WindowsPrefix


def prefix_system(host: Host) -> PrefixSystem:
    return WindowsPrefix(host) if host.windows else LinuxPrefix(host)
