"""The kinds of fault. Each comes from outside the product, at one point of a run or before it."""

import os
import re
import shutil
import threading
import time
from contextlib import suppress

from tests.hosts.system import run, wait_for

from .subjects import PREFIX, Drivers

BUILDS = ("install", "upgrade")
DRIVER = Drivers.OPERATIONS
EVERY = (*BUILDS, "rollback", *DRIVER)
# Each process is stopped before its children are listed, so that none starts another meanwhile.
_END_TREE = "end() { kill -STOP $1 && for child in $(pgrep -P $1); do end $child; done; kill -KILL $1; }; end "


class Fault:
    OPERATIONS = EVERY
    WHERE = ""  # the points at which it may strike; None for damage that is done before the run
    CAUSE = ""  # what the error must say, if the run fails
    VARIANTS = ("",)

    def __init__(self, subject, operation, dice, variant):
        self.subject, self.bench, self.host = subject, subject.bench, subject.host
        self.operation, self.dice = operation, dice
        self.variant = variant or dice.choice(self.variants())
        self.run = None  # the one that is to suffer
        self.landed = False

    def variants(self):
        return self.VARIANTS

    def strike(self, point):
        """Called while the point waits. Sets `landed`."""
        raise NotImplementedError

    def follow(self, point):
        """Called at each point after the strike."""

    def ended(self):
        """The run has ended. Returns any other runs that are to be judged like it."""
        return []

    def lift(self):
        """The world is sound again. What the product or the fault has left behind stays."""

    def confirm(self):
        """After the next run."""


class KillController(Fault):
    CAUSE = None  # the dead tell nothing

    def strike(self, point):
        self.landed = not run("sh", "-c", _END_TREE + str(self.run.pid), check=False).returncode


class KillOnHost(Fault):
    WHERE = "host|command"
    CAUSE = r"[Kk]illed|signal|dpkg exited unexpectedly"
    VARIANTS = ("gpulab's process", "with its commands", "the command")

    def __init__(self, *arguments):
        super().__init__(*arguments)
        if self.variant == "the command":
            self.WHERE = "command"

    def variants(self):
        return self.VARIANTS[: 2 if self.operation == "rollback" else 3]

    def strike(self, point):
        caller = self.bench.calling
        script = {
            "gpulab's process": f"kill -KILL {caller}",
            # sudo stops itself when it sees its child stopped.
            "with its commands": f"{_END_TREE}{caller} && sleep 1 && {{ pkill -CONT -x sudo || :; }}",
            "the command": f"kill -KILL $(ps -o ppid= -p {point.pid})",  # dpkg, DKMS or a package's script
        }[self.variant]
        if self.variant == "the command" and not re.search("dpkg|dkms|depmod", point.name):
            script = f"kill -KILL $(ps -o sid= -p {point.pid})"
        self.landed = not self.host.run(script, check=False).returncode


class CutConnection(Fault):
    WHERE = "host|command"
    CAUSE = r"(?i)unreachable"

    def strike(self, point):
        climb = 'until [ "$(cat /proc/$p/comm)" = sshd ]; do p=$(($(ps -o ppid= -p $p))); [ $p -gt 1 ] || exit; done'
        self.landed = not self.host.run(f"p={self.bench.calling}; {climb}; kill -KILL $p", check=False).returncode


class Reboot(Fault):
    WHERE = "host|command"
    CAUSE = r"(?i)unreachable|killed"

    def strike(self, point):
        self._boot, self.landed = self.host.boot_id(), True
        self.host.run("systemctl reboot --force --force", check=False)  # at once, with no process told

    def ended(self):
        if self.landed:
            wait_for(lambda: self.host.boot_id() not in ("", self._boot) and self.host.ready(), "the reboot", 600)
        return []


class BadServer(Fault):
    OPERATIONS = (*BUILDS, *DRIVER)
    WHERE = r"server: .*(\.whl|\.conda|\.deb|\.json|/|InRelease)$"
    VARIANTS = ("once", "throughout")
    MISCHIEF = ""

    def strike(self, point):
        self.landed, self._name = True, point.name
        return self.MISCHIEF

    def follow(self, point):
        return self.MISCHIEF if self.variant == "throughout" and point.name == self._name else None


