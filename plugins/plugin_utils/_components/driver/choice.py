"""Which branch, which kernel modules, and from whose packages."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date

from packaging.specifiers import SpecifierSet

from ..._config.driver import DriverConfig
from ..._core.findings import Code, Finding, errors
from ..._facts import DriverBranch, DriverPackaging, Facts, Gpu, within
from ..._hostinfo.host import Host
from ..._rules import driver_findings, fitting_branches
from ..._systems.debian.repositories import repository
from ..._systems.packages import matches

ORIGINS = {
    "distribution": "the distribution's archive",
    "nvidia": "NVIDIA's repository",
    "ppa": "the graphics-drivers PPA",
}


@dataclass(frozen=True)
class Target:
    branch: DriverBranch
    wanted: str  # the branch, or more of a version
    flavor: str
    packagings: tuple[DriverPackaging, ...]  # to be tried in this order

    @property
    def version(self) -> str:
        """The best guess before apt has been asked."""
        return self.branch.latest_linux if within(self.branch.latest_linux, self.wanted) else self.wanted

    def __str__(self) -> str:
        return f"{self.wanted} ({self.flavor})"


class Chooser:
    def __init__(self, host: Host, config: DriverConfig, facts: Facts, serves: Callable[[str], bool]) -> None:
        self.host, self.config, self.facts, self.serves = host, config, facts, serves
        known = [facts.gpu_by_id(gpu.pci_id or "") for gpu in host.usable_gpus]
        self.gpus: list[Gpu] = list(dict.fromkeys(gpu for gpu in known if gpu))
        self.unknown = [gpu for gpu, found in zip(host.usable_gpus, known, strict=True) if not found]

    def objections(self, version: str | None, flavor: str | None) -> list[Finding]:
        return driver_findings(self.gpus, version, flavor, self.facts)

    def choose(self, present: str | None, flavor: str | None) -> Target | list[Finding]:
        """The driver to install, or why there is none. `present` and `flavor` are kept where they will do."""
        wished = None if self.config.flavor == "auto" else self.config.flavor
        if refusals := errors(self.objections(self.config.named, wished) or self.objections(None, None)):
            return refusals
        if named := self.config.named:
            branch = next((each for each in self.facts.drivers if within(named, each.branch)), None)
            if branch is None:
                fix = "Name a branch that exists, or add it in a file named by gpulab_facts."
                return [_refusal(f"The facts know no driver branch {named.split('.')[0]}.", fix)]
            return self._target(branch, named, flavor) or [self._unpackaged(f"driver {named}")]
        if self.unknown and not present:
            message = f"The facts do not know the GPU {self.unknown[0].pci_id}, so no driver can be chosen for it."
            fix = "Set gpulab_driver and gpulab_driver_flavor, or add the GPU to gpulab_facts."
            return [_refusal(message, fix, Code.GPU_TOO_NEW)]

        def rank(target: Target) -> tuple[bool, ...]:
            return (
                bool(self.objections(target.version, target.flavor)),  # it may not know the board yet
                not (present and within(present, target.branch.branch) and self._worth_keeping(target.branch)),
                target.packagings[0].origin != "distribution",  # only its packages follow its kernels
                ended(target.branch),
                target.branch.kind not in ("lts", "production"),
                target.branch.kind != "lts",
            )

        branches = sorted(fitting_branches(self.gpus, self.facts), key=lambda each: -int(each.branch))
        if self.unknown and present:  # all that is known of it is that this driver, and so a later one, lists it
            branches = [each for each in branches if int(each.branch) >= int(present.split(".")[0])]
        targets = sorted(filter(None, (self._target(each, each.branch, flavor) for each in branches)), key=rank)
        if not targets:
            return [self._unpackaged(f"a driver for the {', '.join(gpu.name for gpu in self.gpus)}")]
        # If none serves, the environments' own findings say why.
        return next((target for target in targets if self.serves(target.version)), targets[0])

    def _worth_keeping(self, branch: DriverBranch) -> bool:
        return self.host.driver.works or not ended(branch)

    def _target(self, branch: DriverBranch, wanted: str, present: str | None) -> Target | None:
        packagings = tuple(self._packagings(branch))
        if not packagings:
            return None
        modern = "{open}" in packagings[0].module
        usual = "open" if modern and int(branch.branch) >= int(packagings[0].open_from) else "proprietary"
        order = [present, usual, "proprietary", "open"] if self.config.flavor == "auto" else [self.config.flavor]
        for flavor in filter(None, order):
            if (modern or flavor != "open") and not errors(self.objections(branch.branch, flavor)):
                return Target(branch, wanted, flavor, packagings)
        return None

    def _packagings(self, branch: DriverBranch) -> Iterator[DriverPackaging]:
        host = self.host
        origins = ("distribution", "nvidia") if self.config.source == "auto" else (self.config.source,)
        rows = [row for row in self.facts.rows(DriverPackaging) if row.origin in origins and self._offers(row, branch)]
        installed = {package.name for package in host.packages if package.installed or package.half_installed}

        def rank(row: DriverPackaging) -> tuple[bool, ...]:
            marks = {row.module, *row.compute}
            here = {name.format(branch=branch.branch, open=tail) for name in marks for tail in ("", "-open")}
            # The family that is installed; then Ubuntu's -server drivers for servers, and the others for desktops.
            return row.origin != "distribution", not here & installed, host.desktop and "-server" in row.module

        for row in sorted(rows, key=rank):
            if (row.fabric or not host.has_fabric) and (
                not row.repository or repository(row.repository, host, self.facts)
            ):
                yield row

    def _offers(self, row: DriverPackaging, branch: DriverBranch) -> bool:
        system, number = self.host.os, int(branch.branch)
        last = dict(pair.partition(":")[::2] for pair in row.last).get(system.name)
        if not matches(system.name, row.systems) or branch.branch not in SpecifierSet(row.branches):
            return False
        if last and number > int(last):
            return False
        if row.listed_in == "cuda":
            # NVIDIA's repository for a release has the drivers from its first toolkit to its last, or to today.
            releases = [each for each in self.facts.cuda_releases if each.ubuntu and each.branch]
            seen = [int(each.branch or 0) for each in releases if system.version in each.ubuntu]
            return bool(seen) and min(seen) <= number and (number <= max(seen) or system.version in releases[-1].ubuntu)
        return row.listed_in is None or system.version in getattr(branch, row.listed_in)

    def _unpackaged(self, what: str) -> Finding:
        host = self.host
        where = ORIGINS.get(self.config.source, "the distribution's archive or NVIDIA's repository")
        fitting = fitting_branches(self.gpus, self.facts)
        others = sorted((each.branch for each in fitting if self._target(each, each.branch, None)), reverse=True)
        fix = f"Ask for one of {', '.join(others[:8])}, or set" if others else "Upgrade the system, or set"
        needs = " with Fabric Manager" if host.has_fabric else ""
        message = f"No packages of {what}{needs} are known for {host.os.pretty} in {where}."
        return _refusal(message, f"{fix} another gpulab_driver_source.")


def ended(branch: DriverBranch) -> bool:
    """A branch with no date of its own is a short-lived one."""
    return (branch.end_of_life or "") < date.today().isoformat()[: len(branch.end_of_life or "x")]


def _refusal(message: str, fix: str, code: Code = Code.OS_UNSUPPORTED) -> Finding:
    return Finding(code, "error", message, fix, "the facts on drivers and their packages")
