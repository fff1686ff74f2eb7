"""The pip half of a lock: where each project may come from, and how far the cut-off can be kept."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime, timedelta

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version
from pypi_simple import DistributionPackage

from .._core.findings import GpulabError
from .._core.redact import redact
from .._core.versions import version_or_none
from .cache import CachedFile
from .catalog import Catalog
from .download import Downloader, in_parallel
from .index import Index
from .lock import LockRequest, PipPackage, checked
from .named import Place, place_of, plain_requirement
from .question import ChosenFile, Conflict, Metadata, Question, name_of
from .target import WheelTarget


class Wheels:
    def __init__(self, downloader: Downloader, request: LockRequest, preferred: Mapping[str, str]) -> None:
        self._downloader = downloader
        self._stack = stack = request.stack
        self._preferred = preferred
        self._catalog = Catalog(downloader)
        self._pypi = self._catalog.pypi
        self._from_vendor: dict[str, list[DistributionPackage]] = {}
        self._named: dict[str, tuple[Metadata, CachedFile, str]] = {}
        self.constraints = tuple(map(plain_requirement, stack.constraints)) if stack else ()
        self.own = list(map(plain_requirement, stack.requirements)) if stack else []  # the framework's
        self.extras: list[str] = []
        extras = f"[{','.join(stack.extras)}]" if stack and stack.extras else ""
        if stack and stack.source == "url":
            wheel = Place(stack.location or "").fetch(downloader, request.base_dir, stack.sha256)
            self.own.append(self._name(wheel, "url") + extras)
        elif request.wheel:
            self.own.append(self._name(request.wheel, "local") + extras)
        for text in request.requirements:
            if place := place_of(text):
                wheel = place.fetch(downloader, request.base_dir)
                self.extras.append(self._name(wheel, "url" if place.remote else "local") + place.extras)
            else:
                self.extras.append(plain_requirement(text))

    @property
    def named(self) -> set[str]:
        return set(self._named)

    def newest_by_cutoff(self, name: str) -> Version | None:
        if not (self._stack and self._stack.cutoff and self.own):
            return None
        files = self._pypi.files(name)
        in_time = (file for file in files if file.upload_time and file.upload_time.date() <= self._stack.cutoff)
        versions = (version_or_none(file.version) for file in in_time)
        return max((version for version in versions if version and not version.is_prerelease), default=None)

    def resolve(self, target: WheelTarget, provided: Mapping[str, Metadata]) -> tuple[list[ChosenFile], list[str]]:
        """Choose the files from indexes, with notes on limits that were relaxed. `provided` is what conda brings."""
        for _, wheel, _ in self._named.values():
            if target.rank(wheel.name) is None:
                raise Conflict(f"{wheel.name} is not built for {target}.")
        if not self.own and not self.extras:
            return [], []
        given = {**provided, **{name: metadata for name, (metadata, _, _) in self._named.items()}}
        cutoff, notes = self._stack.cutoff if self._stack else None, []
        if cutoff and not self._pypi.has_dates(["setuptools", *map(name_of, self.own + self.extras)]):
            cutoff, notes = None, ["The mirror gave no upload dates, so only the known pins were applied."]
        vendor = {name: files for name, files in self._vendor().items() if name not in given}
        # The facts pin some of a stack's own packages to a release that came later, and mean it.
        exempt = frozenset([*vendor, *(name_of(text) for text in self.own if _is_exact(text))])
        requirements = (*self.own, *self.extras)
        question = Question(target, requirements, self.constraints, given, vendor, self._preferred, cutoff, exempt)
        try:
            return self._ask(question), notes
        except Conflict:
            if not cutoff:
                raise
        return self._past_cutoff(question, cutoff)

    def packages(self, choices: list[ChosenFile]) -> list[PipPackage]:
        named = [
            checked(PipPackage(name, metadata.version, wheel.name, wheel.sha256, wheel.size, source))
            for name, (metadata, wheel, source) in self._named.items()
        ]
        return sorted([*named, *in_parallel(self._describe, choices)], key=lambda package: package.name)

    def _name(self, wheel: CachedFile, source: str) -> str:
        metadata = Metadata.of_wheel(wheel)
        if metadata.name in self._named and self._named[metadata.name][1] != wheel:
            raise Conflict(f"{wheel.name} and {self._named[metadata.name][1].name} are both {metadata.name}.")
        self._named[metadata.name] = metadata, wheel, source
        return metadata.name

    def _ask(self, question: Question) -> list[ChosenFile]:
        from . import resolve_old, resolve_uv

        resolve = resolve_uv.resolve if question.target.minor >= resolve_uv.OLDEST_PYTHON else resolve_old.resolve
        try:
            choices = resolve(self._catalog, question)
        except Conflict as conflict:
            raise self._pypi.refusal or conflict from None
        self._refuse_unmatched_companions(choices)
        self._refuse_stale_companions(choices)
        return choices

    def _refuse_stale_companions(self, choices: list[ChosenFile]) -> None:
        """Refuse the early torchvision that resolvers choose, if none matches torch, for its lack of a pin."""
        if not self._stack or not self.own:
            return
        companions = set(map(canonicalize_name, self._stack.companions))
        framework = next((choice for choice in choices if choice.name == name_of(self.own[0])), None)
        for choice in choices:
            if framework and choice.name in companions and choice.file.endswith("-any.whl"):
                born, its = self._uploaded(framework), self._uploaded(choice)
                pinned = any(name_of(text) == choice.name and "==" in text for text in self.extras)
                if born and its and born - its > timedelta(days=365) and not pinned:
                    raise Conflict(
                        f"No release of {choice.name} is made for {self._stack.framework}: "
                        f"only {choice.version}, from {its.year}, does not rule it out."
                    )

    def _refuse_unmatched_companions(self, choices: list[ChosenFile]) -> None:
        """Refuse a vendor's early releases of a companion, which accept any framework but work with none."""
        for choice in choices:
            files = self._from_vendor.get(choice.name, [])
            pinned = any(name_of(text) == choice.name and "==" in text for text in (*self.own, *self.extras))
            if self._stack and not pinned and "+" not in choice.version and any(map(_label, files)):
                file = next(file for file in files if file.filename == choice.file)
                needs = map(Requirement, Metadata.parse(self._catalog.metadata(file)).requires)
                bounds = (
                    bound for need in needs if name_of(need.name) == name_of(self.own[0]) for bound in need.specifier
                )
                if choice.name in self._stack.companions and not any(bound.operator == "==" for bound in bounds):
                    raise Conflict(
                        f"No release of {choice.name} is made for {self._stack.framework}: "
                        f"only {choice.version}, which names no release of it, does not rule it out."
                    )

    def _uploaded(self, choice: ChosenFile) -> datetime | None:
        return next((file.upload_time for file in self._pypi.files(choice.name) if file.filename == choice.file), None)

    def _past_cutoff(self, question: Question, cutoff: date) -> tuple[list[ChosenFile], list[str]]:
        """Resolve with a package that is newer than the date limit, keeping as much as possible within the limit."""
        try:
            own = self._ask(replace(question, requirements=tuple(self.own))) if self.own else []
        except Conflict:
            own = []
        of_the_day = {choice.name: choice.version for choice in own}
        later = replace(question, cutoff=None, preferred={**of_the_day, **question.preferred})
        pins = tuple(f"{name}=={version}" for name, version in of_the_day.items())
        try:
            choices = self._ask(replace(later, constraints=question.constraints + pins))
        except Conflict:
            if not pins:
                raise
            choices = self._ask(later)
        note = f"Not all of the packages were released by {cutoff}, so later releases were allowed"
        moved = [
            f"{item.name} {item.version}" for item in choices if of_the_day.get(item.name, item.version) != item.version
        ]
        if moved:
            note += f", and these of the framework's dependencies changed: {', '.join(sorted(moved))}"
        elif own:
            note += "; the framework's dependencies are still from before that date"
        return choices, [f"{note}."]

    def _vendor(self) -> dict[str, list[DistributionPackage]]:
        stack = self._stack
        if not stack or stack.source not in ("index", "links") or not self.own:
            return {}
        index = Index(self._downloader, stack)
        pins = [pin.version for text in self.own for pin in Requirement(text).specifier]
        builds = {version.partition("+")[2] for version in pins if "+" in version}
        names = [*map(name_of, self.own), *map(canonicalize_name, stack.companions)]
        # JAX itself is on PyPI, and its extra names the build of jaxlib that the page has.
        indirect = stack.source == "links" and not builds and not index.files(names[0])
        for name in dict.fromkeys(names + (index.labelled_projects() if indirect else [])):
            files = [file for file in index.files(name) if file.filename.endswith(".whl")]
            if files:
                by_label = builds or (stack.source == "links" and not indirect)
                self._from_vendor[name] = _of_build(files, builds) if by_label else files
        if not self._from_vendor:
            where = redact(self._downloader.mirrors.rewrite(stack.location or ""))
            raise GpulabError(
                f"{where} lists no file of {stack.framework}.", "Check gpulab_mirrors and its credentials."
            )
        return self._from_vendor

    def _describe(self, choice: ChosenFile) -> PipPackage:
        sha256, size = choice.sha256, choice.size
        if sha256 and size is None:
            known = self._downloader.cache.find(sha256, choice.file)
            size = known.size if known else self._downloader.web.describe(choice.url).size
        if not sha256 or size is None:
            file = self._downloader.fetch(choice.url, sha256 and f"sha256:{sha256}", name=choice.file)
            sha256, size = file.sha256, file.size
        source = "vendor" if choice.name in self._from_vendor else "pypi"
        return checked(PipPackage(choice.name, choice.version, choice.file, sha256, size, source))


def _is_exact(requirement: str) -> bool:
    return any(pin.operator == "==" and not pin.version.endswith("*") for pin in Requirement(requirement).specifier)


def _label(file: DistributionPackage) -> str:
    return (file.version or "").replace("_", ".").partition("+")[2]


def _of_build(files: list[DistributionPackage], builds: set[str]) -> list[DistributionPackage]:
    """Keep the files of the framework's own build, since one page may list the builds for every CUDA.

    A release that has no labelled build serves them all, as torchaudio did until 0.9.
    """
    if not builds & set(map(_label, files)):
        return [file for file in files if not _label(file)]
    split = {(file.version or "").partition("+")[0] for file in files if _label(file).startswith(("cu", *builds))}
    return [file for file in files if _label(file) in builds or not (_label(file) or file.version in split)]
