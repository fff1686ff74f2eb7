"""Keep `systemctl daemon-reload` from running while it would take the GPUs from a container.

NVIDIA's hook opens a container's cgroup to the GPUs behind systemd's back, and a reload closes it again
(NVIDIA/nvidia-container-toolkit#48). Most packages with a unit reload from their scripts, so those get a `systemctl`
that looks first. systemd reads a new unit without a reload; a changed one waits for the next.
"""

import errno
import os

from .base import read_text, write_text

FOLDER = "/var/lib/gpulab/bin"  # first on the PATH of what gpulab runs as root

SYSTEMCTL = r"""#!/bin/sh
# Written by gpulab, and used only by its own runs: systemctl, without a reload while a container has a GPU.
PATH=$(echo "$PATH" | tr : '\n' | grep -vxF "${0%/*}" | paste -sd:)

endangered() {
    for cgroup in $(grep -lsE '/(docker|libpod|nerdctl|cri-containerd|crio)-[0-9a-f]{64}\.scope' /proc/[0-9]*/cgroup)
    do
        [ -e "${cgroup%cgroup}root/dev/nvidiactl" ] && return 0
    done
    return 1
}

for word; do
    case $word in
    daemon-reload | daemon-reexec)
        endangered && exit 0
        break ;;
    restart)
        # At boot, a unit may wait for the one that gpulab runs in; see driver_updates.
        grep -qs gpulab-driver-kernel /proc/self/cgroup && set -- --no-block "$@"
        break ;;
    enable | disable | reenable | preset | preset-all | mask | unmask | link | revert | add-wants | add-requires)
        endangered && set -- --no-reload "$@"
        break ;;
    esac
done
exec systemctl "$@"
"""


def guard() -> None:
    """Put that `systemctl` in its place, where systemd runs."""
    path = FOLDER + "/systemctl"
    try:
        if os.path.isdir("/run/systemd/system") and read_text(path) != SYSTEMCTL:
            write_text(path, SYSTEMCTL, 0o755)
    except OSError as error:
        if error.errno != errno.ENOSPC:  # removing packages must work on a full disk
            raise