class BreakAt99(BadServer):
    MISCHIEF, CAUSE = "break", "connection broke|end of file|Error reading|IncompleteBody|error decoding"


class WrongBytes(BadServer):
    WHERE = r"server: .*(\.whl|\.conda|\.deb)$"
    MISCHIEF, CAUSE = "wrong", "wrong checksum|damaged file|Hash Sum mismatch|Hash mismatch"


class ErrorPage(BadServer):
    MISCHIEF, CAUSE = "page", "web page|NOSPLIT"


class TooManyRequests(BadServer):
    MISCHIEF, CAUSE = "429", r"\b429\b"


class Unavailable(BadServer):
    MISCHIEF, CAUSE = "503", r"\b503\b"


class Stall(BadServer):
    WHERE = WrongBytes.WHERE
    MISCHIEF, CAUSE = "stall", "stalled|timed out"


class IgnoreRanges(BadServer):
    """The download breaks once, and has landed only if the client then asks for the rest."""

    WHERE = r"server: .*(tiny.*\.whl|\.conda|\.deb)$"
    VARIANTS, CAUSE = ("",), "connection broke"

    def strike(self, point):
        self._name = point.name
        return "break"

    def follow(self, point):
        self.landed |= point.name == self._name and point.ranged
        return "whole"


class FillHost(Fault):
    WHERE = r"host: (write|rename|symlink)|command: (?!nvidia-smi)"
    CAUSE = r"disk-full|disk is full|No space left"

    def strike(self, point):
        script = "fallocate -l $(df --output=avail -B1 / | tail -1) /filler; cat /dev/zero >> /filler"
        self.landed = "No space left" in self.host.run(script, check=False).stderr

    def lift(self):
        self.host.run("rm -f /filler")


class FillController(Fault):
    OPERATIONS = BUILDS
    WHERE = "controller: write|server"
    CAUSE = FillHost.CAUSE

    def strike(self, point):
        with (self.bench.disk / "filler").open("wb") as stream, suppress(OSError):
            os.posix_fallocate(stream.fileno(), 0, shutil.disk_usage(self.bench.disk).free)
        self.landed = shutil.disk_usage(self.bench.disk).free == 0

    def lift(self):
        (self.bench.disk / "filler").unlink(missing_ok=True)


class HangSmi(Fault):
    OPERATIONS = DRIVER
    WHERE = "command: nvidia-smi"
    CAUSE = "nvidia-smi.* No answer within"
    VARIANTS = ("once", "once", "throughout")

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._over = threading.Event()

    def strike(self, point):
        self.landed = True
        self._over.wait()

    def follow(self, point):
        if self.variant == "throughout" and point.name == self.WHERE:
            self._over.wait()

    def lift(self):
        self._over.set()


class Damage(Fault):
    WHERE = None
    CAUSE = "damaged"
    WAYS = ("cut short", "overwritten", "emptied")

    def spoil(self, paths):
        way = self.dice.choice(self.WAYS)
        for path in [path for path in paths if path.is_file() and not path.is_symlink() and path.stat().st_size]:
            data = path.read_bytes()
            middle, noise = len(data) // 2, self.dice.randbytes(min(4096, len(data) - len(data) // 2))
            overwritten = data[:middle] + noise + data[middle + len(noise) :]
            path.write_bytes({"cut short": data[:middle], "overwritten": overwritten, "emptied": b""}[way])
            self.landed = True
        self.variant = f"{self.variant} {way}".strip()


class DamageCache(Damage):
    OPERATIONS = BUILDS
    VARIANTS = ("files", "notes", "repodata", "everything")

    def strike(self, point):
        cache = self.bench.disk / "cache"
        self.spoil(cache.glob("**/*" if self.variant == "everything" else f"*/{self.variant}*/**/*"))


class DamageLock(Damage):
    OPERATIONS = BUILDS
    VARIANTS = ("work", "_tools")

    def strike(self, point):
        self._texts = {path: path.read_text() for path in self.bench.disk.glob(f"locks/{self.variant}.*.lock.txt")}
        self.spoil(self._texts)

    def confirm(self):
        assert {path: path.read_text() for path in self._texts} == self._texts, "the lock is not as it was"


