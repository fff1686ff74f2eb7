import bz2
import io
import json
import random
import tarfile

import pytest
from rattler.package_streaming import extract

from ansible_collections.gpulab.stack.plugins.module_utils._host.environment import conda_cache, install
from ansible_collections.gpulab.stack.plugins.module_utils._host.lib import bzip2
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.artifacts import Artifacts
from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock import LockRequest
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.mirrors import Mirrors
from tests.hosts.system import cache_dir

# Blocks of 100 kB, which begin at every bit of a byte.
CONTENT = bytes(random.Random(1).choices(b"abcdefgh", k=1_500_000))
PACKED = bz2.compress(CONTENT, 1)


@pytest.fixture(autouse=True)
def small_windows(monkeypatch):
    monkeypatch.setattr(bzip2, "_WINDOW", 45_000)
    monkeypatch.setattr(conda_cache, "_LARGE", 0)


def pieces(tmp_path, packed):
    (tmp_path / "file").write_bytes(packed)
    return list(bzip2.decompressed(str(tmp_path / "file")))


def test_a_file_is_split_and_comes_out_whole(tmp_path):
    found = pieces(tmp_path, PACKED)
    assert len(found) > 9
    assert b"".join(found) == CONTENT


def test_a_file_may_end_at_any_bit(tmp_path):
    for size in range(40):
        assert b"".join(pieces(tmp_path, bz2.compress(CONTENT[:size]))) == CONTENT[:size]


@pytest.mark.parametrize(
    "packed",
    [b"", PACKED[:-100], PACKED[:99_000] + b"rot" + PACKED[99_003:], PACKED * 2, bz2.compress(b"a") + PACKED],
    ids=["empty", "cut", "rotten", "two streams", "a short stream first"],
)
def test_what_cannot_be_split_is_an_error_and_never_other_content(tmp_path, packed):
    with pytest.raises(OSError):
        pieces(tmp_path, packed)


def test_a_mark_may_lie_across_two_windows(tmp_path, monkeypatch):
    for window in range(1, 9):
        monkeypatch.setattr(bzip2, "_WINDOW", window)
        assert b"".join(pieces(tmp_path, bz2.compress(b"ab" * 70_000, 1))) == b"ab" * 70_000


def add(tmp_path, files, damage=lambda packed: packed):
    plain, path = io.BytesIO(), tmp_path / ("5" * 64) / "cudnn-7-0.tar.bz2"
    with tarfile.open(fileobj=plain, mode="w") as archive:
        for name, content in {"info/index.json": b'{"name": "cudnn"}', **files}.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    path.parent.mkdir()
    path.write_bytes(damage(bz2.compress(plain.getvalue(), 1)))
    package = {"path": str(path), "url": f"https://example.org/forge/linux-64/{path.name}", "md5": "0" * 32}
    conda_cache.add(str(tmp_path / "pkgs"), package)
    return tmp_path / "pkgs"


def test_an_old_package_is_unpacked_with_its_origin(tmp_path):
    folder = add(tmp_path, {"lib/libcudnn.so": CONTENT}) / "cudnn-7-0"
    assert (folder / "lib/libcudnn.so").read_bytes() == CONTENT
    record = json.loads((folder / "info/repodata_record.json").read_text())
    assert (record["name"], record["channel"], record["sha256"]) == ("cudnn", "https://example.org/forge", "5" * 64)


@pytest.mark.parametrize(
    ("files", "damage"),
    [({"../outside": b"x"}, bytes), ({"a": CONTENT}, lambda packed: packed[:9999] + packed[10000:])],
)
def test_a_bad_package_is_left_to_micromamba(tmp_path, files, damage):
    assert [path.name for path in add(tmp_path, files, damage).iterdir()] == ["cudnn-7-0.tar.bz2"]


@pytest.mark.slow
@pytest.mark.network
def test_micromamba_installs_from_what_was_unpacked(tmp_path):
    artifacts = Artifacts(cache_dir(), Mirrors(), lambda line: None)
    lock = artifacts.lock(LockRequest("old", conda_specs=("micromamba", "python=3.8", "setuptools=49.6.0")))
    pairs = {each.name: (each, file) for each, file in zip(lock.conda, artifacts.gather(lock), strict=True)}
    (package, file), root, cache = pairs["setuptools"], tmp_path / "env", tmp_path / "pkgs"
    assert file.name.endswith(".tar.bz2")
    extract(pairs["micromamba"][1].path, tmp_path / "tools")
    url = f"https://example.org/forge/{package.subdir}/{file.name}"
    recipe = {"conda": [{"path": str(file.path), "url": url, "md5": package.md5}], "compile": False}
    install._install_conda(
        str(cache), str(root), str(tmp_path / "tools/bin/micromamba"), recipe, {"HOME": str(tmp_path)}
    )
    [unpacked] = cache.rglob("build_meta.py")
    assert cache / file.name.removesuffix(".tar.bz2") in unpacked.parents
    assert unpacked.samefile(next(root.rglob("build_meta.py")))
    [record] = (json.loads(path.read_text()) for path in root.glob("conda-meta/*.json"))
    assert (record["url"], record["md5"], record["version"]) == (url, package.md5, "49.6.0")
