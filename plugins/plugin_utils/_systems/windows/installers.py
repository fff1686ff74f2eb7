"""Send a vendor's installer to a Windows host, and let it run only if its checksum or its signature is right."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ....module_utils._host.windows.installers import InstallerRecipe
from ..._artifacts.cache import CachedFile
from ..._artifacts.needs import Download, Files, Need
from ..._config.toolkit import Installer
from ..._core.findings import GpulabError, InputError
from ..._facts import Facts, WindowsInstaller
from ..._hostinfo.host import Host
from ..._remote import powershell
from ..._remote.calls import Remote
from ..installers import need_of

GROWTH = 3  # an installer or a zip archive needs this many times its size on the host's disk


def recipe(facts: Facts, product: str) -> WindowsInstaller:
    """Return the flags, exit statuses and signer of this product's installers."""
    return next(row for row in facts.rows(WindowsInstaller) if row.product == product)


def for_host(row: WindowsInstaller) -> InstallerRecipe:
    """Return what the host must know to tell how an installer has ended."""
    return {
        "product": row.product,
        "success": row.success,
        "reboot": row.reboot,
        "failures": row.failures,
        "logs": row.logs,
    }


def need_admin(host: Host, what: str, otherwise: str = "") -> None:
    """Refuse the plan unless the connecting user is an administrator."""
    if host.uid != 0:
        fix = f"Connect as a member of the Administrators group{f', or {otherwise}' if otherwise else ''}."
        raise InputError(f"{what} needs an administrator, and {host.user} is not one.", fix)


@dataclass(frozen=True)
class SetupProgram:
    """A vendor's .exe, as a field of a step's action."""

    installer: Installer
    recipe: WindowsInstaller

    @property
    def need(self) -> Need[CachedFile]:
        return need_of(self.installer)

    def send(self, remote: Remote, files: Files, store: str) -> str:
        """Send it to the host, and return its path there. Without a checksum, it must have the vendor's signature."""
        need, signer = self.need, self.recipe.signer
        file = files.get(need)
        # NVIDIA's older downloads end in -exe, or in nothing.
        file = file if file.name.lower().endswith(".exe") else replace(file, name=f"{file.name}.exe")
        [path] = remote.send([file], store, root=True, growth=GROWTH)
        if self.installer.checksum:
            return path
        signature = remote.call(powershell.signature, path=path)
        if (signature["status"], str(signature["signer"]).casefold()) == ("Valid", signer.casefold()):
            return path
        if isinstance(need, Download):
            files.forget(need)
        found = f"{signature['status']}, by {signature['signer'] or 'nobody'}"
        raise GpulabError(
            f"{file.name} is not validly signed by {signer} ({found}), so it was not run.",
            "Check where it came from, and the host's clock and root certificates. Then run again.",
        )
