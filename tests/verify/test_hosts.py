"""`gpulab verify --stress` on two hosts, through the real PyTorch on their CPUs. One has Python 3.5."""

import json
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.audit import health
from tests.fleet.rig import ENVIRONMENT, GPULAB, gpulab, said
from tests.hosts import Lab
from tests.hosts.system import AS_IN_A_TERMINAL, wait_for
from tests.verify import frameworks

pytestmark = [pytest.mark.root, pytest.mark.network]

PYTHON = "/srv/secret-project/bin/python"


class Pair:
    def __init__(self, lab, folder):
        self.lab, self.folder = lab, folder
        self.arguments = ("verify", "-i", lab.inventory, "--python", PYTHON)

    def __call__(self, *arguments, status=0, **faults):
        frameworks.plant(self.folder, **faults)
        return gpulab(*self.arguments, *arguments, status=status)

    def workers(self, name):
        return self.lab[name].run(["pgrep", "-f", "[i]nside_stress"], check=False).stdout.split()

    def left_behind(self):
        listing = "ls -d /tmp/gpulab-* /tmp/gpulab-*/*; pgrep -af '[i]nside_stress'"
        return "".join(host.run(listing, check=False).stdout for host in self.lab.hosts)

    @contextmanager
    def under_load(self, minutes):
        """Gives the command's process once the first host works."""
        frameworks.plant(self.folder)
        command = [*AS_IN_A_TERMINAL, *GPULAB, *map(str, self.arguments), "--limit=ada", "--json", "--stress", minutes]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, env=ENVIRONMENT, cwd="/", text=True, **pipes) as process:
            wait_for(lambda: self.workers("ada"), "the load")
            yield process


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stress") / "env"
    frameworks.environment(folder)
    binds = {"/srv/secret-project": str(folder), str(frameworks.prefix()): str(frameworks.prefix())}
    with Lab({"ada": {"binds": binds, "sudo": False}, "grace": {"binds": binds, "os": "ubuntu-16.04"}}) as lab:
        yield Pair(lab, folder)


def codes(report):
    return {name: [each["code"] for each in host["findings"]] for name, host in report["hosts"].items()}


def test_a_wrong_result_and_a_slow_device_are_caught_and_the_report_names_nobody(pair, tmp_path):
    saved = tmp_path / "report.json"
    report = pair("--stress", "0.05", "--save", saved, status=1, wrong="ada", slow="grace")
    assert codes(report) == {"ada": ["gpu-fault"], "grace": ["gpu-degraded"]}, said(report)
    assert re.search(r"ada: The CPU computed wrong results: 1 of \d+ matrix products", said(report))
    assert "grace: The CPU is slower than its like: matrix" in said(report)
    assert [each["subject"] for each in report["findings"]] == [{"kind": "gpu", "name": "cpu"}] * 2
    assert not re.search(r"\bada\b|grace|alice|secret|/|\d+\.\d+\.\d+\.\d+", saved.read_text())
    kept = json.loads(saved.read_text())
    assert [(each["host"], each["code"]) for each in kept["findings"]] == [
        ("host 1", "gpu-fault"),
        ("host 2", "gpu-degraded"),
    ]
    assert kept["hosts"]["host 1"]["stress"]["devices"][0]["wrong"] == {"matrix": 1, "copy": 0}
    assert not pair.left_behind()


def test_a_healthy_group_all_reduces_across_hosts_with_one_fork(pair):
    report = pair("--stress", "0.05", "--group", "all", "--forks=1")
    # On a crowded machine, one host can really be slower. test_judging.py has the rule for that.
    assert report["verdict"] == "ok" and {each["code"] for each in report["findings"]} <= {"gpu-degraded"}
    for host in report["hosts"].values():
        group = host["stress"]["group"]
        assert (group["backend"], group["ranks"], group["outcome"]) == ("gloo", 2, "done")
        assert group["rates"]["all_reduce"] > 0 and group["checked"]["all_reduce"] > 5
        assert host["stress"]["devices"][0]["peers"] == 1
    assert not pair.left_behind()


