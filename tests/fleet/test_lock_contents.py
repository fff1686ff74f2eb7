"""`gpulab lock` judges the binaries of further packages for each host's GPU."""

import sys
from dataclasses import replace

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock import Lock
from tests.fleet.rig import ENVIRONMENT, gpulab, wish
from tests.unit.artifacts.server import Repository
from tests.wheel_builder import elf, fatbin, wheel

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it probes this machine")


@pytest.fixture
def lock(tmp_path):
    server = Repository()
    server.conda("python", "3.11.9")
    for name in ("pip", "setuptools", "wheel", "conda", "micromamba", "uv", "cuda-driver-dev_linux-64"):
        server.conda(name, "1.0")
    framework, package = (
        str(wheel(tmp_path, {f"{name}/core.so": elf({".nv_fatbin": fatbin(sass)})}, name, "1.0+cu126"))
        for name, sass in (("engine", [60, 80]), ("kernels", [80]))
    )
    (tmp_path / "lab").mkdir()
    (tmp_path / "lab/hosts").write_text("a ansible_connection=local\n")

    def run(gpu, status):
        wish(
            tmp_path / "lab",
            prefix=str(tmp_path / "prefix"),
            cache=str(tmp_path / "cache"),
            mirrors={"pypi": f"{server.url}/simple", "conda-forge": f"{server.url}/conda"},
            assume={"gpu": gpu, "driver": "580"},
            environments=[{"name": "work", "framework": framework, "python": "3.11", "packages": [package]}],
        )
        answer = gpulab("lock", "-i", tmp_path / "lab", env=ENVIRONMENT | {"HOME": str(tmp_path)}, status=status)
        return [(each["code"], each["message"]) for each in answer["findings"] if each["severity"] == "error"]

    yield run
    server.close()


def test_a_package_without_code_for_the_gpu_is_refused_with_or_without_a_lock(lock, tmp_path):
    [(code, message)] = lock("GTX 1080 Ti", 1)
    assert code == "gpu-too-old" and "kernels 1.0+cu126 has no code" in message
    assert not list((tmp_path / "lab").glob("work.*"))
    assert lock("RTX 3090", 0) == []
    assert [code for code, _ in lock("GTX 1080 Ti", 1)] == ["gpu-too-old"]


def test_a_lock_of_the_first_release_is_read_before_it_is_called_ok(lock, tmp_path):
    assert lock("RTX 3090", 0) == []
    [path] = (tmp_path / "lab").glob("work.*")
    earlier = replace(Lock.loads(path.read_text(), path), examined=None).dumps()
    path.write_text(earlier)
    assert lock("RTX 3090", 0) == []
    [(code, message)] = lock("GTX 1080 Ti", 1)
    assert code == "gpu-too-old" and "work: kernels" in message
    assert path.read_text() == earlier
