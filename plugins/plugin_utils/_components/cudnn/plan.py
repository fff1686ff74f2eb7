"""Choose a cuDNN for each toolkit and environment: one that is there, or else a new one in a folder of its own."""

from __future__ import annotations

from ..._config.toolkit import CudnnEntry, Installer
from ..._core.findings import Code
from ..._core.versions import leading, minor, numbers, within
from ..._facts import CudnnArchive
from ..._rules import check
from ..._rules.model import Setup, Stack
from ..._systems.installers import require
from ..cuda import PlannedToolkit, Refusal
from ..step import Step
from .system import ROLE, CudnnCopy, CudnnSystem, Fits


class CudnnPlanner:
    def __init__(self, system: CudnnSystem) -> None:
        self._system, self._context, self._part = system, system.context, system.part
        self._chosen: list[CudnnCopy] = []

    def for_entry(self, toolkit: PlannedToolkit, entry: CudnnEntry) -> None:
        """Plan the cuDNN that an entry of gpulab_cuda names."""

        def fits(version: str) -> bool:  # an installed copy does not tell its fourth number
            return within(version, leading(entry.version, 3))

        if entry.source == "apt":
            self._choose(self._system.plan_packages(toolkit, entry))
        elif copy := self._system.in_toolkit(toolkit, fits):
            self._choose(copy)
        else:
            copy = self._own(toolkit, fits) or self._install(toolkit, *self._source(toolkit, entry))
            self._system.plan_attachment(toolkit, copy)
            self._choose(copy)

    def for_stack(self, toolkit: PlannedToolkit, stack: Stack, exact: bool) -> CudnnCopy:
        """Plan the cuDNN of an environment, and return it.

        The release that the framework was built with comes first. Unless `exact`, any that it accepts serves.
        """
        wanted = minor(stack.cudnn or "")

        def accepted(version: str) -> bool:
            setup = Setup(stack.framework, os=self._context.host.platform.os, cudnn=version)
            return check(setup, self._context.facts).verdict == "ok"

        copy = self._find_or_install(toolkit, lambda version: within(version, wanted))
        if copy is None and not exact:
            copy = self._find_or_install(toolkit, accepted)
        if copy is None:
            raise _no_archive(toolkit, wanted, [])
        first = all(other.cuda != toolkit.release for other in self._chosen)
        if self._system.attaches_for_environments and first and copy.home != toolkit.home:
            self._system.plan_attachment(toolkit, copy)
        self._choose(copy)
        return copy

    def _find_or_install(self, toolkit: PlannedToolkit, fits: Fits) -> CudnnCopy | None:
        copy = (
            next((each for each in self._chosen if each.cuda == toolkit.release and fits(each.version)), None)
            or self._own(toolkit, fits)
            or self._system.in_toolkit(toolkit, fits)
            or next((each for each in self._system.packaged_copies(toolkit) if fits(each.version)), None)
        )
        if copy:
            return copy
        for archive, installer in reversed(self._downloads(toolkit)):
            if self._context.can_run(archive) and fits(archive.version):
                return self._install(toolkit, archive.version, installer)
        return None

    def _choose(self, copy: CudnnCopy) -> None:
        if copy not in self._chosen:
            self._chosen.append(copy)
            self._part.summary.append(f"cuDNN {copy.version} for CUDA {copy.cuda} in {copy.library_dir}")

    def _own(self, toolkit: PlannedToolkit, fits: Fits) -> CudnnCopy | None:
        fitting = (copy for copy in self._system.own_copies(toolkit) if fits(copy.version))
        return max(fitting, key=lambda copy: (numbers(copy.version), copy.library_dir), default=None)

    def _downloads(self, toolkit: PlannedToolkit) -> list[tuple[CudnnArchive, Installer]]:
        """Return the releases that this host can download for the toolkit, oldest first."""
        archives = self._context.facts.cudnn_archives(cuda=toolkit.release)
        return [(archive, file) for archive in archives if (file := self._system.download_of(archive))]

    def _source(self, toolkit: PlannedToolkit, entry: CudnnEntry) -> tuple[str, Installer]:
        """Return the version and the file to install for an entry."""
        if entry.installer:
            return entry.version, require(entry.installer)
        downloads = self._downloads(toolkit)
        runnable = [(archive.version, file) for archive, file in downloads if self._context.can_run(archive)]
        if fitting := [(version, file) for version, file in runnable if within(version, entry.version)]:
            return fitting[-1]
        oldest = next((archive for archive, _ in downloads if within(archive.version, entry.version)), None)
        if oldest is None:
            raise _no_archive(toolkit, entry.version, [archive for archive, _ in downloads])
        message = f"cuDNN {entry.version} needs GPUs of compute capability {oldest.min_capability} or more."
        fix = f"Ask for cuDNN {runnable[-1][0]}." if runnable else "Ask for an older CUDA and cuDNN."
        raise Refusal(Code.GPU_TOO_OLD, message, fix, oldest.source)

    def _install(self, toolkit: PlannedToolkit, version: str, installer: Installer) -> CudnnCopy:
        how = self._system.installation(toolkit, version, installer)
        title = f"install cuDNN {version} for CUDA {toolkit.release}"
        title += f"; delete the one in {how.copy.home}" if how.replaces else ""
        self._part.steps.append(Step(ROLE, title, "", how.copy.home, how.action))
        return how.copy


def _no_archive(toolkit: PlannedToolkit, version: str, others: list[CudnnArchive]) -> Refusal:
    known = ", ".join(dict.fromkeys(minor(archive.version) for archive in others))
    entry = f'{{version: "{toolkit.release}", cudnn: {{version: "{version}", installer: FILE}}}}'
    fix = f"If NVIDIA offers it after a login, download it and add `{entry}` to gpulab_cuda."
    message = f"gpulab knows no download of cuDNN {version} for CUDA {toolkit.release} that serves this host."
    return Refusal(Code.CUDNN_MISMATCH, message, f"Ask for one of {known}. {fix}" if known else fix)