class DamageState(Damage):
    """A damaged file gets an inode of its own, so that the environments which share its data stay whole."""

    IN_PREFIX = {  # noqa: RUF012
        "generations' records": "generations/*/*.json",
        "verifications": "verified",
        "journal": "journal",
        "stored files": "store",
        "tools": "generations/_tools/*/bin",
        "unpacked packages": "pkgs uv",
    }
    OF_DRIVER = {"records": "*.json repositories", "journal": "journal"}  # noqa: RUF012
    CLAIM = "a dead controller's claim"

    def variants(self):
        places = self.OF_DRIVER if self.operation in DRIVER else self.IN_PREFIX
        if self.operation in ("rollback", "switch back"):  # without its journal, a host has no past to go back to
            return (self.CLAIM, "journal's last line")
        return (self.CLAIM, *(name for name in places if (self.operation, name) != ("install", "tools")))

    def strike(self, point):
        root = self.operation in DRIVER
        folder, places = ("/var/lib/gpulab", self.OF_DRIVER) if root else (f"{PREFIX}/.gpulab", self.IN_PREFIX)
        if self.variant == self.CLAIM:
            claim = '{"by": "bob@laptop", "controller": "elsewhere", "pid": 1, "run": "0"}'
            script = f"echo '{claim}' > journal/h.claim && touch -d '21 minutes ago' journal/h.claim && echo done"
        elif self.variant == "journal's last line":
            script = """printf '{"format": 1, "job": "app' >> journal/h.jsonl && echo done"""
        else:
            way = self.dice.choice(self.WAYS)
            spoil = {
                "cut short": 'head -c $((size / 2)) "$f"',
                "overwritten": "head -c $size /dev/zero",
                "emptied": ":",
            }[way]
            each = f'size=$(stat -c %s "$f"); {spoil} > "$f~"; chmod --reference="$f" "$f~"; mv "$f~" "$f"; echo done'
            script = f"find {places[self.variant]} -type f -size +0 | while read -r f; do {each}; done"
            if root and self.variant == "records":  # as a host has that has once needed NVIDIA's repository
                script = (
                    f"""mkdir -p repositories; echo '{{"format": 1, "urls": []}}' > repositories/old.json; {script}"""
                )
            self.subject.earlier = None if "records" in self.variant else self.subject.earlier
            self.variant += f" {way}"
        self.landed = bool(self.host.run(f"cd {folder} && {script}", user="root" if root else "alice").stdout)


class TwoControllers(Fault):
    """The first waits at its point until the second has ended, says that it waits, or comes to no further point."""

    CAUSE = "Another run"

    def strike(self, point):
        self._heard = self._last = None
        self._second = second = self.subject.start()
        self._waiter = threading.Thread(target=second.wait)
        self._waiter.start()
        wait_for(lambda: self._heard, "the second controller", 600)
        self.landed = True
        while second.status is None and "waiting for" not in second.output and time.monotonic() - self._heard < 4:
            time.sleep(0.1)

    def follow(self, point):
        if point.name != self._last:  # waiting for a lock opens its file again and again
            self._heard, self._last = time.monotonic(), point.name

    def ended(self):
        if not self.landed:
            return []
        self._waiter.join()
        return [self._second]


KINDS = {
    "kill the controller": KillController,
    "kill a process on the host": KillOnHost,
    "cut the connection": CutConnection,
    "reboot the host": Reboot,
    "break a download at 99%": BreakAt99,
    "serve wrong bytes": WrongBytes,
    "serve an HTML error page": ErrorPage,
    "answer 429": TooManyRequests,
    "answer 503": Unavailable,
    "stall": Stall,
    "ignore ranges": IgnoreRanges,
    "fill the host's disk": FillHost,
    "fill the controller's disk": FillController,
    "hang nvidia-smi": HangSmi,
    "damage the cache": DamageCache,
    "damage a lock": DamageLock,
    "damage the host's state": DamageState,
    "run two controllers": TwoControllers,
}
