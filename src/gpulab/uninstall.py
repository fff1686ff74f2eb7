"""`gpulab uninstall`: take gpulab off the hosts."""

from __future__ import annotations

from .options import Parser


def uninstall(parser: Parser) -> int:
    """Show what gpulab has put on each host, and remove it.

    The driver, whatever is in use and people's own files stay, and are named. Name the hosts with `-i INVENTORY`.
    """
    parser.add_shared("--check", "--limit", "--worker", "--json")
    parser.add_argument("--yes", action="store_true", help="Do not ask before removing.")
    given, arguments = parser.read_with_ansibles()
    from . import rollout

    return rollout.run(
        "uninstall",
        arguments,
        check=given.check,
        limit=given.limit,
        yes=given.yes,
        workers=given.workers,
        as_json=given.json,
    )
