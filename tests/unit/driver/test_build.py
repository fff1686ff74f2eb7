"""Who is blamed when DKMS fails to build a module that a package's script has left out."""

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.driver import driver_build, driver_change
from ansible_collections.gpulab.stack.plugins.module_utils._host.lib.base import HostError

NEEDS = {"version": "580.95.05", "kernels": ["5.14.0"], "prebuilt": False, "signed": False}
LOG = "gcc: fatal error: terminated program cc1"


@pytest.mark.parametrize(
    ("script", "says", "fix", "transient"),
    [
        ("echo 'depmod...(bad exit status: 137)'; exit 6", "A command of DKMS was killed", "Run again.", True),
        ("echo 'make...(bad exit status: 2)'; exit 10", f"did not build:\n{LOG}", "ask for another branch", False),
    ],
)
def test_only_a_failed_build_is_blamed_on_the_driver(tmp_path, monkeypatch, script, says, fix, transient):
    (tmp_path / "dkms").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "dkms").chmod(0o755)
    monkeypatch.setattr(driver_build, "ENVIRONMENT", {"PATH": str(tmp_path)})
    monkeypatch.setattr(driver_build, "survey", lambda: {"5.14.0": {"version": None}})
    monkeypatch.setattr(driver_build.kernel_choice, "next_kernel", lambda found: "5.14.0")
    monkeypatch.setattr(driver_build, "use_kernels_compiler", lambda version: None)
    monkeypatch.setattr(driver_build.glob, "glob", lambda pattern: ["/usr/src/nvidia-580.95.05/dkms.conf"])
    monkeypatch.setattr(driver_build, "build_errors", lambda version: LOG)
    monkeypatch.setattr(driver_change, "is_enterprise", lambda: True)
    with pytest.raises(HostError, match=says) as caught:
        driver_change._require_module(NEEDS)
    assert fix in caught.value.details["fix"]
    assert caught.value.details["transient"] == transient
