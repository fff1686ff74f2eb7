"""Typed access to a host's answers. They are not trusted: a value of the wrong type counts as absent."""

from __future__ import annotations

import re
from typing import Any

# Line ends and tabs stay; what could control a terminal, or cannot be encoded, is removed.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def text(value: object) -> str:
    return _UNPRINTABLE.sub("", value) if isinstance(value, str) else ""


def number(value: object) -> int:
    return value if isinstance(value, int) and 0 <= value < 1 << 64 else 0


def mapping(value: object) -> dict[str, Any]:
    return {text(key): item for key, item in value.items() if text(key)} if isinstance(value, dict) else {}


def records(value: object) -> list[dict[str, Any]]:
    return [mapping(item) for item in value if isinstance(item, dict)] if isinstance(value, list) else []
