"""One draft of a lock: conda packages first, then the wheels on top of them, until the two agree."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cached_property

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version

from .._core.findings import some
from .._core.redact import redact_data
from .._rules.drivers import is_older
from .._rules.model import Stack
from . import conda
from .cache import CachedFile
from .catalog import Catalog
from .conda_overlap import framework_names, name_in, pypi_equal, specs_that_bring
from .contents import Contents, Files
from .download import in_parallel
from .gather import Gatherer
from .lock import (
    WINDOWS_RUNTIME,
    CondaPackage,
    Lock,
    LockRequest,
    PipPackage,
    ProjectTerms,
    checked,
)
from .question import ChosenFile, Conflict, Metadata, name_of
from .repairs import Repair
from .sources import BuildFailed
from .target import OLDEST_GLIBC, WheelTarget, tagged_glibc
from .wheels import Wheels

_TOOLS = ["pip", "setuptools", "wheel"]  # old frameworks use the last two without saying so
_ROUNDS = 6  # of moving conda packages to where the wheels need them


class Locker:
    def __init__(
        self, catalog: Catalog, request: LockRequest, previous: Lock | None, repairs: Sequence[Repair]
    ) -> None:
        self._catalog, self._downloader = catalog, catalog.downloader
        self._request = request
        self._stack = stack = request.stack
        self._glibc = request.glibc or OLDEST_GLIBC
        self._keep = previous.conda if previous else ()
        self._to_date = previous is None and request.project != ProjectTerms()
        self._wheels = Wheels(catalog, request, previous, lambda: self._early_target)
        self._repairs = repairs
        self.holds: tuple[str, ...] = ()
        self.notes = [repair.note for repair in repairs]
        self._asked = list(self._wheels.extras)  # the user's own, and the equals of conda packages that cannot be had
        self._specs = [*(stack.conda_specs if stack else ()), *request.conda_specs]
        for repair in repairs:
            self._wheels.extras += repair.requirements
            self._wheels.constraints += repair.constraints
            self._specs += repair.conda_specs
        self._left_out = {each.name: each for repair in repairs for each in repair.left_out}
        self._urls: dict[str, str] = {}  # of wheels, by their file names
        python = request.python or (stack.python if stack else None)
        self._tools: list[list[str]] = [[]]  # the ways to get _TOOLS from conda-forge, best first
        if python or self._wheels.extras:
            self._specs.append(f"python {python}.*" if python else "python")
            self._tools.insert(0, _TOOLS)
            # setuptools is a dependency like any other: later releases drop what old code imports.
            if self._wheels.own and (setuptools := self._wheels.newest_by_cutoff("setuptools")):
                self._tools.insert(0, [*_TOOLS, f"setuptools <={setuptools}"])
        self._from_conda = bool(stack and not self._wheels.own)  # the framework itself
        self._companions = set(map(canonicalize_name, stack.companions)) if stack and self._from_conda else set()
        self._records: list[conda.Record] = []
        self._packages: list[CondaPackage] = []
        self._provided: dict[str, Metadata] = {}
        self._owners: dict[str, str] = {}  # the conda package of each provided distribution

    def lock(self) -> Lock:
        request, wheels = self._request, self._wheels
        asked = [Requirement(text) for text in wheels.extras if name_of(text) in self._companions - wheels.named]
        self._specs += [conda.spec_for(canonicalize_name(item.name), item) for item in asked]
        for _ in range(_ROUNDS):
            self._solve_conda()
            more = self._stated_needs()
            if not more:
                choices, notes, more = self._resolve_wheels()
            if not more:
                break
            self._specs += self._within_reach(more)
        else:
            raise Conflict(f"conda-forge and pip do not agree on {', '.join(more)}.")
        notes, self._urls = [*notes, *self.notes], {choice.file: choice.url for choice in choices}
        glibc = None if request.platform == "win-64" else self._glibc
        pip, said = wheels.packages(choices, self._target()) if wheels.own or wheels.extras else ([], [])
        packages, notes = (tuple(self._packages), tuple(pip)), [*notes, *said]
        wish, stack = redact_data(request.wish), self._locked_stack()
        lock = Lock(request.name, wish, date.today(), request.platform, glibc, stack, *packages, tuple(notes))
        return replace(lock, glibc=self._needed_glibc(lock))

    def unhindered(self) -> list[ChosenFile]:
        """Return the wheels that would be chosen if the framework were the only conda package."""
        if not (self._stack and self._asked):
            return []
        self._solve_conda()
        fixed = {
            name: self._provided[name] for name in (self._stack.family, *self._companions) if name in self._provided
        }
        try:
            return [each for each in self._wheels.resolve(self._target(), fixed)[0] if each.name not in self._provided]
        except (Conflict, BuildFailed):  # conda may bring the package that does not build
            return []

    def hold(self, wheels: Iterable[ChosenFile | PipPackage]) -> None:
        """Forbid releases earlier than these, for the packages that the user named.

        A resolver that meets an obstacle would go back through the years, to a release that asks for nothing.
        """
        named = set(map(name_of, self._asked)) - self._companions
        self.holds = tuple(f"{each.name}>={Version(each.version).public}" for each in wheels if each.name in named)
        self._wheels.constraints += self.holds

    def repaired(self, lock: Lock, repairs: Iterable[Repair], tried: list[Repair]) -> tuple[Locker, Lock] | None:
        """Lock again with the first repair that works. Each is added to `tried`, so that none is tried twice."""
        for repair in (each for each in repairs if each not in tried):
            tried.append(repair)
            locker = Locker(self._catalog, self._request, lock, [*self._repairs, repair])
            moving = set(map(name_of, (*repair.requirements, *repair.constraints)))
            moving |= {each.name for each in repair.left_out}
            locker.hold(each for each in lock.pip if each.name not in moving)
            with suppress(Conflict):
                return locker, locker.lock()
        return None

    @property
    def has_more_than_the_framework(self) -> bool:
        request = self._request
        return bool(self._asked or set(request.conda_specs) - {WINDOWS_RUNTIME}) or request.compilers == "true"

    @property
    def named_from_conda(self) -> list[str]:
        """The distributions that the user named as requirements, and that conda brings."""
        return sorted(set(map(name_of, self._asked)) & set(self._provided))

    def contents(self, lock: Lock) -> Contents:
        gatherer, urls = self._gatherer(lock), self._urls

        def get(package: CondaPackage | PipPackage) -> CachedFile:
            if package.file.endswith(".whl") and package.file in urls:
                return self._downloader.fetch(urls[package.file], f"sha256:{package.sha256}", name=package.file)
            return gatherer.get(package)

        files = Files(self._downloader, get, lambda package: urls.get(package.file))
        pairs = zip(self._packages, self._records, strict=True)
        with_python = [package for package, record in pairs if conda.is_for_python(record)]
        added = [text for repair in self._repairs for text in repair.requirements]
        return Contents(lock, files, self._request.hardware.facts, self._asked, with_python, added)

    def older(self, wheel: PipPackage) -> list[PipPackage]:
        """The last wheel of each earlier series on PyPI that the user's requirements allow, the newest first."""
        asked = [each.specifier for each in map(Requirement, self._asked) if name_of(each.name) == wheel.name]
        found: dict[Version, PipPackage] = {}
        for file in self._catalog.pypi.files(wheel.name) if wheel.source == "pypi" else ():
            sha256, fits = file.digests.get("sha256"), self._target().rank(file.filename) is not None
            if sha256 and fits and file.filename.endswith(".whl") and not file.is_yanked:
                version = parse_wheel_filename(file.filename)[1]
                if version < Version(wheel.version) and not version.is_prerelease and all(version in x for x in asked):
                    size = file.size or wheel.size
                    found[version] = checked(PipPackage(wheel.name, str(version), file.filename, sha256, size, "pypi"))
                    self._urls[file.filename] = file.url
        return list({version.release[:2]: found[version] for version in sorted(found)}.values())[::-1]

    def _solve_conda(self) -> None:
        while True:
            try:
                self._solve_with(self._tools[0])
                # The oldest packages hold setuptools as an egg, which installers of today do not see.
                if len(self._tools) < 3 or "setuptools" in self._provided:
                    break
            except Conflict:
                if len(self._tools) == 1:
                    raise
            del self._tools[0]
        self._keep = tuple(self._packages)
        if self._stack and not self._tools[0]:  # conda-forge lacks them for Python 3.5 on Windows
            self._wheels.extras += [tool for tool in _TOOLS if tool not in self._wheels.extras]
        if self._to_date:
            self._to_date = False
            self._hold_to_date()

    def _hold_to_date(self) -> None:
        """Give a project's date limit to the distributions that conda brings along, such as NumPy for PyTorch."""
        names = sorted(set(self._provided) - {*_TOOLS, *self._companions, self._stack.family if self._stack else ""})
        stated = {name_in(spec) for spec in self._specs} | {name_of(x) for x in self._asked if Requirement(x).specifier}
        late = {
            name: f"{self._owners[name]} <={then}"
            for name, then in zip(names, in_parallel(self._wheels.newest_by_cutoff, names), strict=True)
            if then and Version(self._provided[name].version) > then and stated.isdisjoint((name, self._owners[name]))
        }
        free = self._specs
        for held in (list(late), [name for name in late if name == "numpy"], []) if late else ():
            self._specs = [*free, *(late[name] for name in held)]
            with suppress(Conflict):
                self._solve_with(self._tools[0])
                self._keep = tuple(self._packages)
                if rest := [name for name in late if name not in held]:
                    self.notes.append(f"These of conda's are later than the project's date: {some(rest, 12)}.")
                return

    def _solve_with(self, tools: list[str]) -> None:
        downloader, platform, cuda = self._downloader, self._request.platform, _drivers_cuda(self._request)
        try:
            self._records = conda.solve(downloader, self._specs + tools, platform, self._glibc, cuda, self._keep)
        except Conflict:
            if not self._move_each_alone(cuda):
                raise
            self._solve_with(tools)
            return
        # By their names first: conda-forge's builds of a framework are too large to download for nothing.
        if self._move_to_pypi(self._framework_names):
            self._solve_with(tools)
            return
        self._packages = [conda.describe(downloader, record) for record in self._records]
        self._provided, self._owners = {}, {}
        if not (self._wheels.own or self._wheels.extras or self._stack):
            return
        pairs = zip(self._packages, self._records, strict=True)
        owners = [package for package, record in pairs if conda.is_for_python(record)]
        for owner, found in zip(
            owners, in_parallel(lambda item: conda.distributions(downloader, item), owners), strict=True
        ):
            for metadata in found:
                # conda has met its dependencies, but not those of an extra that a wheel may ask for.
                optional = tuple(need for need in metadata.requires if re.search(r"\bextra ==", need))
                self._provided[metadata.name] = replace(metadata, requires=optional, requires_python=None)
                self._owners[metadata.name] = owner.name
        if self._move_to_pypi(self._owners[name] for name in self._framework_names if name in self._owners):
            self._solve_with(tools)
            return
        for name in self._wheels.named & set(self._provided):
            raise Conflict(f"{name} is given as a wheel, and the conda package {self._owners[name]} brings it too.")

    @cached_property
    def _framework_names(self) -> dict[str, str]:
        if not (self._stack and self._wheels.own):
            return {}
        own = self._wheels.own[-1 if self._stack.source in ("url", "wheel") else 0]
        return framework_names(self._stack, name_of(own), self._request.hardware.facts)

    def _move_each_alone(self, cuda: str | None) -> bool:
        """Try each conda package alone, since the conflict may come from conda-forge's unwanted framework build."""
        request, moved = self._request, False
        for spec in request.conda_specs if self._framework_names else ():
            if spec in self._specs and name_in(spec) not in dict(request.project.conda):
                try:
                    self._records = conda.solve(self._downloader, [spec], request.platform, self._glibc, cuda)
                except Conflict:
                    continue
                moved |= self._move_to_pypi(self._framework_names)
        return moved

    def _move_to_pypi(self, unwanted: Iterable[str]) -> bool:
        """Take from PyPI each conda package that would bring one of these. Returns whether there was any."""
        moving = specs_that_bring(unwanted, self._specs, self._records)
        for spec in moving:
            requirement = pypi_equal(self._downloader, spec, self._records, self._framework_names)
            self._specs.remove(spec)
            self._wheels.extras.append(requirement)
            self._asked.append(requirement)
            self.notes.append(
                f"{name_in(spec)} comes as the wheel {name_of(requirement)}, "
                "because the conda package would put conda-forge's build of the framework in place of the chosen one."
            )
        return bool(moving)

    @cached_property
    def _early_target(self) -> WheelTarget:
        """The target before the conda packages are chosen, for the packages that must be built to be named."""
        request, stack = self._request, self._stack
        specs = [*(stack.conda_specs if stack else ()), f"python {request.python or (stack.python if stack else 3)}.*"]
        cuda = _drivers_cuda(request)
        records = conda.solve(self._downloader, specs, request.platform, self._glibc, cuda, self._keep)
        python = next(str(each.version) for each in records if each.name.normalized == "python")
        return WheelTarget(request.platform, self._glibc, python)

    def _target(self) -> WheelTarget:
        python = next(package.version for package in self._packages if package.name == "python")
        return WheelTarget(self._request.platform, self._glibc, python)

    def _stated_needs(self) -> list[str]:
        """Return the specs that apply the pins and requirements to distributions that conda brings."""
        stated = map(Requirement, [*self._wheels.own, *self._wheels.extras, *self._wheels.constraints])
        return [
            conda.spec_for(self._owners[name], requirement)
            for requirement in stated
            if (name := canonicalize_name(requirement.name)) in self._provided
            and name not in self._wheels.overrides
            and self._target().wants(requirement)
            and not requirement.specifier.contains(self._provided[name].version, prereleases=True)
        ]

    def _resolve_wheels(self) -> tuple[list[ChosenFile], list[str], list[str]]:
        """Choose the wheels. Return them with notes, or else the conda specs that must be met first."""
        if not (self._wheels.own or self._wheels.extras):
            return [], [], []
        if self._stack and self._stack.cutoff:  # conda's packages give way before the date limit does
            with suppress(Conflict):
                return self._choose(in_time=True)
        return self._choose(in_time=False)

    def _choose(self, in_time: bool) -> tuple[list[ChosenFile], list[str], list[str]]:
        try:
            choices, notes = self._wheels.resolve(self._target(), self._left_out | self._provided, in_time=in_time)
        except Conflict as conflict:
            if more := self._make_room(str(conflict), in_time):
                return [], [], more
            raise
        # PyPI's torchvision cannot load against conda-forge's torch.
        more = [choice.name for choice in choices if choice.name in self._companions]
        return choices, notes, more

    def _make_room(self, account: str, in_time: bool) -> list[str]:
        """When a wheel needs another version of what conda brings, find one that suits it and ask conda for that."""
        words = {canonicalize_name(word) for word in re.findall(r"[A-Za-z][\w-]*(?:\.[A-Za-z][\w-]*)*", account)}
        loose = (words & set(self._provided)) - {self._stack.family if self._stack else "", *self._companions}
        if not loose:
            return []
        fixed = {name: metadata for name, metadata in self._provided.items() if name not in loose}
        return [
            f"{self._owners[choice.name]} {'<=' if Version(choice.version) < have else '>='}{choice.version}"
            for choice in self._wheels.resolve(self._target(), self._left_out | fixed, in_time=in_time)[0]
            if choice.name in loose
            and Version(choice.version) != (have := Version(self._provided[choice.name].version))
        ]

    def _within_reach(self, specs: list[str]) -> list[str]:
        """Loosen a version that conda-forge lacks, of a distribution that must come from there.

        That is done for a dependency's limit on setuptools, and for a project's own pin, within its series if possible.
        """
        stated, names, found = self._stated_needs(), {owner: name for name, owner in self._owners.items()}, []
        for spec in specs:
            owner, pin = name_in(spec), re.fullmatch(r"\S+ ==(\d+\.\d+)\.\d+", spec)
            looser = f"{owner} {pin[1]}.*" if pin and spec in stated and self._request.project.conda else ""
            looser = owner if owner == "setuptools" and spec not in stated else looser
            if looser and owner in names and not self._exists(spec):
                self._wheels.overrides += (names[owner],)
                self.notes.append(f"conda-forge lacks {spec} for this Python, so another release is taken.")
                spec = looser if self._exists(looser) else owner
            found.append(spec)
        return found

    def _exists(self, spec: str) -> bool:
        asked = [spec, f"python {self._target().short_python}.*"]
        with suppress(Conflict):
            return bool(conda.solve(self._downloader, asked, self._request.platform, self._glibc))
        return False

    def _locked_stack(self) -> Stack | None:
        stack = self._stack
        if not stack or not self._from_conda or stack.family not in self._provided:
            return stack
        version = next(item.version for item in self._packages if item.name == self._owners[stack.family])
        return replace(stack, version=version, framework=stack.framework.replace(stack.version, version))

    def _gatherer(self, lock: Lock) -> Gatherer:
        request = self._request  # its wish names a local wheel without the folder
        wish = {**request.wish, "given": [request.wheel and str(request.wheel.path), *request.addresses]}
        return Gatherer(self._downloader, lock, wish, request.base_dir)

    def _needed_glibc(self, lock: Lock) -> str | None:
        """Return the oldest glibc that all files run on. Source packages are built here, before any host is touched."""
        gatherer = self._gatherer(lock)
        needs: list[str | None] = [OLDEST_GLIBC, *conda.needed_glibc(self._records)]
        in_parallel(gatherer.get, [package for package in lock.pip if not package.file.endswith(".whl")])
        for package in lock.pip:
            if package.file.endswith("-any.whl") or package.compiled:
                continue
            if package.file.endswith(".whl") and package.source in ("pypi", "vendor", "index"):
                # A plain linux tag promises nothing, so the lock is held to the glibc that it was made for.
                needs.append(tagged_glibc(package.file) or lock.glibc)
            elif not (wheel := gatherer.get(package)).name.endswith("-any.whl") and lock.glibc:
                from .._facts.wheels import read_wheel_cached

                need = read_wheel_cached(wheel.path, self._downloader.cache.directory).glibc
                if need and Version(need) > Version(lock.glibc):
                    built = "" if wheel.name == package.file else ", as built on this controller,"
                    raise Conflict(f"{wheel.name}{built} needs glibc {need}, and the host has {lock.glibc}.")
                needs += [need, tagged_glibc(wheel.name)]
        return lock.glibc and min(lock.glibc, max(filter(None, needs), key=Version), key=Version)


def _drivers_cuda(request: LockRequest) -> str | None:
    """Return conda's `__cuda`: the newest CUDA that the driver has. Without it, conda-forge gives CPU builds."""
    stack, driver, facts = request.stack, request.hardware.driver, request.hardware.facts
    if not stack or stack.device != "gpu":
        return None
    os = "windows" if request.platform == "win-64" else "linux"
    needs = [(x.minor, x.driver_windows if os == "windows" else x.driver_linux) for x in facts.cuda_releases]
    served = (cuda for cuda, needed in needs if driver and needed and not is_older(driver, needed, facts, os))
    return max(served, key=Version, default=stack.cuda)
