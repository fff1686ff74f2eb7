"""The wheels that the makers of an extension publish outside PyPI, each for one build of the framework."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from packaging.version import Version

from .._core.findings import InputError
from .._core.versions import admits, older, version_or_none
from .._facts.extensions import Extension
from .._facts.wheels import read_wheel_cached
from .._rules.extensions import toolchain
from .cache import CachedFile
from .catalog import Catalog
from .download import Downloader
from .gpu_needs import gpu_needs, hardware_findings
from .index import Index
from .lock import LockRequest
from .target import WheelTarget
from .web import DownloadError


@dataclass(frozen=True)
class Offer:
    wheel: CachedFile | None
    url: str = ""
    why_not: str = ""


def published(catalog: Catalog, request: LockRequest, target: WheelTarget, name: str, specifier: str) -> Offer:
    """Find the makers' newest wheel within a range that fits the framework, the Python, glibc and the GPUs."""
    stack, extension = request.stack, request.hardware.facts.extension(name)
    if not (stack and extension and extension.family == stack.family and (extension.links or extension.releases)):
        return Offer(None)
    if not stack.requirements or stack.source in ("url", "wheel"):
        return Offer(None, why_not="its makers' wheels are for the framework's own builds")
    key = f"{name} {specifier} {stack.framework} {target}"
    if key not in catalog.published:
        catalog.published[key] = _search(catalog.downloader, request, target, extension, specifier)
    found: Offer = catalog.published[key]
    return found


def _search(
    downloader: Downloader, request: LockRequest, target: WheelTarget, extension: Extension, specifier: str
) -> Offer:
    why_not = "its makers have no wheel for this build"
    try:
        for url, sha256 in _addresses(downloader, request, target, extension, specifier):
            wheel = downloader.fetch(url, sha256 and f"sha256:{sha256}")
            if not (why_not := _misfit(downloader, request, target, wheel)):
                return Offer(wheel, url)
    except DownloadError as error:
        why_not = f"its makers' wheels cannot be reached ({error.message.rstrip('.')})"
    return Offer(None, why_not=why_not)


def _addresses(
    downloader: Downloader, request: LockRequest, target: WheelTarget, extension: Extension, specifier: str
) -> Iterator[tuple[str, str | None]]:
    stack, facts = request.stack, request.hardware.facts
    assert stack is not None
    # Many labs cannot reach these sites, and compiling still serves them.
    impatient = Downloader(downloader.cache, downloader.mirrors, downloader.say)
    impatient.web.tries = 2
    if page := toolchain.links_page(extension, stack):
        files = [
            file
            for file in Index(impatient, page, links=True).files(extension.name)
            if file.filename.endswith(".whl") and target.rank(file.filename) is not None
            if version_or_none(file.version) and admits(specifier, file.version or "")
        ]
        if newest := max(files, key=lambda file: Version(file.version or ""), default=None):
            yield newest.url, newest.digests.get("sha256")
    elif not target.windows:
        for url in toolchain.release_urls(extension, specifier.removeprefix("=="), stack, target.python, facts):
            address, web = downloader.mirrors.rewrite(url), impatient.web
            try:
                web.retry(address, lambda address=address, web=web: web.open(address, {}, "HEAD")).close()  # type: ignore[misc]
            except DownloadError as error:
                if error.status != 404:
                    raise
            else:
                yield url, None


def _misfit(downloader: Downloader, request: LockRequest, target: WheelTarget, wheel: CachedFile) -> str:
    try:
        needs = read_wheel_cached(wheel.path, downloader.cache.directory)
    except InputError as error:
        return f"its makers' wheel cannot be read ({error.message.rstrip('.')})"
    if needs.glibc and not target.windows and older(target.glibc, needs.glibc):
        return f"its makers' wheel needs glibc {needs.glibc}"
    hardware, os = request.hardware, "windows" if target.windows else "linux"
    code = gpu_needs(needs, request.stack.cuda if request.stack else None, hardware.facts, os, lambda _: True)
    found = hardware_findings(code, needs.version, hardware, os)
    return f"its makers' wheel does not fit ({found[0].message.rstrip('.')})" if found else ""
