"""Locking, bundling and auditing through mirrors that need credentials, with the real command line."""

import sys
import zipfile

import pytest

from tests.fleet.rig import ENVIRONMENT, gpulab, wish
from tests.unit.artifacts.pytorch_index import PytorchIndex
from tests.unit.artifacts.server import Repository

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it probes this machine")
SIZE = 3_000_000


@pytest.fixture
def servers():
    channel, index = Repository(), Repository()
    channel.token, index.login = "an-s3cr0000-1111", "ann:s3cr"
    channel.conda("python", "3.9.19")
    for name in ("pip", "setuptools", "wheel", "conda", "micromamba", "uv", "cuda-driver-dev_linux-64"):
        channel.conda(name, "0.1")
    index.pypi("setuptools", "50.0")
    index.ranges = False
    yield channel, index
    channel.close()
    index.close()


def test_old_torch_with_torchaudio_from_a_copy_of_pytorchs_index(servers, tmp_path):
    channel, index = servers
    vendor = PytorchIndex(index, "/copy", cuda="cu111", hashes=False, metadata_files=False)
    torch = vendor.add("torch", "1.9.0+cu111", ballast=SIZE)
    vendor.add("torchaudio", "0.9.0", ["torch==1.9.0"])
    vendor.add("torchaudio", "0.10.0+cu111", ["torch==1.10.0"])
    lab, private = tmp_path / "lab", index.url.replace("://", f"://{index.login}@")
    lab.mkdir()
    (lab / "hosts").write_text("a ansible_connection=local\n")
    mirrors = {"pypi": f"{private}/simple", "pytorch": f"{private}/copy"}
    wish(
        lab,
        prefix=str(tmp_path / "prefix"),
        cache=str(tmp_path / "cache"),
        mirrors=mirrors | {"conda-forge": f"{channel.url}/t/{channel.token}/conda"},
        assume={"gpu": "RTX 3090", "driver": 580},
        environments=[{"name": "old", "framework": "torch==1.9.0+cu111", "python": "3.9", "packages": ["torchaudio"]}],
    )
    # Whatever is meant for the internet ends at a proxy that refuses it.
    options = {"env": ENVIRONMENT | {"HOME": str(tmp_path), "https_proxy": channel.url}}
    locked = gpulab("lock", "-i", lab, **options)
    assert locked["locks"][0]["packages"].items() >= {("torch", "1.9.0+cu111"), ("torchaudio", "0.9.0")}
    bundled = gpulab("bundle", "-i", lab, "-o", tmp_path / "lab.bundle", **options)
    with zipfile.ZipFile(tmp_path / "lab.bundle") as bundle:
        members = [bundle.read(name) for name in bundle.namelist()]
    assert index.files[torch] in members
    assert SIZE < index.sent < SIZE * 1.1

    written = [*lab.glob("*.lock.txt"), *(path for path in (tmp_path / "cache").rglob("*") if path.is_file())]
    texts = [*members, *(path.read_bytes() for path in written), f"{locked} {bundled}".encode()]
    assert not [text[:200] for text in texts if b"s3cr" in text]
