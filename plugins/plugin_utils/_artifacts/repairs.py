"""What is wrong with the contents of a draft lock, and the changes that may put it right, the best one first."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from packaging.requirements import Requirement
from packaging.version import Version

from .._core.findings import Code, Finding, Severity, errors
from .._core.versions import major
from .._facts import Facts
from .._rules.toolkit import first_cudnn_without
from .conda_overlap import same_release_specs
from .contents import Clash, Contents
from .gpu_needs import hardware_findings
from .lock import Examined, Hardware, PipPackage
from .nvidia_libraries import FIRST_WITH_WHEELS, cuda_in, library_of, major_of, wheel_for
from .question import Metadata, name_of

_RELEASES_BACK = 31  # series; a search among them reads five wheels at most


@dataclass(frozen=True)
class Repair:
    note: str
    requirements: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()
    conda_specs: tuple[str, ...] = ()
    left_out: tuple[Metadata, ...] = ()  # distributions for which another stands


@dataclass(frozen=True)
class Problem:
    finding: Finding  # a warning becomes a note where no repair works
    repairs: Iterable[Repair]


def family_of(name: str, facts: Facts) -> str:
    """Return a distribution's family: the builds of one project, which install the same modules."""
    if found := re.fullmatch(r"(opencv)(-contrib)?-python(-headless)?|(cupy)(-cuda\d+x?)?", name):
        return found[1] or found[4]
    framework = facts.framework(name)
    return framework.family if framework and name in framework.names else name


