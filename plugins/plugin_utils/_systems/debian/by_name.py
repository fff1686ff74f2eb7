"""The copy of a host's apt, as the rehearsal calls it. It goes when the rehearsal does."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ....module_utils._host.lib.base import HostError
from ....module_utils._host.packages import apt, apt_sources
from ....module_utils._host.toolkit import toolkit
from ..._core.findings import GpulabError
from ..packages import Move
from .apt_copy import AptCopy


class AptSandbox(AptCopy):
    def __init__(self, state: Mapping[str, Any], folder: Path, fetching: bool) -> None:
        super().__init__(state, folder)
        self._fetching, self.unseen = fetching, self.unread
        self.packages: dict[str, int] = {}
        self.actions: list[Move] = []
        self._simulated: dict[str, Any] = {}
        self._answers: dict[str, Callable[..., Any]] = {
            "packages.apt.speaks_https": self.speaks_https,
            "driver.driver_build.survey": self.kernels,
            "packages.apt_sources.add": partial(apt_sources.add, tree=self._tree),
            "packages.apt_sources.remove": partial(apt_sources.remove, tree=self._tree),
            "packages.apt.enable": partial(apt.enable, tree=self._tree),
            "packages.apt.offers": partial(apt.offers, tree=self._tree),
            "packages.apt.refresh": lambda relayed=None, lists="": self.update(relayed),
            "packages.apt.simulate": self._simulate,
            "packages.apt.download": self._download,
            "toolkit.toolkit.open_repository": self._open_repository,
        }

    @staticmethod
    def knows(operation: str) -> bool:
        return operation.startswith(("packages.apt.", "packages.apt_sources.")) or operation in (
            "driver.driver_build.survey",
            "toolkit.toolkit.open_repository",
        )

    def call(self, operation: str, arguments: Mapping[str, Any]) -> Any:
        """An operation that would install or delete something does nothing, and succeeds."""
        try:
            return self._answers[operation](**arguments) if operation in self._answers else {"failed": []}
        except HostError as error:
            raise GpulabError(error.details["message"], error.details["fix"], output=error.details["output"]) from None

    def _simulate(self, change: apt.Change) -> apt.Simulation:
        answer = self._simulated[repr(change)] = apt.simulate(change, tree=self._tree)
        return answer

    def _download(self, change: dict[str, Any], relayed: dict[str, str] | None = None) -> dict[str, Any]:
        answer = self._simulated[repr(change)]
        downloads = answer["downloads"] if relayed is None else []
        self.actions = [Move(**action) for action in answer["actions"]]
        self.packages |= {item["url"]: item["size"] for item in downloads}
        return {"missing": downloads if self._fetching else [], "output": "it was not asked"}

    def _open_repository(self, deb: str, folder: str, package: str) -> toolkit.Repository:
        found = toolkit.open_repository(deb, self._tree + folder, package)
        return found | {"path": quote(found["path"])}
