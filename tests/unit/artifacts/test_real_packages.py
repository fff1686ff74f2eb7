"""Small real locks, from conda-forge and PyPI."""

import zipfile
from datetime import date

import pytest
from packaging.version import Version

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.artifacts import Artifacts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock import LockRequest
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.mirrors import Mirrors
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError
from ansible_collections.gpulab.stack.plugins.plugin_utils._rules.model import Stack

pytestmark = pytest.mark.network


@pytest.fixture(scope="module")
def artifacts(tmp_path_factory):
    return Artifacts(tmp_path_factory.mktemp("cache"), Mirrors(), print)


def request(python, cutoff, *requirements):
    stack = Stack(requirements[0], python, None, None, None, "any", "0", "cpu", "A test.", requirements, cutoff=cutoff)
    return LockRequest("test", stack=stack, glibc="2.23")


def test_conda_for_an_old_glibc(artifacts):
    lock = artifacts.lock(LockRequest("conda", conda_specs=("conda",), glibc="2.23"))
    names = [package.name for package in lock.conda]
    assert names.index("openssl") < names.index("python") < names.index("conda")
    assert Version(lock.glibc) <= Version("2.23")


@pytest.mark.slow
@pytest.mark.parametrize(("python", "backport"), [("2.7", True), ("3.7", False)])
def test_source_packages_are_built_by_the_targets_python(artifacts, python, backport):
    lock = artifacts.lock(request(python, date(2018, 6, 1), "absl-py", "wrapt"))
    found = {package.name: package.file for package in lock.pip}
    assert found["absl-py"] == "absl-py-0.2.2.tar.gz"
    wheels = {file.name.partition("-")[0]: file for file in artifacts.gather(lock)[len(lock.conda) :]}
    assert wheels["absl_py"].name == f"absl_py-0.2.2-py{python[0]}-none-any.whl"
    assert "absl/app.py" in zipfile.ZipFile(wheels["absl_py"].path).namelist()
    assert wheels["wrapt"].name.endswith("-none-any.whl")  # its C part is optional, and would tie it to a glibc
    later = artifacts.lock(request(python, date(2019, 2, 1), "absl-py==0.7.0"))
    assert ("enum34" in [package.name for package in later.pip]) == backport


@pytest.mark.slow
def test_a_source_package_that_does_not_build(artifacts):
    with pytest.raises(GpulabError, match=r"(?s)functools32.*Python 2\.7 only"):
        artifacts.lock(request("3.7", None, "functools32==3.2.3.post2"))