class Repairer:
    def __init__(
        self, contents: Contents, hardware: Hardware, older: Callable[[PipPackage], Sequence[PipPackage]]
    ) -> None:
        """`older` gives the earlier releases of a wheel that the user's requirements allow, the newest first."""
        self._contents, self._hardware, self._older = contents, hardware, older

    def problems(self) -> Iterator[Problem]:
        """Find the problems. Those that the lists of files show come first, since the others need whole wheels."""
        contents = self._contents
        for clash in contents.clashes():
            yield Problem(contents.clash_finding(clash), self._for_clash(clash))
        if not contents.cuda:
            return
        if specs := same_release_specs(contents):
            label = contents.stack.framework
            message = f"The conda packages bring other releases of the CUDA libraries that {label} loads."
            fix = f"Take them from PyPI, under `packages`, or name releases of them that allow {', '.join(specs)}."
            note = f"The conda packages are held to {', '.join(specs)}, as {label} is."
            finding = Finding(Code.PACKAGE_CONFLICT, "error", message, fix, "the packages' own files")
            yield Problem(finding, [Repair(note, conda_specs=tuple(specs))])
        for name in contents.wheels:
            yield from self._second_framework(name)
        for name, package in contents.examined.items():
            for finding in errors(self._judged(package, contents.wheels[name])):
                back = finding.code != Code.GPU_TOO_NEW
                yield Problem(finding, self._step_back(name, self._too_recent, finding.message) if back else ())
        # Some libraries have one name in several CUDAs. They are added for the environment's own first.
        for package in sorted(contents.examined.values(), key=self._is_for_another_cuda):
            if contents.missing(package):
                finding = contents.missing_finding(package)
                finding = replace(finding, severity="warning") if package.optional else finding
                yield Problem(finding, self._for_libraries(package))

    def _for_clash(self, clash: Clash) -> Iterator[Repair]:
        contents, first, second = self._contents, clash.first, clash.second
        if not isinstance(first, PipPackage):
            return
        family = family_of(first.name, contents.facts)
        if family == family_of(second.name, contents.facts):
            yield from self._one_for_both(first, second, family)
            return
        # Builds of one NVIDIA library for two CUDAs: what asks for the newer one has older releases that do not.
        older, newer = sorted((first, second), key=lambda package: cuda_in(package.name) or 0)
        if cuda_in(older.name) and newer.name not in contents.of_framework | contents.named:
            for parent in contents.parents(newer.name):
                why = f"{parent} {contents.wheels[parent].version} needs {newer.name}, which overwrites {older.name}."
                yield from self._step_back(parent, partial(self._requires, newer.name), why)

    def _one_for_both(self, first: PipPackage, second: PipPackage, family: str) -> Iterator[Repair]:
        contents = self._contents
        wanted = contents.of_framework | contents.named

        def merit(package: PipPackage) -> tuple[bool | int, ...]:
            name = package.name
            # OpenCV's windows need libGL, which servers lack. Otherwise the larger build has all of the smaller one.
            windows = ("headless" not in name) == (name in wanted)
            return name in contents.of_framework, "contrib" in name, name in wanted, windows, package.size

        loser, winner = sorted((first, second), key=merit)
        if loser.name in contents.of_framework or (loser.name in wanted and family != "opencv"):
            return
        note = f"{winner.name} stands for {contents.describe(loser).replace(f' {loser.version}', '', 1)}, "
        note += "since both install the same files."
        extras = contents.listings[loser.name].metadata.extras
        # Whatever asks for the loser must accept the version that is really there.
        for version in dict.fromkeys((winner.version, loser.version)):
            left_out = (Metadata(loser.name, version, extras=extras),)
            yield Repair(note, constraints=(f"{winner.name}=={version}",), left_out=left_out)

    def _second_framework(self, name: str) -> Iterator[Problem]:
        """Offer the GPU extra for JAX or TensorFlow as a dependency, since nothing else asks for that extra."""
        contents, wheel = self._contents, self._contents.wheels[name]
        framework, cuda = contents.facts.framework(name), major(contents.cuda or "0")
        if not framework or name not in framework.names or name in contents.of_framework or contents.os != "linux":
            return
        if any(name_of(each.name) == name and "cpu" in each.extras for each in contents.asked):
            return
        builds = [each for each in contents.facts.builds(name) if each.name == name and each.extras]
        builds = [each for each in builds if major(each.cuda or "0") == cuda and each.origin == "pypi"]
        same = [each for each in builds if Version(each.version) == Version(wheel.version)]
        requirements = [f"{name}[{each.extras[0]}]=={wheel.version}" for each in same]
        if framework.backend:
            if contents.has_gpu_backend(name):
                return
            if builds:  # the newest release may still lack its plugin
                newest = max(builds, key=lambda each: Version(each.version))
                oldest = min(Version(each.version) for each in builds if newest.extras[0] in each.extras)
                requirements.append(f"{name}[{newest.extras[0]}]>={oldest}")
        elif not same or contents.has_extra(name, same[0].extras[0]):
            return
        message = f"{contents.describe(wheel)} has no GPU support for CUDA {cuda} that fits beside the other packages."
        fix = f"List another release of {name} under `packages`, or give it an environment of its own."
        severity: Severity = "error" if framework.backend and name in contents.named else "warning"
        note = f"{name} got its extra for CUDA {cuda}, without which it cannot use a GPU."
        finding = Finding(Code.CPU_ONLY_BUILD, severity, message, fix, f"the files of {wheel.file}")
        yield Problem(finding, [Repair(note, (requirement,)) for requirement in requirements])

    def _for_libraries(self, package: Examined) -> Iterator[Repair]:
        contents, cuda = self._contents, package.cuda or "0"
        files, wheel = contents.missing(package), contents.wheels[package.name]
        if self._is_newer(package) and not package.optional:
            why = (
                f"{wheel.name} {wheel.version} is for CUDA {cuda}, and {contents.stack.framework} for {contents.cuda}."
            )
            yield from self._step_back(package.name, self._too_recent, why)
        if any(contents.other_cuda(package, file) for file in files):
            return
        note = f"{', '.join(files)} {'was' if len(files) == 1 else 'were'} added for {package.name}."
        wheels = [wheel_for(file, cuda) for file in files]
        if all(wheels):
            limits = {first_cudnn_without(gpu, contents.facts) for gpu in self._hardware.gpus} - {None}
            constraints = tuple(f"nvidia-cudnn-cu{major(cuda)}<{limit}" for limit in sorted(map(str, limits)))
            yield Repair(note, tuple(dict.fromkeys(filter(None, wheels))), constraints)
        if major(cuda) <= FIRST_WITH_WHEELS:
            specs = []
            for file in files:
                library = library_of(file)
                if library and library.in_toolkit:
                    specs.append(f"cudatoolkit {cuda}.*")
                elif library and library.conda:
                    specs += [f"{library.conda[0]} {major_of(file)}.*", f"cudatoolkit {cuda}.*"]
            yield Repair(note, conda_specs=tuple(dict.fromkeys(specs)))

    def _step_back(self, name: str, too_recent: Callable[[PipPackage], bool], why: str) -> Iterator[Repair]:
        """Find the newest earlier release that fits, by bisection: a project never returns to an old CUDA or GPU."""
        releases = self._older(self._contents.wheels[name])[:_RELEASES_BACK]
        first = bisect_left(releases, True, key=lambda release: not too_recent(release))
        if first < len(releases):
            version = releases[first].version
            yield Repair(f"{name} is held at {version} or earlier. {why}", constraints=(f"{name}<={version}",))

    def _requires(self, name: str, release: PipPackage) -> bool:
        requires = map(Requirement, self._contents.files.listing(release).metadata.requires)
        return any(name_of(str(each)) == name and self._contents.target.wants(each) for each in requires)

    def _too_recent(self, release: PipPackage) -> bool:
        needs = self._contents.needs(release)
        codes = {finding.code for finding in errors(self._judged(needs, release))}
        return self._is_newer(needs) or bool(codes - {Code.GPU_TOO_NEW})

    def _is_for_another_cuda(self, package: Examined) -> bool:
        return major(package.cuda or "0") != major(self._contents.cuda or "0")

    def _is_newer(self, package: Examined) -> bool:
        return major(package.cuda or "0") > major(self._contents.cuda or "0")

    def _judged(self, package: Examined, wheel: PipPackage) -> list[Finding]:
        return hardware_findings(package, wheel.version, self._hardware, self._contents.os)
