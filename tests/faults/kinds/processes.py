"""Processes that die or hang, a connection that breaks, and a host that crashes."""

import threading

from tests.hosts.system import run

from .fault import Fault

# Each process is stopped before its children are listed, so that none starts another meanwhile.
_END_TREE = "end() { kill -STOP $1 && for child in $(pgrep -P $1); do end $child; done; kill -KILL $1; }; end "


def _climb(pid, test):
    """A script that sets $p to the nearest ancestor that passes the test, and $child to the one below. Or it fails."""
    return f"p={pid}; until {test}; do child=$p; p=$(($(ps -o ppid= -p $p))); [ $p -gt 1 ] || exit; done; "


class KillController(Fault):
    WEIGHT = 2
    CAUSE = None  # the dead tell nothing

    def strike(self, point):
        self.landed = True  # the run may end before the script does
        self.landed = not run("sh", "-c", _END_TREE + str(self.run.pid), check=False).returncode


class KillOnHost(Fault):
    WEIGHT = 3
    WHERE = "host|command"
    CAUSE = r"[Kk]illed|signal|dpkg exited unexpectedly|cut short"
    VARIANTS = ("gpulab's process", "with its commands", "the command", "a part of the command")

    def __init__(self, *arguments):
        super().__init__(*arguments)
        if self.variant in self.VARIANTS[2:]:
            self.WHERE = "command"

    def variants(self):
        return self.VARIANTS if "commands" in self.operation.traits else self.VARIANTS[:2]

    def strike(self, point):
        script = {
            "gpulab's process": "kill -KILL $p",
            # sudo stops itself when it sees its child stopped.
            "with its commands": f"{_END_TREE}$p && sleep 1 && {{ pkill -CONT -x sudo || :; }}",
            "the command": "kill -KILL $child",
            # Such as dpkg, DKMS or a package's script.
            "a part of the command": f"q={point.pid}; [ $child = $q ] || q=$(ps -o ppid= -p $q); kill -KILL $q",
        }[self.variant]
        gpulabs = _climb(point.pid, "grep -qz '/[h]ook.py$' /proc/$p/cmdline")
        self.landed = True  # the run may end before the script does
        self.landed = not self.host.run(gpulabs + script, check=False).returncode


class CutConnection(Fault):
    WEIGHT = 2
    WHERE = "host|command"
    CAUSE = r"(?i)unreachable"

    def strike(self, point):
        sshd = _climb(self.bench.calling, "grep -q ^sshd /proc/$p/comm")
        self.landed = True  # as above
        self.landed = not self.host.run(f"{sshd} kill -KILL $p", check=False).returncode


class Reboot(Fault):
    WEIGHT = 2
    WHERE = "host|command"
    CAUSE = r"(?i)unreachable|killed"

    def strike(self, point):
        # At a point in the boot loader, there is no SSH yet by which to reset the host.
        if not (self.host.boot_id() and self.subject.may_crash()):
            return
        self._back, self.landed = threading.Event(), True
        try:
            self.bench.reboot()
        finally:
            self._back.set()

    def ended(self):
        if self.landed:
            self._back.wait()
        return []


class HangSmi(Fault):
    NEEDS = "nvidia-smi"
    WHERE = "command: nvidia-smi"
    CAUSE = "nvidia-smi.* No answer within"

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._over = threading.Event()

    def strike(self, point):
        self.landed = True
        self._over.wait()

    def lift(self):
        self._over.set()
