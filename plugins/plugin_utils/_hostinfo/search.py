"""Searching a text for many expressions, of which few are there.

Compiling hundreds of expressions takes longer than all the rest, and one without a fixed beginning is slow on a long
text. So each is tried only if the text holds the words that it cannot do without.
"""

from __future__ import annotations

import re
from functools import cache

_TOKEN = re.compile(r"(\\.|\[(?:\\.|[^\]\\])+\]|.)([?*+]|\{[\d,]+\})?", re.DOTALL)


def search(pattern: str, text: str) -> re.Match[str] | None:
    return _compiled(pattern).search(text) if _may_hold(pattern, text) else None


def find_all(pattern: str, text: str) -> list[re.Match[str]]:
    return list(_compiled(pattern).finditer(text)) if _may_hold(pattern, text) else []


def _may_hold(pattern: str, text: str) -> bool:
    return any(all(word in text for word in words) for words in _needed(pattern))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


@cache
def _needed(pattern: str) -> list[list[str]]:
    """For each of the pattern's alternatives, the literal runs outside its groups, longest first."""
    if pattern.startswith("(?i"):
        return [[]]
    alternatives, depth = [[""]], 0
    for atom, repeated in _TOKEN.findall(pattern):
        depth += (atom == "(") - (atom == ")")
        literal = not atom[1].isalnum() if atom[0] == "\\" else atom[0] not in "[.^$|)?"
        if atom == "|" and not depth:
            alternatives.append([""])
        elif literal and not depth and not repeated:
            alternatives[-1][-1] += atom[-1]
        elif alternatives[-1][-1]:
            alternatives[-1].append("")
    return [sorted(filter(None, runs), key=len, reverse=True) for runs in alternatives]
