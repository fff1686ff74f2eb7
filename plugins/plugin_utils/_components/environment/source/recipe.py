"""What one release of TensorFlow is built with: the inventory's settings, completed from the facts."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from .... import _rules
from ...._config.build import BuildConfig
from ...._config.environment import Environment
from ...._config.toolkit import Installer
from ...._core.findings import InputError
from ...._core.versions import admits, minor, numbers
from ...._facts import Build, Facts
from ...._facts.source import BazelRule, SourceArchive, SourceRule, Upstream
from ...._facts.wheels.gpu_code import in_order
from ...._facts.wheels.libraries import cudnn_library
from ...._facts.wheels.needs import WheelNeeds
from ...._hostinfo.host import Host
from ...._rules.model import Device

FAMILY = "tensorflow"
ANY_GCC = 99


@dataclass(frozen=True)
class Recipe:
    facts: Facts
    wish: BuildConfig
    published: Build  # this release as its makers built it, or the last one before it that is known
    rules: tuple[SourceRule, ...]
    python: str
    cuda: str | None  # None for the CPU
    cudnn: str | None
    cutoff: date | None  # of the published release's dependencies

    def one(self, name: str) -> Any:
        return next((getattr(rule, name) for rule in reversed(self.rules) if getattr(rule, name)), None)

    def all(self, name: str) -> list[str]:
        return [word for rule in self.rules for word in getattr(rule, name)]

    @property
    def label(self) -> str:
        return f"TensorFlow {self.wish.release}"

    @property
    def needs_toolkit(self) -> bool:
        return bool(self.cuda) and self.one("toolkit") == "local"

    @property
    def bazel(self) -> str:
        return self.wish.bazel.version or str(self.one("bazel"))

    @property
    def bazel_rule(self) -> BazelRule:
        return next(rule for rule in self.facts.rows(BazelRule) if admits(rule.bazel, self.bazel))

    @property
    def bazel_is_packaged(self) -> bool:
        known = self._archive("bazel", self.bazel)
        return bool(known and known.binary) and not self.wish.bazel.from_source

    @property
    def settings(self) -> str:
        """A digest of what makes one wheel differ from another, but for the source, the GPUs and the builder."""
        wish = self.wish
        return digest(
            wish.release, minor(self.python), self.cuda, self.cudnn, wish.bazel.version, wish.python.from_source,
            wish.compiler, wish.configure, wish.options,
        )  # fmt: skip

    def upstream(self, name: str, version: str = "") -> Installer:
        url = next(row.url for row in self.facts.rows(Upstream) if row.name == name)
        known = self._archive(name, version)
        return Installer(url.replace("{version}", version), known.checksum if known else None)

    def capabilities(self, gpus: Sequence[str]) -> tuple[str, ...]:
        """List what to compile for. A GPU that is newer than the toolkit runs the PTX of the newest that it knows."""
        toolkit, found = self.facts.cuda(self.cuda) if self.cuda else None, set()
        for name in gpus if toolkit else ():
            if (gpu := self.facts.gpu(name)) is None:
                fix = "Give its compute capability, as in `gpulab_assume: {gpu: sm_89}`."
                raise InputError(f"gpulab does not know what to compile for the GPU {name}.", fix)
            assert toolkit is not None
            wanted = min(gpu.capability, toolkit.max_capability, key=numbers)
            found.add(max(wanted, toolkit.min_capability, key=numbers))  # and the rules refuse an older one
        return in_order(found)

    def compiler(self, host: Host) -> str | None:
        """Choose the system's gcc if it fits, or else the newest that does."""
        fitting = {
            gcc: numbers(version)
            for gcc, version in host.gcc.items()
            if "g++".join(gcc.rsplit("gcc", 1)) in host.gxx and numbers(version)[0] in self.gccs
        }
        return self.wish.compiler or max(fitting, key=lambda gcc: (gcc == "/usr/bin/gcc", fitting[gcc]), default=None)

    @property
    def gccs(self) -> list[int]:
        """The major versions that this release, its nvcc and a Bazel that is to be compiled all accept."""
        toolkit = self.facts.cuda(self.cuda) if self.cuda else None
        bounds = [self.one("gcc"), f"<={toolkit.max_gcc}" if toolkit and toolkit.max_gcc else None]
        bounds = [] if self.one("local_compiler") else bounds
        bounds += [] if self.bazel_is_packaged else [self.bazel_rule.gcc]
        return [major for major in range(ANY_GCC + 1) if admits(",".join(filter(None, bounds)), str(major))]

    def needs(self, capabilities: Sequence[str], read: WheelNeeds | None = None) -> WheelNeeds:
        """Describe the wheel to come. For one that was `read`, add what its binaries lack, such as cuDNN's minor."""
        python = minor(self.python)
        needs = read or WheelNeeds(
            f"{self.label} from source", FAMILY, self.wish.release, "linux", (python,), None, (), (), (), None, None,
            None, (), (),
        )  # fmt: skip
        if not (self.cuda and self.cudnn):
            return needs
        libraries = (*needs.libraries, cudnn_library(self.cudnn, "linux"))
        needs = replace(needs, cuda=self.cuda, cudnn=self.cudnn, libraries=tuple(dict.fromkeys(libraries)))
        return needs if needs.sass else replace(needs, sass=tuple(capabilities), ptx=tuple(capabilities))

    def _archive(self, name: str, version: str) -> SourceArchive | None:
        return next((row for row in self.facts.rows(SourceArchive) if (row.name, row.version) == (name, version)), None)


