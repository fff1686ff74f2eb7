"""On Windows, `gpulab uninstall` learns what gpulab installed from the steps' texts in the release's journal.

The host is the one in the saved audit: a person installed CUDA 8.0, and then the release installed CUDA 9.0.
"""

from pathlib import Path
from types import SimpleNamespace

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.lib.journal_files import own_file
from ansible_collections.gpulab.stack.plugins.module_utils._host.uninstall.sweep import Sweep, journal_steps
from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.audit import saved
from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.rollout import uninstall_windows
from tests.released.sandbox import unpack
from tests.remotes import Recorder

CUDA_8, CUDA_9 = (rf"C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v{release}" for release in ("8.0", "9.0"))


@pytest.fixture
def uninstall(tmp_path):
    """Returns the calls that the host gets, and the things that are reported as kept."""
    unpack("windows", tmp_path)
    [record] = saved.load(tmp_path / "pc.audit")

    def uninstall(journal):
        site = SimpleNamespace(remote=Recorder(), facts=_facts.load())
        own = Path(own_file(str(tmp_path), ".jsonl"))
        own.parent.mkdir(parents=True)
        (tmp_path / journal).rename(own)
        answer = {"steps_done": journal_steps(str(tmp_path)), "needs": {}, "used": False}
        uninstall_windows.sweep(plan := Sweep(None), site, record.host(), answer)
        uninstall_windows.sweep(done := Sweep(plan.steps), site, record.host(), answer)
        return site.remote.calls, " ".join(each["what"] for each in done.kept)

    return uninstall


def test_the_toolkit_that_the_release_installed_goes_and_the_variables_are_restored(uninstall):
    calls, kept = uninstall("installed.jsonl")
    assert calls["remove"]["home"] == CUDA_9
    [variables] = (each for each in calls["arrange"].values() if isinstance(each, dict))
    assert variables["values"] == {"CUDA_PATH": CUDA_8}
    assert rf"{CUDA_9}\lib\x64" in variables["gone"]
    assert not any(CUDA_8 in path for path in variables["gone"])
    assert CUDA_8 in kept and r"Microsoft Visual Studio\2022\BuildTools" in kept


def test_a_toolkit_stays_if_the_release_removed_it_and_a_person_installed_it_again(uninstall):
    calls, kept = uninstall("removed.jsonl")
    assert "remove" not in calls
    assert CUDA_9 in kept
