"""The step that finds nvcc a host compiler that it accepts, and compiles a kernel."""

from __future__ import annotations

from collections.abc import Callable

from ....module_utils._host.packages import installed_packages
from ....module_utils._host.toolkit import toolkit, toolkit_compiler
from ....module_utils._host.toolkit.toolkit_compiler import SYSTEM_GXX
from ..._artifacts.host_tools import COMPILER
from ..._artifacts.lock import LockRequest
from ..._core.findings import Code, Finding, GpulabError
from ..._facts import CondaCompiler, numbers
from ..._remote.calls import Remote
from ..._rules import header_conflict
from ..._systems.debian.repositories import driver_patterns
from ..._systems.debian.session import Apt
from ..._systems.packages import Change
from ..generations.sending import send_lock
from ..step import Closure, Part, Step
from .site import GUIDE, Kit, Site


def plan_proof(site: Site, kit: Kit, part: Part) -> None:
    newest = int(kit.release.max_gcc) if kit.release and kit.release.max_gcc else 99
    managed = kit.folder is None or (site.may_change(kit.home) and (kit.folder.ours or kit.folder.packaged))
    if kit.folder and (proven := kit.folder.proven_with) and _still_accepted(site, kit, proven, newest):
        part.summary.append(f"CUDA {kit.name} in {kit.home}, compiles with {proven}")
        if not managed and proven != SYSTEM_GXX:
            part.findings.append(_needs_flag(kit, proven))
        return
    part.summary.append(f"CUDA {kit.name} in {kit.home}")
    find = _finder(site, kit, newest)
    if find is None:
        part.findings.append(Finding(Code.COMPILER_MISMATCH, "warning", *_no_compiler(kit, newest), GUIDE))
        return
    packaged = kit.folder.packaged if kit.folder else bool(kit.wish and kit.wish.source in ("apt", "deb"))

    def run(remote: Remote) -> list[Finding]:
        gxx = find(remote)
        binding = "system" if gxx == SYSTEM_GXX else "flag" if not managed else "divert" if packaged else "wrap"
        binding = remote.as_root(site.system).call(
            toolkit_compiler.prove,
            state=site.state,
            home=kit.home,
            release=kit.name,
            gcc=_gcc(gxx),
            gxx=gxx,
            binding=binding,
        )
        return [_needs_flag(kit, gxx)] if binding == "flag" else []

    part.steps.append(Step("cuda_toolkit", f"compile a kernel with CUDA {kit.name}", "", "nvcc works", Closure(run)))


def _still_accepted(site: Site, kit: Kit, gxx: str, newest: int) -> bool:
    """An upgrade of the system can bring a newer compiler, or newer headers under the same compiler."""
    if gxx in site.host.gxx and header_conflict(kit.name, site.host.glibc, site.facts):
        return False
    return numbers(site.host.gxx.get(gxx, "0"))[0] <= newest


def _finder(site: Site, kit: Kit, newest: int) -> Callable[[Remote], str] | None:
    """What gives the path of a fitting g++: the host's own, the distribution's, or conda-forge's, in that order."""
    host = site.host
    # conda-forge's compiler has C library headers of its own.
    clash = header_conflict(kit.name, host.glibc, site.facts)
    fitting = [gxx for gxx, version in host.gxx.items() if numbers(version)[0] <= newest and _gcc(gxx) in host.gcc]
    if fitting and not clash:
        best = max(fitting, key=lambda gxx: (gxx == SYSTEM_GXX, numbers(host.gxx[gxx])))
        return lambda _: best
    conda = next((row for row in site.facts.rows(CondaCompiler) if row.arch == host.arch), None)
    if conda and int(conda.oldest) > newest:
        conda = None
    by_apt = site.system and host.os.id in ("ubuntu", "debian") and not clash
    if not (by_apt or conda):
        return None

    def find(remote: Remote) -> str:
        if by_apt and (gxx := _from_apt(site, remote, newest)):
            return gxx
        if conda:
            return _from_conda(site, remote, conda, newest)
        finding = Finding(Code.COMPILER_MISMATCH, "error", *_no_compiler(kit, newest), GUIDE)
        raise GpulabError(f"CUDA {kit.name} is installed, but apt offers no compiler for it.", findings=[finding])

    return find


def _from_apt(site: Site, remote: Remote, newest: int) -> str | None:
    """A numbered g++, which leaves the system's own alone. The toolkit's packages may have brought one by now."""
    apt = Apt(remote)
    names = {offer.name for offer in apt.offers("g++-[0-9]", "g++-[0-9][0-9]", "g++-[0-9].[0-9]")}
    fitting = [name for name in names if numbers(name.removeprefix("g++-"))[0] <= newest]
    if not fitting:
        return None
    system = site.facts.system(site.host.os.name)
    usual = f"g++-{system.gcc}" if system else ""
    best = max(fitting, key=lambda name: (name == usual, numbers(name.removeprefix("g++-"))))
    apt.change(Change("nvcc's host compiler", (best,), forbid=driver_patterns(site.facts)))
    remote.as_root().call(installed_packages.remember)
    return f"/usr/bin/{best}"


def _from_conda(site: Site, remote: Remote, conda: CondaCompiler, newest: int) -> str:
    home = f"{site.root}/gcc-{newest}-for-cuda"
    if not site.survey.folder(home).ours:
        specs = (f"{conda.package}<{newest + 1}", *conda.also, "micromamba")
        request = LockRequest(COMPILER, platform=conda.platform, glibc=site.host.glibc, conda_specs=specs)
        lock = remote.artifacts.lock(request)
        recipe = send_lock(
            remote, remote.artifacts.cache, lock, remote.artifacts.gather(lock), site.store, site.system, bootstrap=True
        )
        remote.as_root(site.system).call(toolkit.install_compiler, state=site.state, home=home, recipe=recipe)
    return f"{home}/bin/{conda.program_prefix}g++"


def _gcc(gxx: str) -> str:
    return "gcc".join(gxx.rsplit("g++", 1))


def _no_compiler(kit: Kit, newest: int) -> tuple[str, str]:
    message = f"The nvcc of CUDA {kit.name} takes gcc {newest} or older, and none is to be had here."
    return message, f"Install one as /usr/bin/gcc-{newest} and g++-{newest}. The libraries work without it."


def _needs_flag(kit: Kit, gxx: str) -> Finding:
    message = f"The nvcc in {kit.home} cannot use the system's compiler, and is not gpulab's to change."
    return Finding(Code.COMPILER_MISMATCH, "warning", message, f"Call it with `-ccbin {gxx}`.", GUIDE)
