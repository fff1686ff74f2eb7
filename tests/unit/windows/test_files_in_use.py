import os

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.lib import base


@pytest.mark.parametrize(("windows", "refusals", "moved"), [(True, 3, True), (True, 999, False), (False, 1, False)])
def test_a_rename_waits_a_while_for_a_scanner(tmp_path, monkeypatch, windows, refusals, moved):
    left, real = iter(range(refusals)), os.replace

    def scanned(source, target):
        if next(left, None) is not None:
            raise PermissionError
        real(source, target)

    (tmp_path / "new").mkdir()
    monkeypatch.setattr(base, "WINDOWS", windows)
    monkeypatch.setattr(base.os, "replace", scanned)
    monkeypatch.setattr(base.time, "sleep", lambda seconds: None)
    if moved:
        base.rename(str(tmp_path / "new"), str(tmp_path / "home"))
    else:
        with pytest.raises(PermissionError):
            base.rename(str(tmp_path / "new"), str(tmp_path / "home"))
    assert (tmp_path / "home").exists() == moved
