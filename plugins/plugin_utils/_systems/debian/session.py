"""One host's apt: fetches and commits a transaction, and restores the old packages when that fails."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager

from ....module_utils._host.lib import disk
from ....module_utils._host.packages import apt, installed_packages
from ..._artifacts.artifacts import Artifacts
from ..._core.findings import Code, Finding, GpulabError, some
from ..._remote.calls import Remote
from ..packages import Transaction
from .commands import HostCommands
from .relay import relay_packages
from .resolver import AptResolver


class Apt(AptResolver):
    """A `PackageManager`."""

    def __init__(self, remote: Remote, artifacts: Artifacts) -> None:
        super().__init__(artifacts)
        self._remote = remote
        self._brought: list[str] = []

    @property
    def _commands(self) -> HostCommands:
        return HostCommands(self._remote, self._artifacts.package_indexes)

    def _require(self, transaction: Transaction) -> None:
        self.install(transaction)

    def install(self, transaction: Transaction) -> None:
        with self.applying(transaction):
            self.commit(transaction)

    @contextmanager
    def applying(self, transaction: Transaction) -> Iterator[None]:
        """Fetch, and keep the old packages. The block calls `commit`; if it raises, they are restored."""
        if not transaction.change.install:  # a removal must work on a full disk, where no copy fits
            yield
            return
        self.fetch(transaction)
        self._remote.as_root().call(apt.back_up, touched=[action.name for action in transaction.actions])
        try:
            yield
        except GpulabError as error:
            outcome = self._roll_back()
            raise GpulabError(f"{error.message}\n{outcome}", error.fix, error.findings, error.output) from error
        self.finish(transaction)

    def fetch(self, transaction: Transaction) -> None:
        """Check the disks, and bring every package to the host."""
        self._remote.as_root().call(disk.require_room, needs=transaction.room)
        self._download(transaction)

    def finish(self, transaction: Transaction) -> None:
        downloaded = [item["name"] for item in transaction.downloads]
        self._remote.as_root().call(apt.finish, downloaded=downloaded, brought=self._brought)
        self._remote.as_root().call(installed_packages.remember)
        self._installed = True

    def commit(self, transaction: Transaction) -> None:
        change = transaction.change
        self._remote.say(f"installing {change.purpose}" if change.install else f"removing {change.purpose}")
        actions = [action.as_json() for action in transaction.actions]
        answer = self._remote.as_root().call(apt.commit, change=change.as_json(), actions=actions)
        if not answer["failed"]:
            return
        message = f"The packages for {change.purpose} failed: {some(answer['failed'])}."
        if os.strerror(errno.ENOSPC) in answer["output"]:
            fix = "Free some space on the host and run again."
            raise GpulabError(
                message, fix, [Finding(Code.DISK_FULL, "error", "The disk is full.", fix, "dpkg")], answer["output"]
            )
        raise GpulabError(message, "Fix what the output names, then run again.", output=answer["output"])

    def _roll_back(self) -> str:
        try:
            answer = self._remote.as_root().call(apt.roll_back)
        except GpulabError as error:
            return f"The rollback failed too: {error}"
        if answer["astray"]:
            return (
                f"The rollback failed for {some(answer['astray'])}; the old packages are kept in "
                f"/var/lib/gpulab/way-back for `dpkg -i`:\n{answer['output'][-1500:]}"
            )
        return "The packages are as they were before."

    def _download(self, transaction: Transaction) -> None:
        if not transaction.downloads:
            return
        change = transaction.change
        size = sum(item["size"] for item in transaction.downloads)
        self._remote.say(f"downloading {len(transaction.downloads)} packages ({size / 1e6:.0f} MB)")
        answer = self._remote.as_root().call(apt.download, change=change.as_json())
        reason = ""
        if answer["missing"]:
            try:
                files = relay_packages(self._commands, self._artifacts, answer["missing"])
                self._brought += sorted(set(files.values()))
                answer = self._remote.as_root().call(apt.download, change=change.as_json(), relayed=dict(files))
            except GpulabError as error:
                if error.findings or self._commands.lists:
                    raise
                reason = f"\nFrom the controller: {error.message}"
        if answer["missing"]:
            raise GpulabError(
                f"Could not download the packages for {change.purpose}, so nothing was changed.\n"
                f"From the host: {answer['output']}{reason}",
                "Run again, which resumes the download, or name a mirror in gpulab_mirrors.",
            )
