"""The JSON Schema of a file of facts, derived from the records, and the check of a lab's own file against it."""

from __future__ import annotations

from dataclasses import MISSING, fields
from difflib import get_close_matches
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

import yaml
from packaging.requirements import InvalidRequirement, Requirement

from .._core.findings import InputError
from .._core.records import refuse_newer
from . import conda, images, packaging, source, toolkits, windows  # noqa: F401 (their records are tables too)
from .base import Day, Record
from .files import FORMAT, Document, read

_MAX_BYTES = 4 << 20


def tables() -> dict[str, type[Record]]:
    return {kind.TABLE: kind for kind in Record.__subclasses__()}


def required(kind: type[Record]) -> list[str]:
    return [field.name for field in fields(kind) if field.default is MISSING and field.default_factory is MISSING]


def schema(*, partial: bool = False) -> dict[str, Any]:
    """With `partial`, an entry needs only its key, as when a lab changes one field of a built-in entry."""
    cited = _object({"cite": _value(str), "checked": _value(Day)}, ["cite", "checked"])
    properties: dict[str, Any] = {
        "format": {"const": FORMAT},
        "about": _value(str),
        "sources": {"type": "object", "additionalProperties": cited},
    }
    for name, kind in tables().items():
        needed = [field for field in required(kind) if not partial or field in kind.KEY]
        entry = _object({field.name: _value(field.type) for field in fields(kind)}, needed)
        properties[name] = {"type": "array", "items": entry}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_object(properties, ["format"])}


def problems(document: Any, *, partial: bool = False) -> list[tuple[str, str]]:
    """What is wrong with a document, each as a cause and a fix."""
    import jsonschema  # slow to import, and only a lab's own file needs it

    formats = jsonschema.FormatChecker(())
    formats.checks("requirement", InvalidRequirement)(lambda text: not isinstance(text, str) or bool(Requirement(text)))
    validator = jsonschema.Draft202012Validator(schema(partial=partial), format_checker=formats)
    return [_describe(error) for error in validator.iter_errors(document)]


def read_lab_file(path: Path) -> Document:
    try:
        if not path.is_file() or path.stat().st_size > _MAX_BYTES:
            raise InputError(f"The facts file {path} is missing, or is no file of up to 4 MB.", "Correct its path.")
        document = read(path)
    except (OSError, yaml.YAMLError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"The facts file {path} cannot be read: {cause}", "Correct it; see docs/facts.md.") from None
    written = str(document.get("format", "")) if isinstance(document, dict) else ""
    if written.isdecimal() and len(written) < 9:  # every value of this file is text
        refuse_newer({"format": int(written)}, int(FORMAT), f"the facts file {path}", InputError)
    for cause, fix in problems(document, partial=True):
        raise InputError(f"{path}: {cause}", fix)
    return document


def _object(properties: dict[str, Any], needed: list[str]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": needed, "additionalProperties": False}


def _value(hint: Any) -> dict[str, Any]:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        rule = "format" if arguments[1] == "requirement" else "pattern"
        return {"type": "string", rule: arguments[1], "examples": [arguments[2]]}
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin is tuple:
        return {"type": "array", "items": _value(arguments[0])}
    if NoneType in arguments:
        return _value(arguments[0])
    return {"type": "string"}


def _describe(error: Any) -> tuple[str, str]:
    where = ", ".join(f"entry {part + 1}" if isinstance(part, int) else part for part in error.path) or "the file"
    rule = error.schema
    if error.validator == "additionalProperties":
        key = next(key for key in error.instance if key not in rule["properties"])
        close = get_close_matches(key, rule["properties"], 1)
        fix = f"Write `{close[0]}`." if close else f"The keys are: {', '.join(rule['properties'])}."
        return f"{where} has the unknown key `{key}`.", fix
    if error.validator == "required":
        key = next(key for key in rule["required"] if key not in error.instance)
        return f"{where} lacks `{key}`.", f"Add `format: {FORMAT}`." if key == "format" else f"Add `{key}`."
    shapes = {"object": "keys and values", "array": "a list", "string": "one text"}
    if "examples" in rule:
        wanted = f"it like `{rule['examples'][0]}`"
    else:
        wanted = shapes.get(rule.get("type")) or " or ".join(rule.get("enum") or [rule["const"]])
    return f"{where} cannot be {str(error.instance)[:80]!r}.", f"Write {wanted}."
