"""A copy of one host's apt in a folder of the controller, which tells what the host would download.

The controller's own apt works it out, with the code that runs on hosts. It gets the host's packages, sources and pins
as data, and none of its settings, which can name programs. It opens no connection, and installs nothing.
"""

from __future__ import annotations

import base64
import os
import re
import shutil
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ....module_utils._host.lib.base import HostError, write_text
from ....module_utils._host.packages import apt, apt_sources, apt_state, apt_undo
from ....module_utils._host.toolkit import toolkit
from ..._artifacts.cache import safe_name
from ..._core.findings import GpulabError
from ..packages import Move

_WORD = re.compile(r"[^\s\"#\[\]]+")
_OF_SIGNATURES = re.compile(r"GPG error|not signed|signature", re.IGNORECASE)
_FOLDERS = ["etc/apt/apt.conf.d", "etc/apt/preferences.d", "etc/apt/sources.list.d", "var/lib/apt/lists/partial"]
_FOLDERS += ["var/cache/apt/archives/partial", "var/lib/dpkg/updates"]


def can_copy() -> bool:
    return bool(shutil.which("apt-get", path=apt_undo.ENVIRONMENT["PATH"]))


class AptSandbox:
    def __init__(self, state: Mapping[str, Any], folder: Path, fetching: bool) -> None:
        """`state` is apt_state.collect's. Without `fetching`, packages are only listed."""
        self._tree, self._fetching = str(folder), fetching
        self.unseen: set[str] = set()  # the host's sources that the copy has to do without
        self.packages: dict[str, int] = {}  # the sizes of those that would be downloaded, by address
        self.actions: list[Move] = []  # of the last change that was downloaded for
        self._simulated: dict[str, Any] = {}  # apt's answer to each change
        try:
            if state["format"] > apt_state.FORMAT:
                raise GpulabError("A newer gpulab has recorded this host's packages.", "Upgrade gpulab.")
            self._plant(state)
            kernels, https = dict(state["kernels"]), bool(state["https"])
        except (LookupError, TypeError, ValueError, AttributeError, zlib.error):
            raise GpulabError("The record of this host's packages is damaged.", "Audit it again.") from None
        self._answers: dict[str, Callable[..., Any]] = {
            "packages.apt.speaks_https": lambda: https,
            "driver.driver_build.survey": lambda: kernels,
            "packages.apt_sources.add": partial(apt_sources.add, tree=self._tree),
            "packages.apt_sources.remove": partial(apt_sources.remove, tree=self._tree),
            "packages.apt.enable": partial(apt.enable, tree=self._tree),
            "packages.apt.offers": partial(apt.offers, tree=self._tree),
            "packages.apt.refresh": self._refresh,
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

    def pretend(self, actions: Sequence[Move]) -> None:
        """Go on as if the host had made this change."""
        status = Path(self._tree, "var/lib/dpkg/status")
        stanzas = self._by_name(status.read_text("utf-8"))
        new = apt.describe([f"{action.name}={action.new}" for action in actions if action.new], self._tree)
        for action in actions:
            stanzas.pop(action.name, None)
        stanzas |= {name: f"{text}\nStatus: install ok installed" for name, text in self._by_name(new).items()}
        status.write_text("\n\n".join(stanzas.values()) + "\n", "utf-8")

    def _by_name(self, text: str) -> dict[str, str]:
        """As apt prints names: only a foreign architecture is spelled out."""
        stanzas = {}
        for stanza in filter(None, (part.strip("\n") for part in text.split("\n\n"))):
            fields = dict(re.findall(r"^(Package|Architecture): (\S+)", stanza, re.MULTILINE))
            name, architecture = fields.get("Package", ""), fields.get("Architecture", "all")
            stanzas[name if architecture in (self._native, "all") else f"{name}:{architecture}"] = stanza
        return stanzas

    def _refresh(self, relayed: dict[str, str | None] | None = None, lists: str = "") -> dict[str, Any]:
        answer = apt.refresh(relayed, tree=self._tree)
        self.unseen |= {url.rpartition("/")[0] for url, path in (relayed or {}).items() if _lacks(url, path)}
        return answer | {"complaints": [line for line in answer["complaints"] if not _OF_SIGNATURES.search(line)]}

    def _simulate(self, change: dict[str, Any]) -> dict[str, Any]:
        answer = self._simulated[repr(change)] = apt.simulate(change, tree=self._tree)
        return answer

    def _download(self, change: dict[str, Any], relayed: dict[str, str] | None = None) -> dict[str, Any]:
        answer = self._simulated[repr(change)]
        downloads = answer["downloads"] if relayed is None else []
        self.actions = [Move(**action) for action in answer["actions"]]
        self.packages |= {item["url"]: item["size"] for item in downloads}
        return {"missing": downloads if self._fetching else [], "output": "it was not asked"}

    def _open_repository(self, deb: str, folder: str, package: str) -> dict[str, Any]:
        found = toolkit.open_repository(deb, self._tree + folder, package)
        return found | {"path": quote(found["path"])}

    def _plant(self, state: Mapping[str, Any]) -> None:
        tree = self._tree
        for folder in _FOLDERS:
            Path(tree, folder).mkdir(parents=True)
        architectures = [_word(each) for each in state["architectures"]]
        self._native = architectures[0]
        settings = {
            "Dir": f"{tree}/",
            "Dir::State::status": f"{tree}/var/lib/dpkg/status",
            "APT::Architecture": self._native,
            "APT::Sandbox::User": "root" if os.geteuid() == 0 else "",
            "Debug::NoLocking": "true",
            **({"APT::Default-Release": _word(state["default_release"])} if state["default_release"] else {}),
        }
        lines = [f'{name} "{value}";' for name, value in settings.items()]
        write_text(
            f"{tree}/apt.conf", "\n".join([*lines, *(f'APT::Architectures:: "{a}";' for a in architectures), ""])
        )
        write_text(f"{tree}/var/lib/dpkg/status", _unpacked(state["status"]))
        write_text(f"{tree}/var/lib/apt/extended_states", _unpacked(state["extended_states"]))
        for path, text in state["preferences"].items():
            main = path == "/etc/apt/preferences"
            write_text(tree + (path if main else f"{apt_sources.PREFERENCES}/{safe_name(Path(path).name)}"), text)
        for path, url, suite, components, only in state["sources"]:
            if not (re.match("https?://", url) and all(map(_WORD.fullmatch, (url, suite, *components)))):
                self.unseen.add(url)
                continue
            words = ["deb", *([f"[arch={_word(only)}]"] if only else []), url, suite, *components]
            with Path(tree + apt_sources.PARTS, f"{safe_name(Path(path).stem)}.list").open("a") as stream:
                stream.write(" ".join(words) + "\n")


def _lacks(url: str, path: str | None) -> bool:
    """apt asks for `Release` only once `InRelease` has failed."""
    return path is None and url.endswith("/Release")


def _word(text: str) -> str:
    if not _WORD.fullmatch(text):
        raise ValueError(text)
    return text


def _unpacked(text: str) -> str:
    return zlib.decompressobj().decompress(base64.b64decode(text), 1 << 26).decode()
