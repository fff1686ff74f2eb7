"""The plan for CUDA toolkits and cuDNN: those that gpulab_cuda names, and those that environments load from."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from ..._config.toolkit import ToolkitEntry, ToolkitsConfig
from ..._core.findings import Code, Finding, InputError
from ..._facts import Facts, within
from ..._hostinfo.host import Host
from ..._rules import check
from ..._rules.model import Setup, Stack
from ..step import Part
from . import choose
from .compiler import plan_proof
from .cudnn import CudnnPlanner
from .install import install_step
from .publish import plan_default
from .remove import plan_removal
from .site import Kit, Refusal, Site, release_of

__all__ = ["ToolkitPlan", "plan_toolkits"]


@dataclass(frozen=True)
class ToolkitPlan:
    part: Part
    fixes: frozenset[str] = frozenset()  # codes of which the steps cure every finding
    folders: Mapping[Stack, tuple[str, ...]] = field(default_factory=dict)
    homes: Mapping[Stack, tuple[str, ...]] = field(default_factory=dict)  # of the toolkit and cuDNN to compile it with

    def library_dirs(self, stack: Stack) -> tuple[str, ...]:
        """Where this environment's cuDNN and CUDA libraries will be, in search order."""
        return self.folders.get(stack, ())


def plan_toolkits(
    host: Host,
    config: ToolkitsConfig,
    facts: Facts,
    *,
    scope: str,
    needs: Sequence[Stack],
    driver: str | None,
    found: Sequence[Finding],
    assumed_gpus: Sequence[str] = (),
    builds: Sequence[Stack] = (),
) -> ToolkitPlan:
    gpus = tuple(assumed_gpus) or tuple(gpu.pci_id for gpu in host.usable_gpus if gpu.pci_id)
    site, part = Site(host, facts, scope == "system", gpus), Part()
    cudnn = CudnnPlanner(site, part)
    wished: list[Kit] = []
    for wish in config.present:
        with _refusing(part):
            kit = choose.for_wish(site, wish, config.absent)
            _add(site, kit, part)
            wished.append(kit)
            part.findings += _misfits(site, kit, driver)
            plan_proof(site, kit, part)
            if wish.cudnn:
                cudnn.for_wish(kit, wish.cudnn)

    kits, folders, homes = list(wished), {}, {}
    for stack in dict.fromkeys([*builds, *needs]):
        if not stack.cuda:
            continue
        if (name := release_of(stack.cuda)) in config.absent:
            raise InputError(f"CUDA {name} is to be removed, but {stack.framework} needs it.", "Keep one of the two.")
        with _refusing(part):
            kit = _kit_for(site, stack, kits, part, compiles=stack in builds)
            own = (cudnn.for_stack(kit, stack, exact=stack in builds),) if stack.cudnn else ()
            homes[stack] = (kit.home, *(folder.removesuffix("/lib64") for folder in own))
            folders[stack] = tuple(dict.fromkeys(own + kit.library_dirs))

    # Removals come after the new default is in place, so that a host is never without one in between.
    removal = Part()
    gone = [home for name in config.absent for home in plan_removal(site, name, removal)]
    # apt's toolkits move the link as they come, and a copy by hand leaves the loader's cache behind.
    reals = [f"{kit.folder.real}/" for kit in wished if kit.folder and site.system]
    stale = any(each.code == Code.LIBRARY_NOT_ON_PATH and _about(each, reals) for each in found)
    if not wished:
        part.steps += removal.steps
    published = (wished or gone) and plan_default(
        site, wished, gone, part, again=stale or any(not k.folder for k in wished)
    )
    if wished:
        part.steps += removal.steps
    part.findings += removal.findings
    part.steps.sort(key=lambda step: step.role == "cudnn")

    def cured(finding: Finding) -> bool:
        if finding.code == Code.LIBRARY_NOT_ON_PATH:
            return _about(finding, reals)
        relinked = bool(published and wished and site.system) and finding.message.startswith(f"{site.root}/cuda points")
        about_cudnn = "libcudnn" in finding.message and _about(finding, cudnn.mended)
        return finding.code == Code.LIBRARY_LINK_BROKEN and (
            relinked or about_cudnn or _about(finding, [f"{h}/" for h in gone])
        )

    fixes = {each.code for each in found} - {each.code for each in found if not cured(each)}
    return ToolkitPlan(part, frozenset(fixes), folders, homes)


@contextmanager
def _refusing(part: Part) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        if refusal.finding not in part.findings:
            part.findings.append(refusal.finding)


def _add(site: Site, kit: Kit, part: Part) -> None:
    if kit.folder is None:
        part.steps.append(install_step(site, kit))


def _kit_for(site: Site, stack: Stack, kits: list[Kit], part: Part, compiles: bool) -> Kit:
    """A toolkit that is coming anyway, or else the best that is there, or else a new one."""
    for kit in kits:
        if kit.folder is None and within(kit.name, release_of(stack.cuda or "")):
            return kit
    kit = choose.for_wish(site, ToolkitEntry(stack.cuda or ""), ()) if compiles else choose.for_stack(site, stack)
    if all(kit.home != other.home for other in kits):
        part.summary.append(f"CUDA {kit.name} in {kit.home}, for {stack.framework}")
    _add(site, kit, part)
    kits.append(kit)
    return kit


def _misfits(site: Site, kit: Kit, driver: str | None) -> list[Finding]:
    """Only warnings: a toolkit that cannot run here still builds programs for other machines."""
    codes = (Code.DRIVER_TOO_OLD, Code.GPU_TOO_OLD, Code.GPU_TOO_NEW)
    answer = check(Setup(os="linux", gpus=site.gpus, driver=driver, cuda=kit.name), site.facts)
    return [replace(finding, severity="warning") for finding in answer.findings if finding.code in codes]


def _about(finding: Finding, folders: Sequence[str]) -> bool:
    return any(folder in finding.message for folder in folders)
