"""The runner, with the real Ansible and this machine as its host."""

import getpass
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from ansible.parsing.vault import VaultLib, VaultSecret

from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError
from gpulab.cli import main
from gpulab.runner import Ansible
from tests.hosts.system import AS_IN_A_TERMINAL, wait_for

LOCAL = "ansible_connection=local gpulab_audit_paths=/nonexistent gpulab_gpu=optional"


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The user's working folder, with a temporary folder of its own."""
    (tmp_path / "tmp").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setattr("tempfile.tempdir", None)
    for name in [name for name in os.environ if name.startswith("ANSIBLE_")]:
        monkeypatch.delenv(name)
    return tmp_path


def test_the_users_configuration_and_passwords_hold(home, monkeypatch):
    asked = []
    monkeypatch.setattr(getpass, "getpass", lambda prompt: asked.append(prompt) or "hunter2")
    (home / "ansible.cfg").write_text("[defaults]\ninventory = hosts\n")
    (home / "hosts").write_text(f"h {LOCAL}\n")
    lab = "{{ secret }} {{ plain }} {{ lookup('config', 'HOST_KEY_CHECKING') }}"
    secrets = json.dumps({"secret": "vision", "gpulab_lab": lab})
    (home / "vault.yml").write_bytes(VaultLib().encrypt(secrets, VaultSecret(b"hunter2")))
    ansible, events = Ansible(["-KJ", "-e@vault.yml"]), []
    assert ansible.has_inventory
    for _ in range(2):
        variables = {"gpulab_audit_json": "a.json", "plain": "{{ 1 + 1 }}"}
        assert ansible.run("audit", variables=variables, on_event=events.append).recap["ok"] == {"h": 2}
    assert asked == ["BECOME password: ", "Vault password: "]
    assert json.loads((home / "a.json").read_text())["hosts"]["h"]["lab"] == "vision {{ 1 + 1 }} True"
    assert any(event.host == "h" and event.result.get("answered") for event in events)
    assert list((home / "tmp").iterdir()) == []


def test_a_host_with_a_bad_variable_is_a_row_even_when_it_is_the_first(home, capsys):
    lines = [f"a {LOCAL} gpulab_prefix=here", "b ansible_connection=pigeon", f"c {LOCAL} gpulab_driver=newest"]
    (home / "hosts").write_text("\n".join([*lines, f"d {LOCAL} ansible_python_interpreter=/gone", f"e {LOCAL}"]))
    assert main(["audit", "-i", "hosts", "--json"]) == 1
    hosts = json.loads(capsys.readouterr().out)["hosts"]
    for name, said in {"a": "gpulab_prefix", "b": "pigeon", "c": "gpulab_driver", "d": "lacks a program"}.items():
        assert hosts[name]["verdict"] != "ok"
        assert said in hosts[name]["findings"][0]["message"]
    assert hosts["e"]["seen"]["os"]
    assert {host["lab"] for host in hosts.values()} == {home.name}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [("--htlm x", "unrecognized arguments: --htlm"), ("-i h, --limit other", "no hosts"), ("-i bad.yml", "inventory")],
)
def test_what_ansible_refuses_is_bad_input(home, arguments, said):
    (home / "bad.yml").write_text("all: [")
    with pytest.raises(InputError, match=said):
        Ansible(arguments.split()).run("audit")


def test_ctrl_c_ends_ansible_and_its_workers(home):
    (home / "python").write_text(f"#!/bin/sh\necho $$ > {home}/new; mv {home}/new {home}/pid; exec sleep 600\n")
    (home / "python").chmod(0o755)
    (home / "hosts").write_text(f"h {LOCAL} ansible_python_interpreter={home}/python\n")
    process = subprocess.Popen(
        [*AS_IN_A_TERMINAL, Path(sys.executable).with_name("gpulab"), "audit", "-i", "hosts"],
        stderr=subprocess.PIPE,
        process_group=0,
    )
    wait_for((home / "pid").exists, "the probe to start", 300)
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    assert b"Traceback" not in process.communicate(timeout=120)[1]
    assert process.returncode == 130
    state = ["ps", "-o", "stat=", "-p", (home / "pid").read_text().strip()]
    wait_for(
        lambda: subprocess.run(state, capture_output=True).stdout.strip()[:1] in (b"", b"Z"), "the probe to end", 60
    )
    assert list((home / "tmp").iterdir()) == []


def test_the_command_line_starts_ansible_without_loading_the_planner():
    code = "import sys, gpulab.rollout; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "gpulab.runner" in modules
    assert not [name for name in modules if name.endswith(("._engine", "._facts", "._hostinfo"))]
