"""`gpulab lock` for this machine, against an index on loopback."""

import sys
from pathlib import Path

import pytest

from tests.fleet.rig import ENVIRONMENT, gpulab, said, tiny, wish
from tests.unit.artifacts.server import Repository

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it probes this machine")


@pytest.fixture
def index():
    server = Repository()
    server.conda("python", "3.11.9")
    for name in ("pip", "setuptools", "wheel", "conda", "micromamba", "uv", "cuda-driver-dev_linux-64"):
        server.conda(name, "1.0")
    server.pypi("some-thing", "1.0")
    server.pypi("needs-more", "1.0", ["some-thing>=5"])
    yield server
    server.close()


@pytest.fixture
def run(tmp_path, index):
    def run(command, *arguments, environments=(), status=0, **variables):
        (tmp_path / "lab").mkdir(exist_ok=True)
        (tmp_path / "lab/hosts").write_text("a ansible_connection=local\nb ansible_connection=local\n")
        common = {"framework": tiny(tmp_path, "1.0"), "device": "cpu", "python": "3.11"}
        wish(
            tmp_path / "lab",
            prefix=str(tmp_path / "prefix"),
            cache=str(tmp_path / "cache"),
            mirrors={"pypi": f"{index.url}/simple", "conda-forge": f"{index.url}/conda"},
            environments=[common | each for each in ({"name": "work", "packages": ["Some_Thing"]}, *environments)],
            **variables,
        )
        options = {"env": ENVIRONMENT | {"HOME": str(tmp_path)}, "status": status}
        return gpulab(command, "-i", tmp_path / "lab", *arguments, **options)

    return run


def test_locks_are_made_once_and_listed_every_time(run, index, tmp_path):
    [lock] = run("lock")["locks"]
    assert (lock["environment"], lock["hosts"], lock["stack"]["framework"]) == ("work", ["a", "b"], "tiny==1.0")
    assert {"python": "3.11.9", "some-thing": "1.0", "tiny": "1.0"}.items() <= lock["packages"].items()
    assert Path(lock["file"]).parent == tmp_path / "lab" and Path(lock["file"]).is_file()
    assert not (tmp_path / "prefix").exists()

    index.pypi("some-thing", "2.0")
    index.requests.clear()
    assert run("lock", "--limit", "b")["locks"] == [lock | {"hosts": ["b"]}]
    assert run("apply", "--check", "--limit", "a")["hosts"]["a"]["download_bytes"] is not None  # no lock is missing
    assert index.requests == []
    assert run("lock", "-e", "gpulab_upgrade=work")["locks"][0]["packages"]["some-thing"] == "2.0"


def test_a_refused_environment_does_not_stop_the_others(run):
    refused = [
        {"name": "collides", "packages": ["needs-more"]},
        {"name": "old", "framework": "tensorflow==1.15.5", "device": "gpu", "python": "3.7"},
        {"name": "lost", "framework": "lost-1.0-py3-none-any.whl"},
        {"name": "zlast"},
    ]
    report = run("lock", "--limit=a", environments=refused, assume={"gpu": "RTX 4090", "driver": 580}, status=1)
    assert (report["verdict"], [lock["environment"] for lock in report["locks"]]) == ("broken", ["work", "zlast"])
    assert "[package-conflict] a: collides: " in said(report)
    assert "a: old: " in said(report) and "lost-1.0-py3-none-any.whl" in said(report)
