"""The real plan, step and host code on this machine, through a shell. By default, Bazel is a stand-in."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.artifacts import Artifacts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock_store import LockStore
from ansible_collections.gpulab.stack.plugins.plugin_utils._components.environment.source.lookup import look_up_builds
from ansible_collections.gpulab.stack.plugins.plugin_utils._components.environment.source.recipe import make_recipe
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.mirrors import Mirrors
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import read_config
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine.plan import make_plan
from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.transport import Transport
from tests import source
from tests.nvidia.contents import tar, under
from tests.remotes import carry_out
from tests.unit.plan.lab import Controller, host
from tests.wheel_builder import wheel

# `bazel build` runs the file `build.sh` of the source, and then the target copies the wheel that the source holds.
BAZEL = """[ "$1" = build ] || exit 0
set -e
[ ! -e build.sh ] || source build.sh
folder=bazel-bin/tensorflow/tools/pip_package && mkdir -p $folder
echo 'cp *.whl "$1"' | sed '1i #!/bin/sh' > $folder/build_pip_package && chmod +x $folder/build_pip_package"""


class Shell:
    local, python = False, sys.executable

    def __init__(self):
        self.meddle = lambda data, answer: answer

    def streams(self, root):
        return False

    def execute(self, command, data, root):
        done = subprocess.run(command, shell=True, input=data, capture_output=True, check=False)
        return done.returncode, self.meddle(data, done.stdout.decode()), done.stderr.decode()


class Fleet:
    def __init__(self, folder):
        self.folder, self.runs, self.said, self.shell = folder, 0, [], Shell()
        self.solver, self.cache = Controller(folder), folder / "cache"
        (folder / "scratch").mkdir()
        dist = source.dist_archive(folder / "dist.zip", BAZEL)
        self.build = {"archive": "tf.tar.gz", "bazel": {"archive": str(dist)}, "scratch": str(folder / "scratch")}
        self.environment = {"name": "a", "framework": "tensorflow==1.15.5", "python": "3.7", "device": "cpu"}
        self.write_source()
        self.new_run()

    def tree(self, script="", version="1.15.5", made=None):
        """Each build adds a line to the file `count`."""
        made = wheel(self.folder, {"tensorflow/x.py": script}, "tensorflow", made or version, "cp37-cp37m-linux_x86_64")
        files = {name: data for name, data in source.tree(version).items() if name.endswith("version.h")}
        script = f"echo built >> {self.folder}/count\n{script}"
        return files | {"configure": "env > answers\n", "build.sh": script, made.name: made.read_bytes()}

    def write_source(self, *arguments, **options):
        (self.folder / "tf.tar.gz").write_bytes(tar(under("top", self.tree(*arguments, **options))))

    @property
    def count(self):
        path = self.folder / "count"
        return len(path.read_text().split()) if path.exists() else 0

    def new_run(self):
        self.runs += 1
        self.run_dir = self.folder / f"run-{self.runs}"
        self.run_dir.mkdir()

    def host(self, name, *gpus, gcc="7.5.0", prefix=None, **options):
        machine = host(*gpus, driver="580.95.05" if gpus else None, **options)
        compilers = {"gcc": {"/usr/bin/gcc": gcc}, "gxx": {"/usr/bin/g++": gcc}} if gcc else {}
        place = replace(machine.prefix, path=str(self.folder / (prefix or name)))
        return replace(machine, hostname=name, prefix=place, **compilers)

    def plan(self, machine, role=None, **variables):
        variables = {"environments": [self.environment | {"build": self.build}], "cache": str(self.cache)} | variables
        config = read_config({f"gpulab_{name}": value for name, value in variables.items()}, self.folder)
        lock_store = LockStore(self.folder, self.run_dir)
        wheels = look_up_builds(machine, config, _facts.load(), lock_store)
        lock_store.fill(make_plan(machine, config, _facts.load(), lock_store, wheels, role).pending_locks, self.solver)
        return make_plan(machine, config, _facts.load(), lock_store, wheels, role)

    def compile(self, machine, **variables):
        [step] = [step for step in self.plan(machine, **variables).steps if step.replan_after]
        self.carry_out(step)

    def carry_out(self, step):
        carry_out([step], self.remote, locks=LockStore(self.folder, self.run_dir))

    @property
    def remote(self):
        return Transport(self.shell, Artifacts(self.cache, Mirrors(), self.said.append))

    def titles(self, machine, **variables):
        return [step.title for step in self.plan(machine, **variables).steps if step.role == "framework"]


def recipe(release, device="gpu", **keys):
    entry = {"name": "a", "framework": f"tensorflow=={release}", "build": True} | keys
    return make_recipe(
        read_config({"gpulab_environments": [entry]}, Path("/lab")).environments[0], device, _facts.load()
    )
