"""What a host's package records tell of a lock that the inventory lacks."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name, canonicalize_version

from .._core.findings import GpulabError, some
from .lock import Lock


@dataclass(frozen=True)
class LostLock(Lock):
    """It has names and versions, but no files. So nothing can be installed from it, and it is never saved.

    A host is not trusted to name files. Its versions are only preferences, for a lock that is made from the indexes.
    """

    lost_id: str = ""

    @property
    def id(self) -> str:
        return self.lost_id

    def refusal(self, why: str = "it cannot be built or verified again") -> GpulabError:
        message = f"The inventory lacks lock {self.id}, which {self.name.lstrip('_')} was built from, so {why}."
        return GpulabError(message, way_out(self.name))

    def changes_in(self, lock: Lock) -> str:
        """Describe the installed packages of which `lock` has another version. The text is empty if there is none."""
        if lock.id == self.id:
            return ""
        if not self.conda:  # the host of a container has no record of them
            return "perhaps its conda packages"
        conda = {each.name: each for each in lock.conda}
        pip = {canonicalize_name(each.name): each.version for each in lock.pip}
        changed = [
            f"{old.name} from {old.version} to {new.version if new.version != old.version else 'another build'}"
            for old in self.conda
            if (new := conda.get(old.name)) and (new.version, new.build) != (old.version, old.build or new.build)
        ]
        changed += [
            f"{old.name} from {old.version} to {version}"
            for old in self.pip
            if (version := pip.get(canonicalize_name(old.name)))
            and canonicalize_version(version) != canonicalize_version(old.version)
        ]
        return some(changed, 3)

    def has(self, requirements: Iterable[str], conda_specs: Iterable[str]) -> bool:
        """Tell whether every requirement is met. A wheel is given by its file's name, as in a lock's `wish` key."""
        return all(map(self._has_wheel, requirements)) and all(map(self._has_conda, conda_specs))

    def _has_wheel(self, text: str) -> bool:
        if ".whl" in text:
            text = "==".join(text.partition(".whl")[0].rpartition("/")[2].split("-")[:2])
        try:
            wanted = Requirement(text)
        except InvalidRequirement:
            return False
        found = [each for each in self.packages if canonicalize_name(each.name) == canonicalize_name(wanted.name)]
        if not found:
            return wanted.marker is not None  # it may be meant for other hosts
        return any(wanted.specifier.contains(each.version, prereleases=True) for each in found)

    def _has_conda(self, spec: str) -> bool:
        from .conda import admits, spec_name

        name = spec_name(spec.removeprefix("conda-forge::"))
        if found := [each for each in self.conda if each.name == name]:
            return admits(spec, found[0])
        return not self.conda or self._has_wheel(name)  # it may have come as a wheel instead


def way_out(name: str) -> str:
    upgrade = name if not name.startswith("_") else "conda"
    return (
        "Restore the lock from version control, or name its folder in gpulab_locks. "
        f"To take the newest versions instead, run with `-e gpulab_upgrade={upgrade}`."
    )
