"""Keep the host's own bridges forwarding when Docker starts.

dockerd has bridged traffic filtered, and makes DROP the policy of the FORWARD chain. That cuts off virtual machines on
a bridge. Docker leaves rules at the end of that chain alone (moby/moby:integration/network/bridge/iptablesdoc).
"""

import os
import re

from ..lib.base import read_text, run, write_text
from ..packages.apt_undo import ENVIRONMENT

DROP_IN = "/etc/systemd/system/docker.service.d/gpulab-bridges.conf"
HEAD = "# Written by gpulab. Docker's firewall rules would cut off the machines on these bridges.\n[Service]\n"
_RULE = "FORWARD -i {0} -o {0} -j ACCEPT"
_LINE = "ExecStartPre=-/bin/sh -c 'iptables -w -C {0} || iptables -w -A {0}'\n"


def spare() -> bool:
    """Call this before Docker starts. Return whether systemd has a new file to read."""
    names = re.findall(
        r"(?m)^\d+: ([^:@\s]+)", run(["ip", "-o", "link", "show", "type", "bridge"], 60, ENVIRONMENT).out
    )
    bridges = [name for name in names if re.fullmatch(r"(?!docker\d+$|br-[0-9a-f]{12}$)[\w.-]+", name)]
    if not bridges or os.path.lexists(DROP_IN) or _filtered():
        return False
    write_text(DROP_IN, HEAD + "".join(_LINE.format(_RULE.format(name)) for name in bridges))
    return True


def _filtered() -> bool:
    """Whether the host's firewall drops bridged traffic already. That choice is not gpulab's to undo."""
    seen = (read_text("/proc/sys/net/bridge/bridge-nf-call-iptables") or "").strip() == "1"
    return seen and "-P FORWARD DROP" in run(["iptables", "-w", "-S", "FORWARD"], 60, ENVIRONMENT).out
