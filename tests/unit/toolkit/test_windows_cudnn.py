"""Unpacking cuDNN is plain file work, so every layout of its archives is tried on any system."""

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.lib.base import HostError
from ansible_collections.gpulab.stack.plugins.module_utils._host.windows import cudnn
from tests.windows.programs import cudnn_archive


def install(folder, content, version):
    (folder / "sent").mkdir()
    (folder / "sent/cudnn.zip").write_bytes(content)
    paths = (str(folder / name) for name in ("state", "cudnn", "sent/cudnn.zip"))
    return cudnn.install(*paths, version, "11.8", ["zlibwapi.dll"])


@pytest.mark.parametrize(
    ("version", "layout", "zlib"),
    [
        ("5.1.10", {}, False),
        ("6.0.21", {}, False),
        ("7.6.5", {}, False),
        ("8.1.1", {}, False),
        ("8.6.0", {"top": "cudnn-archive", "libraries": "lib"}, True),
        ("9.1.0", {"top": "cudnn-archive"}, False),
        ("9.16.0", {"top": "cudnn-archive", "programs": "bin/x64"}, False),
    ],
)
def test_every_layout_gives_the_same_folders(tmp_path, version, layout, zlib):
    needs = install(tmp_path, cudnn_archive(version, b"MZ" + b"zlibwapi.dll" * zlib, **layout), version)
    assert needs == ["zlibwapi.dll"] * zlib
    for name in (f"bin/cudnn64_{version[0]}.dll", "include/cudnn.h", "lib/x64/cudnn.lib"):
        assert (tmp_path / "cudnn" / name).is_file()


@pytest.mark.parametrize(
    ("content", "words"), [(cudnn_archive("7.0.5", b"MZ"), "holds cuDNN 7.0.5, not 6.0"), (b"<html>", "login page")]
)
def test_the_wrong_file_leaves_nothing(tmp_path, content, words):
    with pytest.raises(HostError, match=words):
        install(tmp_path, content, "6.0")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["sent", "state"]
