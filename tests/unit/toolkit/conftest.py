"""The real probe, plan, supplier and host code on a private prefix, with NVIDIA's site served on loopback."""

import json
import shutil
from dataclasses import replace

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.probe import probe
from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts, _hostinfo
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.artifacts import Artifacts
from ansible_collections.gpulab.stack.plugins.plugin_utils._components.toolkit import plan_toolkits
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.mirrors import Mirrors
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import read_config
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import errors
from tests import remotes
from tests.hosts import serve
from tests.nvidia.downloads import Downloads


class Machine(remotes.Recorder):
    """This machine under scope `user`, seen as one with no toolkit of its own."""

    def __init__(self, folder, server):
        self.folder, self.server = folder, server
        self.prefix = folder / "prefix"
        self.root = self.prefix / "toolkits"
        self.nvidia = Downloads(folder / "www", server.url)
        self.artifacts = Artifacts(folder / "cache", Mirrors(self.nvidia.mirrors), lambda line: None)
        # With no compiler in sight, an old toolkit gets a warning where a new one would get conda-forge's.
        self.overrides = {"gpus": (), "glibc": "2.36"}

    def plan(self, cuda=(), needs=(), driver=None, **variables):
        host = _hostinfo.read(json.loads(json.dumps(probe.collect(str(self.prefix)))))
        private = {
            "toolkits": tuple(kit for kit in host.toolkits if kit.origin == "prefix"),
            "libraries": tuple(file for file in host.libraries if file.path.startswith(str(self.prefix))),
            "default_cuda": None,
            "packages": (),
        }
        host, facts = replace(host, **private | self.overrides), _facts.Facts(self.nvidia.facts)
        variables = {"cuda": list(cuda), "scope": "user"} | variables
        config = read_config({f"gpulab_{name}": value for name, value in variables.items()}, self.folder)
        self.found = _hostinfo.diagnose(host, facts)
        return plan_toolkits(host, config, facts, needs=needs, driver=driver, found=self.found)

    def converge(self, cuda=(), needs=()):
        """Runs the steps, and sees that none is left."""
        plan = self.plan(cuda, needs)
        assert not errors(plan.part.findings)
        remotes.carry_out(plan.part.steps, self)
        again = self.plan(cuda, needs)
        assert [step.title for step in again.part.steps] == []
        assert again.folders == plan.folders
        return plan

    def request(self, call):
        assert not call.root
        return remotes.in_this_process(call)

    def send(self, files, store, *, root=False, growth=1):
        paths = [self.prefix / store / file.sha256 / file.name for file in files]
        for file, path in zip(files, paths, strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file.path, path)
        return list(map(str, paths))

    def say(self, line):
        pass

    def contents(self):
        return sorted(path.name for path in self.root.iterdir())


@pytest.fixture
def machine(tmp_path):
    (tmp_path / "www").mkdir()
    with serve(tmp_path / "www") as server:
        yield Machine(tmp_path, server)
