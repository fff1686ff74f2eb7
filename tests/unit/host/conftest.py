import subprocess

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.artifacts import Artifacts
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.mirrors import Mirrors
from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.transport import Transport


class Shell:
    """This machine as a host that is reached through a shell, as over SSH."""

    local, python = False, "python3"

    def __init__(self):
        self.sent = []
        self.cut_after = None
        self.streaming = False

    def streams(self, root):
        return self.streaming

    def stream(self, command, blocks, root):
        return self.execute(command, b"".join(blocks()), root)

    def execute(self, command, data, root):
        if self.cut_after is not None and len(self.sent) >= self.cut_after:
            raise ConnectionError
        self.sent.append(len(data))
        done = subprocess.run(command, shell=True, input=data, capture_output=True, check=False)
        return done.returncode, done.stdout.decode(), done.stderr.decode()


@pytest.fixture
def shell():
    return Shell()


@pytest.fixture
def remote(shell, tmp_path):
    return Transport(shell, Artifacts(tmp_path / "cache", Mirrors(), lambda line: None))
