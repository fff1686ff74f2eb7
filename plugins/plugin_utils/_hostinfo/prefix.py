"""gpulab's own prefix on a host, read from the probe's survey."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...module_utils._host import journal
from ...module_utils._host.lib import layout
from .._core.findings import GpulabError
from .._core.records import refuse_newer


@dataclass(frozen=True)
class Generation:
    number: int
    id: str  # of the lock, and of whatever else went into it
    lock: str
    framework: str
    whole: bool  # its interpreter, start-up hook and CUDA libraries are there
    in_use: bool
    packages: tuple[str, ...]
    added: tuple[str, ...]  # by hand, as name==version
    missing: tuple[str, ...]
    image: str | None = None  # that it runs in
    lacks_only_image: bool = False  # which is why it is not whole


@dataclass(frozen=True)
class Verification:
    generation: int
    packages: tuple[str, ...]
    host: str  # the GPUs and the driver that it was made with
    result: str
    version: str
    python: str
    devices: tuple[str, ...]
    libraries: tuple[str, ...]
    passed_over: tuple[tuple[str, str], ...] = ()  # each GPU that could not be tried, by its number, and why
    retry: bool = False  # one of those is free now
    outcomes: tuple[tuple[str, str], ...] = ()  # what became of each further package; see _host/verify.py


@dataclass(frozen=True)
class Installation:
    """An environment, or conda or the tools, with all its generations."""

    foreign: bool = False  # something else has its name
    linked: int | None = None
    generations: tuple[Generation, ...] = ()  # the finished ones
    verification: Verification | None = None
    sharers: tuple[str, ...] = ()  # other hosts that use it from a shared file system
    unprotected: bool = False  # a generation has no list of its files
    unpublished: bool = False  # its modulefile or its Jupyter kernel is not as it should be

    @property
    def current(self) -> Generation | None:
        return next((each for each in self.generations if each.number == self.linked), None)


@dataclass(frozen=True)
class SettingsFile:
    block: str | None
    reads_aliases: bool
    starts_conda: bool


@dataclass(frozen=True)
class Prefix:
    path: str
    free_bytes: int
    writable: bool = True
    home: str = ""
    adopted: str | None = None  # the conda that gpulab_conda names, if it is there
    builds: Mapping[str, Installation] = field(default_factory=dict)
    settings: Mapping[str, SettingsFile] = field(default_factory=dict)
    notes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # that rollbacks and rollouts have left
    kept: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by environment, its folders in PREFIX/kept
    foreign_modulefiles: tuple[str, ...] = ()
    open_to_others: str | None = None  # a folder through which a user other than root could swap it
    noexec: str | None = None  # its mount point, if no program may run from there
    shell: str = ""  # the name of the connecting user's login shell
    python_home: bool = False  # that user's login sets PYTHONHOME
    may_use_docker: bool = False  # the connecting user
    docker_is_snap: bool = False
    images_unseen: bool = False  # it has environments in containers, and Docker did not say which images it has

    @property
    def store(self) -> str:
        return layout.Layout(self.path).store

    def python(self, name: str) -> str:
        where = layout.Layout(self.path)
        return where.python(where.link(name))

    def build(self, name: str) -> Installation:
        return self.builds.get(name, Installation())

    def with_images(self, images: Sequence[str] | None) -> Prefix:
        """Mark the generations whose image Docker lacks. If Docker gave no list, every image counts as present."""

        def judged(each: Generation) -> Generation:
            gone = each.whole and each.image and images is not None and each.image not in images
            return replace(each, whole=False, lacks_only_image=True) if gone else each

        builds = {name: replace(b, generations=tuple(map(judged, b.generations))) for name, b in self.builds.items()}
        contained = any(each.image for build in builds.values() for each in build.generations)
        return replace(self, builds=builds, images_unseen=contained and images is None)

    def as_json(self) -> dict[str, Any]:
        environments = {
            name: {
                "python": self.python(name),
                "framework": build.current.framework,
                "lock": build.current.lock,
                "image": build.current.image,
                "added_by_hand": list(build.current.added),
                "verified": build.verification.result if build.verification else None,
            }
            for name, build in sorted(self.builds.items())
            if build.current and name not in (layout.CONDA, layout.TOOLS)
        }
        return {"path": self.path, "free_bytes": self.free_bytes, "environments": environments}


def read_prefix(raw: Any) -> Prefix:
    try:
        return Prefix(
            path=str(raw["path"]),
            free_bytes=int(raw["free_bytes"]),
            writable=bool(raw["writable"]),
            open_to_others=str(raw.get("open_to_others") or "") or None,
            noexec=str(raw.get("noexec") or "") or None,
            shell=str(raw.get("shell") or ""),
            python_home=bool(raw.get("python_home")),
            home=str(raw["settings"]["home"]),
            builds={str(name): _build(build) for name, build in raw["builds"].items()},
            settings={str(path): SettingsFile(**file) for path, file in raw["settings"]["files"].items()},
            notes=_notes(raw.get("notes", {})),
            kept={str(name): tuple(map(str, folders)) for name, folders in raw.get("kept", {}).items()},
            foreign_modulefiles=tuple(map(str, raw.get("foreign_modulefiles", ()))),
            docker_is_snap=bool(raw.get("docker_is_snap")),
            may_use_docker=bool(raw.get("may_use_docker")),
        ).with_images(raw.get("images"))
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
        raise GpulabError(f"The host's description of the prefix is unreadable ({error!r}).", "Run again.") from None


def _notes(raw: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    notes = {str(name): note for name, note in raw.items() if isinstance(note, Mapping)}
    for note in notes.values():
        refuse_newer(note, journal.FORMAT, "a note on this host")
    return notes


def _build(raw: Mapping[str, Any]) -> Installation:
    found = (_generation(int(number), each) for number, each in raw["generations"].items())
    return Installation(
        foreign=bool(raw["foreign"]),
        linked=None if raw["current"] is None else int(raw["current"]),
        generations=tuple(sorted((each for each in found if each), key=lambda each: each.number)),
        verification=_verification(raw["verification"]),
        sharers=tuple(map(str, raw.get("sharers", ()))),
        unprotected=bool(raw.get("unprotected")),
        unpublished=bool(raw.get("unpublished")),
    )


def _generation(number: int, raw: Mapping[str, Any]) -> Generation | None:
    record = raw["record"]
    if not record:
        return None
    refuse_newer(record, layout.FORMAT, "the record of an environment on this host")
    try:
        then, now = set(record["packages"]), set(raw["packages"])
        return Generation(
            number=number,
            id=str(record["id"]),
            lock=str(record["lock"]),
            framework=str(record["framework"]),
            whole=bool(raw["whole"]),
            in_use=bool(raw["in_use"]),
            packages=tuple(raw["packages"]),
            added=tuple(sorted({layout.requirement(name) for name in now - then})),
            missing=tuple(sorted({layout.requirement(name) for name in then - now})),
            image=str(raw.get("image") or "") or None,
        )
    except (KeyError, TypeError):
        return None  # a damaged record: the generation is built again


def _verification(raw: Any) -> Verification | None:
    try:
        report = raw["report"]
        return Verification(
            generation=int(raw["generation"]),
            packages=tuple(raw["packages"]),
            host=str(raw["host"]),
            result=str(report["result"]),
            version=str(report["version"]),
            python=str(report["python"]),
            devices=tuple(map(str, report["devices"])),
            libraries=tuple(map(str, report["libraries"])),
            passed_over=tuple((str(each["number"]), str(each["why"])) for each in report.get("passed_over", ())),
            retry=bool(raw.get("retry")),
            outcomes=tuple((str(name), str(end)) for name, end in sorted(report.get("packages", {}).items())),
        )
    except (AttributeError, KeyError, TypeError, ValueError):
        return None  # missing or damaged: the environment is verified again
