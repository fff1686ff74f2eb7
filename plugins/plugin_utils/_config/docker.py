"""What the inventory says about Docker."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .declarations import Variables
from .values import Values


@dataclass(frozen=True)
class DockerConfig:
    wanted: bool = False
    restart: bool = False
    users: tuple[str, ...] = ()


def read_docker(values: Values) -> DockerConfig:
    users = values.names(Variables.docker_users.name)
    for user in users:
        if not re.fullmatch(r"\w[\w.@\\-]*", user):
            raise Variables.docker_users.error(
                values, f"has {user!r}, which is not a login name", "Write `[ada, bob]`."
            )
    return DockerConfig(
        Variables.docker.read(values), Variables.docker_restart.read(values), tuple(dict.fromkeys(users))
    )
