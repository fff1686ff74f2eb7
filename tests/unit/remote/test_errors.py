"""A caller tells a host's failures apart by their type, whatever their words are."""

import json
import os
from types import SimpleNamespace

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.entry import MARK
from ansible_collections.gpulab.stack.plugins.module_utils._host.lib import power
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.artifacts import Artifacts
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.mirrors import Mirrors
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import read_config
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError
from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.errors import DamagedFile, NeedsRoot
from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.transport import Transport
from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.windows import WindowsTransport


def answering(*answers):
    waiting = list(answers)
    return SimpleNamespace(local=False, python="python3", streams=lambda _: False, execute=lambda *_: waiting.pop(0))


def reply(**content):
    return 0, f"{MARK}{json.dumps(content)}\n", ""


def failure(message, **more):
    return reply(error={"message": message, "fix": "", "code": "", "output": "", **more})


def test_a_refusal_by_sudo_is_a_lack_of_root():
    with pytest.raises(NeedsRoot):
        Transport(answering((1, "", "sudo: a password is required")), None).as_root().call(power.booted)


def test_words_alone_are_no_lack_of_root():
    with pytest.raises(GpulabError) as caught:
        Transport(answering(failure("This needs root, or sudo.")), None).as_root().call(power.booted)
    assert not isinstance(caught.value, NeedsRoot)


def test_a_windows_user_who_is_no_administrator_lacks_root(tmp_path):
    with pytest.raises(NeedsRoot):
        WindowsTransport(answering(), None, read_config({}, tmp_path), "127.0.0.1").as_root().call(power.booted)


def test_a_file_that_arrived_damaged_is_checked_in_the_cache(tmp_path):
    artifacts = Artifacts(tmp_path / "cache", Mirrors(), print)
    (tmp_path / "file").write_text("right")
    file = artifacts.add(tmp_path / "file")
    stamp = file.path.stat()
    file.path.chmod(0o644)
    file.path.write_text("wrong")
    os.utime(file.path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    remote = Transport(answering(reply(value=[0]), failure("Any words.", damaged=file.sha256)), artifacts)
    with pytest.raises(DamagedFile):
        remote.send([file], "/store")
    assert not file.path.exists()
