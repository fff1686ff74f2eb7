"""Numbers in variables, as they were typed.

YAML, JSON and INI make 2.1 of `2.10`, and YAML makes 8 of `010`. Ansible remembers where it read each value, so the
text is read again from there. A number whose text cannot be found stays a number, for `_config` to judge.
"""

from __future__ import annotations

import ast
import os
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import yaml
from ansible import context
from ansible._internal._datatag._tags import Origin  # Ansible has no public way to ask for a value's place
from ansible.errors import AnsibleError

_NUMBER = r"(?P<number>[-+]?\.?\d(?:[\w.]|:(?=\d)|(?<=[eE])[-+])*)"
_ANYWHERE = r"(?<![\w.+-])" + _NUMBER
_AFTER_ANCHOR = r"(?:[&!]\S*\s+)*" + _NUMBER
_DATA = (dict, list, str, int, float)


class Typed:
    def __init__(self, loader: Any) -> None:
        self._loader = loader
        self._files: dict[str, list[list[str]]] = {}

    def restore(self, value: Any, key: object = None, *, only_changed: bool = False) -> Any:
        """Replace decimal numbers, and whole numbers that were typed differently, with the text that was typed.

        With `only_changed`, a decimal number that lost nothing stays a number too. Templates stay as they are.
        """
        if isinstance(value, dict):
            return {name: self.restore(item, name, only_changed=only_changed) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.restore(item, only_changed=only_changed) for item in value]
        if isinstance(value, bool) or not isinstance(value, int | float) or not (text := self._text(value, key)):
            return value
        return text if text != str(value) or (isinstance(value, float) and not only_changed) else value

    def used_by(self, value: Any, variables: Mapping[str, Any]) -> dict[str, Any]:
        """Restore the variables that the value's templates use, so that `torch=={{ release }}` can give 2.10."""
        used: dict[str, Any] = {}
        texts = [repr(value)]
        while texts:
            for name in re.findall(r"\w+", text if "{{" in (text := texts.pop()) or "{%" in text else ""):
                if name not in used and name != "vars" and isinstance(variables.get(name), _DATA):
                    used[name] = self.restore(variables[name], name, only_changed=True)
                    texts.append(repr(used[name]))
        return used

    def _text(self, number: float, key: object) -> str | None:
        if (origin := Origin.get_tag(number)) is None:
            return None
        first = (origin.line_num or 1) - 1
        last = first + (2 if origin.col_num else 1) if origin.line_num else None  # an anchor may end its line
        places = ["\n".join(lines[first:last]) for lines in self._sources(origin)]
        if origin.col_num:  # YAML
            places, patterns = [text[origin.col_num - 1 :] for text in places], [rf"\A{_AFTER_ANCHOR}"]
        elif origin.line_num or isinstance(number, float):  # INI gives only the line, and JSON only the file
            after_key = rf"""(?<!\w){re.escape(str(key))}["'\\]*\s*[:=]\s*["']?{_NUMBER}"""
            patterns = [_ANYWHERE] if key is None else [after_key, _ANYWHERE]
        else:  # JSON has one spelling for a whole number
            return None
        for pattern in patterns:
            words = {found["number"] for text in places for found in re.finditer(pattern, text)}
            if spellings := [word for word in words if _means(word, number)]:
                return spellings[0] if len(spellings) == 1 else None
        return None

    def _sources(self, origin: Any) -> list[list[str]]:
        """Return the lines of each text that the value may come from."""
        if not origin.path:
            given = context.CLIARGS.get("extra_vars") or ()
            return [str(text).splitlines() for text in given] if "'-e'" in (origin.description or "") else []
        if origin.path not in self._files:
            self._files[origin.path] = []
            with suppress(AnsibleError, OSError, UnicodeError):
                if os.path.isfile(origin.path):  # a pipe cannot be read twice
                    text = self._loader.get_text_file_contents(origin.path)  # which opens a vault too
                    self._files[origin.path] = [str(text).removeprefix("\ufeff").splitlines()]
        return self._files[origin.path]


def _means(word: str, number: float) -> bool:
    """Whether YAML, or Python as in INI and JSON, reads this number from the word."""
    for read in (yaml.safe_load, ast.literal_eval):
        with suppress(yaml.YAMLError, ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            value = read(word)
            if value == number and isinstance(value, float) == isinstance(number, float):
                return True
    return False
