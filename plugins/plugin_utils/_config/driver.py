"""What the inventory says about the driver."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from .declarations import DriverFlavor, DriverSource, Variables
from .values import Values, suggest


@dataclass(frozen=True)
class DriverConfig:
    driver: str = "keep"  # keep, auto, a branch or a version
    source: DriverSource = "auto"
    flavor: DriverFlavor = "auto"
    update: bool = False
    stop_desktop: bool = False
    reboot: bool = False
    stated: bool = True  # whether `driver` comes from the inventory, and is not the default
    install_if_missing: bool = False  # `keep` stands for `auto` on a host that has no driver
    asked: str | None = None  # what the inventory says, where a rollback has put something else into `driver`

    def for_the_role_alone(self) -> DriverConfig:
        """Return the settings for the role by itself: it installs a missing driver, unless gpulab_driver is set."""
        return replace(self, install_if_missing=not self.stated)

    @property
    def managed(self) -> bool:
        """Whether the inventory lets gpulab change the driver."""
        return (self.asked or self.driver) != "keep" or (self.install_if_missing and self.driver != "keep")

    @property
    def named(self) -> str | None:
        """The branch or version, if one is asked for."""
        return None if self.driver in ("keep", "auto") else self.driver


def read_driver(values: Values) -> DriverConfig:
    return DriverConfig(
        _driver(values),
        Variables.driver_source.read(values),
        Variables.driver_flavor.read(values),
        Variables.driver_update.read(values),
        Variables.driver_stop_desktop.read(values),
        Variables.reboot.read(values),
        stated=Variables.driver.is_set(values),
        asked=_driver(values),
    )


def _driver(values: Values) -> str:
    name, raw = Variables.driver.name, Variables.driver.raw(values)
    if isinstance(raw, float):
        raise values.lost_zero(name, raw)
    text = str(raw).strip().lower()
    if text in ("keep", "auto") or re.fullmatch(r"[1-9][0-9]{2}(\.[0-9]{2,3}){0,2}", text):
        return text
    fix = suggest(text, ("keep", "auto")) or 'Write `keep`, `auto`, a branch (580) or a version ("580.95.05").'
    if packaged := re.search(r"(?:^|driver-|nvidia-)([0-9]{3})(-server)?(-open)?$", text):
        fix = f"Write `{name}: {packaged[1]}`" + (" and `gpulab_driver_flavor: open`." if packaged[3] else ".")
    raise values.error(name, f"is {raw!r}", fix)
