"""Typed reading of what people write in an inventory, with errors that say what to write instead."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from difflib import get_close_matches
from typing import Any, TypeVar

from .._core.findings import InputError

Choice = TypeVar("Choice", bound=str)

# Numbers that are two versions, as 12.1 is also what remains of 12.10.
AMBIGUOUS_CUDA = r"1[2-9]\.1"
AMBIGUOUS_CUDNN = r"(9|\d\d)\.[1-9]"

_TRUE = ("true", "yes", "on", "y", "1")
_FALSE = ("false", "no", "off", "n", "0")


class Values:
    """A mapping of variables or keys. It remembers which names were asked for, so that the rest can be reported."""

    def __init__(self, raw: Mapping[str, Any], where: str = "") -> None:
        self._raw = {str(key).lower(): value for key, value in raw.items()}
        self._where = where
        self.known: list[str] = []

    def raw(self, name: str) -> Any:
        if name not in self.known:
            self.known.append(name)
        value = self._raw.get(name)
        return None if isinstance(value, str) and not value.strip() else value

    def error(self, name: str, problem: str, fix: str) -> InputError:
        value = self._raw.get(name)
        if isinstance(value, str) and not self._where and re.search(r"\s[#;]", value):
            fix = f"In an INI file, a comment needs a line of its own. {fix}"
        return InputError(f"{self._where}{name} {problem}.", fix)

    def text(self, name: str) -> str | None:
        value = self.raw(name)
        return None if value is None else self._text(name, value)

    def version(self, name: str, ambiguous: str = "") -> str | None:
        """Like `text`, but a decimal number is taken too, unless it matches the pattern `ambiguous`."""
        value = self.raw(name)
        if not isinstance(value, float):
            return self.text(name)
        if re.fullmatch(ambiguous, str(value)):
            raise self.lost_zero(name, value)
        return str(value)

    def lost_zero(self, name: str, value: float) -> InputError:
        """Return the error for a decimal number whose original text is unknown, as one from a script or a template."""
        fix = f'Give it as text, in quotes: "{value}", or "{value}0" if that is what you mean.'
        return self.error(name, f"is the number {value}, which may have lost a zero", fix)

    def texts(self, name: str) -> tuple[str, ...]:
        """Read a list of strings. One string counts as a list of one."""
        return tuple(self._text(name, item) for item in self.items(name))

    def names(self, name: str) -> tuple[str, ...]:
        """Read a list of names. One string may give several, with commas between them."""
        return tuple(part.strip() for text in self.texts(name) for part in text.split(",") if part.strip())

    def items(self, name: str) -> list[Any]:
        value = self.raw(name)
        if value is None:
            return []
        return list(value) if isinstance(value, list | tuple) else [value]

    def flag(self, name: str, default: bool = False) -> bool:
        value = self.raw(name)
        if value is None:
            return default
        word = str(value).strip().lower()
        if word not in _TRUE + _FALSE:
            raise self.error(
                name, f"is {value!r}, which is neither true nor false", f"Write `{name}: true` or `false`."
            )
        return word in _TRUE

    def choice(self, name: str, choices: Sequence[Choice], default: Choice) -> Choice:
        value = self.raw(name)
        if value is None:
            return default
        word = str(value).strip().lower()
        for choice in choices:
            if word == choice:
                return choice
        raise self.error(name, f"is {value!r}", suggest(word, choices) or f"Write one of: {', '.join(choices)}.")

    def day(self, name: str) -> date | None:
        value = self.raw(name)
        if isinstance(value, datetime):
            return value.date()
        if value is None or isinstance(value, date):
            return value
        try:
            return date.fromisoformat(str(value).strip().replace("/", "-"))
        except ValueError:
            raise self.error(name, f"is {value!r}, which is not a date", f"Write `{name}: 2023-06-30`.") from None

    def mapping(self, name: str) -> Values | None:
        value = self.raw(name)
        if value is None:
            return None
        if not isinstance(value, Mapping):
            raise self.error(name, f"is {value!r}, but must be a mapping", f"Write `{name}: {{key: value}}`.")
        return Values(value, f"{self._where}{name}: ")

    def unknown(self) -> list[str]:
        return [name for name in self._raw if name not in self.known]

    def refuse_unknown(self) -> None:
        for name in self.unknown():
            fix = suggest(name, self.known) or f"The keys are: {', '.join(self.known)}."
            raise self.error(name, "is not a known key", fix)

    def _text(self, name: str, value: Any) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int | float | date):
            raise self.error(name, f"has {value!r} where text is expected", "Write one value, in quotes.")
        if isinstance(value, float):
            raise self.lost_zero(name, value)
        text = str(value).strip()
        if re.search(r"[\x00-\x1f\x7f]", text):
            raise self.error(name, f"has a control character in {text!r}", "Write the value on one line.")
        return text


def suggest(word: str, known: Sequence[str], cutoff: float = 0.6) -> str:
    close = get_close_matches(word, known, n=1, cutoff=cutoff)
    return f"Did you mean `{close[0]}`?" if close else ""
