"""The files by which gpulab has the CDI specification generated. The plan and the host both read this."""

from typing import Dict, Optional

SPECIFICATION = "/run/cdi/nvidia.yaml"
UNIT = "gpulab-cdi.service"
OPTIONS = "/etc/default/gpulab-cdi"
_HEAD = "# Written by gpulab.\n"
_OLD_SCHEMA = "NVIDIA_CTK_CDI_GENERATE_FEATURE_FLAGS=no-additional-gids-for-device-nodes\n"
# Not after NVIDIA's own unit: that of toolkit 1.19.0 follows multi-user.target, and the cycle could keep Docker down.
_UNIT_TEXT = """[Unit]
Description=Generate the CDI specification of the NVIDIA GPUs
ConditionPathExists=/usr/bin/nvidia-ctk
After=nvidia-persistenced.service nvidia-fabricmanager.service
Before=docker.service podman-restart.service

[Service]
Type=oneshot
TimeoutStartSec=120
Environment=PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/usr/lib/wsl/lib
EnvironmentFile=-/etc/nvidia-container-toolkit/nvidia-cdi-refresh.env
EnvironmentFile=-{options}
# These make the device nodes, which nothing else may have done yet.
ExecStart=/usr/bin/env nvidia-smi -L
ExecStart=-/usr/bin/env nvidia-modprobe -u -c=0
ExecStart=/usr/bin/nvidia-ctk cdi generate --output={specification}
ExecStart=/bin/chmod 644 {specification}

[Install]
WantedBy=multi-user.target
""".format(options=OPTIONS, specification=SPECIFICATION)


def files(old_schema: bool) -> Dict[str, str]:
    """Return the text of each file, by its path.

    The options stand apart from the units, since systemd reads a changed unit only when it is reloaded.
    """
    drop_in = "[Service]\nEnvironmentFile=-{}\n".format(OPTIONS)
    return {
        "/etc/systemd/system/" + UNIT: _HEAD + _UNIT_TEXT,
        "/etc/systemd/system/nvidia-cdi-refresh.service.d/gpulab.conf": _HEAD + drop_in,
        OPTIONS: _HEAD + (_OLD_SCHEMA if old_schema else ""),
    }


def is_someones(path: str, text: Optional[str]) -> bool:
    """Whether someone has written or edited this one of `files`."""
    return text not in (None, files(True)[path], files(False)[path])
