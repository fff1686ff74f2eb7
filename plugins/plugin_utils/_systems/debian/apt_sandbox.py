"""Tells what a host's apt would download, without the host."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ..._artifacts.artifacts import Artifacts
from ..._core.redact import redact
from ..packages import NoSandbox, PackageState, Transaction
from .apt_copy import AptCopy, can_copy
from .relay import fetch_archive_file
from .resolver import AptResolver


class AptSandbox(AptResolver):
    """A `PackageSandbox`. The copy of the host's apt is made when it is first needed."""

    def __init__(self, state: PackageState, folder: Path, artifacts: Artifacts) -> None:
        super().__init__(artifacts)
        self._state, self._folder = state, folder
        self._required: list[Transaction] = []

    @cached_property
    def _commands(self) -> AptCopy:
        if not can_copy():
            raise NoSandbox("this controller has no apt to work them out with", "Make it on Debian or Ubuntu.")
        if not (state := self._state()):
            raise NoSandbox("the audit has no record of this host's packages", "Run `gpulab audit --save` again.")
        return AptCopy(state, self._folder)

    def _require(self, transaction: Transaction) -> None:
        self._required.append(transaction)

    @property
    def unread_sources(self) -> Sequence[str]:
        return sorted(map(redact, self._commands.unread)) if "_commands" in vars(self) else []

    def sizes(self, transaction: Transaction) -> dict[str, int]:
        return {item["url"]: item["size"] for each in (*self._required, transaction) for item in each.downloads}

    def download(self, transaction: Transaction) -> None:
        for each in (*self._required, transaction):
            for item in each.downloads:
                fetch_archive_file(self._artifacts, item["url"], item["sha256"])

    def pretend(self, transaction: Transaction) -> None:
        self._commands.pretend(transaction.actions)
