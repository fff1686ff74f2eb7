"""The step that installs a toolkit, by each of the four routes. None of them brings a driver."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from ....module_utils._host.lib.layout import SYSTEM_STORE
from ....module_utils._host.packages import installed_packages
from ....module_utils._host.toolkit import toolkit
from ..._config.toolkit import Installer
from ..._core.findings import Code, Finding, GpulabError
from ..._facts import Redistribution, Runfile, numbers
from ..._hostinfo.parse_system import version_key
from ..._remote.calls import Remote
from ..._systems.debian.repositories import driver_patterns, repository
from ..._systems.debian.session import Apt
from ..._systems.packages import Change, Repository, matches
from ..step import Closure, Step
from .site import Kit, Refusal, Site, holds, kept_findings, obtain, require

LOCAL = "cuda-local"
Route = tuple[str, Callable[[Remote], list[Finding] | None]]


def install_step(site: Site, kit: Kit) -> Step:
    release, glibc = kit.release, site.host.glibc
    if release and release.glibc and glibc and numbers(glibc) < numbers(release.glibc):
        message = f"CUDA {kit.name} needs glibc {release.glibc}, and this host has {glibc}."
        raise Refusal(Code.OS_UNSUPPORTED, message, "Ask for an older CUDA, or upgrade the system.", release.source)
    source = kit.wish.source if kit.wish else "auto"
    if source == "auto":
        source = "archives" if release and release.manifest else "runfile"
    origin, run = {"archives": _archives, "runfile": _runfile, "apt": _apt, "deb": _deb}[source](site, kit)
    old = site.survey.folder(kit.home).version
    before = f"CUDA {old}" if old else ""
    title = f"install CUDA {kit.name} from {origin}" + (f"; delete {before} in {kit.home}" if old else "")
    return Step("cuda_toolkit", title, before, f"CUDA {_version(kit)} in {kit.home}", Closure(run))


def _version(kit: Kit) -> str:
    """With the user's own installer, the update is whatever the user says."""
    if kit.wish and (kit.wish.installer or not kit.release):
        return kit.wish.version
    return kit.release.version if kit.release else kit.name


def _unavailable(site: Site, kit: Kit, what: str) -> Refusal:
    message = f"No {what} of CUDA {kit.name} is known for {site.host.os.name} on {site.host.arch}."
    return Refusal(Code.OS_UNSUPPORTED, message, "Take another `source`, or download one and name it as `installer`.")


def _archives(site: Site, kit: Kit) -> Route:
    where = next(row for row in site.facts.rows(Redistribution) if row.product == "cuda")
    platform = dict(pair.partition(":")[::2] for pair in where.platforms).get(site.host.arch)
    if not (kit.release and kit.release.manifest and platform):
        raise _unavailable(site, kit, "set of archives")
    url = f"{where.url}/{kit.release.manifest}"

    def run(remote: Remote) -> list[Finding]:
        try:
            listed = components(remote.artifacts.download(url, None).path.read_bytes(), where, platform, kit.name)
        except GpulabError:  # what is cached may be a proxy's error page
            listed = components(
                remote.artifacts.download(url, None, fresh=True).path.read_bytes(), where, platform, kit.name
            )
        files = [remote.artifacts.download(f"{where.url}/{path}", f"sha256:{digest}") for path, digest in listed]
        archives = site.send(remote, files)
        return kept_findings(
            remote.as_root(site.system).call(
                toolkit.install_archives, state=site.state, **_identity(site, kit), archives=archives
            )
        )

    return "NVIDIA's archives", run


def components(manifest: bytes, where: Redistribution, platform: str, name: str) -> list[tuple[str, str]]:
    """The path and the SHA-256 of each archive that belongs in a toolkit."""
    fix = "Check the `nvidia` mirror, or take `source: runfile`."
    listed = []
    try:
        for component, entry in json.loads(manifest).items():
            if isinstance(entry, dict) and platform in entry and matches(component, where.components):
                file = entry[platform].get("cuda" + name.split(".")[0], entry[platform])
                path, digest = file["relative_path"], file["sha256"]
                if not (re.fullmatch(r"\w[\w.+-]*(/\w[\w.+-]*)*", path) and re.fullmatch(r"[0-9a-f]{64}", digest)):
                    raise ValueError(component)
                listed.append((path, digest))
    except (AttributeError, KeyError, TypeError, ValueError):
        raise GpulabError(f"The manifest of CUDA {name} is not in NVIDIA's format.", fix) from None
    if not any(path.startswith("cuda_nvcc/") for path, _ in listed):
        raise GpulabError(f"The manifest of CUDA {name} lists no nvcc for {platform}.", fix)
    return listed


