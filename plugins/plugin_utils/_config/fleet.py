"""What the inventory says about rollouts, rollbacks and where files come from."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from .values import Values


@dataclass(frozen=True)
class FleetConfig:
    failures: int = 0  # that a lab bears before its rollout stops
    wave: int = 16  # the most hosts of a lab that are disturbed at once
    wait: int = 0  # minutes, for a busy host
    before: Path | None = None  # files of tasks
    after: Path | None = None
    rollback: tuple[str, ...] = ()  # what goes back; empty for all that the last run changed
    release: bool = False
    bundle: Path | None = None
    host_downloads: bool = False


def read_fleet(values: Values, base_dir: Path) -> FleetConfig:
    rollout = values.mapping("gpulab_rollout") or Values({})

    def count(name: str, least: int) -> int:
        text = rollout.text(name)
        if text is None:
            return int(getattr(FleetConfig, name))
        if not (text.isascii() and text.isdigit() and len(text) < 7 and int(text) >= least):
            raise rollout.error(name, f"is {text!r}", f"Write a whole number, {least} or more.")
        return int(text)

    def path(within: Values, name: str) -> Path | None:
        text = within.text(name)
        return None if text is None else base_dir / os.path.expanduser(text)

    for name in ("output", "audit"):  # they concern the run, and not a host
        values.raw(f"gpulab_bundle_{name}")
    config = FleetConfig(
        failures=count("failures", 0),
        wave=count("wave", 1),
        wait=count("wait", 0),
        before=path(rollout, "before"),
        after=path(rollout, "after"),
        rollback=tuple(name.strip() for text in values.texts("gpulab_rollback") for name in text.split(",")),
        release=values.flag("gpulab_release"),
        bundle=path(values, "gpulab_bundle"),
        host_downloads=values.choice("gpulab_download", ("controller", "host"), "controller") == "host",
    )
    rollout.refuse_unknown()
    return config
