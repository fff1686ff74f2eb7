import json
import os
import subprocess
import textwrap

import pytest

from gpulab.cli import main


class Folder:
    """A project on disk, and the command line's answers about it."""

    def __init__(self, path, capsys):
        self.path, self._capsys = path, capsys

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        return self

    def git(self, *arguments, day="2020-01-01"):
        who = {f"GIT_{role}_{key}": "lab@example.org" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
        env = os.environ | who | {"GIT_COMMITTER_DATE": f"{day}T12:00:00Z", "GIT_CONFIG_GLOBAL": os.devnull}
        subprocess.run(["git", *arguments], cwd=self.path, env=env, check=True, capture_output=True)

    def commit(self, day):
        for arguments in (["init"], ["add", "."], ["commit", "--message", "Change"]):
            self.git(*arguments, day=day)
        return self

    def ask(self, command, *options, name=""):
        status = main([command, f"{self.path}{name}", "--json", *options])
        return json.loads(self._capsys.readouterr().out) | {"status": status}

    def solve(self, *options, name=""):
        return self.ask("solve", *options, name=name)

    def read(self, name=""):
        return self.solve(name=name)["project"]

    def refusal(self, name=""):
        report = self.solve(name=name)
        assert report["status"] == 2, report
        return report["findings"][0]["message"]


@pytest.fixture
def project(tmp_path, capsys):
    (tmp_path / "project").mkdir()
    return Folder(tmp_path / "project", capsys)