def make_recipe(environment: Environment, device: Device, facts: Facts) -> Recipe:
    wish = environment.build
    assert wish is not None
    rules = [r for r in facts.rows(SourceRule) if admits(r.tensorflow, wish.release) and r.device in ("any", device)]
    earlier = [
        build
        for build in facts.builds(FAMILY)
        if build.os == "linux" and build.version.replace(".", "").isdecimal()
        if numbers(build.version) <= numbers(wish.release) or minor(build.version) == minor(wish.release)
    ]
    if not (rules and earlier):
        raise InputError(f"gpulab does not know how TensorFlow {wish.release} is built.", "Take 1.0 or later.")
    published = max(earlier, key=lambda build: (build.version == wish.release, numbers(build.version)))
    usual = _rules.solve(_rules.Setup(f"{FAMILY}=={published.version}", os="linux"), facts).stack
    python = environment.python or ""
    if "." not in python:
        fitting = [each for each in published.python if each.split(".")[0] == python]
        if python and not fitting:
            fix = f'Leave `python` out, or write it as in "{published.python[-1]}".'
            raise InputError(f"TensorFlow {wish.release} is not known to build with Python {python}.", fix)
        python = fitting[-1] if fitting else usual.python if usual else published.python[-1]
    if not all(part.isdecimal() for part in python.split(".")):
        raise InputError(f"A build needs a plain version of Python, not {python!r}.", 'Write it as in "3.12".')
    cuda, cudnn = _libraries(environment, published, facts) if device == "gpu" else (None, None)
    return Recipe(facts, wish, published, tuple(rules), python, cuda, cudnn, usual.cutoff if usual else None)


def _libraries(environment: Environment, published: Build, facts: Facts) -> tuple[str, str]:
    """Choose CUDA and cuDNN: as asked, or else the release's own. Another CUDA gets the newest such cuDNN."""

    def version(asked: str | None, usual: str | None) -> str:
        if asked and not all(part.isdecimal() for part in asked.split(".")):
            raise InputError(f"A build needs plain versions of CUDA and cuDNN, not {asked!r}.", 'Write "7.5".')
        return minor(usual if usual and asked in (None, usual.split(".")[0]) else asked or "")

    toolkit = facts.cuda(version(environment.cuda, published.cuda))
    if toolkit is None:
        raise InputError(f"No CUDA {environment.cuda} is known.", "Add it in a file named by gpulab_facts.")
    usual = published.cudnn_tested or published.cudnn or "0"
    cudnn = version(environment.cudnn, usual)
    if "." in (environment.cudnn or ""):
        return toolkit.minor, cudnn
    offered = [minor(each.version) for each in facts.cudnn_archives(cuda=toolkit.minor) if each.linux_url]
    alike = [each for each in offered if numbers(each)[0] == numbers(cudnn)[0]]
    nearest = [each for each in alike if numbers(each) >= numbers(cudnn) and toolkit.minor == published.cuda]
    choices = nearest[:1] or alike
    if not (choices := choices or ([] if environment.cudnn else offered)):
        raise InputError(f"No cuDNN {cudnn} is known for CUDA {toolkit.minor}.", 'Name one, as in `cudnn: "5.1"`.')
    return toolkit.minor, choices[-1]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]
