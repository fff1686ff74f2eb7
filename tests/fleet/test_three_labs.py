"""Rollouts on test hosts in three labs, with real apt and DKMS and the stand-in drivers. The tests follow on."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from tests.archive.site import Site
from tests.driver.rig import NEW, OLD, OLD_DRIVER, Rig
from tests.fleet.rig import BARE, CONDA_MARK, cut_off, gpulab, install, said, statuses, tiny, wish
from tests.hosts import Lab
from tests.hosts.system import wait_for

pytestmark = [pytest.mark.root, pytest.mark.network, pytest.mark.slow]

LABS = ("north", "south", "west")
SIZE = int(os.environ.get("GPULAB_TEST_FLEET", "20"))  # at least 6
# Each lab's third and sixth host has a GTX 1080 Ti, and the others an RTX 3090.
GPUS = {f"{LABS[at % 3]}{at // 3:02}": "1b06" if at // 3 % 3 == 2 else "2204" for at in range(SIZE)}
CANARIES = {name for name in GPUS if name.endswith(("00", "02"))}
HOOK = "- name: {0}\n  ansible.builtin.raw: echo {1} >> ~/hooks\n"


class Fleet(Rig):
    def wish(self, **variables):
        hooks = {"before": ".files/before.yml", "after": ".files/after.yml"}
        wish(self.lab.inventory.parent, mirrors=self.site.mirrors, rollout=hooks, **variables)

    def __call__(self, command, *arguments, **options):
        options = {"program": self.program, "env": BARE, **options}
        return gpulab(command, "-i", self.lab.inventory.parent, *arguments, **options)

    def drivers(self, names=GPUS):
        return {name: self.loaded(self.lab[name]) for name in names}

    def other_driver(self, name):
        return {OLD: NEW, NEW: OLD}[self.loaded(self.lab[name])]

    def hooks(self, name):
        return self.lab[name].run("cat ~alice/hooks", check=False).stdout.split()


def prepared(lab, names):
    fleet = Fleet(lab, Site(lab), None)
    inventory = lab.inventory.parent
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: fleet.site.install(name, *OLD_DRIVER), names))
    groups = {
        each: {"hosts": {name: {} for name in names if each in name}, "vars": {"gpulab_lab": each}} for each in LABS
    }
    (inventory / "labs.yml").write_text(yaml.safe_dump(groups))
    (inventory / ".files").mkdir()
    (inventory / ".files/before.yml").write_text(HOOK.format("Drain", "drained"))
    (inventory / ".files/after.yml").write_text(HOOK.format("Resume", "{{ rollout_status }}"))
    return fleet


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """With gpulab installed from a wheel, on this machine and on two nodes that are none of the hosts."""
    venv = install(tmp_path_factory.mktemp("installed"))
    start = f"#!/bin/sh\nLC_ALL=C.UTF-8 exec {venv}/bin/"
    programs = {f"/usr/local/bin/{name}": f'{start}{name} "$@"\n' for name in ("ansible-runner", "ansible-playbook")}
    binds = {str(path): str(path) for path in (venv, sys.base_prefix) if path != "/usr"}
    node = {"user": "root", "binds": binds, "files": programs}
    host = {"os": "ubuntu-24.04", "files": {f"/opt/conda/{CONDA_MARK}": ""}}
    with Lab({name: host | {"gpus": [gpu]} for name, gpu in GPUS.items()} | {"gate1": node, "gate2": node}) as lab:
        listed = yaml.safe_load(lab.inventory.read_text())
        listed["all"]["hosts"] = {name: listed["all"]["hosts"][name] for name in GPUS}
        lab.inventory.write_text(yaml.safe_dump(listed))
        fleet = prepared(lab, list(GPUS))
        fleet.program = (venv / "bin/gpulab",)
        yield fleet


def test_a_bad_change_stops_at_its_canaries(fleet, tmp_path):
    """In the north the driver loads and an environment fails with it. Elsewhere the module does not load."""
    code = "assert ' 580.' not in open('/proc/driver/nvidia/version').read(), 'it cannot bear this driver'"
    work = {"name": "work", "framework": tiny(tmp_path, "1.0", code), "device": "cpu", "python": "3.11"}
    north = fleet.lab.inventory.parent / "group_vars/north.yml"
    fleet.wish(driver=580)
    north.write_text(yaml.safe_dump({"gpulab_environments": [work], "gpulab_conda": "/opt/conda"}))
    elsewhere = [fleet.lab[name] for name in CANARIES if "north" not in name]
    for host in elsewhere:
        host.write("/etc/standin/broken-modules", NEW)
    marks = "cat /var/lib/dpkg/status; ls -A /var/lib/gpulab ~alice/hooks ~alice/.local"
    others = {name: fleet.lab[name].run(marks, check=False).stdout for name in GPUS.keys() - CANARIES}
    try:
        report = fleet("apply", status=1)
    finally:
        north.unlink()
        for host in elsewhere:
            host.run("rm /etc/standin/broken-modules")

    expected = {name: "rolled-back" if "north" in name else "failed" for name in CANARIES}
    assert statuses(report) == dict.fromkeys(others, "stopped") | expected, said(report)
    assert "it cannot bear this driver" in said(report)
    assert fleet.drivers() == dict.fromkeys(GPUS, OLD)
    assert {name: fleet.lab[name].run(marks, check=False).stdout for name in others} == others
    assert fleet.hooks("north00") == ["drained", "rolled-back"]


def test_an_interrupted_rollout_finishes_on_the_next_run(fleet):
    fleet.wish(driver=580)
    command = [*fleet.program, "apply", "-i", fleet.lab.inventory.parent]
    with subprocess.Popen(command, env=BARE, cwd="/", stdin=subprocess.DEVNULL) as first:
        wait_for(lambda: fleet.hooks("north01") or first.poll() is not None, "the second wave", 3600)
        first.send_signal(signal.SIGTERM)  # as Ctrl-C, which a job in the background would ignore
    assert first.returncode == 130
    assert fleet.hooks("north01") == ["drained"]
    assert set(fleet.drivers(CANARIES).values()) == {NEW}

    busy = fleet.lab["west01"]
    busy.run(["systemd-run", "--unit=job", "--uid=alice", "sh", "-c", "exec sleep 3600 3< /dev/nvidia0"])
    report = fleet("apply", status=1)
    expected = dict.fromkeys(GPUS, "changed") | dict.fromkeys(CANARIES, "unchanged") | {"west01": "put-off"}
    assert statuses(report) == expected, said(report)
    assert "[gpu-busy] west01" in said(report)
    busy.run("systemctl stop job")
    assert statuses(fleet("apply")) == dict.fromkeys(GPUS, "unchanged") | {"west01": "changed"}
    assert fleet.drivers() == dict.fromkeys(GPUS, NEW)
    assert {fleet.hooks(name)[-1] for name in GPUS} == {"changed"}


def test_a_driver_goes_back_by_plain_ansible_and_site_leaves_it(fleet):
    done = fleet.lab.playbook("playbooks/rollback.yml", "-lsouth01")
    assert done.returncode == 0, done.stdout
    assert fleet.drivers()["south01"] == OLD
    again = fleet.lab.playbook("site.yml", "-lsouth01", check=True).stdout
    assert f"The driver was rolled back, and stays at {OLD}" in again
    assert "TASK [gpulab.stack." not in again and "changed=0 " in again  # no role ran


def test_two_runs_at_once_change_the_host_once(fleet):
    fleet("rollback", "--release", "--limit", "south01")
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: fleet.lab.playbook("site.yml", "-lsouth01"), range(2)))
    assert [run.returncode for run in runs] == [0, 0], runs[0].stdout + runs[1].stdout
    assert sum("is installed" in run.stdout for run in runs) == 1
    assert fleet.drivers()["south01"] == NEW


def test_a_bundle_from_a_saved_audit_converges_a_lab_with_no_network(fleet, tmp_path):
    west = [name for name in GPUS if "west" in name]
    work = {"name": "work", "framework": tiny(fleet.lab.inventory.parent / ".files", "2.0"), "device": "cpu"}
    before, driver = fleet.drivers(), fleet.other_driver("west00")
    config = {"driver": driver[:3], "conda": "/opt/conda", "environments": [work | {"python": "3.11"}]}
    fleet.wish(**config)
    audit = fleet("audit", "--limit", "west", "--save", tmp_path / "audit")
    assert {finding["code"] for finding in audit["findings"]} == {"drift"}
    report = gpulab("bundle", "--from", tmp_path / "audit", "-o", tmp_path / "bundle", program=fleet.program)
    assert said(report) == ""

    fleet.wish(**config, cache=str(tmp_path / "empty"))
    with cut_off(fleet.lab, fleet.program) as inside:
        report = fleet("apply", "--limit", "west", "--bundle", tmp_path / "bundle", program=inside)
    assert statuses(report) == dict.fromkeys(west, "changed"), said(report)
    assert fleet.drivers() == before | dict.fromkeys(west, driver)
    for name in west:
        command = [
            report["hosts"][name]["environments"]["work"]["python"],
            "-c",
            "import tiny; print(tiny.__version__)",
        ]
        assert fleet.lab[name].run(command, user="alice").stdout == "2.0\n"


def test_two_labs_run_through_their_own_nodes(fleet, tmp_path):
    lab, nodes = fleet.lab, {"north": "gate1", "south": "gate2"}
    for gate in nodes.values():
        for name in ("ssh_config", "key", "known_hosts"):
            lab[gate].write(f"{lab.folder}/{name}", (lab.folder / name).read_text(), mode=0o600)
    (tmp_path / "ssh").write_text(f'#!/bin/sh\nexec /usr/bin/ssh -F {lab.ssh_config} "$@"\n')
    (tmp_path / "ssh").chmod(0o755)
    env = BARE | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    workers = [f"--worker={group}=root@{gate}" for group, gate in nodes.items()]
    served = {name: nodes[name[:-2]] for name in GPUS if name[:-2] in nodes}

    driver = fleet.other_driver("north00")
    fleet.wish(driver=driver[:3])
    report = fleet("apply", *workers, env=env)
    assert statuses(report) == dict.fromkeys(served, "changed"), said(report)
    assert fleet.drivers(served) == dict.fromkeys(served, driver)
    for name, gate in served.items():
        assert f'"root@{gate}"' in lab[name].run("tail -n1 /var/lib/gpulab/journal/*.jsonl").stdout
    audited = fleet("audit", *workers, env=env)["hosts"]
    assert {name: host["seen"]["driver"] for name, host in audited.items()} == dict.fromkeys(served, driver)

    lab["gate2"].run("rm /usr/local/bin/ansible-runner")
    report = fleet("apply", *workers, "--limit", "*00", env=env, status=1)
    assert statuses(report) == {"north00": "unchanged"}
    assert "The run of south on root@gate2 did not finish" in said(report)
