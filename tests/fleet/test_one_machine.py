"""apply, rollback, prune and bundle on this machine, with real conda packages and a framework of a few bytes."""

import json
import re
import subprocess
import sys

import pytest

from tests.fleet.rig import CONDA_MARK, ENVIRONMENT, GPULAB, gpulab, said, statuses, tiny, wish
from tests.hosts.system import cache_dir

pytestmark = [pytest.mark.network, pytest.mark.skipif(sys.platform != "linux", reason="it builds on this machine")]


class Machine:
    def __init__(self, folder):
        self.folder, self.inventory, self.prefix = folder, folder / "lab", folder / "prefix"
        (folder / "conda" / CONDA_MARK).parent.mkdir(parents=True)
        (folder / "conda" / CONDA_MARK).touch()
        self.inventory.mkdir()
        (self.inventory / "hosts.yml").write_text("all: {hosts: {me: {ansible_connection: local}}}")
        self.env = ENVIRONMENT | {"HOME": str(folder)}

    def wish(self, version, **more):
        environment = {"name": "work", "framework": tiny(self.folder, version), "device": "cpu", "python": "3.11"}
        places = {"prefix": str(self.prefix), "cache": str(cache_dir()), "conda": str(self.folder / "conda")}
        wish(self.inventory, **places | {"conda_init": False, "environments": [environment]} | more)

    def __call__(self, command, *arguments, **options):
        return gpulab(command, "-i", self.inventory, *arguments, env=self.env, **options)

    @property
    def version(self):
        command = [self.prefix / "envs/work/bin/python", "-c", "import tiny; print(tiny.__version__)"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("machine"))
    machine.wish("1.0")
    [lock] = machine("lock")["locks"]
    locks = {path: path.read_text() for path in machine.inventory.glob("*.lock.txt")}
    machine("apply")
    assert {path: path.read_text() for path in machine.inventory.glob("*.lock.txt")} == locks
    assert list(machine.prefix.glob(f"envs/work/conda-meta/python-{lock['packages']['python']}-*"))
    machine.wish("2.0")
    report = machine("apply")["hosts"]["me"]
    assert (report["status"], report["done"], machine.version) == (
        "changed",
        ["build work with tiny==2.0 in place of tiny==1.0"],
        "2.0",
    )
    assert report["download_bytes"] > 1e6
    return machine


def test_the_summary_says_how_to_activate(machine):
    done = subprocess.run([*GPULAB, "apply", "-i", machine.inventory], env=machine.env, capture_output=True, text=True)
    [line] = re.findall(r"activate: (.*)", done.stdout)
    assert re.search(r"/conda/bin/activate work$|/envs/work/", line)  # which of them depends on the login shell


def test_a_rollback_holds_until_it_is_released(machine):
    assert statuses(machine("rollback")) == {"me": "changed"}
    assert machine.version == "1.0"
    held = machine("apply")
    assert (statuses(held), machine.version) == ({"me": "unchanged"}, "1.0")
    assert "[drift] me: work was rolled back, and stays at tiny==1.0" in said(held)
    machine("rollback", "--release")
    assert machine("apply", "--check")["hosts"]["me"]["steps"] == [
        "build work with tiny==2.0 in place of tiny==1.0, and delete its generation 2 (tiny==2.0)"
    ]

    [record] = machine.prefix.glob(".gpulab/journal/*.jsonl")
    entries = [json.loads(line) for line in record.read_text().splitlines()]
    ends = [(each["job"], each["was"]) for each in entries if each["outcome"] == "done" and each["was"]]
    assert ends == [("apply", {"env-work": None}), ("apply", {"env-work": "1"}), ("rollback", {"env-work": "2"})]


@pytest.mark.slow
def test_pruning_spares_a_running_job(machine):
    machine.wish("2.0", cache=str(machine.folder / "unused"))  # the cache that all tests share is not to be pruned
    generations, before = machine.prefix / ".gpulab/generations/work", machine.version
    [other] = (path for path in generations.glob("[0-9]") if path != (machine.prefix / "envs/work").resolve())
    command = [other / "bin/python", "-c", "print(flush=True); input()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        assert f"{other} is kept" in said(machine("prune"))
        job.communicate(b"\n")
    assert other.exists()
    assert not list(machine.prefix.glob(".gpulab/store/[0-9a-f]*"))
    machine("prune")
    assert (other.resolve(), machine.version) == ((machine.prefix / "envs/work").resolve(), before)


@pytest.mark.slow
@pytest.mark.root
@pytest.mark.parametrize("source", ["hosts", "saved audit", "saved audit and inventory"])
def test_a_bundle_converges_in_a_namespace_with_no_network(tmp_path, source):
    machine, bundle = Machine(tmp_path), tmp_path / "lab.bundle"
    machine.wish("1.0")
    if source == "hosts":
        machine("bundle", "-o", bundle)
    else:
        command = [
            *GPULAB,
            "audit",
            "-i",
            machine.inventory,
            "--save",
            tmp_path / "audit",
            "-egpulab_audit_paths=/none",
        ]
        subprocess.run(command, env=machine.env, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        down = ["-i", machine.inventory, "-eansible_python_interpreter=/none"] if "inventory" in source else []
        gpulab("bundle", "--from", tmp_path / "audit", "-o", bundle, *down, env=machine.env)
    assert not machine.prefix.exists()

    for lock in machine.inventory.glob("*.lock.txt"):
        lock.unlink()
    machine.wish("1.0", cache=str(tmp_path / "empty"))
    offline = ("unshare", "--net", *GPULAB)
    assert statuses(machine("apply", "--bundle", bundle, program=offline)) == {"me": "changed"}
    assert machine.version == "1.0"
    machine.wish("2.0", cache=str(tmp_path / "empty"))
    assert "has no lock that gives work" in said(machine("apply", "--bundle", bundle, program=offline, status=1))
