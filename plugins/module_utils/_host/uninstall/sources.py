"""gpulab's apt sources with their keys and pins. One stays while an installed package gets its updates from it."""

import os
import re
from functools import partial
from typing import Dict, List, Sequence, Set, Tuple

from ..lib.base import read_text, run, write_text
from ..lib.paths import below
from ..packages import apt_sources
from ..toolkit import cudnn
from .packages import Packages, matching
from .sweep import Sweep, delete, drop_if_empty

# With these, apt writes no file.
_READ_ONLY = ["-o", "Dir::Cache::pkgcache=", "-o", "Dir::Cache::srcpkgcache="]


def sweep(found: Sweep, packages: Packages, vendors: Sequence[str]) -> List[str]:
    """Return the records that stay. `vendors` are patterns of the packages that such a source may have brought."""
    listings = below(apt_sources.PARTS, "gpulab-*.list")
    names = {os.path.basename(path)[len("gpulab-") : -len(".list")] for path in listings}
    names |= {os.path.basename(path)[: -len(".json")] for path in below(apt_sources.RECORDS, "*.json")}
    names |= {os.path.basename(path)[len("gpulab-") : -4] for path in below(apt_sources.KEYRINGS, "gpulab-*.gpg")}
    indexes, kept = _indexes() if listings else {}, []
    for name in sorted(names):
        listing = os.path.join(apt_sources.PARTS, "gpulab-{}.list".format(name))
        what = "apt source {} ({})".format(name, ", ".join(_files(name, listing)))
        served = _served(indexes.get(listing, []), packages, vendors) if listing in listings else []
        sharing = _sharing_key(name, listing)
        if served:
            more = " and {} more".format(len(served) - 4) if served[4:] else ""
            why = "the updates of {}{} come from it".format(", ".join(served[:4]), more)
            found.keep("The " + what, why, "After removing those packages, run `gpulab uninstall` again.")
        elif sharing:
            found.keep("The " + what, "{} uses its key".format(sharing[0]))
        elif found.remove("remove the " + what, partial(_remove, name, indexes.get(listing, []))):
            continue
        kept.append(os.path.join(apt_sources.RECORDS, name + ".json"))
    _sweep_pins(found, packages)
    return kept


def _files(name: str, listing: str) -> List[str]:
    others = (apt_sources.KEYRINGS + "/gpulab-{}.gpg", apt_sources.PREFERENCES + "/gpulab-{}")
    paths = [listing] + [path.format(name) for path in others] + _key_links(name)
    return list(filter(os.path.lexists, paths)) or ["its record"]


def _key_links(name: str) -> List[str]:
    key = os.path.join(apt_sources.KEYRINGS, "gpulab-{}.gpg".format(name))
    links = filter(os.path.islink, below(apt_sources.SHARED_KEYRINGS, "*.gpg"))
    return [link for link in links if os.readlink(link) == key]


def _sharing_key(name: str, listing: str) -> List[str]:
    keys = _key_links(name) + [os.path.join(apt_sources.KEYRINGS, "gpulab-{}.gpg".format(name))]
    others = [apt_sources.MAIN_LIST] + below(apt_sources.PARTS, "*.list") + below(apt_sources.PARTS, "*.sources")
    others = [path for path in others if not os.path.basename(path).startswith("gpulab-")]
    return [path for path in others if any(key in (read_text(path) or "") for key in keys)]


def _indexes() -> Dict[str, List[str]]:
    """Return the package lists that apt has fetched, by the file that lists their source."""
    shape = "$(SOURCESENTRY)\t$(FILENAME)"
    said = run(["apt-get", "indextargets", "--format", shape, "Created-By: Packages"] + _READ_ONLY).out
    found = {}  # type: Dict[str, List[str]]
    for listing, index in re.findall(r"(?m)^(.*):\d+\t(.*)$", said):
        if os.path.exists(index):
            found.setdefault(listing, []).append(index)
    return found


def _served(own: List[str], packages: Packages, vendors: Sequence[str]) -> List[str]:
    """Return the staying packages whose updates this source alone can bring."""
    staying = {name.partition(":")[0]: packages.all[name].version for name in packages.staying()}
    if not own:  # apt has not read it, as after an installation from a bundle
        return matching(staying, vendors)
    here = _offers(own, staying)
    names = {name for name, _ in here}
    every = {index for indexes in _indexes().values() for index in indexes}
    elsewhere = _offers(sorted(every - set(own)), staying) if names else set()
    # An archive drops a version once it has a newer one. Then only the name tells.
    doubtful = set(matching(names, vendors)) | (names - {name for name, _ in elsewhere})
    alone = (name for name in sorted(names) if (name, staying[name]) not in elsewhere)
    return [name for name in alone if (name, staying[name]) in here or name in doubtful]


def _offers(indexes: List[str], wanted: Dict[str, str]) -> Set[Tuple[str, str]]:
    found = set()  # type: Set[Tuple[str, str]]
    for index in indexes:
        text = run(["/usr/lib/apt/apt-helper", "cat-file", index]).out
        pairs = re.findall(r"(?m)^Package: (\S+)\n(?:.+\n)*?Version: (\S+)", text)
        found.update(pair for pair in pairs if pair[0] in wanted)
    return found


def _remove(name: str, indexes: List[str]) -> None:
    apt_sources.remove(name)
    drop_if_empty(apt_sources.RECORDS)
    if run(["dpkg-query", "--search", apt_sources.KEYRINGS]).status:  # an older apt does not bring this folder
        drop_if_empty(apt_sources.KEYRINGS)
    for index in indexes:
        delete(index)
        for signed in [] if name == "components" else _releases(index):  # those are the distribution's own
            delete(signed)


def _releases(index: str) -> List[str]:
    start = re.sub(r"_([^_]+_binary-[^_]+_)?Packages(\.\w+)?$", "_", index)
    return [start + ending for ending in ("InRelease", "Release", "Release.gpg")]


def _sweep_pins(found: Sweep, packages: Packages) -> None:
    for path in below(os.path.dirname(cudnn.PIN), os.path.basename(cudnn.PIN) + "[0-9]*"):
        text = read_text(path) or ""
        added, pinned = cudnn.without_pin(text), set(text.partition("\n")[0].split()) & set(packages.staying())
        if pinned and pinned & set(packages.own):
            found.keep(path, "it holds {} at the version that fits its CUDA".format(min(pinned)))
        elif not added:
            found.delete(path)
        elif added != text:
            found.remove("take gpulab's lines out of " + path, partial(write_text, path, added))
