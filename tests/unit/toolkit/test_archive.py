import io
import os
import tarfile

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.lib import archive
from ansible_collections.gpulab.stack.plugins.module_utils._host.lib.base import HostError
from tests.archive import Link
from tests.nvidia.contents import tar


def extract(tmp_path, data, strip=0):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/kept").write_text("mine")
    (tmp_path / "archive").write_bytes(data)
    try:
        archive.extract(str(tmp_path / "archive"), str(tmp_path / "into"), "it.tgz", strip)
    finally:
        assert {path.name for path in tmp_path.iterdir()} <= {"archive", "into", "outside"}
        assert {path.name: path.read_text() for path in (tmp_path / "outside").iterdir()} == {"kept": "mine"}
        assert (tmp_path / "outside/kept").stat().st_nlink == 1
    return tmp_path / "into"


def members(*descriptions):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w") as packed:
        for description in descriptions:
            entry = tarfile.TarInfo()
            for name, value in description.items():
                setattr(entry, name, value)
            packed.addfile(entry)
    return output.getvalue()


@pytest.mark.parametrize("compression", ["gz", "xz", ""])
def test_files_and_links_arrive(tmp_path, compression):
    into = extract(tmp_path, tar({"top/bin/run": "#!/bin/sh", "top/lib/a": Link("../bin/run")}, compression), strip=1)
    assert (into / "lib/a").read_text() == "#!/bin/sh"
    assert os.readlink(into / "lib/a") == "../bin/run"


def test_modes_are_plain(tmp_path):
    into = extract(tmp_path, members({"name": "setuid", "mode": 0o6777}, {"name": "private", "mode": 0o400}))
    assert {path.name: path.stat().st_mode & 0o7777 for path in into.iterdir()} == {"setuid": 0o755, "private": 0o644}


@pytest.mark.parametrize(
    "tree",
    [
        {"../outside/new": "x"},
        {"a/../../outside/kept": "x"},
        {"TMP/outside/new": "x"},
        {"door": Link("../outside"), "door/kept": "x"},
        {"door": Link("TMP/outside"), "door/deep/new": "x"},
        {"leak": Link("../outside/kept")},
        {"leak": Link("here/../outside/kept"), "here": Link(".")},
    ],
)
def test_nothing_leads_outside(tmp_path, tree):
    def place(text):
        return text.replace("TMP", str(tmp_path))

    tree = {place(name): Link(place(item.target)) if isinstance(item, Link) else item for name, item in tree.items()}
    with pytest.raises(HostError, match="leads outside"):
        extract(tmp_path, tar(tree))


def test_a_hard_link_cannot_reach_outside(tmp_path):
    door = {"name": "door", "type": tarfile.SYMTYPE, "linkname": "../outside"}
    with pytest.raises(HostError, match="leads outside"):
        extract(tmp_path, members(door, {"name": "copy", "type": tarfile.LNKTYPE, "linkname": "door/kept"}))


def test_a_file_replaces_a_link_and_not_its_target(tmp_path):
    into = extract(
        tmp_path, members({"name": "a", "type": tarfile.SYMTYPE, "linkname": "../outside/kept"}, {"name": "a"})
    )
    assert not (into / "a").is_symlink()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (members({"name": "pipe", "type": tarfile.FIFOTYPE}), "special file"),
        (b"\n<!DOCTYPE html><title>Log in</title>", "web page"),
        (b"!<arch>\ndebian-binary", "not a tar archive"),
        (b"", "damaged"),
        (tar({"a": bytes(range(256)) * 999})[:-4], "cut short"),
        (tar({"a": bytes(range(256)) * 999}, "xz")[:-90], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_archive_is_named(tmp_path, data, cause):
    with pytest.raises(HostError, match=cause):
        extract(tmp_path, data)
