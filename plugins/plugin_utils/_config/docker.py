"""What the inventory says about Docker."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .values import Values


@dataclass(frozen=True)
class DockerConfig:
    wanted: bool = False
    restart: bool = False
    users: tuple[str, ...] = ()


def read_docker(values: Values) -> DockerConfig:
    users = values.names("gpulab_docker_users")
    for user in users:
        if not re.fullmatch(r"\w[\w.@\\-]*", user):
            raise values.error("gpulab_docker_users", f"has {user!r}, which is no login name", "Write `[ada, bob]`.")
    return DockerConfig(values.flag("gpulab_docker"), values.flag("gpulab_docker_restart"), tuple(dict.fromkeys(users)))
