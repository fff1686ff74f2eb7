"""CUDA toolkits on Windows: those that gpulab_cuda names, and those that environments load from."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from .....module_utils._host.windows import cudnn as host_cudnn
from .....module_utils._host.windows import toolkits
from ...._config.toolkit import Installer, ToolkitEntry
from ...._config.variables import Config
from ...._core.findings import Code, Finding, InputError
from ...._facts import CudaComponents, CudaRelease, Facts, Redistribution, within
from ...._hostinfo.host import Host
from ...._remote.calls import Remote
from ...._rules import Setup, Stack, check
from ...step import Closure, Step
from .. import ToolkitPlan
from ..install import components
from ..site import Refusal, holds, kept_findings, release_of, require
from .cudnn import CudnnPlanner
from .installers import deliver, need_admin, recipe
from .publish import plan_variables
from .site import Kit, Site
from .visual_studio import plan_compilers

ROLE = "cuda_toolkit"
_MISFITS = (Code.DRIVER_TOO_OLD, Code.GPU_TOO_OLD, Code.GPU_TOO_NEW)


def plan_toolkits(
    host: Host,
    config: Config,
    facts: Facts,
    *,
    needs: Sequence[Stack],
    driver: str | None,
    found: Sequence[Finding],
    role: str | None,
) -> ToolkitPlan:
    assert host.windows is not None
    site, asked = Site(host, host.windows, facts, config.scope == "system"), config.toolkits
    cudnn, folders = CudnnPlanner(site), {}
    kits: list[Kit] = []
    try:
        for wish in asked.present:
            kits.append(kit := _kit(site, kits, wish, ["nvcc.exe"], asked.absent))
            _prove(site, kit, driver)
            if wish.cudnn:
                cudnn.for_wish(kit, wish.cudnn)
        wished = list(kits)
        for stack in (stack for stack in needs if stack.cuda):
            dlls = [name for name in stack.libraries if name.startswith("cu") and not name.startswith("cudnn")]
            kits.append(kit := _kit(site, kits, ToolkitEntry(release_of(stack.cuda or "")), dlls, asked.absent))
            own = (f"{cudnn.for_stack(kit, stack)}\\bin",) if stack.cudnn else ()
            folders[stack] = tuple(dict.fromkeys(own + kit.library_dirs))
    except Refusal as refusal:
        site.part.findings.append(refusal.finding)
        return ToolkitPlan(site.part)

    gone = [home for name in asked.absent for home in _remove(site, name)]
    settled = plan_variables(site, wished, gone)
    studio = config.windows.visual_studio
    releases = [release for kit in wished if (release := facts.cuda(kit.name))]
    compilers = plan_compilers(
        host, "true" if role == "visual_studio" and studio == "auto" else studio, facts, releases
    )
    site.part.steps = [*compilers.steps, *sorted(site.part.steps, key=lambda step: step.role == "cudnn")]
    site.part.findings += compilers.findings
    site.part.summary = list(dict.fromkeys([*compilers.summary, *site.part.summary]))
    cured = {Code.LIBRARY_LINK_BROKEN, Code.LIBRARY_NOT_ON_PATH, Code.LIBRARY_SHADOWED} if settled else set()
    return ToolkitPlan(site.part, frozenset(cured & {finding.code for finding in found}), folders)


def _kit(site: Site, chosen: list[Kit], wish: ToolkitEntry, files: list[str], absent: Sequence[str]) -> Kit:
    """One that is coming anyway, or else the newest there that has these files, or else a new one."""
    wanted = release_of(wish.version)
    if wanted in absent:
        raise InputError(f"CUDA {wanted} is to be removed, but an environment needs it.", "Keep one of the two.")
    there = [
        Kit(folder.release, folder.path, folder)
        for folder in reversed(site.windows.folders)
        if folder.release and folder.release not in absent and all(map(folder.has, files))
    ]
    coming = [kit for kit in chosen if kit.folder is None]
    kit = next((kit for kit in (*coming, *there) if within(kit.name, wanted)), None) or _install(site, wish)
    if kit.name in absent:
        raise InputError(f"CUDA {wish.version} means {kit.name}, which is also to be removed.", "Name the release.")
    site.part.summary.append(f"CUDA {kit.name} in {kit.home}")
    return kit


def _install(site: Site, wish: ToolkitEntry) -> Kit:
    if wish.source in ("apt", "deb"):
        raise InputError(f"CUDA {wish.version}: `source: {wish.source}` is not for Windows.", "Leave it out here.")
    matching = site.facts.cuda_matching(wish.version)
    name = matching[-1].minor if matching else release_of(wish.version)
    listed = next((each for each in reversed(matching) if each.manifest), None)
    packed = next((each for each in reversed(matching) if each.windows_installer), None)
    if wish.source == "archives" or (wish.source == "auto" and listed and not (site.system and packed)):
        if not listed:
            raise Refusal(Code.OS_UNSUPPORTED, f"NVIDIA has no archives of CUDA {wish.version}.", "Leave out `source`.")
        return _from_archives(site, listed)
    if wish.installer:
        return _from_installer(site, name, require(wish.installer))
    if not packed:
        known = ", ".join(dict.fromkeys(each.minor for each in site.facts.cuda_releases if each.windows_installer))
        raise InputError(
            f"No CUDA {wish.version} for Windows is known.", f"Write one of {known}, or give its `installer`."
        )
    return _from_installer(site, packed.minor, Installer(packed.windows_installer or "", packed.windows_checksum))


def _from_installer(site: Site, name: str, installer: Installer) -> Kit:
    need_admin(site.host, f"NVIDIA's installer of CUDA {name}", "ask one to install it")
    how, home = recipe(site.facts, "cuda"), f"{site.nvidias}\\v{name}"
    rows = [row for row in site.facts.rows(CudaComponents) if holds(row.cuda, name)]
    doubtful = [f"{part}_{name}" for row in rows for part in row.doubtful]
    parts = [f"{part}_{name}" for row in rows for part in row.components]
    arguments = [how.flags[0], *parts, *doubtful, *how.flags[1:]]

    def run(remote: Remote) -> None:
        given = deliver(remote, site.host, installer, how, arguments)
        remote.say(f"installing CUDA {name}")
        remote.call(toolkits.from_installer, state=site.state, home=home, release=name, doubtful=doubtful, **given)

    site.part.steps.append(Step(ROLE, f"install CUDA {name} from NVIDIA's installer", "", home, Closure(run)))
    return Kit(name, home, None)


def _from_archives(site: Site, release: CudaRelease) -> Kit:
    where = next(row for row in site.facts.rows(Redistribution) if row.product == "cuda")
    name, home = release.minor, f"{site.private}\\cuda-{release.minor}"

    def run(remote: Remote) -> None:
        manifest = remote.artifacts.download(f"{where.url}/{release.manifest}", None).path.read_bytes()
        listed = components(manifest, where, "windows-x86_64", name)
        files = [remote.artifacts.download(f"{where.url}/{path}", f"sha256:{digest}") for path, digest in listed]
        archives = remote.send(files, site.host.prefix.store, growth=3)
        remote.call(
            toolkits.from_archives,
            state=site.state,
            home=home,
            release=name,
            version=release.version,
            archives=archives,
        )

    site.part.steps.append(Step(ROLE, f"install CUDA {name} from NVIDIA's archives", "", home, Closure(run)))
    return Kit(name, home, None)


def _prove(site: Site, kit: Kit, driver: str | None) -> None:
    host = site.host
    gpus = tuple(gpu.pci_id for gpu in host.usable_gpus if gpu.pci_id)
    answer = check(Setup(os=host.os.name, gpus=gpus, driver=driver, cuda=kit.name), site.facts)
    # Only warnings: a toolkit that cannot run here still builds programs for other machines.
    misfits = [replace(finding, severity="warning") for finding in answer.findings if finding.code in _MISFITS]
    site.part.findings += misfits
    gpu = host.driver.works and driver == host.driver.version and not host.reboot_reason and not misfits
    gpu = gpu and (kit.folder is None or r"extras\demo_suite\devicequery.exe" in kit.folder.files)
    proof = f"deviceQuery with driver {driver}" if gpu else "nvcc"
    if kit.folder and kit.folder.proof and (kit.folder.proof == proof or not gpu):
        return

    def run(remote: Remote) -> None:
        remote.call(toolkits.prove, state=site.state, home=kit.home, release=kit.name, gpu=gpu, proof=proof)

    site.part.steps.append(Step(ROLE, f"verify CUDA {kit.name}", "", proof, Closure(run)))


def _remove(site: Site, name: str) -> list[str]:
    """Returns every folder of this release, also one that only a variable still names."""
    keys = [key for key in site.windows.uninstallers if re.search(rf"_CUDA\w*_{re.escape(name)}$", key)]
    flags = list(recipe(site.facts, "cuda").extra_flags)
    folders = [folder for folder in site.windows.folders if folder.release == name]
    for folder in folders:
        if not folder.ours:
            need_admin(site.host, f"Removing CUDA {name}")
            if not keys:
                message = f"{folder.path} has no uninstaller, and gpulab did not make it."
                raise InputError(message, "Delete it yourself, then run again.")

        def run(remote: Remote, home: str = folder.path, ours: bool = folder.ours) -> list[Finding]:
            return kept_findings(
                remote.call(toolkits.remove, state=site.state, home=home, keys=[] if ours else keys, flags=flags)
            )

        if folder.cudnn_from is not None and not folder.ours:

            def detach(remote: Remote, home: str = folder.path) -> None:
                remote.call(host_cudnn.attach, state=site.state, toolkit=home, home=None)

            site.part.steps.append(
                Step(ROLE, f"take cuDNN out of {folder.path}", folder.cudnn or "", "", Closure(detach))
            )
        site.part.steps.append(
            Step(ROLE, f"remove CUDA {name} from {folder.path}", folder.path, "absent", Closure(run))
        )
    usual = [f"{site.nvidias}\\v{name}", f"{site.private}\\cuda-{name}"]
    return list(dict.fromkeys([*(folder.path for folder in folders), *usual]))
