"""`gpulab lock`: choose every file of each environment, without changing a host."""

from __future__ import annotations

from .options import Parser


def lock(parser: Parser) -> int:
    """Make the locks that `gpulab apply` will use, and list them. Needs no root, and changes no host.

    Name the hosts with `-i INVENTORY`. A lock that exists is kept; `-e gpulab_upgrade=NAME` makes it again.
    """
    parser.add_shared("--limit", "--json")
    given, arguments = parser.read_with_ansibles()
    from . import rollout

    return rollout.run("lock", arguments, variables={"gpulab_bundle": ""}, limit=given.limit, as_json=given.json)
