"""`gpulab init`: lists of hosts as people keep them, and the schema."""

import io
import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

from ansible_collections.gpulab.stack.plugins.plugin_utils._config.inventory import read_hosts, schema
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import read_config
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError
from gpulab.cli import main

TWO = {"gpu01": {}, "gpu02": {}}
ADDRESSED = {"gpu01": {"ansible_host": "10.0.0.1"}, "gpu02": {"ansible_host": "10.0.0.2"}}


@pytest.mark.parametrize(
    ("listed", "hosts"),
    [
        (b"\xef\xbb\xbfgpu01\r\n\r\n# spare\r\ngpu02  # Ada's\r\nGPU01", TWO),
        ("gpu01\r\ngpu02\r\n".encode("utf-16"), TWO),
        (b"gpu01, gpu02\n", TWO),
        (b"gpu[01-02]", TWO),
        (b"gpu[01:02]", TWO),
        (b"Hostname\ngpu01\ngpu02\n", TWO),
        (b"server\nhost1\n", {"server": {}, "host1": {}}),
        (b"r[1-2]n[9,10]", {"r1n9": {}, "r1n10": {}, "r2n9": {}, "r2n10": {}}),
        (b"127.0.0.1 localhost\nff02::1 ip6-allnodes\n10.0.0.1\tgpu01 alias\n10.0.0.2 gpu02\n", ADDRESSED),
        (b"gpu01,10.0.0.1\ngpu02,10.0.0.2\n", ADDRESSED),
        (b'Our machines;;\n;;\nRoom;IP address;Host name\n"B; 2";10.0.0.1;gpu01\n;10.0.0.2;gpu02\n', ADDRESSED),
        (b"host,port,lab\ngpu01,22.0,vision\n", {"gpu01": {"ansible_port": 22, "gpulab_lab": "vision"}}),
        (b"ada@gpu01:2222", {"gpu01": {"ansible_user": "ada", "ansible_port": 2222}}),
        (b"[fd00::1]:22\nfd00::2", {"fd00::1": {"ansible_port": 22}, "fd00::2": {}}),
        (b"localhost", {"localhost": {"ansible_connection": "local"}}),
    ],
)
def test_lists_as_people_keep_them(listed, hosts):
    assert read_hosts([], listed, "list") == hosts


@pytest.mark.parametrize(
    ("listed", "said"),
    [
        ("", "No host"),
        ("Our machines\ngpu01", "Line 1 of list: 'Our machines' is not one host"),
        ("gpu01\n-oProxyCommand=x", "Line 2"),
        ("{{x}}", "not a host"),
        ("host,lab\ngpu01,{{ x }}", "not a lab's name"),
        ("10.0.0.256", "not a host"),
        ("gpu01:99999", "not a port"),
        ("gpu[9-1]", "backwards"),
        ("gpu[0-999999999]", "more than"),
        ("ada@gpu01\nbob@gpu01", "twice"),
        ("[vision]\ngpu01", "not a host"),
    ],
)
def test_what_is_not_a_list_of_hosts(listed, said):
    with pytest.raises(InputError, match=said):
        read_hosts([], listed.encode(), "list")


def test_ansible_reads_what_init_writes(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"ada@gpu01:22\n007\nno\n")))
    assert main(["init", "-o", str(tmp_path / "vision"), "--framework", "pytorch 2.5.1"]) == 0
    assert main(["init", "other", "-o", str(tmp_path / "2nd lab"), "--framework", "jax"]) == 0
    command = [sys.executable, "-m", "ansible", "inventory", "-i", "vision", "-i", "2nd lab", "--list"]
    done = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True)
    assert "[WARNING]" not in done.stderr
    hosts = json.loads(done.stdout)["_meta"]["hostvars"]
    assert (sorted(hosts), hosts["gpu01"]["ansible_user"]) == (["007", "gpu01", "no", "other"], "ada")
    assert read_config(hosts["no"], tmp_path).environments[0].framework == "torch==2.5.1"
    variables = tmp_path / "vision/group_vars/vision.yml"
    named = variables.parent / variables.read_text().split("$schema=")[1].split()[0]
    jsonschema.validate(yaml.safe_load(variables.read_text()), json.loads(named.read_text()))


def test_it_overwrites_nothing_and_leaves_nothing_half_made(tmp_path):
    (tmp_path / "hosts.yml").write_text("mine")
    assert main(["init", "gpu01", "-o", str(tmp_path)]) == 2
    assert main(["init", "gpu01", "-o", str(tmp_path / "hosts.yml/lab")]) == 2
    assert main(["init", "gpu01", "-o", str(tmp_path / "new"), "--framework", "troch"]) == 2
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("hosts.yml", "mine")]


@pytest.mark.parametrize(
    "path",
    sorted(Path(__file__).parents[3].glob("inventories/*/group_vars/*.yml")),
    ids=lambda path: f"{path.parts[-3]}/{path.name}",
)
def test_the_schema_accepts_the_reference_labs(path):
    jsonschema.validate(json.loads(json.dumps(yaml.safe_load(path.read_text()), default=str)), schema())


@pytest.mark.parametrize(
    "text",
    [
        "gpulab_enviroments: []",
        "gpulab_environments: [{name: a, framwork: torch}]",
        "gpulab_environments: [{framework: torch}]",
        "gpulab_cuda: [{version: '12.4', cudnn: {verison: '9'}}]",
        "gpulab_scope: [user]",
    ],
)
def test_the_schema_catches_a_slip(text):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(text), schema())


@pytest.mark.parametrize("more", [[], ["--from", "-"]])
def test_standard_input_is_closed(tmp_path, monkeypatch, capsys, more):
    monkeypatch.setattr(sys, "stdin", None)
    assert main(["init", "-o", str(tmp_path / "lab"), *more]) == 2
    assert "No host is given" in capsys.readouterr().err
