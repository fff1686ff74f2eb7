"""Real locks, conda-forge's Bazel and JDK, and a real Python from source."""

import os
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.probe import probe
from ansible_collections.gpulab.stack.plugins.plugin_utils import _hostinfo
from tests import source
from tests.hosts.system import cache_dir
from tests.nvidia.contents import tar
from tests.source.fleet import Fleet
from tests.wheel_builder import tool

pytestmark = [pytest.mark.network, pytest.mark.slow]


@pytest.fixture
def fleet(tmp_path):
    return Fleet(tmp_path)


def compiled(fleet, release, python, /, **build):
    """The names in the wheel, and the log."""
    tool("g++")
    fleet.cache = cache_dir()
    remote = fleet.remote
    fleet.solver = remote.artifacts
    (fleet.folder / "tf.tar.gz").write_bytes(tar(source.tree(release) | {"unique": str(fleet.folder)}))
    fleet.environment = {"name": "a", "framework": f"tensorflow=={release}", "python": python, "device": "cpu"}
    fleet.build = {"archive": "tf.tar.gz", "scratch": fleet.build["scratch"], "jobs": 2} | build
    host = replace(
        _hostinfo.read(remote.call(probe.collect, prefix=str(fleet.folder / "prefix"), scope="user")), gpus=()
    )
    for step in fleet.plan(host).steps:
        if step.replan_after or "micromamba" in step.title:
            fleet.carry_out(step)
    [wheel] = fleet.folder.glob("prefix/builds/*/*.whl")
    assert fleet.plan(host).environments[0].lock.pip[0].sha256 == source.sha256(wheel)
    assert "tensorflow/_compiled.so" in zipfile.ZipFile(wheel).namelist()
    return wheel.name, (wheel.parent / "build.log").read_text()


def test_a_current_release_with_the_packaged_bazel(fleet):
    name, log = compiled(fleet, "2.21.0", "3.12")
    assert name == "tensorflow-2.21.0-cp312-cp312-linux_x86_64.whl"
    assert "Build label: 7.4.1" in log and "Build completed successfully" in log


@pytest.mark.skipif(not os.environ.get("GPULAB_PYTHON_SOURCE"), reason="needs GPULAB_PYTHON_SOURCE, a Python-2.7.N.tgz")
def test_python_from_source(fleet):
    python = {"archive": str(Path(os.environ["GPULAB_PYTHON_SOURCE"]).absolute())}
    name, log = compiled(fleet, "1.0.1", "2.7", python=python, bazel="4.2.2", configure={"OPT": "-O0"})
    assert name == "tensorflow-1.0.1-cp27-cp27mu-linux_x86_64.whl"
    assert re.search(r"(?m)^Python in \S+/own-python$", log)
