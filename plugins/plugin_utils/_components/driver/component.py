"""The driver as a component."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..._config.variables import Config
from ..._core.findings import Finding
from ..._core.versions import within
from ..._hostinfo.host import Host
from .. import holds
from ..component import Component, State, Undo, nothing_but
from ..holds import DRIVER
from ..planning import Planning
from .plan import plan_driver


class Driver(Component):
    roles = ("nvidia_driver",)
    machine_wide = True

    def plan(self, planning: Planning) -> None:
        serves = planning.environments.served_by
        plan = plan_driver(planning.host, planning.config, planning.facts, serves, planning.diagnosis)
        planning.take(plan.part)
        planning.driver, planning.reboot_first = plan.version, plan.reboot_first
        planning.fixes |= plan.fixes
        planning.needs_gpu |= plan.stays_broken

    def state(self, host: Host, config: Config) -> dict[str, str]:
        return {DRIVER: host.driver.version} if host.driver.origin and host.driver.version else {}

    def details(self, key: str, host: Host) -> dict[str, Any]:
        return {"flavor": host.driver.flavor}

    def owns(self, key: str) -> bool:
        return key == DRIVER

    def rollback(self, key: str, target: State, host: Host, config: Config) -> Undo:
        return Undo(
            f"roll back the driver from {host.driver.version} to {target[key]}",
            holds.note(asked_for(config), target[key]),
            driver_alone(config, target[key], target.get("flavor")),
        )

    def held(self, host: Host, config: Config) -> tuple[Config, list[Finding]]:
        driver, version = config.driver, self.state(host, config).get(DRIVER, "")
        if not (version and holds.is_held(host, DRIVER, asked_for(config), version)) or driver.driver == "keep":
            return config, []
        if driver.named and within(version, driver.named) and not driver.update:
            return config, []
        notice = holds.notice(f"The driver was rolled back, and stays at {version}", DRIVER)
        return replace(config, driver=replace(driver, driver="keep")), [notice]


def asked_for(config: Config) -> str:
    """Return what the inventory asks of the driver, in the form that a hold stores."""
    return f"{config.driver.driver} {config.driver.flavor} {config.driver.source}"


def driver_alone(config: Config, version: str, flavor: Any, update: bool = False) -> Config:
    """Return settings that ask for this driver and nothing else."""
    flavor = flavor if flavor in ("open", "proprietary") else "auto"
    return nothing_but(
        config, driver=replace(config.driver, driver=version, source="auto", flavor=flavor, update=update)
    )
