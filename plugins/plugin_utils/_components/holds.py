"""A rollback leaves a note on the host, which keeps later runs from undoing it.

A note holds only while the inventory asks for what it asked then, and the host has what it was taken back to.
An environment's note also names the lock to stay at, which outlasts its generation. A lock that fails leaves one too.
"""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass, replace
from typing import Any

from ...module_utils._host.probe import toolkit_survey
from .._artifacts.lock import Lock
from .._config.toolkit import ToolkitEntry, ToolkitsConfig
from .._config.variables import Config
from .._core.findings import Code, Finding
from .._core.versions import within
from .._hostinfo.host import Host

DRIVER, CUDA, ENVIRONMENT = "driver", "cuda", "env-"
REBUILT = "rebuilt"  # in place of the number of a generation: whichever has the lock


@dataclass(frozen=True)
class LockHold:
    lock: str  # the id of the lock to stay at
    rolled_back: str | None = None  # the identity of the build that a rollback left
    left: tuple[str, ...] = ()  # the ids of the locks that rollbacks left
    failed: tuple[str, ...] = ()  # and of those that failed here
    doubted: tuple[str, ...] = ()  # and of those that failed once, in a way that a second try may cure

    def is_against(self, lock: Lock) -> bool:
        """Release 0.1 noted only the identity, which for most builds follows from the lock alone."""
        return lock.id in self.left or self.rolled_back == hashlib.sha256(repr((lock.id,)).encode()).hexdigest()[:12]

    def note(self, generation: int | str | None) -> dict[str, Any]:
        lists = {"left": self.left, "failed": self.failed, "doubted": self.doubted}
        held = {"keeps": str(generation)} if self.rolled_back or self.failed else {}
        return {"wish": self.rolled_back, "lock": self.lock, **held, **{key: list(ids) for key, ids in lists.items()}}


def of_lock(host: Host, name: str) -> LockHold | None:
    note, build = host.prefix.notes.get(ENVIRONMENT + name), host.prefix.build(name)
    if not note:
        return None
    wish, current = note.get("wish") and str(note["wish"]), build.current
    if "lock" not in note:  # of release 0.1
        left = tuple(each.lock for each in build.generations if each.id == wish)
        return LockHold(current.lock, wish, left) if current and note.get("keeps") == str(build.linked) else None
    if not wish and current and current.lock != note["lock"]:
        return None  # another host of a shared prefix has verified what failed here
    lists = (note.get(key) for key in ("left", "failed", "doubted"))
    return LockHold(str(note["lock"]), wish, *(tuple(map(str, ids)) if isinstance(ids, list) else () for ids in lists))


def state(host: Host, config: Config) -> dict[str, str]:
    """All that a rollback can bring back, by the name of its note."""
    found = {
        f"{ENVIRONMENT}{name}": str(build.linked)
        for name, build in host.prefix.builds.items()
        if build.linked is not None and not name.startswith("_")
    }
    if host.driver.origin and host.driver.version:
        found[DRIVER] = host.driver.version
    root = toolkit_survey.SYSTEM_ROOT if config.scope == "system" else toolkit_survey.user_root(host.prefix.path)
    default = host.toolkit_survey.links.get(f"{root}/cuda", "") if host.toolkit_survey else ""
    if release := re.search(r"/cuda-(\d+\.\d+)$", default):
        found[CUDA] = release[1]
    if host.windows:
        found.update((CUDA, kit.release) for kit in host.toolkits if kit.default and kit.release)
    return found


def wish_for(key: str, config: Config) -> str:
    """What the inventory asks of the driver or the toolkits. An environment's wish is its build's identity."""
    driver = config.driver
    return f"{driver.driver} {driver.flavor} {driver.source}" if key == DRIVER else " ".join(config.toolkits.versions)


def kept(host: Host, config: Config, key: str, wish: str) -> str | None:
    """What the host is held at, if it is."""
    note, now = host.prefix.notes.get(key), _now(host, config, key)
    if not note or note.get("wish") != wish:
        return None
    current = host.prefix.build(key.removeprefix(ENVIRONMENT)).current
    rebuilt = note.get("keeps") == REBUILT and current and current.lock == note.get("lock")
    return now if rebuilt or note.get("keeps") == now else None


def held_back(host: Host, config: Config) -> tuple[Config, list[Finding]]:
    """The wishes without the driver and the default toolkit that were rolled back."""
    findings = []
    driver, toolkits = config.driver, config.toolkits
    version = kept(host, config, DRIVER, wish_for(DRIVER, config))
    if version and driver.driver != "keep" and (driver.update or not (driver.named and within(version, driver.named))):
        findings.append(notice(f"The driver was rolled back, and stays at {version}"))
        driver = replace(driver, driver="keep")
    release = kept(host, config, CUDA, wish_for(CUDA, config))
    if release and toolkits.present and toolkits.versions[0].split(".")[:2] != release.split("."):
        findings.append(notice(f"The default CUDA was rolled back, and stays at {release}"))
        toolkits = with_default(toolkits, release)
    return replace(config, driver=driver, toolkits=toolkits), findings


def with_default(toolkits: ToolkitsConfig, release: str) -> ToolkitsConfig:
    same = [each for each in toolkits.present if each.version.split(".")[:2] == release.split(".")]
    present = (*(same or [ToolkitEntry(release)]), *(each for each in toolkits.present if each not in same))
    return ToolkitsConfig(present, tuple(name for name in toolkits.absent if name != release))


def notice(what: str) -> Finding:
    fix = "Change the inventory, or run `gpulab rollback --release` to let the next run follow it again."
    return Finding(Code.DRIFT, "warning", f"{what}, although the inventory asks for another.", fix, "gpulab rollback")


def _now(host: Host, config: Config, key: str) -> str:
    return state(host, config).get(key, "")
