"""The switch between generations is plain file work, so it can be cut short at every point on any system."""

import itertools
import os
import sys

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.lib import base
from ansible_collections.gpulab.stack.plugins.module_utils._host.lib.systems import windows_launchers as fronts


class Cut(BaseException):
    pass


@pytest.fixture(autouse=True)
def launchers(tmp_path, monkeypatch):
    folder = tmp_path / "tools/Lib/venv/scripts/nt"
    folder.mkdir(parents=True)
    for name in ("python.exe", "pythonw.exe"):
        (folder / name).write_text("launcher")
    monkeypatch.setattr(sys, "executable", str(tmp_path / "tools/python.exe"))


def fail(patch, error, turns):
    """Of all renames, those whose turn is among these."""
    count = itertools.count()
    for name, function in (("replace", os.replace), ("rename", os.rename)):

        def rename(*paths, real=function):
            if next(count) in turns:
                raise error
            real(*paths)

        patch.setattr(os, name, rename)


@pytest.mark.parametrize("before", [None, "1"])
def test_a_cut_at_any_point_leaves_the_old_generation_and_the_next_run_ends_the_switch(tmp_path, before):
    for turn in itertools.count():
        front, old, new = tmp_path / f"{turn}/envs/a", before and str(tmp_path / before), str(tmp_path / "2")
        if old:
            fronts.switch(str(front), old)
        with pytest.MonkeyPatch.context() as patch:
            fail(patch, Cut, [turn])
            try:
                fronts.switch(str(front), new)
                break
            except Cut:
                assert fronts.target(str(front)) == old and (front / "python.exe").exists() == front.exists() == bool(
                    old
                )
        fronts.switch(str(front), new)
        assert fronts.target(str(front)) == new and os.listdir(front.parent) == ["a"]
    assert turn > 3 and fronts.target(str(front)) == new


def test_a_file_that_is_open_for_a_moment_does_not_stop_the_switch(tmp_path, monkeypatch):
    front = str(tmp_path / "envs/a")
    fronts.switch(front, str(tmp_path / "1"))
    monkeypatch.setattr(base, "WINDOWS", True)
    fail(monkeypatch, PermissionError, [4, 5])
    fronts.switch(front, str(tmp_path / "2"))
    assert fronts.target(front) == str(tmp_path / "2")
