"""Whatever goes wrong in a switch of drivers, the error is clear and the old driver stays. Real apt, dpkg and DKMS."""

from contextlib import contextmanager

import pytest

from tests.archive import Deb
from tests.driver.rig import NEW, OLD, OLD_DRIVER, rig

pytestmark = pytest.mark.root
SETTINGS = "/etc/modprobe.d/nvidia-graphics-drivers-kms.conf"


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    tool = Deb("lab-monitor", "1", "libnvidia-compute-535")
    with rig(tmp_path_factory.mktemp("cache"), *OLD_DRIVER, extra=[tool], disks={"/var/cache": "200M"}) as made:
        assert made.loaded() == OLD
        yield made


@contextmanager
def meanwhile(host, command, undo):
    host.run(command)
    try:
        yield
    finally:
        host.run(undo)


def test_a_download_that_breaks(old):
    package = next(old.lab.www.glob("ubuntu/pool/restricted/libnvidia-compute-580-server_*"))
    whole = package.read_bytes()
    package.write_bytes(whole[: len(whole) // 2])
    try:
        output = old.fails(driver=580)
    finally:
        package.write_bytes(whole)
    assert "Could not download the packages for driver 580.142, so nothing was changed" in output
    assert package.name in output


def test_a_held_dpkg_lock(old):
    hold = "import fcntl, time; f = open('/var/lib/dpkg/lock-frontend', 'w'); fcntl.lockf(f, 2); time.sleep(3600)"
    old.host.write("/etc/apt/apt.conf.d/90patience", 'DPkg::Lock::Timeout "2";\n')
    with meanwhile(old.host, ["systemd-run", "--unit=holder", "python3", "-c", hold], "systemctl stop holder"):
        pid = old.host.run("systemctl show --value -p MainPID holder").stdout.strip()
        output = old.fails(driver=580)
    assert f"Process {pid} (python3) holds the package lock /var/lib/dpkg/lock-frontend" in output


def test_a_full_disk(old):
    with meanwhile(old.host, "cat /dev/zero > /var/cache/filler || true", "rm /var/cache/filler"):
        output = old.fails(driver=580)
    assert "[disk-full]" in output


def test_a_failed_module_build(old):
    old.host.run(f"echo '# edited' >> {SETTINGS}")
    automatic = old.host.run("apt-mark showauto").stdout
    with meanwhile(old.host, f"echo {NEW} > /etc/standin/broken-builds", "rm /etc/standin/broken-builds"):
        output = old.fails(driver=580)
    assert "[dkms-not-built]" in output
    assert "error: implicit declaration of function" in output
    assert f"Driver {OLD} still works" in output, output
    assert old.host.run(f"cat {SETTINGS}").stdout.endswith("# edited\n")
    assert old.host.run("apt-mark showauto").stdout == automatic
    assert old.host.run("dkms status").stdout.startswith(f"nvidia/{OLD}")
    old.host.reboot()
    assert old.loaded() == OLD


@pytest.mark.slow
def test_a_module_that_builds_but_does_not_load(old):
    with meanwhile(old.host, f"echo {NEW} > /etc/standin/broken-modules", "rm /etc/standin/broken-modules"):
        output = old.fails(driver=580)
    assert "could not insert 'nvidia': No such device" in output
    assert f"Driver {OLD} still works" in output, output


@pytest.mark.slow
@pytest.mark.parametrize("user", ["alice", "root"])  # the probe cannot see all of root's; the step looks again
def test_a_busy_gpu(old, user):
    old.hold_gpu(f"job-{user}", f"train-{user}", user)
    try:
        output = old.fails(driver=580, reboot=True)
        assert old.host.run(f"systemctl is-active job-{user}").stdout == "active\n"
    finally:
        old.host.run(f"systemctl stop job-{user}")
    assert f"[gpu-busy] The GPU is in use by {user} (train-{user}" in output


@pytest.mark.slow
def test_a_retired_branch_that_would_bring_another(old):
    output = old.fails(driver=550)
    assert "580.142 instead of 550.163.01" in output
    assert "`gpulab_driver: 580`" in output


@pytest.mark.slow
def test_an_unrelated_removal(old):
    with meanwhile(old.host, "apt-get install -y lab-monitor", "apt-get purge -y lab-monitor"):
        assert "apt would also remove lab-monitor" in old.fails(driver=580)


@pytest.mark.slow
def test_a_package_on_hold(old):
    with meanwhile(old.host, "apt-mark hold nvidia-utils-535", "apt-mark unhold nvidia-utils-535"):
        assert "nvidia-utils-535, which someone put on hold" in old.fails(driver=580)


@pytest.mark.slow
def test_the_old_module_survives_when_nothing_can_be_built(tmp_path):
    with rig(tmp_path, *OLD_DRIVER) as made:
        made.host.write("/etc/standin/broken-builds", f"{OLD}\n{NEW}\n")
        status, output = made.run(driver=580)
        assert status != 0
        assert "The rollback failed for nvidia-dkms-535" in output
        made.host.reboot()
        assert made.loaded() == OLD


@pytest.mark.slow
def test_too_little_room_is_found_before_anything_is_removed(tmp_path):
    with rig(tmp_path, *OLD_DRIVER, disks={"/var/lib/dkms": "300M"}) as made:
        assert "/var/lib/dkms is too full: 600 MB are needed" in made.fails(driver=580)