def _runfile(site: Site, kit: Kit) -> Route:
    if kit.wish and kit.wish.installer:
        installer = require(kit.wish.installer)
    elif kit.release and kit.release.runfile and site.host.arch == "x86_64":
        installer = Installer(kit.release.runfile, kit.release.runfile_checksum)
    else:
        raise _unavailable(site, kit, "runfile")
    recipe = asdict(next(row for row in site.facts.rows(Runfile) if holds(row.cuda, kit.name)))

    def run(remote: Remote) -> list[Finding]:
        (runfile,) = site.send(remote, [obtain(remote, installer)])
        return kept_findings(
            remote.as_root(site.system).call(
                toolkit.install_runfile, state=site.state, **_identity(site, kit), runfile=runfile, recipe=recipe
            )
        )

    return "its runfile", run


def _identity(site: Site, kit: Kit) -> dict[str, Any]:
    return {
        "home": kit.home,
        "release": kit.name,
        "version": _version(kit),
        "seen": site.survey.folder(kit.home).version,
    }


def _apt(site: Site, kit: Kit) -> Route:
    site.need_apt(f"CUDA {kit.name} from apt")
    source = repository("nvidia-cuda", site.host, site.facts)
    if source is None:
        raise _unavailable(site, kit, "repository")
    return "NVIDIA's repository", partial(_install_packages, site, kit, source)


def _deb(site: Site, kit: Kit) -> Route:
    site.need_apt(f"CUDA {kit.name} from a .deb")
    if kit.wish and kit.wish.installer:
        installer = require(kit.wish.installer)
    elif (
        kit.release and kit.release.ubuntu1604_deb and (site.host.os.name, site.host.arch) == ("ubuntu-16.04", "x86_64")
    ):
        installer = Installer(kit.release.ubuntu1604_deb, kit.release.ubuntu1604_deb_checksum)
    else:
        raise _unavailable(site, kit, "local .deb")
    folder = f"{SYSTEM_STORE}/{LOCAL}"

    def run(remote: Remote) -> None:
        (deb,) = site.send(remote, [obtain(remote, installer)])
        served = []
        try:
            found = remote.as_root().call(toolkit.open_repository, deb=deb, folder=folder, package=_package(kit))
            _install_packages(site, kit, Repository(LOCAL, f"file:{found['path']}", tuple(found["keys"])), remote)
            served.append(deb)
        finally:
            Apt(remote).drop(LOCAL)
            remote.as_root().call(toolkit.close_repository, folder=folder, served=served)

    return "its local .deb", run


def _package(kit: Kit) -> str:
    """Not `cuda` or `cuda-11-8`, which depend on a driver."""
    return "cuda-toolkit-" + kit.name.replace(".", "-")


def _install_packages(site: Site, kit: Kit, source: Repository, remote: Remote) -> None:
    apt = Apt(remote)
    apt.add(source)
    offered = {offer.name for offer in apt.offers("cuda-toolkit-[0-9]*-[0-9]")}
    if _package(kit) not in offered:
        others = sorted((name.removeprefix("cuda-toolkit-").replace("-", ".") for name in offered), key=version_key)
        message = f"apt offers no CUDA {kit.name} for {site.host.os.name}, only: {', '.join(others) or 'none'}."
        raise GpulabError(message, "Ask for one of these, or leave out `source`.")
    # A toolkit whose files were deleted by hand is still installed, as far as dpkg knows.
    known = [package.name for package in site.host.packages if package.installed and belongs(package.name, kit.name)]
    known = [name for name in known if not matches(name, WITH_DRIVER)] if _package(kit) in known else []
    names = tuple(dict.fromkeys([_package(kit), *known]))
    apt.change(Change(f"CUDA {kit.name}", names, forbid=driver_patterns(site.facts), reinstall=bool(known)))
    remote.as_root().call(installed_packages.remember)


WITH_DRIVER = ("cuda-[0-9]*", "cuda-runtime-*", "cuda-demo-suite-*")


def belongs(package: str, name: str) -> bool:
    """Whether a package is part of this release."""
    suffix = name.replace(".", "-")
    return bool(re.fullmatch(rf"(cuda|lib(cu|npp|nv)|gds-)[\w+-]*(?<![0-9])-{suffix}(-config-common)?", package))
