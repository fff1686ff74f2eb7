"""The environments that a host is to have, and the build that each gets with a given driver."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping
from dataclasses import replace

from ... import _rules
from ..._config.environment import Environment
from ..._core.findings import Code, Finding, GpulabError, InputError, errors
from ..._facts import Facts
from ..._hostinfo.host import Gpu
from ..._rules.model import Device
from ..generations.builder import Builder
from .choice import Choice, Chooser, GivenWheel, Target
from .container.placement import place
from .source import Sources


class Wanted:
    def __init__(self, builder: Builder, facts: Facts, wheels: Mapping[str, GivenWheel]) -> None:
        host, config = builder.host, builder.config
        for name in config.assume.gpus if config.assume else ():
            if facts.gpu(name) is None:  # or the newest build would be taken, whatever was meant
                why, fix = facts.unknown_gpu(name)
                raise InputError(f"gpulab_assume names the GPU {name!r}, which gpulab does not know. {why}", fix)
        self._host, self._wishes, self._facts = host, config, facts
        self._own_gpus = tuple(gpu_name(facts, gpu) for gpu in host.usable_gpus)
        self.findings: list[Finding] = []
        devices = self._devices()
        self.sources = Sources(builder, facts, config.assume.gpus if config.assume else self._own_gpus)
        self._environments = [(self.sources.as_wheel(each, device), device) for each, device in devices]
        wheels = {**wheels, **self.sources.wheels}
        self._chooser = Chooser(host, facts, builder.lock_store, wheels, config.upgrade, config.rebuild)

    def choose(self, driver: str | None) -> list[Choice]:
        assume = self._wishes.assume
        target = Target(assume.gpus, assume.driver) if assume else Target(self._own_gpus, driver)
        return [self._chosen(environment, device, target) for environment, device in self._environments]

    def served_by(self, driver: str) -> bool:
        """Whether every environment and toolkit can be had with this driver."""
        system = "windows" if self._host.windows else "linux"
        setups = (_rules.Setup(os=system, driver=driver, cuda=cuda) for cuda in self._wishes.toolkits.versions)
        found = [each.findings for each in self.choose(driver)]
        found += [_rules.check(setup, self._facts).findings for setup in setups]
        return not any(map(errors, found))

    def expected(self, choice: Choice, driver: str | None, reboot_first: bool) -> str:
        """The result that its verification must reach."""
        if choice.stack is None or choice.stack.device == "cpu":
            return "cpu"
        if self._wishes.assume and not (
            self._own_gpus and self._host.driver.works and self._chooser.runs_on(choice, Target(self._own_gpus, driver))
        ):
            return "linked"
        return "pending" if reboot_first else "linked" if self._host.driver.barred else "gpu"

    def _devices(self) -> list[tuple[Environment, Device]]:
        config = self._wishes
        present = [environment for environment in config.environments if not environment.absent]
        if self._host.usable_gpus or config.assume:
            return [(each, "cpu" if each.device == "cpu" else "gpu") for each in present]
        asking = [
            each.name for each in present if each.device == "gpu" or (each.device == "auto" and config.gpu_required)
        ]
        settling = [each.name for each in present if each.device == "auto"]
        assume = "To build for a GPU elsewhere, write `gpulab_assume: {gpu: RTX 3090}`."
        if asking:
            message = f"A GPU build is wished for {', '.join(asking)}, but this host has no NVIDIA GPU."
            fix = f"For the CPU build, write `gpulab_gpu: optional` or `device: cpu`. {assume}"
            self.findings.append(Finding(Code.NO_GPU, "error", message, fix, "the probe"))
        elif settling:
            message = f"This host has no NVIDIA GPU, so {', '.join(settling)} gets the CPU build."
            self.findings.append(Finding(Code.NO_GPU, "warning", message, assume, "the probe"))
        return [(each, "cpu") for each in present if each.name not in asking]

    def _chosen(self, environment: Environment, device: Device, target: Target) -> Choice:
        try:
            choice = place(self._chooser, self._wishes, environment, device, target)
        except InputError as error:
            raise InputError(f"Environment {environment.name}: {error.message}", error.fix) from None
        findings = [
            replace(each, message=f"{environment.name}: {each.message}", fix=_for_an_inventory(each.fix))
            for each in choice.findings
        ]
        if choice.stack is None and not errors(findings):
            raise GpulabError(
                f"Environment {environment.name}: the facts do not cover {environment.framework} on this host.",
                "Name the wheel itself as `framework`, or add the release in a file named by gpulab_facts.",
                findings,
            )
        return replace(choice, findings=tuple(findings))


def gpu_name(facts: Facts, gpu: Gpu) -> str:
    """The PCI id where the facts know it. A newer GPU is still served once a driver tells its capability."""
    if gpu.pci_id and (facts.gpu_by_id(gpu.pci_id) or not gpu.capability):
        return gpu.pci_id
    return f"sm_{gpu.capability.replace('.', '')}" if gpu.capability else gpu.name or "unknown"


def _for_an_inventory(fix: str) -> str:
    """The rules word another build or package as a pip command, which would be undone here."""
    fix = re.sub(r"Run `pip install ([^`]*)`", _as_entry, fix)
    return re.sub(r"([Tt])ake (\S+): `pip install [^`]*`", r"\1ake `framework: \2`", fix)


def _as_entry(command: re.Match[str]) -> str:
    return f"In the inventory, write {' and '.join(f'`{each}`' for each in shlex.split(command[1]))}"
