"""A call that the host would refuse cannot be made, not even to a test double."""

import inspect
import os
import re
from functools import partial
from pathlib import Path

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.lib import store
from ansible_collections.gpulab.stack.plugins.plugin_utils._remote import powershell
from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.calls import HostCall
from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.windows import SCRIPTS
from tests.remotes import Recorder

DECLARED = {
    name: function
    for name, function in inspect.getmembers(powershell, inspect.isfunction)
    if function.__module__ == powershell.__name__
}
# The transport runs these itself, and gives every script these two arguments.
OWN_SCRIPTS, ALWAYS_GIVEN = {"common", "probe", "python"}, {"environment", "prefix", "python"}


def renamed():
    pass


renamed.__module__ = store.__name__


@pytest.mark.parametrize("function", ["lib.store.offsets", os.getcwd, renamed, partial(store.offsets), lambda: None])
def test_only_a_function_of_the_hosts_code_can_be_called(function):
    with pytest.raises(TypeError, match="not a function of the host's code"):
        Recorder().call(function)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"store": "/s", "files": []}, "missing .* 'growth'"),
        ({"store": "/s", "files": [], "growth": 1, "speed": 2}, "unexpected keyword argument 'speed'"),
        ({"store": Path("/s"), "files": [], "growth": 1}, "not JSON serializable"),
        ({"store": "/s", "files": [{"sha256": b"0"}], "growth": 1}, "not JSON serializable"),
    ],
)
def test_wrong_arguments_are_refused(arguments, said):
    remote = Recorder()
    with pytest.raises(TypeError, match=said):
        remote.call(store.offsets, **arguments)
    assert not remote.calls


def test_arguments_go_by_name_and_as_json():
    call = HostCall.of(store.offsets, True, "/s", (), growth=2)
    assert (call.name, call.root) == ("lib.store.offsets", True)
    assert call.arguments == {"store": "/s", "files": [], "growth": 2}


def test_each_script_is_declared():
    assert {path.stem for path in SCRIPTS.glob("*.ps1")} - OWN_SCRIPTS == set(DECLARED)


@pytest.mark.parametrize("name", [*DECLARED, *sorted(OWN_SCRIPTS)])
def test_a_script_reads_just_the_arguments_that_it_is_given(name):
    code = re.sub(r"(?m)^\s*#.*", "", (SCRIPTS / f"{name}.ps1").read_text())
    read = set(re.findall(r"\$Given\.(\w+)", code, re.IGNORECASE)) - ALWAYS_GIVEN
    assert read == (set(inspect.signature(DECLARED[name]).parameters) if name in DECLARED else set())
