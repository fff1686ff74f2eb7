"""The Docker daemon: its NVIDIA runtime, its group, and the `nvidia-docker` command."""

import glob
import os
import pwd
import re
import time
from typing import List, Optional

from ..lib import reloads
from ..lib.base import HostError, Ran, must, read_text, run, write_text
from ..lib.paths import unused
from ..packages.apt_undo import ENVIRONMENT
from . import docker_bridges, docker_cdi, docker_settings

# This machine's own daemon, whichever context root has chosen.
DOCKER = ["docker", "--host", "unix:///var/run/docker.sock"]
WRAPPER = "/usr/local/bin/nvidia-docker"
_RELOAD_TIMEOUT = 20  # seconds for a reload to show

WRAPPER_TEXT = r"""#!/bin/sh
# Written by gpulab. docker, with NVIDIA's runtime for `run` and `create`. NV_GPU=0,1 picks GPUs.
seen=
for word; do
    shift
    set -- "$@" "$word"
    case $seen$word in
    run | create)
        set -- "$@" --runtime=nvidia
        [ -z "${NV_GPU-}" ] || set -- "$@" -e "NVIDIA_VISIBLE_DEVICES=$(printf %s "$NV_GPU" | tr ' ' ,)"
        seen=1 ;;
    exec | build | buildx | checkpoint | compose | config | context | manifest | network | plugin | secret) seen=1 ;;
    service | volume | --) seen=1 ;;
    esac
done
exec "${NV_DOCKER:-docker}" "$@"
"""


def start() -> None:
    reloads.guard()
    if docker_bridges.spare():
        _run("systemctl", "daemon-reload")
    if _run("systemctl", "start", "docker").status:
        raise HostError("Docker does not start.", "Fix what its log names, then run again.", output=_log())


def configure() -> None:
    """Give the running daemon NVIDIA's runtime, by a reload. If the daemon refuses, restore the old file."""
    path = settings_path()
    if "--add-runtime" in _command_line():  # with runtimes in the file too, dockerd would refuse to start
        if _has_runtime():
            return
        fix = "Add `--add-runtime nvidia=nvidia-container-runtime` there, or move the runtimes into {}.".format(path)
        raise HostError("dockerd gets its runtimes from flags (see `systemctl cat docker`), not from a file.", fix)
    old = docker_settings.content(path)
    new = docker_settings.with_runtime(old, path)
    if new == old and _has_runtime():
        return
    if new != old:
        docker_settings.back_up(path)
        docker_settings.replace(path, new)
    try:
        _reload(path)
    except HostError:
        if new != old:
            docker_settings.replace(path, old)
        raise


def restart() -> bool:
    """Restart Docker. If a container runs, do nothing and return False."""
    if must(DOCKER + ["ps", "--quiet"], "list Docker's containers", timeout=60, env=ENVIRONMENT).strip():
        return False
    _reload(settings_path())  # a daemon that cannot read its settings would not come back
    if _run("systemctl", "restart", "docker").status:
        raise HostError("Docker did not come back.", "Fix what its log names, then start it.", output=_log())
    return True


def admit(users: List[str]) -> None:
    for user in users:
        try:
            pwd.getpwnam(user)
        except KeyError:
            raise HostError("This host has no user {}.".format(user), "Correct gpulab_docker_users.") from None
    for user in users:
        # gpasswd, unlike an old usermod, also takes the users of a directory service.
        must(["gpasswd", "--add", user, "docker"], "add {} to the group docker".format(user), env=ENVIRONMENT)


def write_wrapper() -> None:
    if os.path.lexists(WRAPPER) and read_text(WRAPPER) != WRAPPER_TEXT:
        raise HostError(WRAPPER + " exists, and gpulab did not make it.", "Repair it or move it away, then run again.")
    write_text(WRAPPER, WRAPPER_TEXT, 0o755)


def write_cdi(files: List[List[str]]) -> Optional[str]:
    """Have the unit that generates the CDI specification run at each boot, and now. Return its log if it fails."""
    reloads.guard()
    unit, there = docker_cdi.UNIT, read_text(docker_cdi.SPECIFICATION)
    by_nvidia = glob.glob("/etc/systemd/system/*.wants/nvidia-cdi-refresh.*")
    if there and not (by_nvidia or os.path.exists("/etc/systemd/system/" + unit)):  # someone's, and it does not serve
        write_text(unused(docker_cdi.SPECIFICATION + ".before-gpulab"), there)
    changed = [(path, text) for path, text in files if read_text(path) != text]
    for path, text in changed:
        write_text(path, text)
    must(["systemctl", "--no-reload", "enable", unit], "enable " + unit, env=ENVIRONMENT)
    if changed:
        _run("systemctl", "daemon-reload")
    _run("systemctl", "reset-failed", unit)
    return _log(unit).strip() if _run("systemctl", "restart", unit).status else None


def daemon() -> str:
    """Return a stamp that tells this start of dockerd from any other."""
    return docker_settings.daemon_stamp(_pid())


def _reload(path: str) -> None:
    fix = "Fix what Docker names, then run again. The file and the daemon are as they were."
    if "--validate" in _run("dockerd", "--help").out:
        ran = _run("dockerd", "--validate", "--config-file", path)
        if ran.status:
            raise HostError("Docker refuses {}.".format(path), fix, output=ran.err)
    # A reload reports nothing to whoever asked for it. It has worked when the daemon tells of it as an event.
    began = "{:.6f}".format(time.time())
    _run("systemctl", "kill", "--kill-who=main", "--signal=HUP", "docker")
    deadline = time.monotonic() + _RELOAD_TIMEOUT
    while time.monotonic() < deadline:
        until = "{:.6f}".format(time.time() + 0.3)
        events = _run(*(DOCKER + ["events", "--since", began, "--until", until, "--filter", "type=daemon"]))
        if " reload " in events.out and _has_runtime():
            return
        time.sleep(0.2)
    raise HostError("Docker did not take {} when it was reloaded.".format(path), fix, output=_log())


def _has_runtime() -> bool:
    info = must(DOCKER + ["info"], "ask Docker", "See `systemctl status docker`.", timeout=60, env=ENVIRONMENT)
    return any(docker_settings.RUNTIME in line.split() for line in re.findall(r"^ *Runtimes:(.*)", info, re.M))


def _pid() -> str:
    return _run("systemctl", "show", "--property=MainPID", "docker").out.partition("=")[2].strip()


def _command_line() -> str:
    return read_text("/proc/{}/cmdline".format(_pid())) or ""


def settings_path() -> str:
    named = re.search("\0--config-file[=\0]([^\0]+)", _command_line())
    return named.group(1) if named else docker_settings.STANDARD


def _log(unit: str = "docker") -> str:
    return _run("journalctl", "--no-pager", "--output=cat", "--lines=8", "--unit", unit).out


def _run(*command: str) -> Ran:
    return run(command, timeout=300, env=ENVIRONMENT)
