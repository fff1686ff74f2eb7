"""cuDNN from NVIDIA's apt repositories. It lies in /usr, so a host has one version of each major."""

from __future__ import annotations

import re

from ....module_utils._host.packages import installed_packages
from ....module_utils._host.toolkit import cudnn as host_cudnn
from ..._config.toolkit import CudnnWish
from ..._core.findings import Code, GpulabError
from ..._facts import CudnnArchive, CudnnPackaging, numbers, within
from ..._remote.calls import Remote
from ..._systems.debian.repositories import driver_patterns, repository
from ..._systems.debian.session import Apt
from ..._systems.packages import Change, upstream_version
from ..step import Closure, Part, Step
from .site import Kit, Refusal, Site, holds


def folder(site: Site) -> str:
    return f"/usr/lib/{site.host.arch}-linux-gnu"


def runs_here(site: Site, archive: CudnnArchive) -> bool:
    floor = numbers(archive.min_capability or "0")
    return all(numbers(gpu.capability) >= floor for gpu in map(site.facts.gpu, site.gpus) if gpu)


def installed(site: Site, kit: Kit) -> list[str]:
    """The versions of the library packages that are built for this toolkit."""
    return [
        upstream_version(package.version)
        for package in site.host.packages
        if package.installed
        and re.fullmatch(rf"libcudnn\d+(-cuda-{numbers(kit.name)[0]})?", package.name)
        and _serves(site, package.version, kit)
    ]


def plan(site: Site, kit: Kit, wish: CudnnWish, part: Part) -> str:
    """Add the step if it is due. Return the version, as far as it is known."""
    what = f"cuDNN {wish.version} from apt"
    site.need_apt(what)
    major = wish.version.split(".")[0]
    row = next(row for row in site.facts.rows(CudnnPackaging) if holds(row.cudnn, major))

    def named(patterns: tuple[str, ...]) -> list[str]:
        return [pattern.format(cudnn=major, cuda=numbers(kit.name)[0]) for pattern in patterns]

    names, optional = named(row.packages), named(row.optional)
    there = [version for version in installed(site, kit) if within(version, wish.version)]
    if there and all(map(site.host.package, names)):
        return there[0]
    sources = [source for name in row.repositories if (source := repository(name, site.host, site.facts))]
    if not sources:
        raise Refusal(Code.OS_UNSUPPORTED, f"NVIDIA has no {what} for {site.host.os.name}.", "Leave out its `source`.")

    def run(remote: Remote) -> None:
        apt = Apt(remote)
        for source in sources:
            apt.add(source)
        offers = apt.offers(*names, *optional)
        offered = [offer.version for offer in offers if offer.name == names[0]]
        version = next((each for each in offered if _fits(site, each, kit, wish)), None)
        if version is None:
            message = f"apt offers no cuDNN {wish.version} for CUDA {kit.name} and these GPUs."
            raise GpulabError(
                f"{message} Of {names[0]} it has: {', '.join(offered[:8]) or 'none'}.", "Leave out its `source`."
            )
        packages = tuple(dict.fromkeys(f"{offer.name}={version}" for offer in offers if offer.version == version))
        change = Change(what, packages, forbid=(*driver_patterns(site.facts), "cuda-cudart-*"))
        apt.change(change)
        remote.as_root().call(installed_packages.remember)
        remote.as_root().call(host_cudnn.pin_packages, major=major, names=[*names, *optional], version=version)

    part.steps.append(Step("cudnn", f"install {what}", "", "\n".join(names), Closure(run)))
    return wish.version


def _fits(site: Site, package_version: str, kit: Kit, wish: CudnnWish) -> bool:
    version = upstream_version(package_version)
    # A release that the facts lack is taken to need what the one before it does.
    earlier = [each for each in site.facts.cudnn_archives(cuda=kit.name) if numbers(each.version) <= numbers(version)]
    return (
        within(version, wish.version)
        and _serves(site, package_version, kit)
        and (not earlier or runs_here(site, earlier[-1]))
    )


def _serves(site: Site, package_version: str, kit: Kit) -> bool:
    """Up to cuDNN 8 the version ends in the CUDA that it is built for: 8.9.6.50-1+cuda11.8."""
    built = package_version.partition("+cuda")[2]
    if not built or built == kit.name:
        return True
    release = ".".join(package_version.split(".")[:2])
    shared = [
        each for each in site.facts.cudnn_archives(release, kit.name) if each.cuda != kit.name or "." not in each.cuda
    ]
    return built.split(".")[0] == kit.name.split(".")[0] and bool(shared)
