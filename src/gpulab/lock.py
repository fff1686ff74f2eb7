"""`gpulab lock`: choose every file of each environment, without changing a host."""

from __future__ import annotations

import typer

from .apply import LimitOption
from .output import JsonOption


def lock(context: typer.Context, limit: LimitOption = None, as_json: JsonOption = False) -> None:
    """Make the locks that `gpulab apply` will use, and list them. Needs no root, and changes no host.

    Name the hosts with `-i INVENTORY`. A lock that exists is kept; `-e gpulab_upgrade=NAME` makes it again.
    """
    from . import rollout

    rollout.run("lock", context.args, variables={"gpulab_bundle": ""}, limit=limit, as_json=as_json)
