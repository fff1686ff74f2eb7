"""Put back what the purge of one driver's packages takes from another's.

All branches share the persistence daemon's user and the names of their units. apt purges the old packages after it
has set up the new ones, and their scripts then delete that user and disable those units.
"""

import os
import pwd
import re
from typing import Dict

from ..lib import reloads
from ..lib.base import read_text, run
from ..packages import apt_undo

_DAEMON = "nvidia-persistenced.service"
_UNIT = re.compile(
    r"^([^\s,]+): (/\S+/(nvidia-(?:persistenced|powerd|suspend|hibernate|resume|suspend-then-hibernate)\.service))$",
    re.M,
)
# `systemctl disable` leaves this record of deb-systemd-helper's. Only a purge deletes it.
_KNOWN = "/var/lib/systemd/deb-systemd-helper-enabled/{}.dsh-also"


def unit_states() -> Dict[str, str]:
    """Return which of the driver's units are enabled, and which the administrator has disabled."""
    states = {unit: _state(unit) for _, _, unit in _UNIT.findall(_shipped())}
    return {unit: state for unit, state in states.items() if state == "enabled" or os.path.exists(_KNOWN.format(unit))}


def repair(states: Dict[str, str]) -> None:
    """Have each package that lost something set itself up again. Then give the units their earlier `states`."""
    damaged = {}
    for package, path, unit in _UNIT.findall(_shipped()):
        script = run(["dpkg-query", "--control-path", package, "postinst"]).out.strip()
        enables = unit[: -len(".service")] in (read_text(script) or "")
        purged = enables and _state(unit) == "disabled" and not os.path.exists(_KNOWN.format(unit))
        if script and (purged or _lacks_user(path)):
            damaged[package] = script
    for package, script in sorted(damaged.items()):
        _configure(package, script)
    for unit, state in sorted(states.items()):
        if {state, _state(unit)} == {"enabled", "disabled"}:
            _systemctl("--no-reload", state[:-1], unit)


def repair_host() -> None:
    """Repair what an earlier purge has damaged, beside a driver that may be in use."""
    repair(unit_states())
    if not run(["systemctl", "is-failed", _DAEMON], timeout=60).status and os.path.isdir("/sys/module/nvidia"):
        _systemctl("reset-failed", _DAEMON)
        _systemctl("start", _DAEMON)


def _configure(package: str, script: str) -> None:
    """Run an installed package's postinst again.

    Debian's policy lets a postinst run any number of times.
    """
    columns = "${Status}\t${Package}\t${Architecture}\t${Version}"
    fields = run(["dpkg-query", "--show", "--showformat", columns, package]).out.split("\t")
    if fields[0].endswith(" installed"):
        reloads.guard()
        names = ("DPKG_MAINTSCRIPT_PACKAGE", "DPKG_MAINTSCRIPT_ARCH", "DPKG_MAINTSCRIPT_NAME")
        environment = dict(apt_undo.ENVIRONMENT, **dict(zip(names, fields[1:3] + ["postinst"])))
        run([script, "configure", fields[3]], env=environment)


def _lacks_user(unit_file: str) -> bool:
    named = re.search(r"^ExecStart=.*--user[ =](\S+)", read_text(unit_file) or "", re.M)
    try:
        return bool(named and not pwd.getpwnam(named.group(1)))
    except KeyError:
        return True


def _shipped() -> str:
    return run(["dpkg-query", "--search", "*/systemd/system/nvidia-*.service"]).out


def _state(unit: str) -> str:
    return _systemctl("is-enabled", unit)


def _systemctl(*arguments: str) -> str:
    return run(("systemctl",) + arguments, timeout=300, env=apt_undo.ENVIRONMENT).out.strip()
