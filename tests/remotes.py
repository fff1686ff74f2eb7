"""Test doubles of a host. They are `Remote`s, so they get only calls that the host's own function would take."""

import json
from pathlib import Path

from ansible_collections.gpulab.stack.plugins.module_utils._host.lib.base import HostError
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine.phases import Phases
from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.calls import Remote
from ansible_collections.gpulab.stack.plugins.plugin_utils._systems.debian.system import Debian


class Recorder(Remote):
    """Does nothing. `calls` has the last arguments of each function, and `answers` its reply, by its bare name."""

    artifacts = None

    def __init__(self, **answers):
        self.answers, self.calls = answers, {}

    def request(self, call):
        self.calls[call.function.__name__] = call.arguments
        return self.answers.get(call.function.__name__)

    def send(self, files, store, *, root=False, growth=1):
        return [Path(file.name).name for file in files]

    def say(self, line):
        pass

    def reboot(self):
        self.calls["reboot"] = {}


def in_this_process(call):
    """Runs a call here, as the host would."""
    try:
        return json.loads(json.dumps(call.function(**call.arguments)))
    except HostError as error:
        raise GpulabError(error.details["message"] + error.details["output"], error.details["fix"]) from None


def carry_out(steps, remote, artifacts=None, locks=None, system=None):
    """Takes steps through resolve, fetch and apply, as the engine does. Returns their findings."""
    phases = Phases(remote, artifacts or remote.artifacts or _NoDownloads(), locks, system or Debian(None))
    return [finding for step in steps for finding in phases.apply(step, phases.fetch(step))]


class _NoDownloads:
    cache, package_indexes = None, ""
