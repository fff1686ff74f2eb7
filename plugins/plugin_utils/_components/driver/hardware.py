"""What a machine's hardware and kernels add to the driver's plan, or forbid in it."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ....module_utils._host.driver import driver_build, driver_fabric
from ....module_utils._host.driver.driver_build import COMPILER_SETTING
from ....module_utils._host.driver.driver_fabric import AT_BOOT
from ..._config.driver import DriverConfig
from ..._core.findings import Code, Finding, GpulabError, errors
from ..._facts import BridgedFabric, Facts, within
from ..._hostinfo.diagnose_driver import VGPU_FIX, left_out_name
from ..._hostinfo.host import Host
from ..._remote.calls import Remote
from ..._systems.debian.repositories import driver_patterns, repository
from ..._systems.debian.session import Apt
from ..._systems.packages import Change
from ..step import Closure, Part, Step
from .record import last_change

_ROLE = "nvidia_driver"


def for_a_vgpu(host: Host, config: DriverConfig) -> tuple[DriverConfig, Part]:
    """Its driver is licensed and must match the hypervisor's, so it is kept whatever the inventory asks for."""
    part, driver = Part(), host.driver
    if not (host.vgpu and (host.owns_kernel or host.windows)) or config.driver == "keep":
        return config, part
    part.summary.append("driver: left alone, because it comes with NVIDIA's vGPU software")
    other_flavor = config.flavor != "auto" and driver.flavor and driver.flavor != config.flavor
    if not (driver.works or driver.barred or (driver.loaded_version and not driver.smi_error)):
        message = "The vGPU has no working driver, and no public driver can take its place."
        part.findings.append(Finding(Code.DRIVER_NOT_LOADED, "error", message, VGPU_FIX, "the probe"))
    elif other_flavor or (config.named and not (driver.version and within(driver.version, config.named))):
        message = f"Another driver is asked for, but gpulab does not replace the vGPU driver {driver.version}."
        fix = f"Write `gpulab_driver: keep` for this host. {VGPU_FIX}"
        part.findings.append(Finding(Code.OS_UNSUPPORTED, "error", message, fix, "the probe"))
    elif config.update:
        message = "Updates are asked for, but gpulab does not update a vGPU driver."
        part.findings.append(Finding(Code.NOT_COVERED, "warning", message, VGPU_FIX, "the probe"))
    return replace(config, driver="keep", update=False), part


def add_to(part: Part, host: Host, config: DriverConfig, facts: Facts) -> None:
    """Put what the driver's steps rest on before them."""
    part.summary += [
        f"driver: the {left_out_name(gpu, facts)} is left out, because it is too old for the other GPUs' driver"
        for gpu in host.gpus
        if gpu.left_out
    ]
    if config.driver == "keep" or not (host.owns_kernel and host.usable_gpus) or errors(part.findings):
        return
    if last_change(host).unsettled:  # the role plans again once that has ended
        return
    steps = []
    if host.switch_bridges and (host.fabric_lacks or AT_BOOT not in host.files):
        before = "missing: " + (", ".join(host.fabric_lacks) or AT_BOOT)
        prepare = partial(_prepare_fabric, host=host, facts=facts)
        steps.append(Step(_ROLE, "set up nvlsm and ib_umad for the NVSwitches", before, "both there", Closure(prepare)))
    # A change of driver sees to this by itself.
    kept = host.dkms and host.driver.version and not any(step.changes for step in part.steps)
    if kept and any(kernel.compiler for kernel in host.kernels) and COMPILER_SETTING not in host.files:
        setting = partial(_set_compiler, version=host.driver.version or "")
        steps.append(
            Step(_ROLE, "have DKMS use each kernel's own gcc", "the default gcc", COMPILER_SETTING, Closure(setting))
        )
    part.steps[:0] = steps


def _set_compiler(remote: Remote, version: str) -> None:
    remote.as_root().call(driver_build.use_kernels_compiler, version=version)


def _prepare_fabric(remote: Remote, host: Host, facts: Facts) -> None:
    row, apt = facts.rows(BridgedFabric)[-1], Apt(remote)
    # Where Fabric Manager runs, it has its programs, perhaps not from packages.
    running = host.fabric_manager and host.fabric_manager.active
    needed = [name for name in row.packages if not running and not host.package(name)]
    bare = (host.kernel_named(release) for release in dict.fromkeys((host.kernel, host.next_kernel)))
    modules = [row.kernel_modules.format(kernel=kernel.release) for kernel in bare if not kernel.infiniband]

    def offered() -> set[str]:
        return {offer.name for offer in apt.offers(*needed, *modules)} if needed or modules else set()

    names = offered()
    if set(needed) - names and (source := repository(row.repository, host, facts)):
        apt.add(source)
        names = offered()
    if missing := sorted(set(needed) - names):
        fix = "Add a source that has it, or install it by hand, and run again."
        raise GpulabError(f"Fabric Manager needs {' and '.join(missing)}, which no source of this host offers.", fix)
    if names:
        apt.change(Change("what the NVSwitches need", tuple(sorted(names)), forbid=driver_patterns(facts)))
    remote.as_root().call(driver_fabric.load_modules)
