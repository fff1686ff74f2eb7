"""cuDNN on Windows. Environments load it from a folder of its own; each toolkit also gets a copy, for all else."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from .....module_utils._host.windows import cudnn as host_cudnn
from ...._config.toolkit import CudnnWish, Installer
from ...._core.findings import Code, Finding, GpulabError
from ...._facts import CudnnCompanion, numbers, within
from ...._remote.calls import Remote
from ...._rules import Setup, Stack, check
from ...step import Closure, Step
from ..site import Refusal, holds, obtain, release_of, require
from .site import Kit, Site

ROLE = "cudnn"
Fits = Callable[[str], bool]


@dataclass(frozen=True)
class Copy:
    version: str
    cuda: str
    home: str


@dataclass
class CudnnPlanner:
    site: Site
    chosen: list[Copy] = field(default_factory=list)

    def for_wish(self, kit: Kit, wish: CudnnWish) -> None:
        if wish.source == "apt":
            raise Refusal(Code.OS_UNSUPPORTED, "cuDNN from apt is not for Windows.", "Leave out its `source` here.")

        def fits(version: str) -> bool:
            return within(".".join(version.split(".")[:3]), ".".join(wish.version.split(".")[:3]))

        copy = self._present(kit, fits)
        if not copy and wish.installer:
            copy = self._install(kit, wish.version, require(wish.installer))
        self._choose(kit, copy or self._download(kit, fits), wish.version)

    def for_stack(self, kit: Kit, stack: Stack) -> str:
        """The folder whose bin this environment loads cuDNN from."""
        wanted = release_of(stack.cudnn or "")

        def accepted(version: str) -> bool:
            return check(Setup(stack.framework, os="windows", cudnn=version), self.site.facts).verdict == "ok"

        def same(version: str) -> bool:
            return within(version, wanted)

        copy = self._present(kit, same) or self._download(kit, same)
        return self._choose(kit, copy or self._present(kit, accepted) or self._download(kit, accepted), wanted).home

    def _present(self, kit: Kit, fits: Fits) -> Copy | None:
        found = [copy for copy in self.chosen if copy.cuda == kit.name]
        for folder in reversed(self.site.windows.folders):
            own = folder.cudnn_for == kit.name and all(map(folder.has, folder.cudnn_needs))
            if folder.cudnn and (own or (folder.path == kit.home and folder.cudnn_from is None)):
                found.append(Copy(folder.cudnn, kit.name, folder.path))
        return next((copy for copy in found if fits(copy.version)), None)

    def _download(self, kit: Kit, fits: Fits) -> Copy | None:
        facts = self.site.facts
        gpus = (facts.gpu_by_id(gpu.pci_id or "") or gpu for gpu in self.site.host.usable_gpus)
        oldest = min((numbers(gpu.capability) for gpu in gpus if gpu.capability), default=(99,))
        for archive in reversed(facts.cudnn_archives(cuda=kit.name)):
            if archive.windows_url and fits(archive.version) and numbers(archive.min_capability or "0") <= oldest:
                return self._install(kit, archive.version, Installer(archive.windows_url, archive.windows_checksum))
        return None

    def _install(self, kit: Kit, version: str, installer: Installer) -> Copy:
        site, home = self.site, f"{self.site.private}\\cudnn-{version}-cuda-{kit.name}"
        companions = {row.dll: row for row in site.facts.rows(CudnnCompanion)}

        def run(remote: Remote) -> None:
            # Now, so that a bundle gets them too. Their absence is no fault until the archive turns out to need them.
            for row in companions.values():
                if row.cudnn and holds(row.cudnn, version):
                    with suppress(GpulabError):
                        remote.artifacts.download(row.url, row.checksum)
            [path] = remote.send([obtain(remote, installer)], site.host.prefix.store, growth=3)
            given = {"home": home, "path": path, "version": version, "cuda": kit.name}
            for dll in remote.call(host_cudnn.install, state=site.state, companions=list(companions), **given):
                file = remote.artifacts.download(companions[dll].url, companions[dll].checksum)
                [path] = remote.send([file], site.host.prefix.store)
                remote.call(host_cudnn.add_companion, home=home, path=path, name=dll)

        site.part.steps.append(Step(ROLE, f"install cuDNN {version} for CUDA {kit.name}", "", home, Closure(run)))
        return Copy(version, kit.name, home)

    def _choose(self, kit: Kit, copy: Copy | None, wanted: str) -> Copy:
        if copy is None:
            entry = f'{{version: "{kit.name}", cudnn: {{version: "{wanted}", installer: FILE}}}}'
            message = f"No cuDNN {wanted} for CUDA {kit.name} and these GPUs is known to be had without a login."
            raise Refusal(Code.CUDNN_MISMATCH, message, f"Download it from NVIDIA, and add `{entry}` to gpulab_cuda.")
        if all(other.cuda != kit.name for other in self.chosen) and copy.home != kit.home:
            self._attach(kit, copy)
        self.chosen.append(copy)
        self.site.part.summary.append(f"cuDNN {copy.version} for CUDA {kit.name} in {copy.home}")
        return copy

    def _attach(self, kit: Kit, copy: Copy) -> None:
        site, folder = self.site, kit.folder
        if folder and folder.cudnn_from is None and any("\\cudnn" in name for name in folder.files):
            message = f"{kit.home} holds another cuDNN, which programs will find in place of {copy.version}."
            fix = "gpulab's environments are not affected. If nobody needs it, delete its cudnn* files."
            site.part.findings.append(Finding(Code.LIBRARY_SHADOWED, "warning", message, fix, kit.home))
            return
        if (folder and folder.cudnn and folder.cudnn_from == copy.home) or not (
            site.windows.admin or site.is_private(kit.home)
        ):
            return

        def run(remote: Remote) -> None:
            remote.call(host_cudnn.attach, state=site.state, toolkit=kit.home, home=copy.home)

        before = (folder and folder.cudnn) or ""
        site.part.steps.append(
            Step(ROLE, f"copy cuDNN {copy.version} into {kit.home}", before, copy.version, Closure(run))
        )
