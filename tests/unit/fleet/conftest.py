from dataclasses import replace

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.probe import apt_state as host_apt_state
from ansible_collections.gpulab.stack.plugins.module_utils._host.probe import probe as host_probe
from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts, _hostinfo
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock_store import LockStore
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import read_config
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine.plan import make_plan
from tests.hosts import serve
from tests.unit.toolkit.conftest import Machine


class Site(Machine):
    """This machine with a private prefix, as one run sees it."""

    name, runs = "me", 0

    def wish(self, **variables):
        """Begins a new run."""
        self.runs += 1
        self.run_dir = self.folder / f"run{self.runs}"
        self.run_dir.mkdir()
        given = {"prefix": str(self.prefix), "cache": str(self.folder / "cache"), "mirrors": self.nvidia.mirrors}
        self.config = read_config({f"gpulab_{key}": value for key, value in (given | variables).items()}, self.folder)
        self.facts, self.lock_store, self.remote = (
            _facts.Facts(self.nvidia.facts),
            LockStore(self.folder, self.run_dir),
            self,
        )
        return self

    def probe(self):
        host = _hostinfo.read(self.call(host_probe.collect, prefix=str(self.prefix), scope="user"))
        toolkits = tuple(kit for kit in host.toolkits if kit.origin == "prefix")
        return replace(host, toolkits=toolkits, libraries=(), default_cuda=None, packages=(), **self.overrides)

    def package_state(self):
        return self.call(host_apt_state.collect)

    def plan(self, host, role=None):
        return make_plan(host, self.config, self.facts, self.lock_store, {}, role)


@pytest.fixture
def site(tmp_path):
    (tmp_path / "www").mkdir()
    with serve(tmp_path / "www") as server:
        yield Site(tmp_path, server)
