"""A number in a variable means what was typed, wherever Ansible read it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from ansible.parsing.vault import VaultLib, VaultSecret

from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import read_config
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError
from tests.fleet.rig import ENVIRONMENT, gpulab
from tests.test_inventory_forms import write

FLOW = (
    "{gpulab_lab: 010, gpulab_assume: {gpu: 3090, driver: 440.100}, gpulab_environments: [{name: 2.10, cuda: 12.10}]}"
)
JSON = """{"gpulab_lab": "010", "gpulab_assume": {"gpu": 3090, "driver": 440.100}, "other": [2.1, 12.1],
    "gpulab_environments": [{"name": 2.10, "cuda": 12.10}]}"""
BLOCK = """\
release: &release 2.10
kit: {minor: 12.10}
gpulab_lab: 010  # a room
gpulab_assume:
  gpu: 3090
  driver:
    440.100
gpulab_environments:
  - name: *release
    cuda: "{{ kit.minor | string }}"
"""
HOSTS = """\
yaml
json
block
vault
line gpulab_lab=010 gpulab_assume="{'gpu': 3090, 'driver': 440.100}" \
gpulab_environments="[{'name': 2.10, 'cuda': 12.10}]"
[section]
ini
[section:vars]
gpulab_lab=010
gpulab_assume={"gpu": 3090, "driver": 440.100}
gpulab_environments=[{name: 2.10, cuda: 12.10}]
"""
LOCAL = ("-c", "local", "-e", "gpulab_audit_paths=/none")


def read_by_an_audit(path):
    records = map(json.loads, path.read_text().splitlines()[1:])
    return {
        each["name"]: (each["lab"], each["variables"]["gpulab_assume"], each["variables"]["gpulab_environments"])
        for each in records
    }


TYPED = ("010", {"gpu": 3090, "driver": "440.100"}, [{"name": "2.10", "cuda": "12.10"}])


def test_in_the_files_of_an_inventory(tmp_path):
    files = {
        "lab/hosts": HOSTS,
        "lab/more.yml": f"all:\n  hosts:\n    inline: {FLOW}\n",
        "lab/host_vars/yaml.yml": "\ufeff" + FLOW,
        "lab/host_vars/json.json": JSON,
        "lab/host_vars/block.yml": BLOCK.replace("\n", "\r\n"),
        "lab/host_vars/vault.yml": VaultLib().encrypt(BLOCK, VaultSecret(b"word")),
        "password": "word",
    }
    write(tmp_path, files)
    options = ("--save", tmp_path / "saved", "--vault-password-file", tmp_path / "password")
    gpulab("audit", "-i", tmp_path / "lab", *LOCAL, *options, status=1)  # the environment lacks its framework
    hosts = ["yaml", "json", "block", "vault", "line", "ini", "inline"]
    read = read_by_an_audit(tmp_path / "saved")
    assert read.pop("ini")[:2] == TYPED[:2]
    assert read == {host: TYPED for host in hosts if host != "ini"}


@pytest.mark.parametrize("extra", [FLOW, JSON, None])
def test_on_the_command_line_and_in_a_play(tmp_path, extra):
    play = f"- hosts: all\n  gather_facts: false\n  vars: {'{}' if extra else FLOW}\n  roles: [gpulab.stack.audit]\n"
    write(tmp_path, {"play.yml": play})
    command = [Path(sys.executable).with_name("ansible-playbook"), "-i", "me,", *LOCAL, "play.yml"]
    command += ["-e", f"gpulab_audit_save={tmp_path}/saved", *(["-e", extra] if extra else [])]
    done = subprocess.run(
        command, env=ENVIRONMENT, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stdout
    assert read_by_an_audit(tmp_path / "saved") == {"me": TYPED}


def environment(**keys):
    return {"gpulab_environments": [{"name": "a", "framework": "torch"} | keys]}


@pytest.mark.parametrize(
    "variables",
    [
        environment(name=2.1),
        environment(cuda=12.1),
        environment(cudnn=9.1),
        environment(framework="tensorflow==2.1.0", build={"ref": 2.1}),
        {"gpulab_assume": {"gpu": "3090", "driver": 440.1}},
        {"gpulab_cuda": [12.1]},
        {"gpulab_lab": 2.1},
    ],
)
def test_a_number_whose_text_is_lost_is_refused(variables):
    """As from a dynamic inventory, or a template that computes."""
    with pytest.raises(InputError, match=r"(?s)may have lost a zero.*quotes"):
        read_config(variables, Path("/lab"))


def test_a_version_with_one_reading_needs_no_text():
    config = read_config(environment(python=3.1, cuda=10.1, cudnn=7.6) | {"gpulab_cuda": [12.4, 11.0]}, Path("/lab"))
    [read] = config.environments
    assert (read.python, read.cuda, read.cudnn, config.toolkits.versions) == ("3.10", "10.1", "7.6", ("12.4", "11.0"))
