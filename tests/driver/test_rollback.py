"""A rollback within a branch, after the archive has dropped the old release."""

import pytest

from tests.archive.kernel import NEXT
from tests.driver.rig import LATER, OLD, OLD_DRIVER, PREBUILT_DRIVER
from tests.driver.test_updates import FIRST, updated
from tests.fleet.rig import said

pytestmark = [pytest.mark.root, pytest.mark.network]


@pytest.mark.parametrize(
    "installed", [OLD_DRIVER, pytest.param(PREBUILT_DRIVER, marks=pytest.mark.slow)], ids=["dkms", "prebuilt"]
)
def test_the_old_packages_are_kept(tmp_path, installed):
    with updated(tmp_path, *installed) as made:
        packages = made.packages()
        made.publish(LATER, kernel=FIRST)
        made.succeeds(driver="auto", driver_update=True)
        assert made.loaded() == LATER
        made.settled(driver="auto")
        assert made.command("rollback", "--check")["verdict"] == "ok"
        made.command("rollback")
        assert made.loaded() == OLD
        assert {name: made.packages().get(name) for name in packages} == packages
        made.settled(driver="auto")
        made.by_hand("upgrade")
        assert made.loaded() == OLD


@pytest.mark.slow
def test_a_rollback_beside_a_kernel_that_has_no_old_module(tmp_path):
    with updated(tmp_path, *PREBUILT_DRIVER) as made:
        made.publish(LATER)
        made.succeeds(driver="auto", driver_update=True, reboot=True)
        made.settled(driver="auto")
        assert made.loaded() == LATER
        for options in (["--check"], []):
            assert f"Boot kernel {FIRST}" in str(made.command("rollback", *options, status=1))
        made.host.write("/etc/standin/chosen-kernel", FIRST)
        made.boot()
        assert NEXT in said(made.command("rollback"))
        assert made.loaded() == OLD


@pytest.mark.slow
def test_check_asks_the_sources_where_nothing_was_kept(tmp_path):
    with updated(tmp_path, *OLD_DRIVER) as made:
        made.publish(OLD, LATER, kernel=FIRST)
        made.succeeds(driver="auto", driver_update=True)
        made.host.run("rm /var/lib/gpulab/driver-previous/nvidia-utils-535.deb")
        assert made.command("rollback", "--check")["verdict"] == "ok"
        made.publish(LATER, kernel=FIRST)
        assert f"is offered only as {LATER}" in said(made.command("rollback", "--check", status=1))
        assert made.loaded() == LATER
