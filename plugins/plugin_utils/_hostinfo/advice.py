"""The commands that a finding's fix names, where they differ from one system to another."""

from __future__ import annotations

from dataclasses import dataclass

from .host import Host


@dataclass(frozen=True)
class Advice:
    """The defaults suit a system whose package manager gpulab does not know."""

    install_headers: str = "Install the headers of kernel {release}. Then: {then}"
    remove_packages: str = "Remove these packages: {names}"
    remove_old_kernels: str = "Remove old kernels."
    clear_caches: str = "`conda clean --all` and `pip cache purge`"


_APT = Advice(
    install_headers="sudo apt-get install linux-headers-{release} && {then}",
    remove_packages="sudo apt-get purge {names}",
    remove_old_kernels="Remove old kernels: sudo apt-get autoremove --purge",
    clear_caches="`sudo apt-get clean`, `conda clean --all` and `pip cache purge`",
)
_BY_SYSTEM = {"ubuntu": _APT, "debian": _APT}


def advice_for(host: Host) -> Advice:
    # Only dpkg's packages are read, so any host that has some is a relative of Debian.
    return _BY_SYSTEM.get(host.os.id, _APT if host.packages else Advice())
