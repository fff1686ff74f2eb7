"""Running a step without its host, to learn what it downloads. A copy of the host's apt answers apt's questions."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ....module_utils._host.lib.base import read_json, write_json
from ..._artifacts.artifacts import Artifacts
from ..._artifacts.cache import CachedFile
from ..._artifacts.needs import Files
from ..._components.step import Closure, PackageAction, Step
from ..._config.variables import Config
from ..._core.findings import GpulabError
from ..._core.redact import redact
from ..._remote.calls import HostCall, Remote
from ..._systems.debian.apt_copy import can_copy
from ..._systems.debian.by_name import AptSandbox
from ..._systems.debian.session import Apt
from .archive import key_of

AptState = Callable[[], Mapping[str, Any] | None]  # gives apt_state.collect's answer, when a step first needs it

# What a step may ask before it has said what it downloads, and the answer with which it goes on.
_ASSUMED = {
    "driver.driver.state": {"barred": False},
    "driver.driver_build.unenrolled_key": None,
    "toolkit.toolkit.close_repository": None,
    "packages.installed_packages.remember": None,
}


class NoApt(BaseException):
    """No copy of the host's apt can be made. Like _Curtain, it is no failure that a step should recover from."""


class _Curtain(BaseException):
    """The step would now touch the host."""


class Steady(Artifacts):
    """Gives all hosts of a run the same answer: an archive's index may change while they are gone through."""

    def __init__(self, config: Config, say: Callable[[str], None], run_dir: Path) -> None:
        super().__init__(config.cache, config.mirrors, say)
        self._run_dir = run_dir

    def download(self, url: str, checksum: str | None, *, fresh: bool = False) -> CachedFile:
        if not fresh:
            return super().download(url, checksum)
        from ..._artifacts.web import DownloadError

        address = self.mirrors.rewrite(url)
        note, down = (str(self._run_dir / f"gpulab-first-{key_of(key)}") for key in (address, address.split("/")[2:3]))
        with self.cache.only_one(f"first {address}"):
            known = read_json(note) or read_json(down) or {}
            if "message" in known:
                raise GpulabError(known["message"], known["fix"])
            if known and (file := self.cache.find(known["sha256"], known["name"])):
                return file
            try:
                file = super().download(url, checksum, fresh=True)
            except DownloadError as error:  # apt tries many files of a server that is gone, and each would take long
                write_json(note if error.status else down, {"message": error.message, "fix": error.fix})
                raise
            write_json(note, {"sha256": file.sha256, "name": file.name})
            return file


class Rehearsal(Remote):
    """A `Remote`. Steps that follow one another share it, as they would share the host's sources."""

    def __init__(self, artifacts: Artifacts, state: AptState, folder: Path, fetching: bool) -> None:
        self.artifacts = artifacts
        self.sandbox: AptSandbox | None = None
        self._state, self._folder, self._fetching = state, folder, fetching

    def run(self, step: Step) -> None:
        with suppress(_Curtain):
            if isinstance(step.action, Closure):
                step.action.run(self)
                return
            files = Files(step.action.resolve(self.artifacts), self.artifacts)
            files.fetch(everything=True)
            if isinstance(step.action, PackageAction):
                apt = Apt(self, self.artifacts)
                if transaction := step.action.choose_packages(apt, files):
                    apt.fetch(transaction)

    def request(self, call: HostCall) -> Any:
        operation, arguments = call.name, call.arguments
        if operation in _ASSUMED:
            return _ASSUMED[operation]
        if not AptSandbox.knows(operation):
            raise _Curtain
        if self.sandbox is None:
            if not can_copy():
                raise NoApt("this controller has no apt to work them out with", "Make it on Debian or Ubuntu.")
            if not (state := self._state()):
                raise NoApt("the audit has no record of this host's packages", "Run `gpulab audit --save` again.")
            self.sandbox = AptSandbox(state, self._folder, self._fetching)
        with self.artifacts.cache.explained():
            return self.sandbox.call(operation, arguments)

    def send(self, files: Sequence[CachedFile], store: str, *, root: bool = False, growth: int = 1) -> list[str]:
        return [str(file.path) for file in files]

    def say(self, line: str) -> None:
        """Nothing is being installed."""

    def reboot(self) -> None:
        raise _Curtain

    @property
    def unseen(self) -> list[str]:
        return sorted(map(redact, self.sandbox.unseen)) if self.sandbox else []


@contextmanager
def rehearsing(artifacts: Artifacts, state: AptState, *, fetching: bool) -> Iterator[Rehearsal]:
    """In the cache: apt's relay is a program and a local .deb is large, and /tmp may allow neither."""
    with artifacts.cache.explained():
        scratch = tempfile.TemporaryDirectory(dir=artifacts.cache.folder("partial"), prefix="apt-")
    with scratch as folder:
        yield Rehearsal(artifacts, state, Path(folder), fetching)
