"""Which toolkits a Linux host can use, and where a new one goes."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Sequence
from posixpath import dirname

from ...._config.toolkit import ToolkitEntry
from ...._config.variables import Config
from ...._core.findings import Code, Finding, InputError
from ...._core.versions import minor, numbers
from ...._hostinfo.host import Host, Toolkit
from ...._hostinfo.toolkit_survey import ToolkitSurvey
from ...._rules.model import Stack
from ...cuda import InstallArea, PlannedToolkit, Refusal
from ...step import Action
from ..system import Installation, ToolkitSystem
from . import compiler, default, install, remove


class LinuxToolkits(ToolkitSystem):
    """A subclass adds the routes through its distribution's package manager."""

    @abstractmethod
    def from_packages(self, toolkit: PlannedToolkit) -> Installation:
        """Return the installation for an entry whose `source` is one of `install.PACKAGE_SOURCES`."""

    @abstractmethod
    def with_packaged_gcc(self, test: compiler.KernelTest, fallback: Action | None) -> Action | None:
        """Return an action that installs the distribution's gcc and runs the test, or None if there can be none."""

    @abstractmethod
    def with_packages_removed(self, release: str, folders: remove.RemoveFolders) -> tuple[Action, tuple[str, ...]]:
        """Return an action that removes this release's packages and then the folders, and the packages' names."""

    @staticmethod
    def default_release(host: Host, config: Config) -> str | None:
        link = f"{InstallArea.on_linux(host, config).folder}/cuda"
        target = host.toolkit_survey.links.get(link, "") if host.toolkit_survey else ""
        return found[1] if (found := re.search(r"/cuda-(\d+\.\d+)$", target)) else None

    @property
    def survey(self) -> ToolkitSurvey:
        return self.context.host.toolkit_survey or ToolkitSurvey()

    def usable(self) -> list[Toolkit]:
        """The newest comes first, and among equals the one that this scope manages."""
        toolkits = [
            each
            for each in self.context.host.toolkits
            # Other users may be unable to read a toolkit in someone's home.
            if each.path.startswith(("/usr", "/opt/")) or not self.context.system_scope
            if not self._open_to_others(each.path)
        ]
        return sorted(toolkits, key=lambda each: (numbers(each.release or "0"), self._manages(each.path)), reverse=True)

    def can_be_default(self, toolkit: Toolkit) -> bool:
        # The distribution's toolkit is spread over /usr, so it cannot be CUDA_HOME or take a cuDNN.
        return bool(toolkit.nvcc) and toolkit.path != "/usr"

    def has_libraries(self, toolkit: Toolkit, stack: Stack) -> bool:
        folder, usr = self.survey.folder(toolkit.path), self.survey.folder("/usr")
        # The packages of CUDA 10.1 and 10.2 put cuBLAS in /usr, where the loader finds it anyway.
        return all(
            folder.has(name) or (folder.packaged and usr.has(name))
            for name in stack.libraries
            if name.startswith("libcu") and not name.startswith(("libcudnn", "libcuda.so"))
        )

    def own_version(self, toolkit: Toolkit) -> str | None:
        folder = self.survey.folder(toolkit.path)
        return folder.version if folder.ours and self._manages(toolkit.path) else None

    def library_dirs(self, toolkit: PlannedToolkit) -> tuple[str, ...]:
        if toolkit.home == "/usr":
            return tuple(self.survey.folder("/usr").libraries)
        return f"{toolkit.home}/lib64", f"{toolkit.home}/extras/CUPTI/lib64"

    def installation(self, entry: ToolkitEntry) -> Installation:
        facts, glibc = self.context.facts, self.context.host.glibc
        known = facts.cuda(entry.version)
        if known is None and not ("." in entry.version and (entry.installer or entry.source == "apt")):
            releases = ", ".join(dict.fromkeys(each.minor for each in facts.cuda_releases))
            raise InputError(f"No CUDA {entry.version} is known.", f"Write one of {releases}, or give its `installer`.")
        release = known.minor if known else minor(entry.version)
        toolkit = PlannedToolkit(release, f"{self.context.area.folder}/cuda-{release}", known, entry, installed=False)
        self._refuse_occupied_folder(toolkit)
        if known and known.glibc and glibc and numbers(glibc) < numbers(known.glibc):
            message = f"CUDA {release} needs glibc {known.glibc}, and this host has {glibc}."
            raise Refusal(Code.OS_UNSUPPORTED, message, "Ask for an older CUDA, or upgrade the system.", known.source)
        if not (entry.installer or self.context.takes_files_of(release)):
            message = f"NVIDIA's downloads of CUDA {release} for aarch64 are for servers, and do not work on a Jetson."
            fix = "Install the toolkit of its JetPack, and name that release. gpulab then uses it."
            raise Refusal(Code.OS_UNSUPPORTED, message, fix, "conda-forge/cuda-feedstock:recipe/doc")
        if entry.source in install.PACKAGE_SOURCES:
            return self.from_packages(toolkit)
        return install.from_files(self.context, toolkit, replaces=self.survey.folder(toolkit.home).version)

    def plan_test(self, toolkit: PlannedToolkit, driver: str | None, runs_here: bool) -> None:
        compiler.plan_test(self.context, self.survey, toolkit, self.part, self.with_packaged_gcc)

    def plan_removal(self, release: str) -> list[str]:
        folders = remove.folders_of(self.context, self.survey, release)
        action, packages = self.with_packages_removed(release, folders)
        self.part.findings += remove.copies_elsewhere(self.context, release, folders.homes)
        if folders.homes or packages:
            self.part.steps.append(remove.step(self.context, self.survey, release, folders.homes, packages, action))
        return [*folders.homes, *default.still_named(self.survey, f"{self.context.area.folder}/cuda-{release}")]

    def plan_default(
        self, named: Sequence[PlannedToolkit], removed: Sequence[str], found: Sequence[Finding]
    ) -> list[Finding]:
        self.part.steps += remove.unfinished(self.context, self.survey) + default.unfinished(self.context, self.survey)
        return default.plan_default(self.context, self.survey, named, removed, found, self.part)

    def _manages(self, home: str) -> bool:
        return dirname(home) == self.context.area.folder

    def _open_to_others(self, home: str) -> str:
        """Return a path by which another user could change what root runs, or what every user loads."""
        return self.survey.folder(home).exposed if self.context.system_scope or self.context.host.uid == 0 else ""

    def _refuse_occupied_folder(self, toolkit: PlannedToolkit) -> None:
        home, there = toolkit.home, self.survey.folders.get(toolkit.home)
        if there is None:
            return
        packaged = toolkit.entry.source in install.PACKAGE_SOURCES
        removal = f'`gpulab_cuda: [{{version: "{toolkit.release}", state: absent}}]`'
        if path := self._open_to_others(home):
            fix = "If you trust its files, give them to root (chown -R root:, chmod -R go-w). Or move it away."
            raise Refusal(Code.CUDA_MISMATCH, f"Root would use {home}, but another user can change {path}.", fix, home)
        if not there.ours and not packaged:
            message = f"{home} is not a complete CUDA {toolkit.release}, and gpulab did not make it."
            raise Refusal(Code.CUDA_MISMATCH, message, f"Move it away, or run once with {removal}.", home)
        if there.ours and packaged:
            message = f"The packages of CUDA {toolkit.entry.version} need {home}, where gpulab has put a toolkit."
            raise Refusal(Code.CUDA_MISMATCH, message, f"Run once with {removal}.", home)
