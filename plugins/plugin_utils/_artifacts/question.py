"""What a wheel resolver is asked, and what it answers."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from email.parser import HeaderParser
from typing import TYPE_CHECKING

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from .._core.findings import InputError
from .cache import CachedFile
from .old_metadata import valid_metadata
from .target import WheelTarget

if TYPE_CHECKING:
    from pypi_simple import DistributionPackage

METADATA_LIMIT = 8 << 20


class Conflict(Exception):
    """No set of packages meets the requirements. The text is the resolver's explanation."""


@dataclass(frozen=True)
class Metadata:
    name: str
    version: str
    requires: tuple[str, ...] = ()
    extras: tuple[str, ...] = ()
    requires_python: str | None = None

    @classmethod
    def parse(cls, data: bytes) -> Metadata:
        """Parse a METADATA file. Raise ValueError if it is not a distribution's metadata."""
        fields = HeaderParser().parsestr(valid_metadata(data).decode(errors="replace"))
        requires = []
        for line in fields.get_all("Requires-Dist", []):
            try:
                requires.append(str(Requirement(line)))
            except InvalidRequirement:
                # Old tools wrote bounds such as >=1.0dev', which pip took. The name still counts.
                name, marker = re.split(r"[^\w.\[\],-]", line.strip())[0], line.partition(";")[2]
                requires.append(str(Requirement(f"{name};{marker}" if marker else name)))
        name, version = canonicalize_name(fields.get("Name", ""), validate=True), Version(fields.get("Version", ""))
        extras = tuple(fields.get_all("Provides-Extra", []))
        return cls(name, str(version), tuple(requires), extras, fields["Requires-Python"])

    @classmethod
    def of_requirements(cls, name: str, version: str, requires: Sequence[str]) -> Metadata:
        extras = sorted({extra for line in requires for extra in re.findall(r"""extra *== *["']([\w.-]+)""", line)})
        return cls.parse(cls(name, version, tuple(requires), tuple(extras)).text.encode())

    @property
    def text(self) -> str:
        lines = ["Metadata-Version: 2.1", f"Name: {self.name}", f"Version: {self.version}"]
        lines += [f"Requires-Python: {self.requires_python}"] if self.requires_python else []
        lines += [f"Provides-Extra: {extra}" for extra in self.extras]
        lines += [f"Requires-Dist: {requirement}" for requirement in self.requires]
        return "\n".join(lines) + "\n"

    def stub(self) -> bytes:
        """Make a wheel that has only this metadata, for a resolver to read."""
        folder, buffer = f"{self.name.replace('-', '_')}-{self.version}.dist-info", io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr(f"{folder}/METADATA", self.text)
            archive.writestr(f"{folder}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            archive.writestr(f"{folder}/RECORD", "")
        return buffer.getvalue()

    @classmethod
    def of_wheel(cls, wheel: CachedFile) -> Metadata:
        try:
            with zipfile.ZipFile(wheel.path) as archive:
                member = next(name for name in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
                with archive.open(member) as stream:
                    return cls.parse(stream.read(METADATA_LIMIT))
        except (zipfile.BadZipFile, StopIteration, ValueError):
            raise InputError(f"{wheel.name} is not a wheel, or is damaged.", "Fetch or build it again.") from None


@dataclass(frozen=True)
class Question:
    target: WheelTarget
    requirements: tuple[str, ...]
    constraints: tuple[str, ...]
    given: Mapping[str, Metadata]  # settled already, by a conda package or by a wheel that the user named
    vendor: Mapping[str, list[DistributionPackage]]  # projects that may have these files and no others
    preferred: Mapping[str, str]
    cutoff: date | None
    exempt: frozenset[str] = frozenset()  # projects to which the cut-off does not apply
    overrides: tuple[str, ...] = ()  # that replace what any package asks of these projects

    def is_late(self, file: DistributionPackage) -> bool:
        late = self.cutoff and file.upload_time and file.upload_time.date() > self.cutoff
        return bool(late) and canonicalize_name(file.project or "") not in self.exempt

    def rank(self, file: DistributionPackage) -> int | None:
        """As `WheelTarget.rank`, but None also for a file that is past the cut-off or asks for another Python."""
        if self.is_late(file):
            return None
        with suppress(InvalidSpecifier):
            if self.target.python not in SpecifierSet(file.requires_python or ""):
                return None
        return self.target.rank(file.filename)


@dataclass(frozen=True)
class ChosenFile:
    """One file that the resolver chose. An index may give neither its hash nor its size."""

    name: str
    version: str
    file: str
    url: str
    sha256: str | None
    size: int | None


def name_of(requirement: str) -> str:
    return canonicalize_name(Requirement(requirement).name)


def is_exact(requirement: Requirement) -> bool:
    return any(pin.operator == "==" and not pin.version.endswith("*") for pin in requirement.specifier)
