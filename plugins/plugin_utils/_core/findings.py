"""Findings and errors: the one way in which every part says what is wrong and how to put it right."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

Severity = Literal["error", "warning"]
Verdict = Literal["ok", "broken", "unknown"]


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    message: str
    fix: str
    source: str

    def as_json(self) -> dict[str, str]:
        return asdict(self)

    def __str__(self) -> str:
        return f"[{self.code}] {self.message}\nFix: {self.fix}"


def errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]


class GpulabError(Exception):
    """A failure that the user can act on. It is shown as its cause and its fix, never as a traceback."""

    def __init__(self, message: str, fix: str = "", findings: Iterable[Finding] = (), output: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix
        self.findings = tuple(findings)
        self.output = output  # what a failed command printed

    def __str__(self) -> str:
        head = f"{self.message}\nFix: {self.fix}" if self.fix else self.message
        lines = [line for line in self.output.strip().splitlines() if "<frozen importlib" not in line]
        printed = ["It printed:", *(f"  {line}" for line in lines[-15:])] if lines else []
        return "\n".join([head, *map(str, self.findings), *printed])


class InputError(GpulabError):
    """Wrong usage or unreadable input (exit status 2)."""


def megabytes(size: float) -> str:
    """What is there at all is never shown as nothing."""
    return f"{max(size / 1e6, 0.1) if size else 0:,.1f} MB"


def printable(text: str) -> str:
    """Text from a user or a host must not steer the terminal."""
    return "".join(character if character.isprintable() or character in "\n\t" else "?" for character in text)


def some(names: Sequence[str], most: int = 8) -> str:
    """The first names of a long list, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
