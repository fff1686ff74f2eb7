"""What the builder needs from the machine that it runs on."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from filelock import FileLock

CHECKOUT = Path(__file__).resolve().parents[2]
# Put before a command that a test sends these signals to. Under `nohup pytest &`, it would ignore them.
AS_IN_A_TERMINAL = ("env", "--default-signal=HUP,INT")
PACKAGE_OF = {
    "debootstrap": "debootstrap",
    "systemd-nspawn": "systemd-container",
    "ip": "iproute2",
    "ssh": "openssh-client",
    "tinyproxy": "tinyproxy-bin",
}


class LabError(Exception):
    """A test host could not be built, or a command on it failed."""


def missing_requirement():
    """Why this machine cannot boot test hosts, or None if it can."""
    if os.geteuid() != 0:
        return "test hosts need root"
    packages = [package for tool, package in PACKAGE_OF.items() if not shutil.which(tool)]
    return f"test hosts need `apt-get install {' '.join(packages)}`" if packages else None


def configured(variable, default):
    # Other users cannot write to root's folders.
    return Path(os.environ.get(variable) or (f"{default}-{os.geteuid()}" if os.geteuid() else default)).absolute()


def state_dir(*parts):
    path = configured("GPULAB_TEST_STATE", "/var/tmp/gpulab-hosts").joinpath(*parts)
    path.mkdir(parents=True, exist_ok=True)
    return path


def cache_dir():
    """The product's download cache, shared by all tests."""
    return configured("GPULAB_TEST_CACHE", "/var/tmp/gpulab-cache")


def lock(name):
    return FileLock(state_dir("locks") / name)


def run(*argv, check=True, **options):
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    argv = [str(word) for word in argv]
    done = subprocess.run(argv, capture_output=True, text=True, errors="replace", **options)
    if check and done.returncode:
        raise LabError(f"{' '.join(argv)} exited {done.returncode}:\n{done.stdout[-4000:]}{done.stderr[-4000:]}")
    return done


def wait_for(condition, what, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise LabError(f"gave up after {seconds} s waiting for {what}")
        time.sleep(0.2)


def write(path, content, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    # An absolute link in a guest's tree would lead out of it.
    if path.is_symlink():
        path.unlink()
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    path.chmod(mode)


def process_identity(pid):
    """Tells a process from a later one with its id; None once it has ended."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return None if fields[0] == "Z" else f"{boot}/{fields[19]}"


def cgroup(*parts):
    """Each lab's processes live in a control group of its own, so ending them cannot hit a stranger."""
    for line in Path("/proc/mounts").read_text().splitlines():
        _, mount_point, kind = line.split()[:3]
        if kind == "cgroup2":
            return Path(mount_point).joinpath(*parts)
    raise LabError("test hosts need cgroup v2 to be mounted")


def populated(group):
    try:
        return "populated 1" in (group / "cgroup.events").read_text()
    except OSError:
        return False


def remove_cgroup(group):
    if not group.exists():
        return
    (group / "cgroup.kill").write_text("1")
    wait_for(lambda: not populated(group), f"the processes of {group.name} to end")
    for folder, _, _ in os.walk(group, topdown=False):
        os.rmdir(folder)
