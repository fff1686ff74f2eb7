"""A host's answers are never templated, never a path on the controller, and bounded in size and time."""

import json
import os
import subprocess
import sys
from contextlib import nullcontext, suppress
from pathlib import Path

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.container import docker
from ansible_collections.gpulab.stack.plugins.module_utils._host.probe import probe
from ansible_collections.gpulab.stack.plugins.plugin_utils import _hostinfo
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.artifacts import Artifacts
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.mirrors import Mirrors
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError
from ansible_collections.gpulab.stack.plugins.plugin_utils._remote import limits
from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.transport import Transport
from tests.fleet.rig import ENVIRONMENT, gpulab, said
from tests.hosts.system import CHECKOUT
from tests.unit.host.conftest import Shell
from tests.unit.hostinfo.machines import Machine
from tests.unit.plan.lab import Controller

PLAY = """
- hosts: all
  gather_facts: false
  tasks:
    - {gpulab.stack.probe: {}, register: found}
    - ansible.builtin.set_fact: {copied: "{{ found.host.hostname }}"}
    - ansible.builtin.debug: {msg: "it is called {{ copied }}"}
"""


def inventory_of(folder, script):
    """This machine, with a script in place of its Python."""
    (folder / "python").write_text(f"#!/bin/sh\ncat > /dev/null\n{script}\n")
    (folder / "python").chmod(0o755)
    (folder / "hosts").write_text(f"odd ansible_connection=local ansible_python_interpreter={folder}/python\n")
    return folder / "hosts"


def answering(folder, reply):
    (folder / "reply").write_text(f"GPULAB-REPLY {json.dumps(reply)}\n")
    return inventory_of(folder, f"cat {folder}/reply")


def playbook(*arguments):
    command = [Path(sys.executable).with_name("ansible-playbook"), *arguments]
    options = {"env": ENVIRONMENT, "cwd": CHECKOUT, "stdin": subprocess.DEVNULL}
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def test_a_template_in_the_evidence_stays_text(tmp_path):
    machine = Machine()
    machine.identity["hostname"] = "{{ 6 * 7 }}"
    (tmp_path / "play.yml").write_text(PLAY)
    done = playbook("-i", answering(tmp_path, {"value": machine.evidence()}), tmp_path / "play.yml")
    assert "it is called {{ 6 * 7 }}" in done.stdout, done.stdout


def test_a_template_or_an_escape_in_an_error_stays_text(tmp_path):
    error = {"message": "{{ 6 * 7 }} \x1b[2J", "fix": "{% if true %}x{% endif %}", "code": "", "output": ""}
    inventory = answering(tmp_path, {"error": error})
    done = playbook("-i", inventory, "site.yml")
    assert "{{ 6 * 7 }}" in done.stdout and "{% if true %}" in done.stdout and "\x1b" not in done.stdout
    assert "{{ 6 * 7 }}" in said(gpulab("apply", "-i", inventory, status=1))


def test_an_endless_answer_is_cut_off(tmp_path):
    done = playbook("-i", inventory_of(tmp_path, "exec yes"), "site.yml")
    assert done.returncode == 2 and "too large, and was cut off" in done.stdout, done.stdout


@pytest.mark.parametrize(("megabytes", "taken"), [(31, True), (33, False)])
def test_an_answer_has_at_most_32_mb(megabytes, taken):
    shell = Shell()
    shell.execute = lambda *_: (0, "x" * (megabytes << 20) + '\nGPULAB-REPLY {"value": 1}', "")
    with nullcontext() if taken else pytest.raises(GpulabError, match="gave no answer"):
        assert Transport(shell, None).call(probe.collect, prefix=None, scope="user") == 1


@pytest.mark.parametrize(
    ("limit", "operation"), [("LOOKING_SECONDS", probe.collect), ("WORKING_SECONDS", docker.start)]
)
def test_a_host_that_never_answers_is_given_up_and_its_client_ended(tmp_path, monkeypatch, limit, operation):
    class Silent(Shell):
        def execute(self, command, data, root):
            self.client = subprocess.Popen(["sleep", "600"])
            return self.client.wait(), "", ""

    monkeypatch.setattr(limits, limit, 0.3)
    shell = Silent()
    with pytest.raises(GpulabError, match=f"did not answer .*{operation.__name__}"):
        Transport(shell, Artifacts(tmp_path, Mirrors(), print)).call(operation)
    assert shell.client.wait() == -9


def each_text_replaced(value, text):
    """The value once for each text in it, keys too."""
    if isinstance(value, str):
        yield text
    elif isinstance(value, list):
        for at, item in enumerate(value):
            yield from ([*value[:at], other, *value[at + 1 :]] for other in each_text_replaced(item, text))
    elif isinstance(value, dict):
        for key, item in value.items():
            yield {text if name == key else name: kept for name, kept in value.items()}
            yield from (value | {key: other} for other in each_text_replaced(item, text))


def test_no_text_of_the_evidence_becomes_a_path(tmp_path, monkeypatch):
    evidence, controller, touched = Machine().evidence(), Controller(tmp_path), []
    record = {"id": "a", "lock": "b", "framework": "torch==2.5.1", "packages": ["six-1.dist-info"]}
    generation = {"record": record, "packages": ["six-1.dist-info"], "whole": True, "in_use": False}
    build = {"foreign": False, "current": 1, "generations": {"1": generation}, "verification": None}
    evidence["prefix"]["builds"] = {"work": build}

    def watched(real):
        return lambda *given, **options: touched.append(str(given[:1])) or real(*given, **options)

    for name in ("os.stat", "os.lstat", "os.open", "os.scandir", "os.listdir", "os.mkdir", "io.open", "builtins.open"):
        place, _, function = name.partition(".")
        monkeypatch.setattr(name, watched(getattr(sys.modules[place], function)))
    planned = 0
    for changed in each_text_replaced(evidence, "/../../planted"):
        with suppress(GpulabError):
            config = {"environments": [{"name": "work", "framework": "torch==2.5.1"}], "driver": "auto"}
            planned += bool(controller.plan(_hostinfo.read(changed), lock=True, **config).environments)
    monkeypatch.undo()
    assert planned > 50 and any(os.fspath(tmp_path) in path for path in touched)
    assert [path for path in touched if "planted" in path] == []
