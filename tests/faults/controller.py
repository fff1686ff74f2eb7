"""The controller's machine: a small disk of its own, and a fresh process for each run that the bench asks for.

A run is either a command line, or the product's own plan and steps over plain `ssh`, which spares it Ansible's start.
"""

import json
import os
import socketserver
import subprocess
import sys
import tempfile
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from ansible_collections.gpulab.stack.plugins.module_utils._host.probe import probe as host_probe
from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts, _hostinfo
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.artifacts import Artifacts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock_store import LockStore
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.web import Web
from ansible_collections.gpulab.stack.plugins.plugin_utils._components.environment.given import read_given_files
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.variables import read_config
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.disk import full_disk_explained
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError, errors
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine import rollback as rollback
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine.executor import converge
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine.plan import make_plan
from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.transport import Transport
from tests.faults.guest import hook


class Unreachable(Exception):
    """Like Ansible's own error for this, it is not one of the product's."""


class Site:
    """What an action plugin is to the product: a host with its wishes, and the channel to it."""

    name, local = "h", False

    def __init__(self, order, run_dir):
        self.ssh, self.python, self.run_dir = order["ssh"], order["python"], run_dir
        self.config = config = read_config(order["variables"], run_dir)
        self.facts, self.lock_store = _facts.load(), LockStore(config.locks, run_dir, config.cache)
        self.remote = Transport(self, Artifacts(config.cache, config.mirrors, lambda line: print(line, flush=True)))

    def probe(self):
        return _hostinfo.read(self.remote.call(host_probe.collect, prefix=self.config.prefix, scope=self.config.scope))

    def plan(self, host, role=None):
        wheels = read_given_files(self.config, self.remote.artifacts, self.facts, self.lock_store)
        return make_plan(host, self.config, self.facts, self.lock_store, wheels, role)

    def execute(self, command, data, root):
        line = f"{'sudo -n ' * root}{command} && :"  # as under Ansible, a shell outlives the command
        done = subprocess.run([*self.ssh, line], input=data, capture_output=True, check=False)
        if done.returncode == 255:
            raise Unreachable(f"UNREACHABLE: {done.stderr.decode()}")
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    def streams(self, root):
        return True

    def stream(self, command, blocks, root):
        return self.execute(command, b"".join(blocks()), root)

    def reconnect(self, attempt):
        with suppress(Unreachable):
            return attempt()
        return False


def apply(site, roles):
    for role in roles:
        yield converge(site, role)


def roll_back(site, roles):
    yield from rollback.roll_back(site, rollback.chosen(site, site.probe()), hold=True)


def left_to_do(site, job):
    host = site.probe()
    if job == "rollback":
        return rollback.titles(site, host, rollback.chosen(site, host))
    plan = site.plan(host)
    return [step.title for step in plan.steps] + list(map(str, errors(plan.findings)))


def direct(order):
    Web.pause, Web.timeout = 0.02, 5  # the product's are 0.5 and 60 seconds
    hook.watch(order["bench"], "controller")
    try:
        site = Site(order, Path(tempfile.mkdtemp(prefix="run-")))
        with full_disk_explained():  # as around every action plugin
            for turn in {"apply": apply, "rollback": roll_back}[order["job"]](site, order["roles"]):
                print(*turn.findings, sep="\n")
                if turn.failures:
                    raise turn.failures[0]
        if order["last"] and (left := left_to_do(site, order["job"])):
            raise GpulabError(f"Still to do: {left}")
    except (GpulabError, Unreachable) as error:
        print(error)
        return 1
    return 0


def work(order):
    os.setsid()
    for descriptor in (1, 2):
        os.dup2(os.open(order["log"], os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    if order["command"]:
        os.execv(order["command"][0], order["command"])
    try:
        return direct(order)
    except Exception:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        order = json.loads(self.rfile.readline())
        if not (pid := os.fork()):
            os._exit(work(order))
        self.wfile.write(b"%d\n" % pid)
        self.wfile.write(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    pass


def main(disk, address):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200M", "tmpfs", disk], check=True)
    os.environ.update(TMPDIR=disk, ANSIBLE_LOCAL_TEMP=disk)
    tempfile.tempdir = disk
    for lazy in ("_artifacts.locking", "_artifacts.resolve_uv", "_facts.wheels"):
        import_module(f"ansible_collections.gpulab.stack.plugins.plugin_utils.{lazy}")
    _facts.load()
    Path(f"{address}.pid").write_text(str(os.getpid()))
    Server(address, Handler).serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
