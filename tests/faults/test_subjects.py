"""Each subject's check can fail, and the trials that once found a fault in the product find none."""

import pytest

from tests.faults.kinds import KINDS
from tests.faults.kinds.fault import Fault
from tests.faults.schedule import Trial
from tests.faults.subjects import SUBJECTS
from tests.faults.trials import trier

pytestmark = [pytest.mark.root, pytest.mark.network, pytest.mark.slow]

KILL, ALONE, WHOLE = "kill a process on the host", "gpulab's process", "with its commands"
# By subject: the operation, the kind, the variant and the point.
ONCE_FAILED = {
    "containers": [("upgrade", KILL, ALONE, "command: docker build"), ("upgrade", KILL, ALONE, "command: docker tag")],
    "dnf": [
        ("switch", KILL, "the command", "command: dkms build"),
        ("switch", "fill the host's disk", "", "command: dkms build"),
    ],
    "docker": [
        ("set up", KILL, ALONE, "command: docker rmi #2"),
        ("set up", "fill the host's disk", "", "command: docker rmi"),
    ],
    "drivers": [
        ("switch back", "reboot the host", "", "command: dpkg-deb --control N-nvidia-kernel-common-N-server.deb")
    ],
    "extensions": [("compile", KILL, "the command", "command: the build compiles")],
    "first-driver": [("first driver", KILL, "a part of the command", "command: depmod")],
    "people": [("upgrade", KILL, "the command", "command: the verification imports")],
    "settings": [
        ("set", KILL, WHOLE, "command: nvidia-smi -cgi"),
        ("set", KILL, ALONE, "command: nvidia-smi -pm"),
        ("set", "run two controllers", "", "host: remove journal/notes/rollout.json"),
    ],
    "toolkits": [
        ("add", "fill the host's disk", "", "host: rename /usr/local/cuda-N/libN/libcudnn_static.a"),
        ("add", KILL, "a part of the command", "command: ldconfig -X #2"),
        ("add from apt", "reboot the host", "", "command: dpkg-deb --control cuda-toolkit-N-N.deb"),
        ("add from apt", "cut the connection", "", "command: dpkg-deb --fsys-tarfile cuda-toolkit-N-N.deb"),
        ("replace", KILL, ALONE, "host: rmtree /usr/local/.gpulab-old-cuda-N"),
    ],
    "update": [
        ("update", "cut the connection", "", "host: remove reboot.json"),
        ("update", "cut the connection", "", "host: rename driver-change.json #2"),
    ],
    "uninstall": [
        ("uninstall", KILL, WHOLE, "command: dpkg --remove"),
        ("uninstall", KILL, ALONE, "host: rename /etc/docker/daemon.json"),
    ],
}


class Sabotage(Fault):
    """Does the harm that the product must not do."""

    WHERE = None

    def strike(self, point):
        self.landed = True

    def ended(self):
        self.host.run(self.subject.SABOTAGE)
        return []


@pytest.mark.parametrize("subject", SUBJECTS)
def test_a_subject(subject, monkeypatch):
    monkeypatch.setitem(KINDS, "sabotage", Sabotage)
    with trier(subject) as made:
        for operation, kind, variant, point in ONCE_FAILED.get(subject, ()):
            made.attempt(trial := Trial("again", subject, operation, kind, variant=variant, point=point))
            assert trial.outcome != "missed", trial
        with pytest.raises(AssertionError, match=r"^what worked is broken"):
            made.attempt(Trial("again", subject, SUBJECTS[subject].OPERATIONS[0].name, "sabotage"))
