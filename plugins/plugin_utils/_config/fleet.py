"""What the inventory says about rollouts, rollbacks and where files come from."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from .declarations import RolloutKeys, Variables
from .values import Values


@dataclass(frozen=True)
class FleetConfig:
    failures: int = RolloutKeys.failures.default
    wave: int = RolloutKeys.wave.default
    wait: int = RolloutKeys.wait.default  # minutes
    before: Path | None = None  # files of tasks
    after: Path | None = None
    rollback: tuple[str, ...] = ()  # what to roll back; empty for all that the last run changed
    release: bool = False
    bundle: Path | None = None
    host_downloads: bool = False


def read_fleet(values: Values, base_dir: Path) -> FleetConfig:
    rollout = values.mapping(Variables.rollout.name) or Values({})
    config = FleetConfig(
        failures=RolloutKeys.failures.read(rollout),
        wave=RolloutKeys.wave.read(rollout),
        wait=RolloutKeys.wait.read(rollout),
        before=RolloutKeys.before.read_path(rollout, base_dir),
        after=RolloutKeys.after.read_path(rollout, base_dir),
        rollback=tuple(name.strip() for text in Variables.rollback.read(values) for name in text.split(",")),
        release=Variables.release.read(values),
        bundle=Variables.bundle.read_path(values, base_dir),
        host_downloads=Variables.download.read(values) == "host",
    )
    rollout.refuse_unknown()
    return config
