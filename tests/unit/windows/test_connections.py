"""Ansible's own winrm and psrp plugins, down to the call that would hand a command to their libraries."""

import base64
import json
import os
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from ansible.playbook.play_context import PlayContext
from ansible.plugins.loader import connection_loader

from ansible_collections.gpulab.stack.plugins.action._base import GpulabAction
from ansible_collections.gpulab.stack.plugins.module_utils._host.lib import store
from ansible_collections.gpulab.stack.plugins.module_utils._host.probe import probe
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.cache import CachedFile
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import read_config
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError
from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.windows import WindowsTransport

PREFIX = r"C:\实验 室"


def connect(kind, folder, far_side):
    """`far_side` gets the script and its lines of input, as PowerShell would, and gives the reply's value."""

    def answer(script, lines):
        return 0, b"GPULAB-REPLY " + json.dumps({"value": far_side(script, lines)}).encode() + b"\r\n", b""

    def winrs(command, arguments, from_exec, stdin_iterator):
        assert len(" ".join([command, *arguments])) < 8191  # what cmd.exe takes
        data = b"".join(piece for piece, _ in stdin_iterator)
        return answer(base64.b64decode(arguments[-1]).decode("utf-16-le"), data.decode("ascii").splitlines())

    connection = connection_loader.get(kind, PlayContext())
    connection.set_options(var_options={"ansible_host": "127.0.0.1"})
    connection._connected, connection._connect = True, lambda: connection
    connection._winrm_host = connection._psrp_host = "127.0.0.1"
    connection._winrm_exec = winrs
    connection._exec_psrp_script = lambda script, input_data, arguments: answer(script, input_data)
    connection.close = lambda: None
    action = GpulabAction(SimpleNamespace(), connection, PlayContext(), None, None, None)
    action.local, action.windows = False, connection._shell._IS_WINDOWS
    config = read_config({"gpulab_prefix": PREFIX, "gpulab_transfer_port": False}, folder)
    return WindowsTransport(action, SimpleNamespace(say=print), config, "127.0.0.1")


@pytest.mark.parametrize("kind", ["winrm", "psrp"])
def test_the_script_and_its_data_arrive_unwrapped_and_whole(kind, tmp_path):
    (tmp_path / "tools.zip").write_bytes(data := os.urandom(1 << 20))
    arrived = []
    remote = connect(kind, tmp_path, lambda *given: arrived.append(given))
    remote.unpack_tools(CachedFile(tmp_path / "tools.zip", "0" * 64, len(data), "tools.zip"), "lock")
    [(script, (request, *lines))] = arrived
    assert script.startswith("$l = @($input)") and json.loads(request)["arguments"]["prefix"] == PREFIX
    assert b"".join(map(base64.b64decode, lines)) == data


@pytest.mark.parametrize("kind", ["winrm", "psrp"])
def test_a_reboot_outlasts_the_errors_of_a_host_that_is_going_down(kind, tmp_path, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    answers = iter(["old", "old", ConnectionResetError(), Exception("WSManFault: shutting down"), "new"])

    def far_side(script, lines):
        if isinstance(value := next(answers), Exception):
            raise value
        return value

    remote = connect(kind, tmp_path, far_side)
    remote.is_root = True
    remote.reboot()
    assert list(answers) == []


@pytest.mark.parametrize(
    ("direct", "starts"),
    [("", ["direct", "PowerShell", "PowerShell"]), ("GPULAB-STARTED\r\n", ["direct", "direct"])],
    ids=["it did not start", "it died"],
)
def test_a_call_is_repeated_through_powershell_only_if_python_never_started(tmp_path, direct, starts):
    commands = []

    def execute(command, data, root):
        commands.append("direct" if command.startswith(r'"C:\a b\python.exe" -I') else command.split()[0])
        reply = "GPULAB-REPLY " + json.dumps({"value": {"windows": {"python": r"C:\a b\python.exe"}}})
        return (1, direct, "no") if commands[-1] == "direct" else (0, reply, "")

    remote = WindowsTransport(SimpleNamespace(execute=execute), None, read_config({}, tmp_path), "127.0.0.1", cmd=True)
    remote.call(probe.collect, prefix=None, scope="user")
    for _ in range(2):
        with pytest.raises(GpulabError) if direct else nullcontext():
            remote.call(store.offsets, store="store", files=[], growth=1)
    assert commands[1:] == starts
