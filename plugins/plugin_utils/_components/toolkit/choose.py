"""Which toolkit serves a wish or an environment: one that is there, or else the place of a new one."""

from __future__ import annotations

from collections.abc import Collection

from ..._config.toolkit import ToolkitEntry
from ..._core.findings import Code, InputError
from ..._facts import numbers, within
from ..._hostinfo.host import Toolkit
from ..._rules.model import Stack
from .site import Kit, Refusal, Site, release_of


def for_wish(site: Site, wish: ToolkitEntry, absent: Collection[str]) -> Kit:
    for toolkit in _candidates(site, wish.version):
        folder = site.survey.folder(toolkit.path)
        # Only gpulab's own record tells updates apart: NVIDIA's version files count differently from its releases.
        outdated = folder.ours and site.may_change(toolkit.path) and _another_update(site, folder.version, wish.version)
        # The distribution's toolkit is spread over /usr, so it cannot be CUDA_HOME or take a cuDNN.
        if toolkit.nvcc and toolkit.path != "/usr" and toolkit.release not in absent and not outdated:
            return _present(site, toolkit, wish)
    kit = _new(site, wish.version, wish)
    if kit.name in absent:
        raise InputError(f"CUDA {wish.version} means {kit.name}, which is also to be removed.", "Name the release.")
    return kit


def for_stack(site: Site, stack: Stack) -> Kit:
    assert stack.cuda
    sonames = [name for name in stack.libraries if name.startswith("libcu") and not name.startswith("libcudnn")]
    sonames = [name for name in sonames if not name.startswith("libcuda.so")]
    for toolkit in _candidates(site, stack.cuda):
        folder = site.survey.folder(toolkit.path)
        # The packages of CUDA 10.1 and 10.2 put cuBLAS in /usr, where the loader finds it anyway.
        if all(folder.has(name) or (folder.packaged and site.survey.folder("/usr").has(name)) for name in sonames):
            return _present(site, toolkit, None)
    return _new(site, release_of(stack.cuda), None)


def _candidates(site: Site, version: str) -> list[Toolkit]:
    """The newest first, and among equals the one that this scope looks after. Nobody's home serves everyone."""
    fitting = [
        toolkit
        for toolkit in site.host.toolkits
        if toolkit.version
        and within(toolkit.version, release_of(version))
        and not (site.system and not toolkit.path.startswith(("/usr", "/opt/")))
        and not _exposed(site, toolkit.path)
    ]
    return sorted(fitting, key=lambda kit: (numbers(kit.release or "0"), site.may_change(kit.path)), reverse=True)


def _exposed(site: Site, home: str) -> str:
    """Root would run its nvcc, and under scope `system` everyone would load its libraries."""
    return site.survey.folder(home).exposed if site.system or site.host.uid == 0 else ""


def _another_update(site: Site, installed: str, wished: str) -> bool:
    known = any(release.version == wished for release in site.facts.cuda_releases)
    return known and installed != wished


def _present(site: Site, toolkit: Toolkit, wish: ToolkitEntry | None) -> Kit:
    assert toolkit.release and toolkit.version
    release = site.facts.cuda(toolkit.version)
    return Kit(toolkit.release, toolkit.path, release, wish, site.survey.folder(toolkit.path))


def _new(site: Site, version: str, wish: ToolkitEntry | None) -> Kit:
    release = site.facts.cuda(version)
    if release is None and not (wish and "." in version and (wish.installer or wish.source == "apt")):
        known = ", ".join(dict.fromkeys(each.minor for each in site.facts.cuda_releases))
        raise InputError(f"No CUDA {version} is known.", f"Write one of {known}, or give its `installer`.")
    name = release.minor if release else release_of(version)
    home = f"{site.root}/cuda-{name}"
    there = site.survey.folders.get(home)
    if there and (path := _exposed(site, home)):
        fix = "If you trust its files, give them to root (chown -R root:, chmod -R go-w). Or move it away."
        raise Refusal(Code.CUDA_MISMATCH, f"Root would use {home}, but another user can change {path}.", fix, home)
    if there and not there.ours and not (wish and wish.source in ("apt", "deb")):
        fix = f'Move it away, or run once with `gpulab_cuda: [{{version: "{name}", state: absent}}]`.'
        raise Refusal(Code.CUDA_MISMATCH, f"{home} is not a whole CUDA {name}, and gpulab did not make it.", fix, home)
    if there and there.ours and wish and wish.source in ("apt", "deb"):
        fix = f'Run once with `gpulab_cuda: [{{version: "{name}", state: absent}}]`.'
        raise Refusal(Code.CUDA_MISMATCH, f"{home} is in the way of the packages of CUDA {version}.", fix, home)
    return Kit(name, home, release, wish, None)