@pytest.mark.slow
def test_a_wrong_sum_across_hosts_is_a_fault(pair):
    report = pair("--stress", "0.02", "--group", "all", status=1, wrong_sum="grace")
    assert "grace: The all-reduce across hosts gave wrong results" in said(report)
    assert "gpu-fault" not in codes(report)["ada"]


@pytest.mark.slow
def test_a_group_that_loses_a_member_is_not_ok(pair):
    report = pair("--stress", "0.02", "--group", "all", status=1, wrong_step="grace")
    assert codes(report) == {"ada": ["not-covered"], "grace": ["gpu-fault", "not-covered"]}
    assert report["hosts"]["ada"]["verdict"] == "unknown" and "no other host of the group" in said(report)


@pytest.mark.slow
def test_it_survives_a_dropped_connection(pair):
    with pair.under_load("0.25") as process:
        ada, workers = pair.lab["ada"], pair.workers("ada")

        def waiting():
            return ada.run(["pgrep", "-u", "alice", "-f", "--newest", "[z]lib.decompress"]).stdout.split()

        wait_for(lambda: int(waiting()[0]) > int(workers[0]), "the call that waits for the result")
        ada.run(["kill", "-KILL", *ada.run("pgrep -u alice -x sshd").stdout.split()])
        out, err = process.communicate()
    assert "the connection has dropped" in err
    assert json.loads(out)["hosts"]["ada"]["stress"]["devices"][0]["outcome"] == "done" and process.returncode == 0
    assert not pair.left_behind()


@pytest.mark.slow
def test_the_same_command_fetches_the_result_of_a_run_that_lost_its_terminal(pair):
    with pair.under_load("0.2") as process:
        process.send_signal(signal.SIGHUP)
        process.communicate()
    host = pair("--limit=ada", "--stress", "0.2")["hosts"]["ada"]
    assert "An earlier run began this test" in host["stress"]["notes"][0]
    assert host["stress"]["devices"][0]["outcome"] == "done"
    assert host["environments"][PYTHON]["verified"] == "cpu" and not pair.left_behind()


@pytest.mark.slow
def test_ctrl_c_ends_the_load(pair):
    with pair.under_load("30") as process:
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 130 and not pair.left_behind()


@pytest.mark.slow
def test_gpus_of_two_hosts_with_a_busy_one_and_an_xid_under_load(tmp_path):
    frameworks.environment(tmp_path / "env")
    frameworks.plant(tmp_path / "env", cuda=True)
    binds = {"/srv/secret-project": str(tmp_path / "env"), str(frameworks.prefix()): str(frameworks.prefix())}
    server = {"binds": binds, "gpus": ["20b2"] * 2, "driver": "535.309.01"}
    with Lab({"ada": server, "grace": server}) as lab, ThreadPoolExecutor() as pool:
        pair, saved = Pair(lab, tmp_path / "env"), tmp_path / "report.json"
        lab["grace"].run("sleep 600 </dev/nvidia0 >/dev/null 2>&1 &", user="alice")
        run = pool.submit(pair, "--stress", "0.1", "--group", "all", "--save", saved, status=1, cuda=True)
        wait_for(lambda: pair.workers("ada"), "the load")
        health.plant(lab["ada"], log=[health.xid(1, 119)])
        report = run.result()
        assert not pair.left_behind()
    found = [each for each in report["findings"] if each["code"] != "gpu-degraded"]  # as on a crowded machine
    assert [(each["code"], each["subject"]["name"], each["message"][:10]) for each in found] == [
        ("gpu-fault", health.address(1), "ada: GPU 1"),
        ("gpu-busy", health.address(0), "grace: GPU"),
    ]
    stress = report["hosts"]["ada"]["stress"]
    assert [(stress[key]["ranks"], stress[key]["outcome"]) for key in ("all_reduce", "group")] == [
        (2, "done"),
        (3, "done"),
    ]
    assert [each["peers"] for each in stress["devices"]] == [2, 2] and report["hosts"]["grace"]["verdict"] == "unknown"
    assert {"host": "host 1", "code": "gpu-fault", "severity": "error", "gpu": 1, "signs": ["Xid 119"]} in json.loads(
        saved.read_text()
    )["findings"]
    assert not re.search(r"0000:|GPU-|165000", saved.read_text())
