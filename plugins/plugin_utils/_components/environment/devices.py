"""Whether an environment is built for the CPU or for GPUs, and for which GPUs."""

from __future__ import annotations

from ..._config.environment import Environment
from ..._config.variables import Config
from ..._core.findings import InputError
from ..._facts import Facts
from ..._hostinfo.host import Gpu, Host
from ..._rules.model import Device


def device_for(environment: Environment, host: Host, config: Config) -> Device | None:
    """Return None if it needs a GPU and there is none."""
    if environment.device == "cpu":
        return "cpu"
    if host.usable_gpus or config.assume:
        return "gpu"
    return None if environment.device == "gpu" or config.gpu_required else "cpu"


def target_gpus(host: Host, config: Config, facts: Facts) -> tuple[str, ...]:
    """Name the GPUs to build for: those of gpulab_assume, or else the host's own."""
    if config.assume is None:
        return own_gpus(host, facts)
    for name in config.assume.gpus:
        if facts.gpu(name) is None:  # or the newest build would be taken, whatever was meant
            why, fix = facts.unknown_gpu(name)
            raise InputError(f"gpulab_assume names the GPU {name!r}, which gpulab does not know. {why}", fix)
    return config.assume.gpus


def own_gpus(host: Host, facts: Facts) -> tuple[str, ...]:
    return tuple(gpu_name(facts, gpu) for gpu in host.usable_gpus)


def gpu_name(facts: Facts, gpu: Gpu) -> str:
    """Name a GPU by its PCI id if the facts know that, or else by the capability that its driver reports."""
    if gpu.pci_id and (facts.gpu_by_id(gpu.pci_id) or not gpu.capability):
        return gpu.pci_id
    return f"sm_{gpu.capability.replace('.', '')}" if gpu.capability else gpu.name or "unknown"
