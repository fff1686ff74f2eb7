"""The product's own way to a Windows host, without Ansible's cost for each task."""

import subprocess
import tempfile
from pathlib import Path

from ansible_collections.gpulab.stack.plugins.module_utils._host.probe import probe as host_probe
from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts, _hostinfo
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.artifacts import Artifacts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock_store import LockStore
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.needs import Files
from ansible_collections.gpulab.stack.plugins.plugin_utils._components.generations.builder import Builder
from ansible_collections.gpulab.stack.plugins.plugin_utils._components.step import Run, Step
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import read_config
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine.executor import converge
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine.plan import make_plan
from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.windows import WindowsTransport
from tests.hosts.system import cache_dir
from tests.remotes import carry_out

PREFIX = r"C:\实验 室"


class Session:
    """What an action plugin is to the product, over plain ssh. Each is a run of its own."""

    name, local, python = "w", False, ""

    def __init__(self, lab, folder, **variables):
        self.host, self.said, self.commands = lab["w"], [], []
        variables = {"gpulab_prefix": PREFIX, "gpulab_cache": str(cache_dir()), **variables}
        self.config, self.lock_store = read_config(variables, folder), LockStore(folder, folder)
        self.facts, self.run_dir = _facts.load(self.config.facts), Path(tempfile.mkdtemp(dir=folder))
        self.artifacts = Artifacts(self.config.cache, self.config.mirrors, self.said.append)
        self.remote = WindowsTransport(self, self.artifacts, self.config, self.host.address, cmd=True)
        self.remote.is_root = True

    def streams(self, root):
        return False

    def execute(self, command, data, root):
        self.commands.append(command)
        ssh = ["ssh", "-F", self.host.ssh_config, f"alice@{self.host.name}", command]
        done = subprocess.run(ssh, input=data, capture_output=True)
        return done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")

    def reconnect(self, attempt):
        return attempt()

    def probe(self):
        return _hostinfo.read(self.remote.call(host_probe.collect, prefix=None, scope="user"))

    def plan(self, host, role=None):
        return make_plan(host, self.config, self.facts, self.lock_store, {}, role)

    def converge(self, role):
        """Returns the titles of the steps that ran."""
        turn = converge(self, role)
        assert not turn.failures, list(map(str, turn.failures))
        return [step.title for step in turn.done]

    def builder(self):
        return Builder(self.probe(), self.config, self.lock_store)

    def install_tools(self):
        builder, any_step = self.builder(), [Step("framework", "", "", "", print)]
        builder.system.first_steps(builder, any_step)
        self.lock_store.fill(builder.pending_locks, self.artifacts)
        carry_out(builder.system.first_steps(builder, any_step), self.remote, locks=builder.lock_store)

    def send(self, lock):
        """Brings a lock's files to the host. Returns the run, and the part of a recipe that names them."""
        installer = self.builder().installer
        run = Run(self.remote, Files(installer.needs(lock), self.artifacts), self.lock_store, None, {})
        run.files.fetch()
        return run, installer.send(run, lock)
