"""cuDNN for each toolkit and environment: each version in a folder of its own, unless one that fits is there."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ....module_utils._host.toolkit import cudnn as host_cudnn
from ....module_utils._host.toolkit.cudnn_links import wanted_links
from ..._config.toolkit import CudnnWish, Installer
from ..._core.findings import Code, Finding
from ..._facts import CudnnArchive, numbers, within
from ..._hostinfo.host import Cudnn
from ..._remote.calls import Remote
from ..._rules import check
from ..._rules.model import Setup, Stack
from ..step import Closure, Part, Step
from . import cudnn_packages
from .site import Kit, Refusal, Site, kept_findings, obtain, release_of, require

Fits = Callable[[str], bool]


@dataclass(frozen=True)
class Copy:
    version: str
    cuda: str
    directory: str  # of the libraries


@dataclass
class CudnnPlanner:
    site: Site
    part: Part
    chosen: list[Copy] = field(default_factory=list)
    mended: list[str] = field(default_factory=list)  # folders

    def for_wish(self, kit: Kit, wish: CudnnWish) -> None:
        def fits(version: str) -> bool:
            return within(version, ".".join(wish.version.split(".")[:3]))

        if wish.source == "apt":
            copy = Copy(
                cudnn_packages.plan(self.site, kit, wish, self.part), kit.name, cudnn_packages.folder(self.site)
            )
        elif not (found := self._in_toolkit(kit, fits)):
            copy = self._own(kit, fits) or self._install(kit, *self._source(kit, wish))
            self._attach(kit, copy)
        else:
            copy = found
        self._choose(copy)

    def for_stack(self, kit: Kit, stack: Stack, exact: bool = False) -> str:
        """The folder from which this environment loads cuDNN. To compile with, only the `exact` release will do."""
        wanted = release_of(stack.cudnn or "")

        def accepted(version: str) -> bool:
            setup = Setup(stack.framework, os="linux", cudnn=version)
            return not exact and check(setup, self.site.facts).verdict == "ok"

        # The release that the build was made with; failing that, any that it accepts.
        for fits in (lambda version: within(version, wanted), accepted):
            planned = (copy for copy in self.chosen if copy.cuda == kit.name and fits(copy.version))
            copy = (
                next(planned, None) or self._own(kit, fits) or self._in_toolkit(kit, fits) or self._packaged(kit, fits)
            )
            if not copy and (archives := self._runnable(self._archives(kit, fits))):
                copy = self._install(kit, *_download(archives[-1]))
            if copy:
                self._choose(copy)
                return copy.directory
        raise _no_archive(kit, wanted)

    def _choose(self, copy: Copy) -> None:
        if copy not in self.chosen:
            self.chosen.append(copy)
            self.part.summary.append(f"cuDNN {copy.version} for CUDA {copy.cuda} in {copy.directory}")

    def _own(self, kit: Kit, fits: Fits) -> Copy | None:
        found = [
            Copy(folder.version, kit.name, f"{path}/lib64")
            for path, folder in self.site.survey.folders.items()
            if folder.ours and folder.cuda == kit.name and re.fullmatch(r"\d+(\.\d+)*", folder.version)
            if fits(folder.version) and folder.has(_soname(folder.version)) and "include/cudnn.h" in folder.cudnn
        ]
        return max(found, key=lambda copy: (numbers(copy.version), copy.directory), default=None)

    def _packaged(self, kit: Kit, fits: Fits) -> Copy | None:
        version = next(filter(fits, cudnn_packages.installed(self.site, kit)), None)
        return Copy(version, kit.name, cudnn_packages.folder(self.site)) if version else None

    def _in_toolkit(self, kit: Kit, fits: Fits) -> Copy | None:
        """Someone's own copy in the toolkit, mended if need be."""
        if not (kit.folder and "" in kit.folder.cudnn.values()):
            return None
        for cudnn in self.site.host.cudnns:
            if cudnn.toolkit != kit.home or not (cudnn.version and fits(cudnn.version)):
                continue
            soname = _soname(cudnn.version)
            links = wanted_links({file.name: file.kind for file in cudnn.files})
            private = sorted(kit.folder.private)
            if self.site.may_change(kit.home) and (links or private):
                self._mend(cudnn, links, private)
                if soname not in links and all(file.name != soname or file.kind == "dangling" for file in cudnn.files):
                    continue
            elif not kit.folder.has(soname):
                continue
            return Copy(cudnn.version, kit.name, cudnn.directory)
        return None

    def _mend(self, cudnn: Cudnn, links: dict[str, str], private: list[str]) -> None:
        if cudnn.directory in self.mended:
            return
        self.mended.append(cudnn.directory)
        site = self.site

        def run(remote: Remote) -> None:
            remote.as_root(site.system).call(
                host_cudnn.mend,
                state=site.state,
                directory=cudnn.directory,
                links=links,
                toolkit=cudnn.toolkit or cudnn.directory,
                system=site.system,
            )

        before = [f"{name} is no link" for name in links] + [f"{name} is not readable by all" for name in private]
        after = [f"{name} -> {target}" for name, target in links.items()] + [f"{name} a+r" for name in private]
        self.part.steps.append(
            Step("cudnn", f"mend cuDNN in {cudnn.directory}", "\n".join(before), "\n".join(after), Closure(run))
        )

    def _archives(self, kit: Kit, fits: Fits) -> list[CudnnArchive]:
        known = self.site.facts.cudnn_archives(cuda=kit.name) if self.site.host.arch == "x86_64" else []
        return [archive for archive in known if archive.linux_url and fits(archive.version)]

    def _runnable(self, archives: list[CudnnArchive]) -> list[CudnnArchive]:
        return [archive for archive in archives if cudnn_packages.runs_here(self.site, archive)]

    def _source(self, kit: Kit, wish: CudnnWish) -> tuple[str, Installer]:
        if wish.installer:
            return wish.version, require(wish.installer)
        archives = self._archives(kit, lambda version: within(version, wish.version))
        if not archives:
            raise _no_archive(kit, wish.version, self._archives(kit, bool))
        if not (runnable := self._runnable(archives)):
            older = self._runnable(self._archives(kit, bool))
            message = f"cuDNN {wish.version} needs GPUs of compute capability {archives[0].min_capability} or more."
            fix = f"Ask for cuDNN {older[-1].version}." if older else "Ask for an older CUDA and cuDNN."
            raise Refusal(Code.GPU_TOO_OLD, message, fix, archives[0].source)
        return _download(runnable[-1])

    def _install(self, kit: Kit, version: str, installer: Installer) -> Copy:
        site, home = self.site, f"{self.site.root}/cudnn-{version}-cuda-{kit.name}"
        # Whether the builds that the facts know for this CUDA are named after another of its releases.
        any_minor = any(archive.cuda != kit.name for archive in site.facts.cudnn_archives(version, kit.name))
        any_minor = any_minor or not site.facts.cudnn_archives(cuda=kit.name)

        def run(remote: Remote) -> list[Finding]:
            (path,) = site.send(remote, [obtain(remote, installer)])
            place: dict[str, Any] = {"home": home, "seen": site.survey.folder(home).version}
            given: dict[str, Any] = {"path": path, "version": version, "cuda": kit.name, "any_minor": any_minor}
            return kept_findings(
                remote.as_root(site.system).call(host_cudnn.install, state=site.state, **place, **given)
            )

        title = f"install cuDNN {version} for CUDA {kit.name}"
        title += f"; delete the one in {home}" if site.survey.folder(home).ours else ""
        self.part.steps.append(Step("cudnn", title, "", home, Closure(run)))
        return Copy(version, kit.name, f"{home}/lib64")

    def _attach(self, kit: Kit, copy: Copy) -> None:
        site, home = self.site, copy.directory.removesuffix("/lib64")
        there = dict(kit.folder.cudnn) if kit.folder else {}
        if not site.may_change(kit.home):
            return
        if foreign := sorted(name for name, source in there.items() if not source):
            message = f"{kit.home} holds another cuDNN, which builds will find in place of {copy.version} in {home}."
            fix = f"If nobody needs it, delete {', '.join(foreign[:6])}{' and the like' if foreign[6:] else ''} there."
            self.part.findings.append(Finding(Code.LIBRARY_SHADOWED, "warning", message, fix, kit.home))
            return
        files = site.survey.folder(home).cudnn
        if files and there == dict.fromkeys(files, home) and site.survey.folder(home).has(_soname(copy.version)):
            return

        def run(remote: Remote) -> None:
            remote.as_root(site.system).call(
                host_cudnn.attach, state=site.state, home=home, toolkit=kit.home, system=site.system
            )

        self.mended += [f"{kit.folder.real}/"] if kit.folder else []
        before = "\n".join(sorted(set(there.values())))
        self.part.steps.append(Step("cudnn", f"link cuDNN {copy.version} into {kit.home}", before, home, Closure(run)))


def _soname(version: str) -> str:
    return f"libcudnn.so.{numbers(version)[0]}"


def _download(archive: CudnnArchive) -> tuple[str, Installer]:
    return archive.version, Installer(archive.linux_url or "", archive.linux_checksum)


def _no_archive(kit: Kit, version: str, others: list[CudnnArchive] | None = None) -> Refusal:
    known = ", ".join(dict.fromkeys(release_of(archive.version) for archive in others or ()))
    entry = f'{{version: "{kit.name}", cudnn: {{version: "{version}", installer: FILE}}}}'
    fix = f"If NVIDIA offers it after a login, download it and add `{entry}` to gpulab_cuda."
    message = f"No archive of cuDNN {version} for CUDA {kit.name} is known to be had without a login."
    return Refusal(Code.CUDNN_MISMATCH, message, f"Ask for one of {known}. {fix}" if known else fix)
