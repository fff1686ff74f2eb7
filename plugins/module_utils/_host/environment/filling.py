"""What goes into a new generation: the lock's files, checked, and then what people made in the current one."""

import os
from typing import Callable, Dict, List, Optional, Set  # noqa: F401

from ..container import container
from ..lib import layout, store
from ..lib.base import WINDOWS, HostError, remove_tree
from ..lib.flush import flush_each, flushing
from ..lib.recipe import Recipe
from . import cache_repair, install, manifest, package_files, sharing
from .carry import Carrier
from .systems import environment_system
from .verify import Report

_REBUILT = "a rebuild installs only what the lock has"
_FAILED = "the verification failed with the code that people had added"
_CONTAINED = "the environment is now in a container"


class Filling:
    def __init__(self, where: layout.Layout, name: str, number: int, recipe: Recipe, activates: bool) -> None:
        self._where, self._name, self._recipe, self._activates = where, name, recipe, activates
        self._root = where.generation(name, number)
        self.vital = []  # type: List[str]
        self.packages = []  # type: List[str]  # the lock's
        self.carrier = None  # type: Optional[Carrier]

    def run(self, prove: Callable[[], Optional[Report]]) -> Optional[Report]:
        """Fill the generation and verify it. If what people added makes it fail, start again without that."""
        refused = {}  # type: Dict[str, str]
        no_modules = _CONTAINED if "image" in self._recipe else ""
        while True:
            carrier = self.carrier = carrier_into(self._where, self._name, self._from_lock())
            if carrier:
                carrier.code(refused, no_modules or (_REBUILT if self._recipe.get("rebuild") else ""), no_modules)
            broken = carrier.broken() if carrier else {}
            refused.update(broken)
            if not broken:
                with flushing(self._where.private):
                    try:
                        report = prove()
                    except HostError:
                        if no_modules or not (carrier and carrier.carried):
                            raise
                        no_modules = _FAILED
                    else:
                        if carrier:
                            carrier.files()
                        return report
            remove_tree(self._root)

    def _from_lock(self) -> manifest.Manifest:
        where, root, rebuild = self._where, self._root, bool(self._recipe.get("rebuild"))
        stored = [each["path"] for each in self._recipe.get("conda") or ()] + list(self._recipe.get("wheels") or ())
        if rebuild and "image" not in self._recipe and not all(map(store.intact, stored)):
            raise cache_repair.discard(where, self._recipe, HostError("A stored file is damaged."))
        for fresh in (False, True):
            self._install()
            self.packages = layout.packages(root)
            packages = package_files.read(root, self.packages)
            wrong = sharing.wrong_files(where, root, package_files.hashes(packages, True), rebuild, fresh)
            if not wrong:
                break
            remove_tree(root)
            of_conda = {path for package in packages if package.is_conda for path in package.files}
            cache_repair.drop_unpacked(where, {"pkgs" if path in of_conda else "uv" for path in wrong})
        library_dirs = self._recipe["library_dirs"] if self._activates else None
        environment_system.write_activation(where, self._name, root, library_dirs)
        sharing.separate(root, dict(manifest.leaves(root)))
        listed = manifest.of_new(root, package_files.hashes(packages))
        listed.save()
        if WINDOWS:
            flush_each(manifest.whole(root, path) for path in listed.files if listed.original(path))
        elif "image" in self._recipe:  # Docker may keep it on another disk
            os.sync()
        return listed

    def _install(self) -> None:
        where, root, recipe = self._where, self._root, self._recipe
        try:
            self.vital = (
                container.fill(where, self._name, root, recipe)
                if "image" in recipe
                else install.fill(where, root, recipe)
            )
        except HostError as error:
            raise cache_repair.discard(where, recipe, error) from None


def carrier_into(where: layout.Layout, name: str, target: manifest.Manifest) -> Optional[Carrier]:
    """Return a carrier from the current generation, or from the newest if someone has deleted the link."""
    finished = (n for n in where.numbers(name) if where.record(name, n) and where.generation(name, n) != target.root)
    number = where.current(name) or max(finished, default=None)
    if number is None or name == layout.TOOLS or not os.path.isdir(where.generation(name, number)):
        return None
    root = where.generation(name, number)
    locked = set((where.record(name, number) or {}).get("packages", layout.packages(root)))  # type: Set[str]
    return Carrier(manifest.load(root), locked, target)
