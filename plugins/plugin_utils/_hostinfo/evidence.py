"""The probe's answer: the files that it read, the paths that it looked at, and the output of its commands."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .._core.records import check_format
from .host import LibraryFile
from .raw import mapping, number, text

FORMAT = 1


@dataclass(frozen=True)
class Output:
    status: int
    out: str
    err: str


class Evidence:
    def __init__(self, raw: object) -> None:
        self.parts = mapping(raw)
        fix = "Check that the host's login scripts print nothing and that its python3 works, then run again."
        check_format(self.parts, FORMAT, "the answer of this host's probe", fix)
        self.identity = mapping(self.parts.get("identity"))
        self.environment = {name: text(value) for name, value in mapping(self.parts.get("environment")).items()}
        self._exact = {path: item for path, item in mapping(self.parts.get("files")).items() if isinstance(item, str)}
        self.files = {path: text(item) for path, item in sorted(self._exact.items())}
        self.entries = {
            path: _entry(path, mapping(item)) for path, item in sorted(mapping(self.parts.get("entries")).items())
        }
        self.commands = {
            name: Output(number(item.get("status")), text(item.get("out")), text(item.get("err")))
            for name, item in sorted(mapping(self.parts.get("commands")).items())
            if isinstance(item, dict)
        }

    def file(self, path: str) -> str:
        return self.files.get(path, "")

    def files_under(self, *starts: str) -> dict[str, str]:
        return {path: item for path, item in self.files.items() if path.startswith(starts)}

    def out(self, command: str) -> str:
        return self.commands[command].out if command in self.commands else ""

    def real(self, path: str) -> str:
        entry = self.entries.get(path)
        return entry.real_path if entry and entry.real_path else path

    def efi_flag(self, name: str) -> bool:
        """Read an EFI variable, which is four bytes of attributes, then its value."""
        start = f"/sys/firmware/efi/efivars/{name}-"
        return any(item[4:] == "\x01" for path, item in self._exact.items() if path.startswith(start))


def _entry(path: str, item: dict[str, Any]) -> LibraryFile:
    kind = item.get("kind")
    return LibraryFile(
        path,
        "link" if kind == "link" else "dangling" if kind == "dangling" else "file",
        text(item.get("target")) or None,
        text(item.get("real")) or path,
        number(item.get("mode", 0o644)),
        number(item.get("size")),
    )
