"""`gpulab apply`: make the hosts as the inventory describes them."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError

from .output import JsonOption, console

CheckOption = Annotated[bool, typer.Option("--check", help="Show the plan, and change nothing.")]
LimitOption = Annotated[str | None, typer.Option(metavar="HOSTS", help="Only these hosts or groups.")]
YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask before disruptive steps.")]
BundleOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Use this bundle, and no network.")]
WorkerOption = Annotated[
    list[str] | None,
    typer.Option("--worker", metavar="GROUP=NODE", help="Have NODE run this group's hosts. Give it for each lab."),
]


def apply(
    context: typer.Context,
    check: CheckOption = False,
    limit: LimitOption = None,
    yes: YesOption = False,
    bundle: BundleOption = None,
    workers: WorkerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the plan and carry it out. Disruptive changes go through each lab in waves, a canary first.

    Name the hosts with `-i INVENTORY`. Ansible's other options pass through: -e NAME=VALUE, -u USER, -K, --forks.
    """
    from . import rollout

    rollout.run(
        "rollout",
        context.args,
        variables=checked(bundle, workers),
        check=check,
        limit=limit,
        yes=yes,
        workers=workers or (),
        as_json=as_json,
    )


def checked(bundle: Path | None, workers: list[str] | None) -> dict[str, Path]:
    """The variable that names the bundle, once every file in it has been found whole."""
    if not bundle:
        return {}
    from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet.bundle.archive import Bundle

    if workers:
        raise InputError("--bundle is not sent to worker nodes.", "Copy it there, and name it in gpulab_bundle.")
    with console(stderr=True).status("Checking the bundle"):
        Bundle(bundle).check()
    return {"gpulab_bundle": bundle.absolute()}
