"""Bring a vendor's installer to a host, and let it run only if its checksum or its signature is right."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from ...._config.toolkit import Installer
from ...._core.findings import GpulabError, InputError
from ...._facts import Facts, WindowsInstaller
from ...._hostinfo.host import Host
from ...._remote import powershell
from ...._remote.calls import Remote
from ...generations.sending import GROWTH
from ..site import obtain


def recipe(facts: Facts, product: str) -> WindowsInstaller:
    return next(row for row in facts.rows(WindowsInstaller) if row.product == product)


def need_admin(host: Host, what: str, otherwise: str = "") -> None:
    if host.uid != 0:
        fix = f"Connect as a member of the Administrators group{f', or {otherwise}' if otherwise else ''}."
        raise InputError(f"{what} needs an administrator, and {host.user} is none.", fix)


def deliver(
    remote: Remote, host: Host, installer: Installer, how: WindowsInstaller, arguments: Sequence[str]
) -> dict[str, Any]:
    """Returns the arguments of the operation that runs it."""
    file = obtain(remote, installer)
    # NVIDIA's older downloads end in -exe, or in nothing.
    file = file if file.name.lower().endswith(".exe") else replace(file, name=f"{file.name}.exe")
    [path] = remote.send([file], host.prefix.store, root=True, growth=GROWTH)
    if not installer.checksum:
        signature = remote.call(powershell.signature, path=path)
        if (signature["status"], str(signature["signer"]).casefold()) != ("Valid", how.signer.casefold()):
            if installer.is_url:  # or the same bad file would come from the cache for ever
                remote.artifacts.download(installer.location, None, fresh=True)
            found = f"{signature['status']}, by {signature['signer'] or 'nobody'}"
            raise GpulabError(
                f"{file.name} is not validly signed by {how.signer} ({found}), so it was not run.",
                "Check where it came from, and the host's clock and root certificates. Then run again.",
            )
    return {"path": path, "arguments": list(arguments), "recipe": asdict(how)}
