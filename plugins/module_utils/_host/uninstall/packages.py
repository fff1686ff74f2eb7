"""The packages that gpulab installed for toolkits, cuDNN and Docker, as far as nothing else has come to need them."""

import hashlib
import os
import re
from typing import Dict, Iterable, List, NamedTuple, Sequence, Set

from ..lib.base import HostError, must, read_text
from ..packages import apt, apt_locks, apt_undo, installed_packages
from ..packages.apt_names import matches
from .sweep import Needs, Sweep, why_needed

TOOLKITS = ("cuda-*", "libcudnn*", "g++-*")
ENGINE = ("docker.io", "docker-cli")
RUNTIME = ("nvidia-container-toolkit", "nvidia-docker2")

Package = NamedTuple(
    "Package",
    [("version", str), ("present", bool), ("held", bool), ("needs", str), ("provides", str), ("settings", str)],
)


class Packages:
    def __init__(self, driver_patterns: Sequence[str]) -> None:
        self.all = _read()
        self.own = installed_packages.read() if self.all else {}
        self._drivers = ["linux-image-*"] + list(driver_patterns)
        self.going = set()  # type: Set[str]
        self._kept = {}  # type: Dict[str, str]

    def came_for(self, patterns: Sequence[str]) -> Set[str]:
        """Those that gpulab installed when it asked for one of these, and not for the driver."""
        came = (name for name in self.own if name in self.all and matching(self.own[name]["for"], patterns))
        return {name for name in came if not matching([name] + self.own[name]["for"], self._drivers)}

    def staying(self) -> List[str]:
        return sorted(name for name in self.all if self.all[name].present and name not in self.going)

    def keep(self, names: Iterable[str], why: str) -> None:
        for name in names:
            self._kept.setdefault(name, why)

    def keep_needed(self, needs: Needs) -> None:
        """With one file of a toolkit or a cuDNN, the whole of it."""
        folders = {os.path.dirname(path) for path in needs}
        for name in sorted(self.came_for(TOOLKITS)):
            for path in _files(name):
                home = re.fullmatch(r"(/usr/local/cuda-[\d.]+)/bin/nvcc", path)
                maybe = os.path.realpath(os.path.dirname(path)) in folders and os.path.isfile(path)
                why = why_needed(home.group(1), needs) if home else maybe and needs.get(os.path.realpath(path))
                if why:
                    self.keep(self.own[name]["for"], why)
                    break

    def choose(self, candidates: Set[str]) -> None:
        """All of these go, but for those that someone has asked for since, and those that a staying package needs."""
        states = read_text("/var/lib/apt/extended_states") or ""
        automatic = set(re.findall(r"Package: (\S+)\n(?:.+\n)*?Auto-Installed: 1", states))
        for name in (name for name in candidates if self.all[name].present):
            if self.all[name].held or (self.own[name]["automatic"] and name.partition(":")[0] not in automatic):
                self.keep([name], "someone has asked apt for it since")
        self.going = candidates - set(self._kept)
        while self._keep_dependencies():
            pass

    def sweep(self, found: Sweep) -> None:
        reasons = {}  # type: Dict[str, List[str]]
        for name in (name for name in sorted(self._kept) if name in self.own and name in self.all):
            reasons.setdefault(self._kept[name], []).append(name)
        for why in sorted(filter(None, reasons)):
            found.keep("The package{} {}".format("s" if reasons[why][1:] else "", ", ".join(reasons[why])), why)
        edited = {name: _edited(self.all[name]) for name in sorted(self.going)}
        for name in (name for name in sorted(edited) if edited[name]):
            fix = "When nobody needs it, run `sudo dpkg --purge {}`, which deletes it.".format(name)
            found.keep(", ".join(edited[name]), "someone has written or edited it", fix)
        names = sorted(name for name in self.going if self.all[name].present or not edited[name])
        clean = [name for name in names if not edited[name]]
        if names and not found.remove("remove the packages " + ", ".join(names), lambda: self._remove(names, clean)):
            self.going = set()

    def _keep_dependencies(self) -> bool:
        providers = {}  # type: Dict[str, Set[str]]
        for name in (name for name in self.all if self.all[name].present):
            for offered in [name.partition(":")[0]] + _names(self.all[name].provides):
                providers.setdefault(offered, set()).add(name)
        before = len(self.going)
        for name in self.staying():
            for choices in self.all[name].needs.split(","):
                serving = {each for choice in _names(choices) for each in providers.get(choice, ())}
                # Whether another one has a version that fits is not looked at.
                if serving & self.going and (serving <= self.going or "(" in choices):
                    why = "" if name in self._kept else "the package {} needs it".format(name)
                    self.keep(serving & self.going, why)
                    self.going -= serving
        return len(self.going) < before

    def _remove(self, names: List[str], clean: List[str]) -> None:
        installed_packages.remember()
        change = {"install": [], "remove": [name for name in names if self.all[name].present]}  # type: apt.Change
        change.update(purge=False, reinstall=False, preferences="", lists="")
        fix = "Fix what apt reports, then run again."
        if change["remove"]:
            answer = apt.simulate(change)
            if "refusal" in answer:
                raise HostError("apt cannot remove gpulab's packages.", fix, output=answer["refusal"])
            more = [action["name"] for action in answer["actions"] if action["new"] or action["name"] not in names]
            if more:
                raise HostError("To remove gpulab's packages, apt would also change {}.".format(", ".join(more)), fix)
            answer = apt.commit(change, answer["actions"])
            if answer["failed"]:
                raise HostError(
                    "Could not remove {}.".format(", ".join(answer["failed"])), fix, output=answer["output"]
                )
        left = sorted(set(clean) & set(_read()))
        if left:
            apt_locks.wait()
            must(["dpkg", "--purge"] + left, "purge the packages", fix, env=apt_undo.ENVIRONMENT)


def matching(names: Iterable[str], patterns: Sequence[str]) -> List[str]:
    return sorted(name for name in names if matches(name, patterns))


def _read() -> Dict[str, Package]:
    if not os.path.exists("/var/lib/dpkg/status"):
        return {}
    native = must(["dpkg", "--print-architecture"], "ask dpkg for the architecture").strip()
    fields = "${Package}\t${Architecture}\t${Version}\t${Status}\t${Depends},${Pre-Depends}\t${Provides}\t${Conffiles}"
    packages = {}
    for row in must(["dpkg-query", "--show", "--showformat", fields + "\f"], "list the packages").split("\f")[:-1]:
        name, architecture, version, status, needs, provides, settings = row.split("\t")
        wish, _, state = status.split()
        if state != "not-installed":
            name += "" if architecture in (native, "all") else ":" + architecture
            packages[name] = Package(version, state != "config-files", wish == "hold", needs, provides, settings)
    return packages


def _names(relations: str) -> List[str]:
    return re.findall(r"(?:^|[,|])\s*([a-z0-9][a-z0-9.+-]*)", relations)


def _files(name: str) -> List[str]:
    return [line for line in must(["dpkg-query", "--listfiles", name], "list " + name).splitlines() if line[:1] == "/"]


def _edited(package: Package) -> List[str]:
    """Its configuration files that a purge would take from someone."""

    def differs(path: str, digest: str) -> bool:
        with open(path, "rb") as stream:
            return hashlib.md5(stream.read()).hexdigest() != digest

    listed = re.findall(r"(?m)^ (/.*?) ([0-9a-f]{32})\b", package.settings)
    return [path for path, digest in listed if os.path.isfile(path) and differs(path, digest)]
