import tomllib
from pathlib import Path

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.host_tools import COMPILER, LIMITS
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock import LockRequest
from ansible_collections.gpulab.stack.plugins.plugin_utils._systems.windows.tools_archive import REQUEST
from tests.unit.artifacts.test_locking import versions

TESTED, LATER = {"micromamba": "2.9.0", "uv": "0.14.0"}, {"micromamba": "3.0.0", "uv": "1.0.0"}


def offer(server, *releases):
    for name, version in (item for release in releases for item in release.items()):
        server.conda(name, version)
        server.pypi(name, version)


def request(name):
    return LockRequest(name, {"packages": list(TESTED)}, conda_specs=tuple(TESTED))


@pytest.mark.parametrize(
    ("name", "wanted"), [("_tools", TESTED), ("_image", TESTED), (COMPILER, TESTED), ("own", LATER)]
)
def test_only_gpulabs_own_tools_stop_at_the_tested_releases(server, supply, name, wanted):
    offer(server, TESTED, LATER)
    lock = supply().lock(request(name))
    assert versions(lock.packages) == wanted
    assert lock.wish == {"packages": ["micromamba", "uv"]}  # as in the locks of earlier releases


def test_so_do_those_of_windows(server, supply):
    offer(server, TESTED, LATER, dict.fromkeys(("python", "pip", "setuptools", "wheel"), "3.12.1"))
    assert versions(supply().lock(REQUEST).packages).items() >= TESTED.items()


def test_a_mirror_with_only_later_releases(server, supply, said):
    offer(server, LATER)
    assert versions(supply().lock(request("_tools")).packages) == LATER
    assert "micromamba 3.0.0" in said[-1]


def test_the_controllers_uv_has_the_same_limit():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    assert [need for need in project["dependencies"] if need.startswith("uv>") and need.endswith(LIMITS["uv"])]
