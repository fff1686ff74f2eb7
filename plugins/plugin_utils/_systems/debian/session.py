"""One host's apt: add repositories, check a change, fetch it, make it, and go back when it fails."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from ....module_utils._host.driver import driver_build
from ....module_utils._host.lib.layout import SYSTEM_STORE
from ....module_utils._host.packages import apt, apt_sources
from ..._artifacts.cache import CachedFile
from ..._core.findings import Code, Finding, GpulabError, some
from ..._core.redact import redact
from ..packages import Change, Move, Offer, Repository, Surprise, Transaction, Unworkable, matches
from .relay import relay_indexes, relay_packages

if TYPE_CHECKING:
    from ..._remote.calls import Remote


class Apt:
    def __init__(self, remote: Remote) -> None:
        self._lists: str = getattr(remote.artifacts, "apt_lists", "")  # only a bundle's supplier has any
        self._remote = remote
        self._fresh = False
        self._relaying = False
        self._needed: dict[str, str] = {}
        self.complaints: list[str] = []
        self._brought: list[str] = []

    def add(self, repository: Repository) -> None:
        """List a repository with today's key. One that the host lists already, in whatever way, is not listed twice."""
        # Anyone on the host can read its sources. A mirror that wants a login is reached through the controller.
        url = redact(self._remote.artifacts.mirrors.rewrite(repository.url))
        if url.startswith("https:") and not self._remote.as_root().call(apt.speaks_https):  # before apt 1.5
            self.change(Change("apt's https support", ("apt-transport-https", "ca-certificates")))
        others = self._remote.as_root().call(
            apt_sources.add,
            name=repository.name,
            urls=[url, repository.url],
            suite=repository.suite,
            components=list(repository.components),
            keys=self._keys(repository),
            release=repository.release,
        )
        if others:
            self._remote.say(f"{', '.join(others)} already lists {repository.name}, and stays as it is")
        self._needed[repository.name] = url.partition(":")[2].strip("/")
        self._fresh = False

    def drop(self, name: str) -> None:
        """Take away what `add` wrote for the repository of this name."""
        self._remote.as_root().call(apt_sources.remove, name=name)
        self._needed.pop(name, None)

    def enable(self, origin: str, components: Sequence[str]) -> None:
        """Have these components (non-free, multiverse) of the host's own archive, whose Origin is `origin`."""
        self.refresh()
        if self._remote.as_root().call(apt.enable, origin=origin, components=list(components), lists=self._lists):
            self._remote.say(f"enabling {origin}'s {', '.join(components)}")
            self._fresh = False

    def refresh(self) -> None:
        """Update the indexes, once. A broken source matters only if it is one that was added here."""
        if self._fresh:
            return
        answer = self._remote.as_root().call(apt.refresh, lists=self._lists)
        self.complaints = answer["complaints"]
        if answer["failed"]:
            self._remote.say(f"fetching the indexes of {', '.join(answer['failed'])} through the controller")
            self._relaying = True
            self.complaints = relay_indexes(self._remote, answer["failed"], self._lists)
        grave = [line for line in self.complaints if not any(word in line for word in _HARMLESS)]
        for place in self._needed.values():
            if about := [line for line in grave if place in line]:
                fix = "Check that the host or the controller can reach it, or name a mirror in gpulab_mirrors."
                raise GpulabError("\n".join([f"apt cannot use the repository {place}:", *about]), fix)
        self._fresh = True

    def offers(self, *patterns: str) -> list[Offer]:
        """The versions on offer of the packages that match; each package's newest comes first."""
        self.refresh()
        return [
            Offer(**row) for row in self._remote.as_root().call(apt.offers, patterns=list(patterns), lists=self._lists)
        ]

    def kernels(self) -> Mapping[str, Mapping[str, Any]]:
        return self._remote.as_root().call(driver_build.survey)

    def add_local(self, name: str, file: CachedFile, package: str) -> None:
        raise NotImplementedError

    def close(self) -> None:
        pass

    def change(self, change: Change) -> None:
        self.install(self.resolve(change))

    def install(self, transaction: Transaction) -> None:
        with self.applying(transaction):
            self.commit(transaction)

    def resolve(self, change: Change) -> Transaction:
        """Ask apt what it would do, and raise Unworkable if it cannot, or if that holds a surprise."""
        if change.install:
            change = replace(change, lists=self._lists)
            self.refresh()
        answer = self._remote.as_root().call(apt.simulate, change=change.as_json())
        if "refusal" in answer:
            lines = [f"apt cannot install the packages for {change.purpose}:", answer["refusal"], *self.complaints]
            raise Unworkable("\n".join(lines), "Mend the sources or the packages that apt names, then run again.")
        actions = tuple(Move(**action) for action in answer["actions"])
        _refuse_surprises(change, actions, answer["held"])

        fetched = sum(item["size"] for item in answer["downloads"])
        old = answer["old_bytes"]
        room = {
            "/var/cache/apt/archives": fetched,
            SYSTEM_STORE: fetched if self._relaying else 0,
            "/var/lib/gpulab": sum(old) + max(old, default=0),
            "/usr/local" if _is_toolkit(actions) else "/usr": answer["new_bytes"],
        }
        for folder, size in change.room.items():
            room[folder] = room.get(folder, 0) + size
        return Transaction(change, actions, answer["downloads"], room if change.install else {})

    @contextmanager
    def applying(self, transaction: Transaction) -> Iterator[None]:
        """Fetch everything and keep a way back. The block calls `commit`; if it raises, the packages go back."""
        if not transaction.change.install:  # a removal must work on a full disk, where no copy fits
            yield
            return
        self.fetch(transaction)
        self._remote.as_root().call(apt.keep_way_back, touched=[action.name for action in transaction.actions])
        try:
            yield
        except GpulabError as error:
            outcome = self._go_back()
            raise GpulabError(f"{error.message}\n{outcome}", error.fix, error.findings, error.output) from error
        self.finish(transaction)

    def fetch(self, transaction: Transaction) -> None:
        """Check the disks, and bring every package to the host."""
        self._remote.as_root().call(apt.check_room, needs=transaction.room)
        self._download(transaction)

    def finish(self, transaction: Transaction) -> None:
        downloaded = [item["name"] for item in transaction.downloads]
        self._remote.as_root().call(apt.finish, downloaded=downloaded, brought=self._brought)

    def commit(self, transaction: Transaction) -> None:
        change = transaction.change
        self._remote.say(f"installing {change.purpose}" if change.install else f"removing {change.purpose}")
        actions = [asdict(action) for action in transaction.actions]
        answer = self._remote.as_root().call(apt.commit, change=change.as_json(), actions=actions)
        if not answer["failed"]:
            return
        message = f"The packages for {change.purpose} failed: {some(answer['failed'])}."
        if os.strerror(errno.ENOSPC) in answer["output"]:
            fix = "Free some space on the host and run again."
            raise GpulabError(
                message, fix, [Finding(Code.DISK_FULL, "error", "The disk is full.", fix, "dpkg")], answer["output"]
            )
        raise GpulabError(message, "Mend what the output names, then run again.", output=answer["output"])

    def _go_back(self) -> str:
        try:
            answer = self._remote.as_root().call(apt.go_back)
        except GpulabError as error:
            return f"Going back failed too: {error}"
        if answer["astray"]:
            return (
                f"Going back failed for {some(answer['astray'])}; the old packages are kept in "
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
                files = relay_packages(self._remote, answer["missing"])
                self._brought += sorted(set(files.values()))
                answer = self._remote.as_root().call(apt.download, change=change.as_json(), relayed=dict(files))
            except GpulabError as error:
                if error.findings or self._lists:
                    raise
                reason = f"\nFrom the controller: {error.message}"
        if answer["missing"]:
            raise GpulabError(
                f"Could not download the packages for {change.purpose}, so nothing was changed.\n"
                f"From the host: {answer['output']}{reason}",
                "Run again, which resumes the download, or name a mirror in gpulab_mirrors.",
            )

    def _keys(self, repository: Repository) -> list[str]:
        files, failures = [], []
        for url in (key for key in repository.keys if not key.startswith("/")):
            try:
                files.append(self._remote.artifacts.download(url, None, fresh=True))
            except GpulabError as error:
                failures.append(error.message)
        paths = [key for key in repository.keys if key.startswith("/")]
        if not files and not paths:
            fix = "Check that the controller can reach it, or name a mirror in gpulab_mirrors."
            raise GpulabError("\n".join([f"Could not fetch the signing key of {repository.url}:", *failures]), fix)
        return paths + (self._remote.send(files, SYSTEM_STORE, root=True) if files else [])


# Warnings about a source that apt goes on to use.
_HARMLESS = ("weak digest", "weak algorithm", "legacy trusted.gpg", "configured multiple times", "Policy will reject")


def _refuse_surprises(change: Change, actions: tuple[Move, ...], held: list[str]) -> None:
    if held:
        fix = f"If that is wanted, run `apt-mark unhold {' '.join(held)}` on the host."
        raise Surprise(f"The packages for {change.purpose} would change {some(held)}, which someone put on hold.", fix)
    allowed = [name.partition(":")[0] for name in change.remove] + list(change.may_remove)
    if lost := [action.name for action in actions if not action.new and not matches(action.name, allowed)]:
        fix = "Remove them yourself if nobody needs them, then run again."
        raise Surprise(f"For {change.purpose}, apt would also remove {some(lost)}.", fix)
    if dragged := [action.name for action in actions if action.new and matches(action.name, change.forbid)]:
        fix = "Look at `apt-cache policy` of these packages on the host, or ask for another version."
        raise Surprise(f"For {change.purpose}, apt would also install {some(dragged)}.", fix)


def _is_toolkit(actions: tuple[Move, ...]) -> bool:
    """NVIDIA's toolkit packages unpack under /usr/local, which may be a disk of its own."""
    return any(matches(action.name, ("cuda-cudart-*",)) for action in actions)
