"""A few trials of the fault suite; `python -m tests.faults` runs the rest. See tests/faults/README.md."""

import pytest

from tests.faults.faults import EVERY, KINDS
from tests.faults.subjects import SUBJECTS, Drivers, Environments
from tests.faults.trials import Trial, schedule, trier

# An old generation is being deleted. The run fails, and the rollback after it has work to do.
JUST_SWITCHED = "host: rename .gpulab/generations/work/N.going"
SAMPLE = [
    Trial("sample", "kill a process on the host", "upgrade", variant="gpulab's process", point=JUST_SWITCHED),
    Trial("sample", "cut the connection", "rollback", point="host: rename envs/work"),
    Trial("sample", "kill the controller", "upgrade", point="command: micromamba links"),
    Trial("sample", "serve an HTML error page", "upgrade", point="server: /simple/padding/"),
    Trial("sample", "fill the controller's disk", "upgrade", point="controller: write run-*/.gpulab-*"),
    Trial("sample", "damage a lock", "upgrade"),
    Trial("sample", "damage the host's state", "upgrade", variant="tools"),
]


@pytest.fixture(scope="module")
def environments():
    with trier(Environments, ()) as made:
        yield made


@pytest.mark.root
@pytest.mark.network
@pytest.mark.parametrize("trial", SAMPLE, ids=lambda trial: trial.kind)
def test_an_environment_survives(environments, trial):
    if trial.point == JUST_SWITCHED:
        environments.rehearse("upgrade")
    environments.attempt(trial)
    assert trial.outcome != "missed"


@pytest.mark.root
def test_a_host_that_crashes_inside_dpkg_brings_its_driver_back_by_itself():
    trial = Trial("sample", "reboot the host", "switch", point="command: dpkg-deb --control nvidia-dkms-N-server.deb")
    with trier(Drivers, ()) as made:
        made.attempt(trial)
    assert trial.outcome == "failed"


def test_a_seed_gives_every_kind_in_every_operation_and_always_in_the_same_order():
    trials = [trial for subject in SUBJECTS.values() for trial in schedule(subject, "1")]
    assert {trial.kind for trial in trials} == set(KINDS)
    assert {trial.operation for trial in trials if trial.kind == "reboot the host"} == set(EVERY)
    assert schedule(Drivers, "1") == schedule(Drivers, "1")
    assert [trial.kind for trial in schedule(Drivers, "1")] != [trial.kind for trial in schedule(Drivers, "2")]
