import ast
import subprocess
import sys

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.program import _files, python_request, sources
from tests.hosts.system import CHECKOUT


def used_by(file, text):
    """By Python's own parser."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom) and node.level:
            package = [*file.split("/")[: -node.level], *([node.module] if node.module else [])]
            yield ".".join(package)
            yield from (".".join([*package, alias.name]) for alias in node.names)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("source_of"):
            yield getattr(node.args[0], "value", "")


def test_each_module_goes_with_all_that_it_uses():
    used = {file: set(used_by(file, sources(module)[file])) & set(_files()) for module, file in _files().items()}
    assert "environment.inside_compute" in used["environment/verify.py"]
    for module in _files():
        sent = sources(module)
        assert {_files()[name] for file in sent for name in used[file]} <= set(sent), module
        assert {"__init__.py", "entry.py"} <= set(sent)


def test_a_small_call_carries_little():
    assert "packages/apt.py" not in sources("lib.store")
    assert len(python_request("lib.store.offsets", {})) < 25_000


@pytest.mark.parametrize(
    ("variables", "compresses", "keeps_alive"),
    [
        ({}, False, "15"),
        ({"ansible_ssh_args": "-C"}, True, None),
        ({"ansible_ssh_common_args": "-oServerAliveInterval=99"}, False, "99"),
    ],
)
def test_only_ansibles_own_ssh_arguments_are_changed(tmp_path, variables, compresses, keeps_alive):
    ssh = tmp_path / "ssh"
    ssh.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/arguments\nexit 255\n')
    ssh.chmod(0o755)
    options = [f"--extra-vars={name}={value}" for name, value in {**variables, "ansible_ssh_executable": ssh}.items()]
    command = [sys.executable, "-m", "ansible", "adhoc", "-i", "h1,", "h1", "-m", "gpulab.stack.probe", *options]
    subprocess.run(command, cwd=CHECKOUT, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    words = (tmp_path / "arguments").read_text().split()
    assert ("-C" in words) == compresses
    assert next((word.rpartition("=")[2] for word in words if "ServerAliveInterval" in word), None) == keeps_alive
